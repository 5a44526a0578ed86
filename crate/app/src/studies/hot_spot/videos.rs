//! The project's videos: which is on show, and what a pass over it finds.

use emberlens_client::hot_spot as client;
use emberlens_client::hot_spot::sentences::cautions;
use emberlens_client::{Source, sentence, tr};
use emberlens_protocol::Recipe;
use emberlens_protocol::spot::Survey;
use futures::FutureExt;
use leptos::prelude::*;

use super::player::Player;
use super::state;
use crate::project::Project;
use crate::text;
use crate::widgets::{callout, choice, computed, keyed, waiting};

pub fn key_frames(project: Project) -> usize {
    project.labelled.track();
    project.library.read().infos().map(|info| info.labels.keys.len()).sum()
}

pub fn summary(project: Project) -> String {
    let stats = project.stats.read();
    let (videos, boxes) =
        (text::count(stats.videos, tr!("video|videos")), text::count(key_frames(project), tr!("key frame|key frames")));
    format!("{videos}, {}, {boxes}", text::duration(stats.seconds))
}

/// The video that was chosen, or else the first.
pub fn shown(project: Project) -> Option<Source> {
    project.labelled.track();
    let (library, chosen) = (project.library.read(), state(project).chosen.read());
    let videos = || library.sources().iter().filter(|source| source.info.duration.is_some());
    videos().find(|source| source.info.name == *chosen).or(videos().next()).cloned()
}

pub fn shown_name(project: Project) -> String {
    shown(project).map(|source| source.info.name).unwrap_or_default()
}

pub fn chooser(project: Project) -> AnyView {
    let names = move || {
        let library = project.library.read();
        library
            .infos()
            .filter(|info| info.duration.is_some())
            .map(|info| (info.name.clone(), info.name.clone()))
            .collect()
    };
    keyed(names, move |names: Vec<_>| {
        choice(tr!("Video"), names, move || shown_name(project), move |name| state(project).chosen.set(name))
    })
}

/// Shows `content` with a player of the chosen video, once that has been surveyed under the present settings.
pub fn with_player(
    project: Project,
    frame: RwSignal<u32>,
    content: impl Fn(Player) -> AnyView + Send + Sync + Copy + 'static,
) -> AnyView {
    let recipe = Memo::new(move |_| {
        let Recipe { study, preset, spot, .. } = *project.recipe.read();
        Recipe { study, preset, spot, ..Recipe::default() }
    });
    let subject = Memo::new(move |_| {
        let Source { info, original, .. } = shown(project)?;
        Some(format!("{:?}", (info.name, info.digest, info.labels.references, original.is_some(), recipe.get())))
    });
    let last = state(project).surveyed;
    let surveyed = computed(move |control| {
        let (subject, known) = (subject.get().unwrap_or_default(), last.get_value());
        let (source, recipe) = untrack(|| (shown(project), recipe.get()));
        let work = async move {
            let survey = match (known, source) {
                (Some((known, survey)), _) if known == subject => survey,
                (_, Some(source)) => client::survey(&source, recipe, &control).await?,
                (_, None) => Survey::default(),
            };
            last.try_set_value(Some((subject.clone(), survey.clone())));
            Ok((subject, survey))
        };
        work.boxed_local()
    });
    let outcome = move || {
        let is_current = |outcome: &Result<std::sync::Arc<(String, Survey)>, _>| match outcome {
            Ok(found) => Some(&found.0) == subject.read().as_ref(),
            Err(_) => !surveyed.is_busy.get(),
        };
        surveyed.outcome.get().filter(is_current)
    };
    keyed(outcome, move |outcome| match (outcome, shown(project)) {
        (Some(Err(error)), _) => callout("problem", sentence(&error)),
        (Some(Ok(found)), Some(source)) => {
            let cautions =
                cautions(&source.info.name, &found.1).into_iter().take(2).map(|caution| callout("warning", caution));
            let source = Signal::derive(move || shown(project).unwrap_or(source.clone()));
            let player = Player::new(source, found.1.clone(), Some(recipe.get_untracked().spot), frame);
            (cautions.collect::<Vec<_>>(), content(player)).into_any()
        }
        _ => waiting(tr!("Going through the video…")),
    })
}
