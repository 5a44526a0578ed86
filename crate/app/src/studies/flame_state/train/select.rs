//! Generated batches with their verdicts, and each image beside its nearest real frame.

use emberlens_client::flame_state::generate;
use emberlens_client::{Model, NamedBlob, tr, zip};
use emberlens_protocol::flame::{BatchScore, BatchVerdict};
use emberlens_protocol::{Error, FeatureNetwork, FrameRef};
use leptos::prelude::*;
use web_sys::Blob;

use crate::project::Project;
use crate::studies::flame_state::names;
use crate::studies::flame_state::run_trace::Batch;
use crate::studies::flame_state::{report, state};
use crate::widgets::{button, button_when, class_chip, image, keyed, maybe, redraw, show};
use crate::{browser, text};

/// Images of each class in a download.
const IMAGES_PER_CLASS: u32 = 100;
/// Pairs shown at first. A batch may hold hundreds.
const FIRST_PAIRS: usize = 12;

#[derive(Clone, PartialEq)]
struct Listing {
    classes: Vec<String>,
    features: FeatureNetwork,
    scores: Vec<BatchScore>,
}

/// This run's batches or, after a reload, those in the model's report, which has no pictures.
fn listing(project: Project) -> Option<Listing> {
    let run_trace = state(project).training;
    let scores: Vec<_> = run_trace.batches.signal.read().iter().map(|batch| batch.score).collect();
    if !scores.is_empty() {
        return Some(Listing { classes: run_trace.prepared.get()?.0, features: run_trace.features.get(), scores });
    }
    let report = report(project).filter(|_| !project.run.is_training())?;
    let generation = report.generation.clone()?;
    Some(Listing { classes: report.classes.clone(), features: generation.features, scores: generation.batches })
}

fn verdict(verdict: BatchVerdict) -> &'static str {
    match verdict {
        BatchVerdict::Accepted => tr!("Accepted"),
        BatchVerdict::TooFar => tr!("Rejected: FID above the threshold"),
        BatchVerdict::Collapsed => tr!("Rejected: too like each other"),
        BatchVerdict::Copies => tr!("Rejected: copies of real frames"),
    }
}

pub fn batches(project: Project) -> AnyView {
    let listing = Memo::new(move |_| listing(project));
    show(move || listing.read().is_some(), move || some_batches(project, listing))
}

fn some_batches(project: Project, listing: Memo<Option<Listing>>) -> AnyView {
    let batches = state(project).training.batches.signal;
    let picked = RwSignal::new(None::<usize>);
    let shown = Memo::new(move |_| picked.get().or(batches.read().len().checked_sub(1)));
    let row = move |class: &str, index: usize, score: &BatchScore| {
        let is_shown = move || shown.get() == Some(index);
        let counts = [score.step, score.count].map(|count| text::number(count as usize));
        let figures = counts.into_iter().chain([score.fid, score.threshold, score.floor, score.kid].map(text::measure));
        let has_pictures = !batches.read_untracked().is_empty();
        let pick = has_pictures.then(|| button("quiet", tr!("Show"), move || picked.set(Some(index))));
        let accepted = score.verdict == BatchVerdict::Accepted;
        view! {
            <tr class:shown=is_shown>
                <th scope="row">{class_chip(project, class)}</th>
                {figures.map(|figure| view! { <td>{figure}</td> }).collect_view()}
                <td class="verdict" class:accepted=accepted>{verdict(score.verdict)}</td>
                <td>{pick}</td>
            </tr>
        }
        .into_any()
    };
    let rows = move || {
        let Some(Listing { classes, scores, .. }) = listing.get() else { return ().into_any() };
        let rows = scores.iter().enumerate().map(|(index, score)| row(&classes[score.class as usize], index, score));
        rows.collect_view().into_any()
    };
    let summary = move || {
        let Listing { features, scores, .. } = listing.get()?;
        let accepted = scores.iter().filter(|score| score.verdict == BatchVerdict::Accepted).count();
        Some(tr!(
            "{accepted} of {} accepted. FID and KID are on {} features, against as many real frames; the floor is the \
             FID between two sets of real frames.",
            text::count(scores.len(), tr!("batch|batches")),
            names::features(features),
        ))
    };
    let headings =
        [tr!("Class"), tr!("Step"), tr!("Images"), "FID", tr!("Threshold"), tr!("Floor"), "KID", tr!("Verdict")];
    view! {
        <p>{summary}</p>
        <div class="scroller">
            <table class="batches" aria-label=tr!("Generated batches")>
                <thead><tr>{headings.map(|heading| view! { <th scope="col">{heading}</th> })}<td></td></tr></thead>
                <tbody>{redraw(rows)}</tbody>
            </table>
        </div>
        {maybe(move || batches.read().get(shown.get()?).cloned(), neighbours)}
        {download(project)}
    }
    .into_any()
}

fn neighbours(Batch { score, pairs }: Batch) -> AnyView {
    let (total, limit) = (pairs.len(), RwSignal::new(FIRST_PAIRS));
    let pair = |(generated, real, from): (Blob, Blob, FrameRef)| {
        let time = (from.time > 0.0).then(|| tr!(" at {}", text::clock(from.time)));
        let from = tr!("Nearest real frame: {}{}", from.source, time.unwrap_or_default());
        let pictures = (image(generated, tr!("A generated image")), image(real, &from));
        view! { <div class="pair" title=from>{pictures}</div> }
    };
    let pairs =
        keyed(move || limit.get(), move |limit| pairs.iter().take(limit).cloned().map(pair).collect_view().into_any());
    let caption = tr!(
        "Generated images (above) and their nearest real frames (below). They lie {:.2} times as far from real frames \
         as real frames do from each other.",
        score.novelty
    );
    let more =
        show(move || limit.get() < total, move || button("quiet", tr!("Show all {total}"), move || limit.set(total)));
    view! {
        <figure>
            <figcaption>{caption} " " {more}</figcaption>
            <div class="pairs">{pairs}</div>
        </figure>
    }
    .into_any()
}

fn download(project: Project) -> AnyView {
    let busy = RwSignal::new(false);
    let model = move || {
        project
            .trained
            .get()
            .map(|artifact| artifact.value)
            .filter(|model| model.report.flame_state().is_some_and(|report| report.generation.is_some()))
    };
    let start = move || {
        let Some(model) = untrack(model) else { return };
        busy.set(true);
        project.spawn(async move {
            match archive(&model).await {
                Ok(archive) => browser::download(&archive, &tr!("{} generated.zip", project.name.get_untracked())),
                Err(error) => project.show_error(&error),
            }
            busy.try_set(false);
        });
    };
    let note = move || match (busy.get(), model()) {
        (true, _) => tr!("Drawing the images…").into(),
        (false, Some(_)) => tr!("{IMAGES_PER_CLASS} of each class, as PNG files in a ZIP."),
        (false, None) => tr!("Available when the run ends.").into(),
    };
    view! {
        <div class="row">
            {button_when("", tr!("Download generated images"), move || !busy.get() && model().is_some(), start)}
            <span class="hint" role="status">{note}</span>
        </div>
    }
    .into_any()
}

async fn archive(model: &Model) -> Result<Blob, Error> {
    let mut files = Vec::new();
    for (number, class) in (1..).zip(&model.report.flame_state().ok_or(Error::NoGenerator)?.classes) {
        // Two classes may have one name once it is made safe for a file.
        let numbered = |file: NamedBlob| NamedBlob { name: format!("class-{number}/{}", file.name), ..file };
        files.extend(generate(model, class, IMAGES_PER_CLASS).await?.into_iter().map(numbered));
    }
    zip(files).await
}
