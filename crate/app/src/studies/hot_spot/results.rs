//! The Results step.

use std::sync::Arc;

use emberlens_client::hot_spot::sentences::variant;
use emberlens_client::hot_spot::with_threshold;
use emberlens_client::tr;
use emberlens_protocol::spot::{Report, Scores, Tested, Trace};
use emberlens_protocol::{Findings, Goal};
use leptos::prelude::*;

use super::report;
use super::timeline::{runs, score_line, track};
use crate::project::Project;
use crate::screens::Facts;
use crate::steps::comparison;
use crate::text::{self, fine_percent as percent};
use crate::widgets::{card, exact, figures, maybe, on_screen, savable, show, time_axis};

const MAX_TRACES: usize = 12;

pub fn headline(project: Project) -> AnyView {
    let report = report(project);
    maybe(move || report.get(), |report| scores(&report))
}

pub fn facts(report: &emberlens_protocol::Report) -> Option<Facts> {
    let report = report.hot_spot()?;
    let abnormal = report.videos.iter().flat_map(|video| &video.frames).filter(|frame| frame.abnormal).count();
    let frames = text::count(report.scores.frames as usize, tr!("held-out frame|held-out frames"));
    let split = if report.whole_videos {
        tr!("Whole recordings are held out")
    } else {
        tr!("Blocks of time are held out, with gaps")
    };
    Some(vec![
        (tr!("Frames"), tr!("{frames}, {} of them with a hot spot", text::number(abnormal))),
        (tr!("Shell"), text::region(report.recipe.spot.shell())),
        (tr!("Split"), split.into()),
        (tr!("Threshold"), format!("{:.2}", report.threshold)),
    ])
}

pub fn details(project: Project) -> AnyView {
    let report = report(project);
    let compared = move || {
        let found = |findings| {
            let Findings::HotSpot(found) = findings else { return ().into_any() };
            let rows = found
                .variants
                .iter()
                .map(|&(which, scores)| (variant(which), scores))
                .chain([(tr!("Plain threshold"), found.rule)]);
            let steps = tr!(
                "Each started from random weights and took {}.",
                text::count(found.steps as usize, tr!("step|steps"))
            );
            view! { {table(rows.collect())} <p class="hint">{steps}</p> }.into_any()
        };
        let explanation =
            tr!("The CNN alone, the LSTM alone, and each preprocessing step left out, on the same held-out videos.");
        let words = [tr!("The paper's comparisons"), explanation, tr!("Run the comparisons")];
        comparison(project, Goal::Compare, words, found)
    };
    let explanation = tr!(
        "Each frame's score, from 0 to 1, against time. The shaded frames are labelled as a hot spot, and the dashed line is the threshold."
    );
    view! {
        <div class="columns uneven">
            {on_screen(|| sensitivity(project, report))}
            {card(tr!("Held-out videos"), explanation, maybe(move || report.get(), |report| traces(&report)))}
        </div>
        {show(move || project.stats.read().videos > 0, compared)}
    }
    .into_any()
}

fn scores(report: &Report) -> AnyView {
    let untrained = report.untrained.map(|scores| (tr!("Ready-made model"), scores));
    let own = if report.is_tuned() { tr!("This model, tuned") } else { tr!("This model") };
    let rows = [Some((own, report.scores)), untrained, Some((tr!("Plain threshold"), report.rule))];
    let overlap = report.overlap.map(|overlap| {
        tr!(
            " Where a spot was found, its box overlaps the labelled region by {} (intersection over union).",
            text::percent(overlap)
        )
    });
    let frames = text::count(report.scores.frames as usize, tr!("held-out frame|held-out frames"));
    view! {
        {table(rows.into_iter().flatten().collect())}
        <p>{tr!("Missed, false and right are shares of all {frames}.")} {overlap}</p>
    }
    .into_any()
}

