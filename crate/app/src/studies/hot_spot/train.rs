//! The Train step.

use emberlens_client::tr;
use emberlens_protocol::{Png, Preset, Stage};
use leptos::prelude::*;

use super::{report, state, videos};
use crate::project::Project;
use crate::steps::{folded_settings, run_fields, stage_cards, training_page, whole};
use crate::widgets::{Chart, Series, callout, chart, check_box, image, maybe, show};
use crate::{browser, text};

pub fn screen(project: Project) -> AnyView {
    let (live, report) = (state(project), report(project));
    let prepared = maybe(
        move || live.prepared.get(),
        |counts| {
            let [videos, frames, abnormal] = counts.map(|count| count as usize);
            let (frames, videos) = (text::count(frames, tr!("frame|frames")), text::count(videos, tr!("video|videos")));
            view! { <p>{tr!("{frames} from {videos} follow the reference frames. {} of them show a hot spot.", text::number(abnormal))}</p> }.into_any()
        },
    );
    let loss = maybe(
        move || Some(live.loss.get()).filter(|curve| !curve.is_empty()),
        |curve| {
            let steps = curve.last().map_or(0, |last| last.0 as u32);
            chart(Chart {
                title: tr!("Loss of the final network"),
                measure: tr!("Cross-entropy"),
                steps,
                series: vec![Series::new("", &curve)],
                level: None,
            })
        },
    );
    let finished = move || report.get().filter(|_| !project.run.is_training()).map(|report| report.kernels.clone());
    let is_paper = move || project.recipe.read().preset == Preset::Paper;
    let fit = view! { <div class="charts">{loss} {maybe(move || finished().or(live.kernels.get()), kernels)}</div> };
    let cards = vec![(Stage::Prepare, prepared), (Stage::Fit, fit.into_any()), (Stage::Select, ().into_any())];
    let slow = || {
        callout(
            "warning",
            tr!("The paper's network is slow: an hour or two on two cores. The time left is shown once it starts."),
        )
    };
    let advice = tr!("It starts from the ready-made model, and is scored on videos that it has not seen.");
    let summary = move || videos::summary(project);
    training_page(
        project,
        summary.into_any(),
        advice,
        settings,
        (show(is_paper, slow), stage_cards(project, cards)).into_any(),
    )
}

fn kernels(picture: Png) -> AnyView {
    view! {
        <figure class="kernels">
            <figcaption>{tr!("First-layer kernels")}</figcaption>
            {image(browser::png(&picture), tr!("The first layer's kernels"))}
            <p class="hint">{tr!("A column for each kernel, and a row for each of its inputs. Orange weights are positive and blue ones negative.")}</p>
        </figure>
    }
    .into_any()
}

fn settings(project: Project) -> AnyView {
    let recipe = project.recipe;
    let from_scratch = move |chosen| recipe.write().spot.from_scratch = chosen;
    let network = vec![
        whole(recipe, tr!("Training steps"), |recipe| &mut recipe.steps),
        whole(recipe, tr!("Batch size"), |recipe| &mut recipe.batch),
        whole(recipe, tr!("Side of the working picture, in pixels"), |recipe| &mut recipe.spot.detail),
        check_box(tr!("Start from random weights"), move || recipe.read().spot.from_scratch, from_scratch),
    ];
    let scoring = vec![whole(recipe, tr!("Folds"), |recipe| &mut recipe.folds)];
    folded_settings(
        project,
        vec![(tr!("Run"), run_fields(project)), (tr!("Network"), network), (tr!("Scoring"), scoring)],
    )
}
