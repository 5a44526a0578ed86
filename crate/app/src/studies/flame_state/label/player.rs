//! Plays a recording, from its file or else from its thumbnails, and paints labels as it goes.

use gloo::timers::callback::Interval;
use leptos::html::Video;
use leptos::prelude::*;
use web_sys::HtmlVideoElement;

use crate::browser;
use crate::project::{FrameIndex, Project};

const TICK_MILLISECONDS: u32 = 40;
/// Painted labels are saved as playback goes on, so that a crash loses no more than this many ticks of them.
const TICKS_PER_SAVE: u32 = 4;

/// Browsers play no faster. Beyond it, the thumbnails take over.
const MAX_PLAYBACK_RATE: f64 = 16.0;

/// A label to paint with, or `None` to erase.
type Brush = Option<String>;

#[derive(Clone, Copy, Default)]
struct Stroke {
    /// The time up to which the paint has been laid.
    reached: f64,
    /// Whether it is in the undo history yet.
    recorded: bool,
    ticks: u32,
}

#[derive(Clone, Copy)]
pub struct Player {
    project: Project,
    /// The recording's name.
    pub name: RwSignal<String>,
    pub duration: Memo<f64>,
    /// Seconds from the recording's first frame.
    pub time: RwSignal<f64>,
    pub playing: RwSignal<bool>,
    pub speed: RwSignal<f64>,
    /// Where the selected stretch was begun, and where it was dragged to.
    pub range: RwSignal<Option<(f64, f64)>>,
    pub brush: RwSignal<Option<Brush>>,
    pub video: NodeRef<Video>,
    /// Whether the browser can play the file itself.
    pub video_works: RwSignal<bool>,
    stroke: StoredValue<Stroke>,
}

impl Player {
    pub fn new(project: Project) -> Self {
        let name = RwSignal::new(String::new());
        let duration = move || project.library.read().by_name(&name.read())?.info.duration;
        // In real time, thumbnails a minute apart would look like a still.
        let sparse = project
            .library
            .read_untracked()
            .sources()
            .iter()
            .all(|source| source.original.is_none() && source.info.sampling.interval >= 30.0);
        let player = Self {
            project,
            name,
            duration: Memo::new(move |_| duration().unwrap_or(0.0).max(1e-3)),
            time: RwSignal::default(),
            playing: RwSignal::default(),
            speed: RwSignal::new(if sparse { 60.0 } else { 1.0 }),
            range: RwSignal::default(),
            brush: RwSignal::default(),
            video: NodeRef::new(),
            video_works: RwSignal::default(),
            stroke: StoredValue::default(),
        };
        Effect::new(move || {
            let library = project.library.read();
            let first = library.infos().find(|info| info.duration.is_some());
            if let Some(first) = first.filter(|_| name.read_untracked().is_empty()) {
                name.set(first.name.clone());
            }
        });
        let mut last = js_sys::Date::now();
        StoredValue::new_local(Interval::new(TICK_MILLISECONDS, move || {
            let now = js_sys::Date::now();
            untrack(|| player.tick((now - std::mem::replace(&mut last, now)) / 1000.0));
        }));
        player
    }

    pub fn shows_video(self) -> bool {
        self.video_works.get() && self.speed.get() <= MAX_PLAYBACK_RATE
    }

    fn element(self) -> Option<HtmlVideoElement> {
        untrack(|| self.video.get().filter(|_| self.shows_video()))
    }

    /// The element's time at the recording's first frame.
    fn start(self) -> f64 {
        self.project
            .library
            .read_untracked()
            .by_name(&self.name.read_untracked())
            .map_or(0.0, |source| source.info.start)
    }

    fn tick(self, seconds: f64) {
        if !self.playing.get() {
            return;
        }
        let duration = self.duration.get();
        let time = match self.element() {
            Some(video) if video.ended() => duration,
            Some(video) => video.current_time() - self.start(),
            None => self.time.get() + seconds * self.speed.get(),
        };
        self.time.set(time.clamp(0.0, duration));
        self.stroke.write_value().ticks += 1;
        if time >= duration {
            self.put_brush_down();
            self.pause();
        } else if self.stroke.get_value().ticks.is_multiple_of(TICKS_PER_SAVE) {
            self.lay_paint();
        }
    }

