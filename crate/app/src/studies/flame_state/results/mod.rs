//! The Results step: how good the model is, starting with one plain sentence.

mod comparisons;
mod mistakes;
mod scores;
mod tested;

use std::sync::Arc;

use emberlens_client::flame_state::sentences::holdout;
use emberlens_client::tr;
use emberlens_protocol::{Report, flame};
use leptos::prelude::*;

use crate::project::Project;
use crate::screens::Facts;
use crate::text;
use crate::widgets::{Legend, accuracy_bars, card, confusion_table, in_report, maybe, recall_bars, show};

pub fn headline(project: Project) -> AnyView {
    maybe(move || super::report(project), move |report| score(project, &report))
}

pub fn details(project: Project) -> AnyView {
    maybe(move || super::report(project), move |report| cards(project, report))
}

pub fn facts(report: &Report) -> Option<Facts> {
    let flame::Report { classes, split, sampling, .. } = report.flame_state()?;
    let counts = classes
        .iter()
        .zip(&split.class_frames)
        .map(|(class, &frames)| format!("{class}: {}", text::number(frames as usize)));
    Some(vec![
        (tr!("Frames in each class"), counts.collect::<Vec<_>>().join(", ")),
        (tr!("Take a frame every"), text::duration(sampling.interval)),
        (tr!("Crop region"), text::region(sampling.crop)),
        (tr!("Split"), holdout(split)),
    ])
}

fn score(project: Project, report: &flame::Report) -> AnyView {
    let provisional = report.provisional.then(|| {
        let outlook = move || match project.run.is_training() {
            true => tr!(
                "This is the quick model. The run is {} done, and its final model will take this one's place.",
                text::percent(project.run.training.signal.read().fraction)
            ),
            false => tr!("This is the quick model, from a run that did not finish.").into(),
        };
        view! { <p class="callout">{outlook}</p> }
    });
    let refitted = tr!(
        "The score comes from {} held out from training. The model that you use was then refitted on every \
         labelled frame.",
        text::count(report.split.test_frames as usize, tr!("frame|frames"))
    );
    view! {
        {provisional}
        {accuracy_bars(tr!("Held-out frames judged right, with a 90% interval"), report.test)}
        <p class="hint">{refitted}</p>
    }
    .into_any()
}

fn cards(project: Project, report: Arc<flame::Report>) -> AnyView {
    // The confusion matrix picks which wrong frames are shown.
    let confusion = RwSignal::new(None);
    let legend = Legend::of_project(project, &report.classes);
    let explanation = if in_report() {
        tr!("Held out")
    } else {
        tr!("Held-out frames. Choose a count of mistakes to see those frames below.")
    };
    view! {
        <div class="columns">
            {card(tr!("Confusion matrix"), explanation, confusion_table(&legend, &report.confusion, Some(confusion)))}
            {card(tr!("Recall of each class"), tr!("How often a state is recognised when it occurs."), recall_bars(&legend, &report.confusion, 1))}
        </div>
        {mistakes::mistakes(project, report.clone(), confusion)}
        <div class="columns">{scores::members(&report)} {scores::trials(&report)}</div>
        {show(move || project.stats.read().files > 0, move || comparisons::comparisons(project))}
    }
    .into_any()
}
