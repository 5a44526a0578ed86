//! Plays the frames that a worker draws, so that what is seen is exactly what is labelled and judged.

use std::collections::VecDeque;
use std::sync::Arc;

use emberlens_client::hot_spot::render_frames;
use emberlens_client::{Source, tr};
use emberlens_protocol::spot::{Settings, Survey, View};
use gloo::timers::callback::Interval;
use leptos::prelude::*;

use crate::widgets::button;
use crate::{browser, text};

/// Frames asked for at once. Each request decodes from the key frame before them.
const BATCH: u32 = 24;
const BATCHES_KEPT: usize = 3;

#[derive(Clone, Copy)]
pub struct Player {
    pub source: Signal<Source>,
    pub survey: StoredValue<Survey>,
    pub frame: RwSignal<u32>,
    pub playing: RwSignal<bool>,
    /// The last frame that could be shown.
    pub view: RwSignal<Option<Arc<View>>>,
    settings: Option<Settings>,
    batches: RwSignal<VecDeque<(u32, Vec<Arc<View>>)>>,
}

impl Player {
    /// With `settings`, the corrected picture, the residual and the mask are drawn too.
    pub fn new(source: Signal<Source>, survey: Survey, settings: Option<Settings>, frame: RwSignal<u32>) -> Self {
        let (playing, view, batches) = (RwSignal::new(false), RwSignal::new(None), RwSignal::default());
        let player = Self { source, survey: StoredValue::new(survey), frame, playing, view, settings, batches };
        player.seek(frame.get_untracked().into());
        player.keep_fetching();
        Effect::new(move |_| player.held(frame.get()).map(|held| view.set(Some(held))));
        let clock = StoredValue::new(None::<(f64, f64)>);
        StoredValue::new_local(Interval::new(10, move || player.tick(clock)));
        browser::hot_keys(move |event| {
            let is_free = !browser::targets(event, "select, button, a, summary");
            match browser::arrow(event) {
                Some((step, 0)) if !browser::targets(event, "select") => {
                    player
                        .seek(i64::from(frame.get_untracked()) + step as i64 * if event.shift_key() { 10 } else { 1 });
                }
                _ if is_free && event.key() == " " => player.toggle(),
                _ => return false,
            }
            true
        });
        player
    }

    pub fn frames(self) -> u32 {
        self.survey.read_value().times.len() as u32
    }

    pub fn time_of(self, frame: u32) -> f64 {
        self.survey.with_value(|Survey { times, .. }| times[(frame as usize).min(times.len() - 1)] - times[0])
    }

    pub fn seek(self, frame: i64) {
        self.playing.set(false);
        self.frame.set(frame.clamp(0, i64::from(self.frames()) - 1) as u32);
    }

    fn toggle(self) {
        if self.frame.get_untracked() + 1 == self.frames() {
            self.frame.set(0);
        }
        self.playing.update(|playing| *playing = !*playing);
    }

    fn held(self, frame: u32) -> Option<Arc<View>> {
        let batches = self.batches.read();
        batches.iter().find(|batch| batch.0 == frame / BATCH)?.1.get((frame % BATCH) as usize).cloned()
    }

    /// One request at a time, for the frame on show and, while playing, the next batch. Changed boxes change the masks.
    fn keep_fetching(self) {
        let (is_fetching, keys) =
            (RwSignal::new(false), Memo::new(move |_| self.source.read().info.labels.keys.clone()));
        Effect::watch(move || keys.track(), move |_, _, _| self.batches.write().clear(), false);
        Effect::new(move || {
            let now = self.frame.get() / BATCH;
            let lacks =
                |batch: &u32| batch * BATCH < self.frames() && self.batches.read().iter().all(|held| held.0 != *batch);
            let Some(batch) = (now..=now + u32::from(self.playing.get())).find(lacks).filter(|_| !is_fetching.get())
            else {
                return;
            };
            is_fetching.set(true);
            let (source, survey) = (self.source.get_untracked(), self.survey.get_value());
            let frames = (batch * BATCH..self.frames().min((batch + 1) * BATCH)).collect();
            leptos::task::spawn_local(async move {
                let views = render_frames(&source, &survey, self.settings, frames).await.unwrap_or_default();
                if keys.try_get_untracked() == Some(source.info.labels.keys) {
                    let mut batches = self.batches.write();
                    batches.push_front((batch, views.into_iter().map(Arc::new).collect()));
                    batches.truncate(BATCHES_KEPT);
                }
                is_fetching.try_set(false);
            });
        });
    }

    /// `clock` pairs the wall's time with the video's. It starts again whenever a frame is late.
    fn tick(self, clock: StoredValue<Option<(f64, f64)>>) {
        let (now, frame) = (js_sys::Date::now() / 1000.0, self.frame.get_untracked());
        if !self.playing.get_untracked() || untrack(|| self.held(frame + 1)).is_none() {
            if self.playing.get_untracked() && frame + 1 == self.frames() {
                self.playing.set(false);
            }
            return clock.set_value(None);
        }
        let (wall, video) = *clock.write_value().get_or_insert((now, self.time_of(frame)));
        if now - wall >= self.time_of(frame + 1) - video {
            self.frame.set(frame + 1);
        }
    }

    pub fn controls(self) -> AnyView {
        let position = move || {
            tr!("{} · frame {} of {}", text::clock(self.time_of(self.frame.get())), self.frame.get(), self.frames())
        };
        let step =
            move |label, by: i64| button("", label, move || self.seek(i64::from(self.frame.get_untracked()) + by));
        view! {
            <button type="button" class="play" on:click=move |_| self.toggle()>
                {move || if self.playing.get() { tr!("Pause") } else { tr!("Play") }}
            </button>
            {step(tr!("Frame back"), -1)}
            {step(tr!("Frame on"), 1)}
            <span class="figure spread">{position}</span>
        }
        .into_any()
    }
}
