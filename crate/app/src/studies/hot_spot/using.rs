//! The Use step: a model's alarms over the playing video.

use std::sync::Arc;

use emberlens_client::hot_spot::sentences::{cautions, simulated_only};
use emberlens_client::hot_spot::{self as client, MonitoredVideo};
use emberlens_client::{Control, Model, Source, sentence, tr};
use emberlens_protocol::spot::{CELL, FrameVerdict, State};
use leptos::prelude::*;

use super::pane::{Picture, pane};
use super::player::Player;
use super::timeline::{runs, score_line, timeline, track};
use super::{report, spot_tracks, state};
use crate::project::{Library, Project, Step};
use crate::steps::{new_file_list, predict_each, use_notices};
use crate::widgets::{
    button, button_when, callout, choice, drop_zone, exact, findings, keyed, maybe, outline, redraw, savable, show,
};

/// Takes on the ready-made model, and runs it over the project's videos.
pub fn try_ready_made(project: Project) {
    project.go(Step::Use);
    project.spawn(async move {
        match client::ready_made().await {
            Ok(model) => project.adopt(model),
            Err(error) => return project.show_error(&error),
        }
        project.watch_own_videos(project.stats.read_untracked().videos > 0);
    });
}

fn videos(project: Project) -> Library {
    let (new, own) = (project.new_files.library.read(), project.library.read());
    let own = if project.new_files.own_videos.get() { own.sources() } else { &[] };
    let all = new.sources().iter().chain(own).filter(|source| source.info.duration.is_some());
    all.cloned().collect()
}

fn simulate(project: Project) {
    // Far from the example's seeds, and one of those with two spots.
    let seed = 1002 + 4 * (js_sys::Math::random() * 1e5) as u32;
    project.add_new(tr!("Simulating the furnace"), async move |_, control, receive| {
        client::simulate(seed..seed + 1, control, receive).await
    });
}

pub fn screen(project: Project) -> AnyView {
    let without_model = move || {
        view! {
            <div class="empty">
                <h1>{tr!("No model yet")}</h1>
                <p class="lead">{tr!("Train one, or get a first answer without labels. ")} {simulated_only()}</p>
                <div class="row">
                    {button("", tr!("Use the ready-made model"), move || try_ready_made(project))}
                    <a class="button primary" href=project.address(Step::Train)>{tr!("Go to Train")}</a>
                </div>
            </div>
        }
        .into_any()
    };
    keyed(move || project.report.read().is_some(), move |any| if any { with_model(project) } else { without_model() })
}

fn with_model(project: Project) -> AnyView {
    let (watching, report, chosen) = (state(project).watching, report(project), project.new_files.latest);
    let watch = async move |model: &Model, marks, sources: Vec<Source>, control: &Control| {
        let (options, advance) = (project.options.get_untracked(), |done| project.model_task.advance(done));
        let watched = client::monitor(model, sources, marks, &options, control, advance).await?;
        Ok(watched.into_iter().map(|video| video.map(Arc::new)).collect())
    };
    let outcomes = move || watching.read().as_ref().map(|watching| watching.results.clone()).unwrap_or_default();
    let watched = move || Vec::from_iter(outcomes().into_iter().flatten());
    let shown = move || {
        let watched = watched();
        watched.iter().find(|video| video.source.info.name == *chosen.read()).or(watched.first()).cloned()
    };
    let names = move || {
        let name = |video: Arc<MonitoredVideo>| (video.source.info.name.clone(), video.source.info.name.clone());
        Some(Vec::from_iter(watched().into_iter().map(name))).filter(|names| names.len() > 1)
    };
    let shown_name = move || shown().map(|video| video.source.info.name.clone()).unwrap_or_default();
    let address = move || shown().map(|video| Arc::as_ptr(&video) as usize);
    let failures = move || Vec::from_iter(outcomes().iter().filter_map(|outcome| outcome.as_ref().err().map(sentence)));
    let size = move || if watching.read().is_some() { "wide" } else { "large" };
    let hint = tr!("The first seconds of each are its reference. Every frame is judged from the past alone.");
    let may_add_own = move || project.stats.read().videos > 0 && !project.new_files.own_videos.get();
    view! {
        <div class="page">
            <div class="toolbar">
                <h1>{tr!("Use")}</h1>
                {maybe(names, move |names| choice(tr!("Video"), names, shown_name, move |name| chosen.set(name)))}
                <span class="spread"></span>
                {button_when("", tr!("Watch the project's videos"), may_add_own, move || project.watch_own_videos(true))}
                {button("", tr!("Simulate a new furnace"), move || simulate(project))}
            </div>
            {use_notices(project)}
            {show(move || report.read().as_ref().is_some_and(|report| report.ready_made), || callout("warning", tr!("{} Label your own videos and train for an answer that has been scored on them.", simulated_only())))}
            {predict_each(project, tr!("Watching the video"), watching, videos, |recipe| recipe.spot.marks(), watch)}
            {keyed(failures, |all| all.into_iter().map(|sentence| callout("warning", sentence)).collect::<Vec<_>>().into_any())}
            {maybe(address, move |_| shown().map(|video| monitor(project, video)).into_any())}
            {keyed(size, move |size| drop_zone(size, tr!("Drop video to watch"), hint, move |files| project.add_new_files(files)))}
            {new_file_list(project)}
        </div>
    }
    .into_any()
}

