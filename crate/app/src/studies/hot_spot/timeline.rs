//! A video along time, to scrub through.

use emberlens_client::tr;
use leptos::prelude::*;

use super::player::Player;
use crate::browser;
use crate::widgets::{image, share, time_axis};

/// SVG whose units are frames across and 0 to 1 down.
pub fn track(class: &'static str, frames: u32, content: AnyView) -> AnyView {
    view! { <svg class=class viewBox=format!("0 0 {frames} 1") preserveAspectRatio="none" aria-hidden="true">{content}</svg> }
        .into_any()
}

/// A path that fills each run of frames for which `marked` is true.
pub fn runs(marked: impl Iterator<Item = bool>) -> String {
    let frames: Vec<(usize, bool)> = marked.enumerate().collect();
    let runs = frames.chunk_by(|first, next| first.1 == next.1).filter(|run| run[0].1);
    runs.map(|run| format!("M{} 0h{1}v1h-{1}z", run[0].0, run.len())).collect()
}

/// A path through each frame's score. A long video is drawn by the highest of every few frames.
pub fn score_line(scores: &[f32]) -> String {
    let step = scores.len().div_ceil(1200).max(1);
    let point = |(index, run): (usize, &[f32])| {
        format!(
            "{}{} {:.3}",
            if index == 0 { 'M' } else { 'L' },
            index * step,
            0.97 - 0.94 * run.iter().copied().fold(0.0, f32::max)
        )
    };
    scores.chunks(step).enumerate().map(point).collect()
}

pub fn timeline(player: Player, caption: AnyView, tracks: AnyView) -> AnyView {
    let (frames, frame) = (player.frames(), player.frame);
    let scrub = move |event| player.seek(event_target_value(&event).parse().unwrap_or(0));
    view! {
        <figure class="video-timeline">
            <figcaption>{caption}</figcaption>
            <div class="tracks">
                {tracks}
                <span class="playhead" style:left=move || share((f64::from(frame.get()) + 0.5) / f64::from(frames))></span>
                <input type="range" aria-label=tr!("Frame") max=frames - 1 prop:value=frame on:input=scrub />
            </div>
            {time_axis(player.time_of(frames) * f64::from(frames) / f64::from(frames.max(2) - 1), 12.0)}
        </figure>
        <div class="toolbar">{player.controls()}</div>
    }
    .into_any()
}

/// Height in the shell against time, over `below`.
pub fn slice(player: Player, below: AnyView) -> AnyView {
    let picture = image(browser::png(&player.survey.read_value().slice), tr!("The residual by height and time"));
    let caption = view! {
        <strong>{tr!("Height in the shell against time ")}</strong>
        <span class="hint">{tr!("A hot spot is a level streak, mist is speckle, and the reference frames are grey.")}</span>
    };
    timeline(player, caption.into_any(), (picture, below).into_any())
}
