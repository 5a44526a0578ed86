//! The Results step.

use emberlens_client::soft_sensor::sentences::{amount, holdout, method};
use emberlens_client::tr;
use emberlens_protocol::sensor::{Candidate, Evidence, Method, Report};
use leptos::prelude::*;

use super::trace::{GAP, zoomable};
use super::{ensemble, report};
use crate::project::Project;
use crate::screens::Facts;
use crate::text;
use crate::widgets::{Axis, Layer, Plot, Rank, Scale, Shape, card, figures, maybe, plot, ranking};

const INPUTS_SHOWN: usize = 10;
/// More dots than these only hide each other.
const MAX_DOTS: usize = 2000;

pub fn headline(project: Project) -> AnyView {
    let report = report(project);
    maybe(move || report.get(), |report| scores(&report))
}

pub fn facts(report: &emberlens_protocol::Report) -> Option<Facts> {
    let report = report.soft_sensor()?;
    Some(vec![
        (tr!("Target"), in_unit(&report.target, report)),
        (tr!("Inputs"), text::some_of(&report.inputs)),
        (tr!("Bands"), report.bands.join(", ")),
        (tr!("Crop region"), report.sampling.map(|sampling| text::region(sampling.crop)).unwrap_or_default()),
        (tr!("Split"), holdout(&report.split)),
    ])
}

pub fn details(project: Project) -> AnyView {
    let report = report(project);
    maybe(
        move || report.get(),
        move |report| {
            let trace = zoomable(
                tr!("Held-out readings and their predictions"),
                in_unit(&report.target, &report),
                report.trace.clone(),
            );
            let machines = report
                .ensemble
                .as_ref()
                .map(|machines| ensemble::cards(project, machines, in_unit(tr!("Validation RMSE"), &report)));
            view! {
                <div class="sensor">
                    <section class="card" aria-label=tr!("Measured and predicted")>{trace}</section>
                    {errors(&report)}
                    <div class="columns">{candidates(&report)} {importance(&report)} {alone(&report)}</div>
                    {machines}
                </div>
            }
            .into_any()
        },
    )
}

fn in_unit(name: &str, report: &Report) -> String {
    text::with_unit(name, report.unit.as_deref())
}

fn scores(report: &Report) -> AnyView {
    let test = report.test;
    let rank = |name: &str, rmse: f64, mae: f64, r2: Option<f64>, coverage: Option<f64>| Rank {
        name: name.into(),
        length: rmse,
        is_muted: coverage.is_none(),
        cells: vec![
            amount(rmse, test.rmse),
            amount(mae, test.rmse),
            r2.map_or("–".into(), |r2| amount(r2, 1.0)),
            coverage.map_or("–".into(), text::percent),
        ],
    };
    ranking(
        tr!("Held-out score"),
        &[
            tr!("Held out"),
            &in_unit("RMSE", report),
            &in_unit("MAE", report),
            "R²",
            tr!("Readings inside the 90% interval"),
        ],
        vec![
            rank(tr!("This model"), test.rmse, test.mae, test.r2, Some(test.coverage)),
            rank(tr!("Guessing the mean"), test.baseline, test.baseline_mae, test.baseline_r2, None),
        ],
    )
}