fn table(rows: Vec<(&'static str, Scores)>) -> AnyView {
    let row = |(name, scores): (&'static str, Scores)| {
        let delay = scores.delay_frames.zip(scores.delay_seconds);
        let cells = [
            Some(percent(scores.missed)),
            Some(percent(scores.false_alarms)),
            Some(percent(scores.right)),
            scores.recall.map(percent),
            delay.map(|(frames, seconds)| tr!("{}, {seconds:.2} s", text::count(frames as usize, tr!("frame|frames")))),
            Some(scores.unnoticed.to_string()),
            scores.false_an_hour.map(|rate| text::number(rate.round() as usize)),
        ];
        [name.into()].into_iter().chain(cells.map(|cell| cell.unwrap_or("–".into()))).collect()
    };
    let headings = [
        tr!("Method"),
        tr!("Missed"),
        tr!("False"),
        tr!("Right"),
        tr!("Recall"),
        tr!("Longest delay"),
        tr!("Never noticed"),
        tr!("False alarms an hour"),
    ];
    figures(tr!("Held-out score"), &headings, rows.into_iter().map(row).collect())
}

fn sensitivity(project: Project, report: Memo<Option<Arc<Report>>>) -> AnyView {
    let threshold = RwSignal::new(0.0);
    Effect::new(move |_| report.read().as_ref().map(|report| threshold.set(report.threshold)));
    let slide = move |event| threshold.set((100.0 - event_target_value(&event).parse::<f64>().unwrap_or(50.0)) / 100.0);
    let keep = move |_| {
        let chosen = threshold.get_untracked();
        project.recipe.write().spot.threshold = Some(chosen);
        project.spawn(project.model_task.run(tr!("Setting the threshold"), async move |_| {
            let Some(model) = project.trained.get_untracked().map(|artifact| artifact.value) else { return };
            with_threshold(&model, chosen)
                .await
                .map_or_else(|error| project.show_error(&error), |new| project.replace_model(&model, new));
        }));
    };
    let effect = move || {
        let Scores { missed, false_alarms, .. } = report.read().as_ref()?.scores;
        Some(tr!("{} of frames missed, and {} false.", percent(missed), percent(false_alarms)))
    };
    let content = view! {
        <label class="field">
            <span>{tr!("Alarm from a score of ")} <strong>{move || format!("{:.2}", threshold.get())}</strong></span>
            <input type="range" aria-label=tr!("Sensitivity") min="1" max="99" prop:value=move || (100.0 - 100.0 * threshold.get()).round() on:input=slide on:change=keep />
        </label>
        <div class="heading hint"><span>{tr!("Fewer false alarms")}</span><span>{tr!("Earlier alarms")}</span></div>
        <p role="status">{effect}</p>
    };
    let explanation = tr!(
        "The scores and the saved model follow it. A setting picked by these scores makes them a little optimistic."
    );
    card(tr!("Sensitivity"), explanation, content.into_any())
}

fn traces(report: &Report) -> AnyView {
    let trace = |Trace { file, frames }: &Trace| {
        let (last, level) = (frames[frames.len() - 1], 0.97 - 0.94 * report.threshold);
        let (mut scores, mut labelled) = (vec![0.0; last.frame as usize + 1], vec![false; last.frame as usize + 1]);
        frames.iter().for_each(|tested| {
            (scores[tested.frame as usize], labelled[tested.frame as usize]) = (tested.score, tested.abnormal)
        });
        let paths = view! {
            <path class="labelled" d=runs(labelled.into_iter()) />
            <path class="line dashes" d=format!("M0 {level}H{}", scores.len()) />
            <path class="line" d=score_line(&scores) />
        };
        let chart = view! {
            <figure class="video-timeline">
                <figcaption>{file.clone()}</figcaption>
                <div class="tracks">{track("scores", scores.len() as u32, paths.into_any())}</div>
                {time_axis(last.time.into(), 10.0)}
            </figure>
        };
        let frames = frames.clone();
        savable(file, chart.into_any(), move || {
            let row = |tested: &Tested| {
                vec![
                    tested.frame.to_string(),
                    exact(tested.time.into()),
                    exact(tested.score.into()),
                    u8::from(tested.abnormal).to_string(),
                ]
            };
            let header = [tr!("Frame"), tr!("Time (s)"), tr!("Score"), tr!("Labelled")].map(String::from).into();
            [header].into_iter().chain(frames.iter().map(row)).collect()
        })
    };
    report.videos.iter().filter(|video| !video.frames.is_empty()).take(MAX_TRACES).map(trace).collect_view().into_any()
}
