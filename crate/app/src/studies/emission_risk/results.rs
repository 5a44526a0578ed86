//! The Results step.

use std::sync::Arc;

use emberlens_client::emission_risk::sentences::{holdout, named};
use emberlens_client::emission_risk::with_warning;
use emberlens_client::tr;
use emberlens_protocol::risk::Report;
use leptos::prelude::*;

use super::label::level_extent;
use super::{comparisons, maps, report, review};
use crate::project::Project;
use crate::screens::Facts;
use crate::text;
use crate::widgets::{Bar, Legend, accuracy_bars, bars, card, confusion_table, in_report, maybe, recall_bars, show};

const INPUTS_SHOWN: usize = 10;

pub fn headline(project: Project) -> AnyView {
    let report = report(project);
    maybe(
        move || Some(report.get()?.test),
        |test| accuracy_bars(tr!("Held-out rows judged right, with a 90% interval"), test),
    )
}

pub fn facts(report: &emberlens_protocol::Report) -> Option<Facts> {
    let report = report.emission_risk()?;
    let levels = named(&report.levels);
    let level = |(class, name): (usize, &String)| format!("{name} ({})", level_extent(&levels, class));
    Some(vec![
        (tr!("Target"), text::with_unit(&report.target, report.unit.as_deref())),
        (tr!("Risk levels"), levels.classes.iter().enumerate().map(level).collect::<Vec<_>>().join("; ")),
        (tr!("Inputs"), text::some_of(&report.inputs)),
        (tr!("Split"), holdout(&report.holdout)),
    ])
}

pub fn details(project: Project) -> AnyView {
    let report = report(project);
    // Moving the warning threshold changes the model, and must not rebuild the slider under the user's hand.
    let rest = move || report.get().map(|report| Arc::new(Report { warning: 0.0, ..Report::clone(&report) }));
    maybe(rest, move |rest| {
        let (legend, repeats) = (Legend::of_levels(&rest.levels.classes), rest.holdout.repeats);
        let threshold = report.get_untracked().map_or(0.0, |report| report.warning);
        let counted =
            tr!("Held-out rows, counted in each of {}.", text::count(repeats as usize, tr!("repeat|repeats")));
        view! {
            <div class="columns">
                {warning(project, rest.clone(), threshold)}
                {card(tr!("Recall of each level"), tr!("How often a level is the model's likeliest when it occurs."), recall_bars(&legend, &rest.confusion, repeats))}
                {card(tr!("Confusion matrix"), counted, confusion_table(&legend, &rest.confusion, None))}
                {importance(&rest)}
            </div>
            {(rest.trials.len() > 1).then(|| comparisons::trials_card(&rest))}
            {rest.screening.as_ref().filter(|_| in_report()).map(|rows| card(tr!("Real and virtual"), tr!("The set of virtual rows that was closest to the real ones."), maps::maps(&rest, rows)))}
            {review::history(&rest).map(|table| card(tr!("Expert review"), tr!("Scores given on this page, out of 100."), table))}
            {show(move || !project.tables.read().is_empty(), move || comparisons::card(project))}
        }
        .into_any()
    })
}

fn warning(project: Project, report: Arc<Report>, threshold: f64) -> AnyView {
    let (threshold, level) = (RwSignal::new(threshold), report.levels.classes[report.levels.highest as usize].clone());
    let slide = move |event| threshold.set(event_target_value(&event).parse::<f64>().unwrap_or_default() / 100.0);
    let keep = move |_| {
        let chosen = threshold.get_untracked();
        project.recipe.write().risk.warning = Some(chosen);
        project.spawn(project.model_task.run(tr!("Setting the threshold"), async move |_| {
            let Some(artifact) = project.trained.get_untracked() else { return };
            match with_warning(&artifact.value, chosen).await {
                Ok(model) => project.replace_model(&artifact.value, model),
                Err(error) => project.show_error(&error),
            }
        }));
    };
    let explanation =
        tr!("A missed “{level}” costs the most, so a warning need not wait until that level is the likeliest.");
    let label = tr!("Warn when “{level}” has a probability of ");
    let is_tested = report.warning_counts.iter().any(|counts| counts[1] > 0);
    let effect = move || {
        let [caught, falsely] = report.warned(threshold.get());
        let rows = vec![
            Bar::new(tr!("Rows that are “{level}”"), is_tested.then_some(caught)),
            Bar::new(tr!("Other rows"), falsely).muted_if(true),
        ];
        bars(tr!("Held-out rows that get a warning"), rows)
    };
    let content = view! {
        <label class="field">
            <span>{label} <strong>{move || text::percent(threshold.get())}</strong></span>
            {(!in_report()).then(|| view! { <input type="range" min="1" max="100" prop:value=move || (100.0 * threshold.get()).round() on:input=slide on:change=keep /> })}
        </label>
        {effect}
    };
    card(tr!("Warning threshold"), explanation, content.into_any())
}

fn importance(report: &Report) -> AnyView {
    let mut ranked: Vec<_> = report.inputs.iter().zip(&report.importance).collect();
    ranked.sort_by(|first, second| second.1.total_cmp(first.1));
    let most = ranked.first().map_or(0.0, |first| *first.1).max(1e-12);
    let bar = |&(input, &rise): &(&String, &f64)| Bar {
        remark: format!("{rise:+.4}"),
        ..Bar::new(input.clone(), (rise / most).max(0.0))
    };
    let explanation =
        tr!("How much the held-out error (Brier score) rises when an input is shuffled. Inputs that move \
                       together share the credit.");
    card(
        tr!("Inputs that matter most"),
        explanation,
        bars(tr!("Against the first"), ranked.iter().take(INPUTS_SHOWN).map(bar).collect()),
    )
}
