//! A card for each stage of a run, filled in as its events come.

use emberlens_client::flame_state::sentences::holdout;
use emberlens_client::tr;
use emberlens_protocol::Stage;
use emberlens_protocol::flame::SplitSummary;
use leptos::prelude::*;
use web_sys::Blob;

use super::{generate, select};
use crate::project::Project;
use crate::steps::stage_cards;
use crate::studies::flame_state::names;
use crate::studies::flame_state::run_trace::RunTrace;
use crate::studies::flame_state::state;
use crate::text;
use crate::widgets::{Chart, Series, chart, class_chip, image, maybe, redraw};

pub fn stages(project: Project) -> AnyView {
    let run_trace = state(project).training;
    let cards = [
        (Stage::Prepare, prepare(project, run_trace)),
        (Stage::Generate, generate::gans(run_trace)),
        (Stage::Select, select::batches(project)),
        (Stage::Fit, fit(run_trace)),
    ];
    stage_cards(project, cards.into())
}

fn prepare(project: Project, run_trace: RunTrace) -> AnyView {
    let split = move |(classes, split): (Vec<String>, SplitSummary)| {
        let counts = classes.iter().zip(&split.class_frames).map(|(class, &frames)| {
            let frames = text::count(frames as usize, tr!("frame|frames"));
            view! { <span class="row">{class_chip(project, class)} <span class="hint">{frames}</span></span> }
        });
        view! {
            <div class="row roomy">
                {counts.collect_view()}
                <p>{holdout(&split)}</p>
            </div>
        }
        .into_any()
    };
    let preview = |rows: Vec<Vec<Blob>>| {
        let row = |row: Vec<_>| {
            let described =
                row.into_iter().zip(std::iter::once(tr!("A real frame")).chain(std::iter::repeat(tr!("Augmented"))));
            view! { <div class="strip">{described.map(|(picture, what)| image(picture, what)).collect_view()}</div> }
        };
        view! {
            <figure>
                <figcaption>{tr!("Classic augmentation: a real frame, then the same turned, shifted and flipped")}</figcaption>
                <div class="strips">{rows.into_iter().map(row).collect_view()}</div>
            </figure>
        }
        .into_any()
    };
    (
        maybe(move || run_trace.prepared.get(), split),
        maybe(move || Some(run_trace.preview.get()).filter(|rows| !rows.is_empty()), preview),
    )
        .into_any()
}

fn fit(run_trace: RunTrace) -> AnyView {
    redraw(move || {
        let traces = run_trace.cnns.signal.read();
        let losses = |refit: bool, title| {
            let traces = || traces.iter().filter(|trace| trace.refit == refit);
            let steps = traces().map(|trace| trace.steps).max()?;
            let series = traces().map(|trace| Series::new(names::augment(trace.augment), &trace.loss)).collect();
            Some(chart(Chart { title, measure: tr!("Cross-entropy"), steps, series, level: None }))
        };
        let charts =
            [losses(false, tr!("The CNN's training loss")), losses(true, tr!("Refitting on every labelled frame"))];
        (!traces.is_empty()).then(|| view! { <div class="charts">{charts}</div> }).into_any()
    })
}
