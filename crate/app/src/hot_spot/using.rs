//! The Use step: a model's alarms over the playing video. These videos are not part of the project, and are not stored.

use std::cell::RefCell;
use std::sync::Arc;

use emberlens_client::hot_spot::sentences::{cautions, simulated_only};
use emberlens_client::hot_spot::{self as client, Watched};
use emberlens_client::{Control, Destination, Dropped, ImportEvent, Source, sentence, tr};
use emberlens_protocol::spot::{CELL, State, Verdict};
use emberlens_protocol::{Error, Study};
use leptos::prelude::*;

use super::pane::{Picture, findings, outline, pane};
use super::player::Player;
use super::timeline::{runs, score_line, timeline, track};
use super::{Watching, events, report, state};
use crate::project::{Project, Step};
use crate::widgets::{
    button, button_when, callout, choice, drop_zone, exact, keyed, maybe, redraw, savable, show, task_bar,
};

enum Material {
    Files(Vec<Dropped>),
    Sources(Vec<Source>),
    Simulation,
}

fn own_videos(project: Project) -> Material {
    Material::Sources(project.library.read_untracked().sources().to_vec())
}

/// Takes on the ready-made model, and runs it over the project's videos.
pub fn try_ready_made(project: Project) {
    project.go(Step::Use);
    project.spawn(async move {
        match client::ready_made().await {
            Ok(model) => project.adopt(model),
            Err(error) => return project.complain(&error),
        }
        if project.tally.read_untracked().videos > 0 {
            watch(project, own_videos(project));
        }
    });
}

fn watch(project: Project, material: Material) {
    project.notice.set(None);
    project.spawn(project.predicting.perform(tr!("Watching the video"), async move |control| {
        match watched(project, material, control).await {
            Ok(watching) => state(project).watching.set(Some(watching)),
            Err(error) => project.complain(&error),
        }
    }));
}

async fn watched(project: Project, material: Material, control: &Control) -> Result<Watching, Error> {
    let model = project.trained.get_untracked().ok_or(Error::NotAModel)?.value;
    let (sources, skipped) = (RefCell::new(Vec::new()), RefCell::new(Vec::new()));
    let receive = |event| match event {
        ImportEvent::Source(source) => sources.borrow_mut().push(source),
        ImportEvent::Skipped(error) => skipped.borrow_mut().push(error),
        _ => {}
    };
    match material {
        Material::Files(files) => {
            drop(emberlens_client::import(files, Study::HotSpot, Destination::New, control, receive).await?)
        }
        Material::Sources(given) => drop(sources.replace(given)),
        Material::Simulation => {
            // Far from the example's seeds, and one of those with two spots.
            let seed = 1002 + 4 * (js_sys::Math::random() * 1e5) as u32;
            client::simulate(seed..seed + 1, control, receive).await?;
        }
    }
    let (sources, mut skipped) = (sources.into_inner(), skipped.into_inner());
    if sources.is_empty() && !skipped.is_empty() {
        return Err(skipped.remove(0));
    }
    let (marked, options) = (project.recipe.read_untracked().spot, project.options.get_untracked());
    let (videos, more) =
        client::monitor(&model, sources, marked, &options, control, |done| project.predicting.advance(done)).await?;
    let skipped = skipped.iter().chain(&more).map(sentence).collect();
    Ok(Watching { model: model.file, videos: videos.into_iter().map(Arc::new).collect(), skipped })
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
    let (watching, report, chosen) = (state(project).watching, report(project), RwSignal::new(0));
    let is_stale = move || {
        let model = project.trained.read().as_ref().map(|made| made.value.file.clone());
        watching.read().as_ref().is_some_and(|watching| Some(&watching.model) != model.as_ref())
    };
    let again = move || {
        let videos = watching.get_untracked().map(|watching| watching.videos).unwrap_or_default();
        watch(project, Material::Sources(videos.iter().map(|video| video.source.clone()).collect()));
    };
    let stale = move || {
        view! { <div class="callout warning heading">{tr!("The model has changed since these alarms.")} {button("", tr!("Watch again"), again)}</div> }.into_any()
    };
    let names = move || {
        let names = watching
            .read()
            .as_ref()?
            .videos
            .iter()
            .map(|video| video.source.info.name.clone())
            .enumerate()
            .collect::<Vec<_>>();
        (names.len() > 1).then_some(names)
    };
    let place = move || watching.read().as_ref().map_or(0, |watching| chosen.get().min(watching.videos.len() - 1));
    let shown = Memo::new_with_compare(
        move |_| watching.read().as_ref().map(|watching| watching.videos[place()].clone()),
        |old, new| old.map(|old| old.as_ref().map(Arc::as_ptr)) != new.map(|new| new.as_ref().map(Arc::as_ptr)),
    );
    let address = move || shown.read().as_ref().map(|video| Arc::as_ptr(video) as usize);
    let skipped = move || watching.read().as_ref().map(|watching| watching.skipped.clone()).unwrap_or_default();
    let size = move || if watching.read().is_some() { "wide" } else { "large" };
    let hint = tr!("The first seconds of each are its reference. Every frame is judged from the past alone.");
    view! {
        {task_bar(project.predicting)}
        <div class="page">
            <div class="toolbar">
                <h1>{tr!("Use")}</h1>
                {maybe(names, move |names| choice(tr!("Video"), names, place, move |place| chosen.set(place)))}
                <span class="spread"></span>
                {button_when("", tr!("Watch the project's videos"), move || project.tally.read().videos > 0, move || watch(project, own_videos(project)))}
                {button("", tr!("Simulate a new furnace"), move || watch(project, Material::Simulation))}
            </div>
            {show(move || report.read().as_ref().is_some_and(|report| report.ready_made), || callout("warning", tr!("{} Label your own videos and train for an answer that has been scored on them.", simulated_only())))}
            {show(is_stale, stale)}
            {keyed(skipped, |skipped| skipped.into_iter().map(|sentence| callout("warning", sentence)).collect::<Vec<_>>().into_any())}
            {maybe(address, move |_| shown.get_untracked().map(|video| monitor(project, video)).into_any())}
            {keyed(size, move |size| drop_zone(size, tr!("Drop video to watch"), hint, move |files| watch(project, Material::Files(files))))}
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

fn monitor(project: Project, video: Arc<Watched>) -> AnyView {
    let first_alarm = video.verdicts.iter().position(|verdict| verdict.state == State::HotSpot);
    let frame = RwSignal::new(first_alarm.unwrap_or(0) as u32);
    let player = Player::new(Signal::stored(video.source.clone()), video.survey.clone(), None, frame);
    let verdict = Memo::new({
        let video = video.clone();
        move |_| video.verdicts[frame.get() as usize].clone()
    });
    let (shell, grid) = (video.survey.shell, video.survey.size.map(|side| side / CELL as u32));
    let doubted = video.survey.doubted.clone();
    let overlay = redraw(move || {
        let Verdict { heat, spots, .. } = verdict.get();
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
        let row = |(frame, verdict): (u32, &Verdict)| {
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
    let (trends, list) = events::cards(project, &video, player);
    view! {
        {cautions.collect::<Vec<_>>()}
        <div class="columns">
            <section class="card monitor" aria-label=tr!("Monitor")>
                <div class="heading">
                    <h2 class="end">{video.source.info.name.clone()}</h2>
                    <strong class="verdict" class:alarm=move || verdict.read().state == State::HotSpot role="status">{named}</strong>
                </div>
                {pane(player, Picture::Raw, overlay)}
                {savable(&video.source.info.name, alarms, data)}
            </section>
            {trends}
        </div>
        {list}
    }
    .into_any()
}
