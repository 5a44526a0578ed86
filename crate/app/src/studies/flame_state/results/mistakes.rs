//! The held-out frames that the model got wrong, to click through.

use std::collections::HashSet;
use std::sync::Arc;

use emberlens_client::{Source, tr};
use emberlens_protocol::FrameRef;
use emberlens_protocol::flame::{self, Mistake};
use leptos::prelude::*;

use super::tested::{sample_again, with_frame};
use crate::project::Project;
use crate::studies::flame_state::occlusion::{ClassifiedFrame, heat_map};
use crate::text;
use crate::widgets::{
    DisplayFrame, button, button_when, captioned, card, class_chip, frame, frame_location, in_report, keyed,
    may_show_pictures, redraw, sharp_frame, show,
};

const PAGE: usize = 12;
const MAX_IN_REPORT: usize = 8;

/// A true and a predicted class, to show only those mistakes.
type Confusion = RwSignal<Option<(u32, u32)>>;

pub fn mistakes(project: Project, report: Arc<flame::Report>, confusion: Confusion) -> AnyView {
    if in_report() {
        return printed(project, &report).into_any();
    }
    let is_reading = sample_again(project, &report).is_busy;
    let content = move |cell: Option<(u32, u32)>| {
        let in_cell = |mistake: &&Mistake| cell.is_none_or(|cell| cell == (mistake.truth, mistake.predicted));
        let listed: Vec<Mistake> = report.mistakes.iter().filter(in_cell).cloned().collect();
        match listed.is_empty() {
            true => view! { <p>{tr!("None.")}</p> }.into_any(),
            false => browse(project, report.classes.clone(), listed, confusion, is_reading),
        }
    };
    let explanation = tr!("The most confident mistakes come first. Some may be wrong labels.");
    card(tr!("Wrong frames"), explanation, keyed(move || confusion.get(), content))
}

/// The frame's source, and its number there.
fn find(project: Project, frame: &FrameRef) -> Option<(Source, usize)> {
    with_frame(project, frame, |library, at| Some((library.source_of(at)?.clone(), at.frame)))
}

/// One from each file, since neighbouring mistakes look alike.
fn printed(project: Project, report: &flame::Report) -> Option<AnyView> {
    let mut files = HashSet::new();
    let figure = |Mistake { frame, truth, predicted, .. }: &Mistake| {
        let (source, number) =
            Some(frame).filter(|frame| !files.contains(&frame.source)).and_then(|frame| find(project, frame))?;
        files.insert(frame.source.clone());
        let [truth, predicted] = [truth, predicted].map(|&class| &report.classes[class as usize]);
        Some(captioned(&source, number, tr!("Labelled {truth}, judged {predicted}")))
    };
    let figures: Vec<_> = report.mistakes.iter().filter_map(figure).take(MAX_IN_REPORT).collect();
    let explanation = tr!("The most confident mistakes come first. Some may be wrong labels.");
    (may_show_pictures() && !figures.is_empty())
        .then(|| card(tr!("Wrong frames"), explanation, view! { <div class="plates">{figures}</div> }.into_any()))
}

fn browse(
    project: Project,
    classes: Vec<String>,
    mistakes: Vec<Mistake>,
    confusion: Confusion,
    is_reading: RwSignal<bool>,
) -> AnyView {
    let (total, mistakes, current) = (mistakes.len(), StoredValue::new(mistakes), RwSignal::new(0usize));
    let display_frame = move |index: usize| with_frame(project, &mistakes.read_value()[index].frame, DisplayFrame::of);
    let details = move || {
        let index = current.get();
        let Mistake { frame, truth, predicted, probability } = mistakes.read_value()[index].clone();
        let origin_text = match find(project, &frame) {
            Some((source, number)) => frame_location(&source, number),
            None if is_reading.get() => tr!("Reading the frame again…").into(),
            None => tr!("This frame of {} is not at hand, so it cannot be shown.", frame.source),
        };
        let [truth, predicted] = [truth, predicted].map(|class| class_chip(project, &classes[class as usize]));
        view! {
            <p class="row">
                <span>{tr!("Labelled")}</span> {truth} <span>{tr!("but judged")}</span> {predicted}
                <span class="hint">{tr!("({} sure)", text::percent(probability.into()))}</span>
            </p>
            <p class="hint">{origin_text}</p>
        }
        .into_any()
    };
    let meaning = tr!("The marked patches most sway the final model, which has since learned from this frame.");
    let heat = heat_map(meaning, move || {
        let Mistake { frame, predicted: class, .. } = mistakes.read_value()[current.get()].clone();
        let (source, frame) = find(project, &frame)?;
        Some(ClassifiedFrame { model: project.trained.get()?.value, source, frame, class })
    });
    let thumbnail = move |index: usize| {
        let (name, pressed) = (tr!("Wrong frame {}", index + 1), move || (current.get() == index).to_string());
        view! {
            <button type="button" aria-label=name aria-pressed=pressed on:click=move |_| current.set(index)>
                {frame(Memo::new(move |_| display_frame(index)), ().into_any())}
            </button>
        }
    };
    let page = move |page: usize| (page * PAGE..total.min((page + 1) * PAGE)).map(thumbnail).collect_view().into_any();
    let previous = button_when("", tr!("Previous"), move || current.get() > 0, move || *current.write() -= 1);
    let next = button_when("", tr!("Next"), move || current.get() + 1 < total, move || *current.write() += 1);
    let position = move || tr!("{} of {}", current.get() + 1, text::number(total));
    let every = move || button("quiet", tr!("Show every mistake"), move || confusion.set(None));
    view! {
        <div class="mistakes">
            <div class="viewer">{sharp_frame(Memo::new(move |_| display_frame(current.get())), heat.overlay)}</div>
            <div class="stack">
                <div aria-live="polite">{redraw(details)}</div>
                <div class="thumbnails">{keyed(move || current.get() / PAGE, page)}</div>
                <div class="row">
                    {previous}
                    {next}
                    <span class="hint spread">{position}</span>
                    {show(move || confusion.read().is_some(), every)}
                </div>
                {heat.control}
            </div>
        </div>
    }
    .into_any()
}
