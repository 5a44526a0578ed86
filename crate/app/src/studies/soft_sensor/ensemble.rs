//! What the Boltzmann machines learned, and how that depends on their training.

use emberlens_client::soft_sensor::sentences::amount;
use emberlens_client::tr;
use emberlens_protocol::sensor::{Ensemble, Member};
use emberlens_protocol::{Findings, Goal, Png};
use leptos::prelude::*;

use crate::project::Project;
use crate::steps::comparison;
use crate::widgets::{Axis, Layer, Plot, Rank, Scale, Shape, card, image, may_show_pictures, plot, ranking, show};
use crate::{browser, text};

pub fn gallery(ensemble: &Ensemble) -> AnyView {
    let picture = |png: &Png, description: &str| image(browser::png(png), description);
    let pair = |(seen, remembered): &(Png, Png)| view! { <div>{picture(seen, tr!("A sample"))} {picture(remembered, tr!("Its reconstruction"))}</div> };
    let figures = (!ensemble.filters.is_empty() && may_show_pictures()).then(|| {
        view! {
            <figure>
                <figcaption>{tr!("The strongest filters. Mid grey is no weight, and bands stand side by side.")}</figcaption>
                <div class="tiles">{ensemble.filters.iter().map(|filter| picture(filter, tr!("A filter"))).collect_view()}</div>
            </figure>
            <figure>
                <figcaption>{tr!("Samples as the machine sees them, each above its reconstruction from the top layer.")}</figcaption>
                <div class="tiles">{ensemble.reconstructions.iter().map(pair).collect_view()}</div>
            </figure>
        }
    });
    figures.into_any()
}

fn against_length(title: &str, measure: &str, layers: Vec<Layer>) -> AnyView {
    let (x_axis, y_axis) =
        (Axis::new(tr!("Training length (epochs)"), Scale::Count), Axis::new(measure, Scale::Linear));
    plot(Plot {
        title: title.into(),
        x_axis: x_axis.spanning([0.0]),
        y_axis: y_axis.spanning([0.0]),
        layers,
        size: (540.0, 230.0),
    })
}

fn points(members: &[Member]) -> Vec<(f64, f64)> {
    members.iter().map(|member| (member.epochs.into(), member.validation_rmse)).collect()
}

/// `measure` names the validation RMSE, with its unit.
pub fn cards(project: Project, ensemble: &Ensemble, measure: String) -> AnyView {
    let rank = |member: &Member| Rank {
        name: member.epochs.to_string(),
        length: member.weight,
        is_muted: false,
        cells: vec![text::percent(member.weight), amount(member.validation_rmse, member.validation_rmse)],
    };
    let weights = ranking(
        tr!("Boltzmann ensemble"),
        &[tr!("Epochs of training"), tr!("Weight"), &measure],
        ensemble.members.iter().map(rank).collect(),
    );
    let members = Layer::new("", "var(--accent)", Shape::Dots, points(&ensemble.members));
    let machines = view! {
        {gallery(ensemble)}
        <div class="columns members">{weights} {against_length(tr!("The members' errors"), &measure, vec![members])}</div>
    };
    let measure = StoredValue::new(measure);
    let study = move |findings| {
        let Findings::SoftSensor(study) = findings else { return ().into_any() };
        let line = |(seed, members): (usize, &Vec<Member>)| {
            Layer::new(tr!("Seed {}", seed + 1), format!("var(--class-{})", seed % 6), Shape::Line, points(members))
        };
        let chart =
            against_length(tr!("Stability"), &measure.get_value(), study.seeds.iter().enumerate().map(line).collect());
        view! { <div class="half">{chart}</div> }.into_any()
    };
    let stability = move || {
        let explanation =
            tr!("Machines from several seeds, each trained for 1 to 100 epochs: how much of the error is chance.");
        let words = [tr!("Stability study"), explanation, tr!("Run the stability study")];
        comparison(project, Goal::Compare, words, study)
    };
    let explanation = tr!("Each stack of machines learns features without readings, and feeds an LSSVR of its own.");
    (
        card(tr!("Boltzmann ensemble"), explanation, machines.into_any()),
        show(move || !project.tables.read().is_empty(), stability),
    )
        .into_any()
}
