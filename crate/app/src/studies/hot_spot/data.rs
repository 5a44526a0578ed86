//! The Data step: the videos, the shell in them, and the reference frames.

use emberlens_client::tr;
use emberlens_protocol::Crop;
use emberlens_protocol::spot::Rectangle;
use leptos::prelude::*;

use super::pane::{Picture, pane, whole};
use super::player::Player;
use super::{timeline, using, videos};
use crate::project::{Project, Step};
use crate::steps::{fractional, skipped, study_choice, without_files};
use crate::widgets::{boxes, button, button_when, drop_zone, keyed, maybe, outline, show};
use crate::{browser, text};

pub fn screen(project: Project) -> AnyView {
    let hint = tr!(
        "A fixed camera, starting on a healthy shell. A table with file, spot, frame, x, y, width and height becomes labels."
    );
    let without = move || without_files(project, tr!("Drop video of the furnace shell"), hint);
    keyed(move || project.stats.read().videos > 0, move |any| if any { with_videos(project) } else { without() })
}

fn with_videos(project: Project) -> AnyView {
    let frame = RwSignal::new(0);
    let remove = move || {
        let name = untrack(|| videos::shown_name(project));
        if browser::confirm(&tr!("Remove “{name}” and its boxes from the project? Your own file stays as it is.")) {
            project.remove_files(&[name].into());
        }
    };
    let size =
        move || videos::shown(project).map(|source| [source.info.width, source.info.height].map(|side| side as f32));
    let first_answer = move || button("", tr!("First answer, without labels"), move || using::try_ready_made(project));
    view! {
        <div class="bench shell">
            <aside>
                <div><h1>{tr!("Data")}</h1><p class="hint summary">{move || videos::summary(project)}</p></div>
                {study_choice(project)}
                {skipped(project)}
                {drop_zone("small", tr!("Drop more files"), tr!("Video, a ZIP or a table of boxes"), move |files| project.add_files(files))}
                {maybe(size, move |[width, height]| shell_fields(project, Rectangle { x: 0.0, y: 0.0, width, height }))}
                {references(project)}
                <div class="stack onward">
                    {show(move || project.report.read().is_none(), first_answer)}
                    <a class="button primary" href=project.address(Step::Label)>{tr!("Next: label")}</a>
                </div>
            </aside>
            <section class="stage">
                <div class="toolbar">{videos::chooser(project)} {button("quiet", tr!("Remove"), remove)}</div>
                {videos::with_player(project, frame, move |player| stage(project, player))}
            </section>
        </div>
    }
    .into_any()
}

fn mark_shell(project: Project, video: Rectangle, bounds: Rectangle) {
    let [across, down] = [video.width, video.height].map(f64::from);
    let (x, y) = ((f64::from(bounds.x) / across).min(0.9), (f64::from(bounds.y) / down).min(0.9));
    let (width, height) = (f64::from(bounds.width) / across, f64::from(bounds.height) / down);
    let shell = Crop {
        x,
        y,
        width: width.max(boxes::MIN_REGION_SIDE).min(1.0 - x),
        height: height.max(boxes::MIN_REGION_SIDE).min(1.0 - y),
    };
    project.recipe.write().spot.shell = Some(shell).filter(|&shell| shell != Crop::WHOLE);
}

fn shell_fields(project: Project, video: Rectangle) -> AnyView {
    let bounds = Signal::derive(move || {
        let (Crop { x, y, width, height }, (across, down)) =
            (project.recipe.read().spot.shell(), (video.width, video.height));
        Rectangle {
            x: x as f32 * across,
            y: y as f32 * down,
            width: width as f32 * across,
            height: height as f32 * down,
        }
    });
    let (is_marked, clear) =
        (move || project.recipe.read().spot.shell.is_some(), move || project.recipe.write().spot.shell = None);
    view! {
        <section>
            <div class="heading"><h2>{tr!("Shell, in pixels")}</h2>{button_when("quiet", tr!("Whole picture"), is_marked, clear)}</div>
            <p class="hint">{tr!("Drag over it in the raw picture, leaving out the flames and any clock.")}</p>
            {boxes::fields(video, bounds, move |bounds| mark_shell(project, video, bounds))}
        </section>
    }
    .into_any()
}

fn change_references(project: Project, change: impl FnOnce(&mut Vec<f64>)) {
    project.edit_labels(&untrack(|| videos::shown_name(project)), |labels| change(&mut labels.references));
}

fn references(project: Project) -> AnyView {
    let starts = move || videos::shown(project).map(|source| source.info.labels.references).unwrap_or_default();
    let words = move || match starts() {
        starts if starts.is_empty() => tr!("From the start of this video.").into(),
        starts => tr!("From {}.", starts.into_iter().map(text::clock).collect::<Vec<_>>().join(tr!(" and "))),
    };
    let reset = button_when(
        "quiet",
        tr!("The start"),
        move || !starts().is_empty(),
        move || change_references(project, Vec::clear),
    );
    view! {
        <section>
            <div class="heading"><h2>{tr!("Reference frames")}</h2>{reset}</div>
            <p class="hint">{words} {tr!(" They must show a healthy shell.")}</p>
            {fractional(project.recipe, tr!("Seconds (usually 3)"), |recipe| &mut recipe.spot.reference_seconds)}
        </section>
    }
    .into_any()
}

fn stage(project: Project, player: Player) -> AnyView {
    let (video, shell) = (whole(player), player.survey.read_value().shell);
    let marking =
        (outline("marked", shell), boxes::region_surface(video, move |bounds| mark_shell(project, video, bounds)));
    let now = move || player.time_of(player.frame.get_untracked());
    let add = move |time: f64| {
        change_references(project, |starts| {
            starts.extend(starts.is_empty().then_some(0.0).into_iter().chain([time]));
            starts.sort_by(f64::total_cmp);
            starts.dedup();
        });
    };
    let offer = player
        .survey
        .read_value()
        .moves
        .first()
        .copied()
        .map(|moved| button("", tr!("Take the new reference from {}", text::clock(moved)), move || add(moved)));
    view! {
        <div class="panes">
            {pane(player, Picture::Raw, marking.into_any())}
            {pane(player, Picture::Corrected, ().into_any())}
            {pane(player, Picture::Residual, ().into_any())}
        </div>
        {timeline::slice(player, ().into_any())}
        <div class="toolbar">
            {button("", tr!("Take the reference from this frame"), move || change_references(project, |starts| *starts = vec![now()]))}
            {button("", tr!("Add another from this frame"), move || add(now()))}
            {offer}
        </div>
    }
    .into_any()
}