fn state_name(state: State) -> &'static str {
    match state {
        State::Reference => tr!("Taking the reference"),
        State::Unsettled => tr!("Not judged: the view has changed"),
        State::Doubtful => tr!("No alarm, but a pale patch may be a glow"),
        State::Normal => tr!("Normal"),
        State::HotSpot => tr!("Hot spot"),
    }
}

fn monitor(project: Project, video: Arc<MonitoredVideo>) -> AnyView {
    let first_alarm = video.verdicts.iter().position(|verdict| verdict.state == State::HotSpot);
    let frame = RwSignal::new(first_alarm.unwrap_or(0) as u32);
    // The project's own entry has the stored copy of the file, which outlasts the drive that it was dropped from.
    let dropped = video.source.clone();
    let source = Signal::derive(move || videos(project).by_name(&dropped.info.name).unwrap_or(&dropped).clone());
    let player = Player::new(source, video.survey.clone(), None, frame);
    let verdict = Memo::new({
        let video = video.clone();
        move |_| video.verdicts[frame.get() as usize].clone()
    });
    let (shell, grid) = (video.survey.shell, video.survey.size.map(|side| side / CELL as u32));
    let doubted = video.survey.doubted.clone();
    let overlay = redraw(move || {
        let FrameVerdict { heat, spots, .. } = verdict.get();
        (
            findings(shell, grid, heat, spots),
            doubted.iter().map(|patch| outline("marked", patch.grown(4.0))).collect::<Vec<_>>(),
        )
            .into_any()
    });
    let named = move || state_name(verdict.read().state);
    let when = |wanted: &[State]| runs(video.verdicts.iter().map(|verdict| wanted.contains(&verdict.state)));
    let paths = view! {
        <path class="unjudged" d=when(&[State::Reference, State::Unsettled, State::Doubtful]) />
        <path class="alarm" d=when(&[State::HotSpot]) />
        <path class="line" d=score_line(&video.verdicts.iter().map(|verdict| verdict.score).collect::<Vec<_>>()) />
    };
    let caption = view! { <strong>{tr!("Alarms ")}</strong> <span class="hint">{tr!("in orange, frames not judged in grey, and the score from 0 to 1")}</span> };
    let cautions =
        cautions(&video.source.info.name, &video.survey).into_iter().take(3).map(|caution| callout("warning", caution));
    let alarms = timeline(player, caption.into_any(), track("scores", player.frames(), paths.into_any()));
    let watched = video.clone();
    let data = move || {
        let row = |(frame, verdict): (u32, &FrameVerdict)| {
            vec![
                frame.to_string(),
                exact(player.time_of(frame)),
                exact(verdict.score.into()),
                state_name(verdict.state).into(),
            ]
        };
        let header = [tr!("Frame"), tr!("Time (s)"), tr!("Score"), tr!("Verdict")].map(String::from).into();
        [header].into_iter().chain((0..).zip(&watched.verdicts).map(row)).collect()
    };
    let (trends, list) = spot_tracks::cards(project, &video, player);
    view! {
        {cautions.collect::<Vec<_>>()}
        <div class="columns">
            <section class="card monitor" aria-label=tr!("Monitor")>
                <div class="heading">
                    <h2 class="end">{video.source.info.name.clone()}</h2>
                    <strong class="verdict" class:alarm=move || verdict.read().state == State::HotSpot role="status">{named}</strong>
                </div>
                {pane(player, Picture::Raw, (outline("marked watched", shell), overlay).into_any())}
                {savable(&video.source.info.name, alarms, data)}
            </section>
            {trends}
        </div>
        {list}
    }
    .into_any()
}
