//! Says how laboratory results were joined to their log, and lets the user change it.

use emberlens_client::sentences::table::joined;
use emberlens_client::tr;
use emberlens_protocol::{ColumnKind, Join, Survey, WindowSide};
use leptos::prelude::*;

use crate::project::Project;
use crate::widgets::{choice, optional_number};

pub fn join_fields(project: Project, survey: &Survey) -> Option<AnyView> {
    let (join, recipe) = (survey.join.as_ref()?, project.recipe);
    let found = join.seconds;
    let minutes = Signal::derive(move || Some(recipe.read().table.window.unwrap_or(found) / 60.0));
    let set_minutes = move |minutes: Option<f64>| recipe.write().table.window = minutes.map(|minutes| 60.0 * minutes);
    let length = optional_number(tr!("Minutes of log for each result"), "any", minutes, Box::new(set_minutes));
    // Results that were pasted into their log have no times of their own.
    let placing = (!join.is_pasted).then(|| (time(project, survey, join), side(project), clock_offset(project, join)));
    let question = (join.is_zone_unknown && recipe.read_untracked().table.clock_offset.is_none())
        .then(|| tr!("One file’s times are in UTC, and the other names no time zone. Is the laboratory’s clock ahead of the log’s?"));
    let view = view! {
        <div class="join" role="group" aria-label=tr!("Joining results to the log")>
            <p role="status">{joined(join)}</p>
            {question.map(|question| view! { <p class="callout" role="status">{question}</p> })}
            <div class="reading">{length} {placing}</div>
        </div>
    };
    Some(view.into_any())
}

fn time(project: Project, survey: &Survey, join: &Join) -> AnyView {
    let clocks = survey.columns.iter().filter(|column| column.kind == ColumnKind::Time);
    let options = clocks.map(|column| (column.name.clone(), column.name.clone())).collect();
    let found = join.time.clone();
    let chosen = move || project.recipe.read().table.join_time.clone().unwrap_or_else(|| found.clone());
    choice(tr!("Time of each result"), options, chosen, move |time| project.recipe.write().table.join_time = Some(time))
}

fn side(project: Project) -> AnyView {
    let options = [
        (None, tr!("Automatic")),
        (Some(WindowSide::Before), tr!("Before that time")),
        (Some(WindowSide::After), tr!("After that time")),
    ];
    let chosen = move || project.recipe.read().table.window_side;
    let options = options.map(|(side, name)| (side, name.into())).into();
    choice(tr!("Average the log"), options, chosen, move |side| project.recipe.write().table.window_side = side)
}

fn clock_offset(project: Project, join: &Join) -> AnyView {
    // Every time zone in common use, and whatever a script has set.
    let halves = [-3.5, 3.5, 4.5, 5.5, 5.75, 6.5, 9.5, 10.5, join.clock_offset];
    let mut hours: Vec<f64> = (-12..=14).map(f64::from).chain(halves).collect();
    hours.sort_by(f64::total_cmp);
    hours.dedup();
    let name = |hours: f64| match hours {
        0.0 => tr!("The same as the log’s").into(),
        ..0.0 => tr!("{} h behind the log’s", -hours),
        _ => tr!("{hours} h ahead of the log’s"),
    };
    let unanswered = join.is_zone_unknown.then(|| (None, tr!("Please choose").into()));
    let assumed = unanswered.is_none().then_some(0.0);
    let options = unanswered.into_iter().chain(hours.into_iter().map(|hours| (Some(hours), name(hours)))).collect();
    let chosen = move || project.recipe.read().table.clock_offset.or(assumed);
    choice(tr!("The laboratory’s clock is"), options, chosen, move |hours| {
        project.recipe.write().table.clock_offset = hours
    })
}