    /// Brings the video element into line with the player.
    pub fn synchronise(self) {
        let Some(video) = self.element() else {
            return self.video.get_untracked().map_or((), |hidden| hidden.pause().unwrap_or_default());
        };
        browser::seek(&video, self.start() + self.time.get_untracked());
        video.set_playback_rate(self.speed.get_untracked());
        video.set_muted(true);
        if !self.playing.get_untracked() {
            video.pause().unwrap_or_default();
        } else if let Ok(started) = video.play() {
            // It rejects when a pause comes first, which is no fault.
            leptos::task::spawn_local(async move { drop(wasm_bindgen_futures::JsFuture::from(started).await) });
        }
    }

    pub fn open(self, name: String) {
        self.put_brush_down();
        self.pause();
        self.range.set(None);
        self.name.set(name);
        self.seek(0.0);
    }

    pub fn open_at(self, at: FrameIndex) {
        let library = self.project.library.read_untracked();
        if let Some(info) = library.source_of(at).map(|source| &source.info).filter(|info| info.duration.is_some()) {
            let (name, time) = (info.name.clone(), info.frames[at.frame].time);
            drop(library);
            self.open(name);
            self.seek(time);
        }
    }

    pub fn seek(self, time: f64) {
        self.lay_paint();
        self.time.set(time.clamp(0.0, self.duration.get_untracked()));
        self.stroke.write_value().reached = self.time.get_untracked();
        self.synchronise();
    }

    pub fn pause(self) {
        self.lay_paint();
        self.playing.set(false);
        self.synchronise();
    }

    pub fn toggle(self) {
        if self.playing.get_untracked() {
            return self.pause();
        }
        let time = self.time.get_untracked();
        self.range.set(None);
        self.playing.set(true);
        self.seek(if time >= self.duration.get_untracked() { 0.0 } else { time });
    }

    /// Moves the playhead and the selection's free end together.
    pub fn extend_to(self, time: f64) {
        self.put_brush_down();
        self.playing.set(false);
        let begun = self.range.get_untracked().map_or(self.time.get_untracked(), |range| range.0);
        self.seek(time);
        self.range.set(Some((begun, self.time.get_untracked())));
    }

    pub fn select_all(self) {
        self.put_brush_down();
        self.range.set(Some((0.0, self.duration.get_untracked())));
    }

    /// The selected stretch, earlier end first.
    pub fn selected(self) -> Option<(f64, f64)> {
        self.range.get().map(|(begun, end)| (begun.min(end), begun.max(end))).filter(|(start, end)| start < end)
    }

    /// Labels the selected stretch. Without one, takes up that brush, or puts it down if it is in hand.
    pub fn assign(self, label: Brush) {
        if let Some((start, end)) = untrack(|| self.selected()) {
            self.project.label_stretch(&self.name.get_untracked(), start, end, label.as_deref());
            return self.range.set(None);
        }
        let new = Some(label).filter(|label| self.brush.read_untracked().as_ref() != Some(label));
        self.put_brush_down();
        self.brush.set(new);
    }

    pub fn put_brush_down(self) {
        self.lay_paint();
        if self.brush.read_untracked().is_some() {
            self.brush.set(None);
        }
        self.stroke.set_value(Stroke { reached: self.time.get_untracked(), ..Stroke::default() });
    }

    fn lay_paint(self) {
        let Some(brush) = self.brush.get_untracked() else { return };
        let (stroke, time) = (self.stroke.get_value(), self.time.get_untracked());
        let changed = self.project.label_stretch(&self.name.get_untracked(), stroke.reached, time, brush.as_deref());
        if changed && stroke.recorded {
            self.project.join_edits();
        }
        self.stroke.set_value(Stroke {
            reached: time.max(stroke.reached),
            recorded: stroke.recorded || changed,
            ..stroke
        });
    }
}