fn errors(report: &Report) -> AnyView {
    let trace = &report.trace;
    let step = trace.places.len().div_ceil(MAX_DOTS).max(1);
    let pairs = || trace.measured.iter().copied().zip(trace.predicted.iter().copied()).step_by(step);
    let chart =
        |title: &str, x_axis: &str, y_axis: String, dots: Vec<(f64, f64)>, guide: &dyn Fn(f64, f64) -> Layer| {
            let (low, high) =
                dots.iter().fold((f64::MAX, f64::MIN), |(low, high), dot| (dot.0.min(low), dot.0.max(high)));
            let guide = if dots.is_empty() { None } else { Some(guide(low, high)) };
            plot(Plot {
                title: title.into(),
                x_axis: Axis::new(in_unit(x_axis, report), Scale::Linear),
                y_axis: Axis::new(y_axis, Scale::Linear),
                layers: [Layer::new("", "var(--accent)", Shape::Dots, dots)].into_iter().chain(guide).collect(),
                size: (370.0, 290.0),
            })
        };
    let line = |name: &str, points| Layer::new(name, "var(--text)", Shape::Dashes, points);
    let rails = |name: &str, low: f64, high: f64, half_width: f64| {
        line(name, vec![(low, half_width), (high, half_width), GAP, (low, -half_width), (high, -half_width)])
    };
    let half_width =
        trace.half_width.iter().map(|&half_width| f64::from(half_width)).sum::<f64>() / trace.half_width.len() as f64;
    let residuals = pairs().map(|(measured, predicted)| (predicted, measured - predicted)).collect();
    let relative = pairs()
        .filter(|pair| pair.0 != 0.0)
        .map(|(measured, predicted)| (measured, 100.0 * (predicted - measured) / measured.abs()));
    let within = tr!("±2%, which holds {}", text::percent(report.test.within_two_percent));
    let charts = view! {
        <div class="thirds scatter">
            {chart(tr!("Parity"), tr!("Measured"), in_unit(tr!("Predicted"), report), pairs().collect(), &|low, high| line(tr!("A perfect prediction"), vec![(low, low), (high, high)]))}
            {chart(tr!("Residuals"), tr!("Predicted"), in_unit(tr!("Measured − predicted"), report), residuals, &|low, high| rails(tr!("90% interval, at its mean width"), low, high, half_width))}
            {chart(tr!("Relative errors"), tr!("Measured"), tr!("Error (% of the reading)").into(), relative.collect(), &|low, high| rails(&within, low, high, 2.0))}
        </div>
    };
    let shown = if step > 1 {
        tr!("One in {step} of the held-out samples.")
    } else {
        tr!("Each dot is a held-out sample.").into()
    };
    card(tr!("Errors"), shown, charts.into_any())
}

fn candidates(report: &Report) -> AnyView {
    let mut ranked = report.candidates.clone();
    ranked.sort_by(|first, second| first.validation_rmse.total_cmp(&second.validation_rmse));
    let figure = |value: f64| amount(value, report.test.rmse);
    let rank = |candidate: &Candidate| Rank {
        name: method(candidate.method).into(),
        length: candidate.rmse,
        is_muted: candidate.weight == 0.0 || candidate.method == Method::Mean,
        cells: vec![
            figure(candidate.rmse),
            figure(candidate.validation_rmse),
            if candidate.weight > 0.0 { text::percent(candidate.weight) } else { "–".into() },
        ],
    };
    let headings = [tr!("Candidate"), &in_unit(tr!("Held-out RMSE"), report), tr!("Validation"), tr!("Weight")];
    let explanation = tr!("Validation set the weights in the final model. The held-out errors chose nothing.");
    card(
        tr!("Candidates side by side"),
        explanation,
        ranking(tr!("Candidates side by side"), &headings, ranked.iter().map(rank).collect()),
    )
}

fn importance(report: &Report) -> Option<AnyView> {
    let rank = |(name, rise): &(String, f64)| Rank {
        name: name.clone(),
        length: *rise,
        is_muted: false,
        cells: vec![amount(*rise, report.importance[0].1)],
    };
    let ranks = report.importance.iter().take(INPUTS_SHOWN).map(rank).collect();
    let explanation =
        tr!("The held-out error's rise when an input is shuffled. Inputs that move together share the credit.");
    (report.importance.len() > 1).then(|| {
        card(
            tr!("Inputs that matter most"),
            explanation,
            ranking(tr!("Inputs that matter most"), &[tr!("Input"), &in_unit(tr!("Rise in RMSE"), report)], ranks),
        )
    })
}

fn alone(report: &Report) -> Option<AnyView> {
    let row = |&(evidence, rmse): &(Evidence, f64)| {
        let name = match evidence {
            Evidence::Both => tr!("Pictures and table"),
            Evidence::Images => tr!("Pictures alone"),
            Evidence::Table => tr!("Table alone"),
        };
        vec![name.into(), amount(rmse, report.test.rmse)]
    };
    let table = || {
        figures(
            tr!("Pictures, table or both"),
            &[tr!("From"), &in_unit(tr!("Held-out RMSE"), report)],
            report.alone.iter().map(row).collect(),
        )
    };
    (!report.alone.is_empty())
        .then(|| card(tr!("Pictures, table or both"), tr!("The model can predict from each of the three."), table()))
}
