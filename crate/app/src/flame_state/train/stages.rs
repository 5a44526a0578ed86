//! A card for each stage of a run, filled in as its events come.

use emberlens_client::tr;
use emberlens_protocol::{SplitKind, SplitSummary, Stage};
use leptos::prelude::*;
use web_sys::Blob;

use super::{generate, select};
use crate::project::{Live, Project};
use crate::steps::stage_cards;
use crate::text;
use crate::widgets::{Chart, Series, chart, class_chip, image, maybe, redraw};

pub fn stages(project: Project) -> AnyView {
    let live = project.run.training;
    let cards = [
        (
            Stage::Prepare,
            tr!("Prepare"),
            tr!("Sets frames aside for testing before anything is learned."),
            prepare(project, live),
        ),
        (
            Stage::Generate,
            tr!("Generate"),
            tr!("A GAN learns to draw flames: from every class, then one at a time."),
            generate::gans(live),
        ),
        (
            Stage::Select,
            tr!("Select"),
            tr!("Keeps generated images that resemble real frames without copying them."),
            select::batches(project),
        ),
        (
            Stage::Fit,
            tr!("Fit"),
            tr!("Trains the classifiers, and keeps those that do best on validation frames."),
            fit(live),
        ),
    ];
    stage_cards(project, cards.into())
}

fn prepare(project: Project, live: Live) -> AnyView {
    let split = move |(classes, split): (Vec<String>, SplitSummary)| {
        let unit = match split.kind {
            SplitKind::Recordings => tr!("whole recording|whole recordings"),
            SplitKind::Groups => tr!("whole group|whole groups"),
            SplitKind::Blocks => tr!("time block|time blocks"),
            SplitKind::Images => tr!("image|images"),
            SplitKind::Random => tr!("randomly chosen frame|randomly chosen frames"),
        };
        let turns = if split.folds > 1 { tr!(", in {} turns", split.folds) } else { String::new() };
        let caution =
            (split.kind == SplitKind::Random).then_some(tr!(" That is optimistic: neighbours are near-copies."));
        let counts = classes.iter().zip(&split.class_frames).map(|(class, &frames)| {
            let frames = text::count(frames as usize, tr!("frame|frames"));
            view! { <span class="row">{class_chip(project, class)} <span class="hint">{frames}</span></span> }
        });
        view! {
            <div class="row roomy">
                {counts.collect_view()}
                <p>{tr!("Held out for testing: {}{turns}.", text::count(split.test_units as usize, unit))} {caution}</p>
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
        maybe(move || live.prepared.get(), split),
        maybe(move || Some(live.preview.get()).filter(|rows| !rows.is_empty()), preview),
    )
        .into_any()
}

fn fit(live: Live) -> AnyView {
    redraw(move || {
        let traces = live.cnns.signal.read();
        let losses = |refit: bool, title| {
            let traces = || traces.iter().filter(|trace| trace.refit == refit);
            let steps = traces().map(|trace| trace.steps).max()?;
            let series = traces().map(|trace| Series::new(text::augment(trace.augment), &trace.loss)).collect();
            Some(chart(Chart { title, measure: tr!("Cross-entropy"), steps, series, level: None }))
        };
        let charts =
            [losses(false, tr!("The CNN's training loss")), losses(true, tr!("Refitting on every labelled frame"))];
        (!traces.is_empty()).then(|| view! { <div class="charts">{charts}</div> }).into_any()
    })
}
