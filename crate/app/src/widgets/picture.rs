//! Pictures from blobs, whose addresses last only as long as they are shown.

use emberlens_client::{Source, tr};
use leptos::prelude::*;
use web_sys::Blob;

use super::maybe;
use crate::browser::{self, ObjectUrl};
use crate::project::{FrameIndex, Library};
use crate::text;

/// What it takes to show one frame.
#[derive(Clone)]
pub struct DisplayFrame {
    pack: Blob,
    frame: usize,
    thumbnail: Blob,
    aspect: f64,
    original: Option<Blob>,
    /// The player's time; `None` for an image.
    time: Option<f64>,
}

impl PartialEq for DisplayFrame {
    fn eq(&self, other: &Self) -> bool {
        (&self.pack, self.frame) == (&other.pack, other.frame)
    }
}

impl DisplayFrame {
    pub fn of(library: &Library, at: FrameIndex) -> Option<Self> {
        let source = library.source_of(at)?;
        let info = &source.info;
        Some(Self {
            pack: source.pack.clone(),
            frame: at.frame,
            thumbnail: source.thumbnail(at.frame),
            aspect: f64::from(info.width) / f64::from(info.height.max(1)),
            original: source.original.clone(),
            time: info.duration.map(|_| info.start + info.frames[at.frame].time),
        })
    }
}

/// A frame in words: its file, and its time if that is a video.
pub fn frame_location(Source { info, .. }: &Source, frame: usize) -> String {
    match info.duration {
        Some(_) => tr!("{} at {}", info.name, text::clock(info.frames[frame].time)),
        None => info.name.clone(),
    }
}

pub fn captioned(source: &Source, frame: usize, caption: String) -> AnyView {
    let frame_location = frame_location(source, frame);
    view! { <figure>{image(source.thumbnail(frame), &frame_location)}<figcaption><strong>{caption}</strong> " " {frame_location}</figcaption></figure> }.into_any()
}

fn address(blob: Signal<Option<Blob>>) -> impl Fn() -> Option<String> + Copy + Send {
    let blob = Memo::new(move |_| blob.get());
    let address = Memo::new(move |_| blob.read().as_ref().map(ObjectUrl::new));
    move || address.read().as_ref().map(|address| address.0.clone())
}

pub fn image(blob: Blob, description: &str) -> AnyView {
    changing_image(Signal::stored(Some(blob)), description)
}

pub fn changing_image(blob: Signal<Option<Blob>>, description: &str) -> AnyView {
    view! { <img src=address(blob) alt=description.to_owned() draggable="false" /> }.into_any()
}

/// A frame's thumbnail, as large as fits, under the project's crop and guides. `overlay` covers exactly the picture.
pub fn frame(display_frame: Memo<Option<DisplayFrame>>, overlay: AnyView) -> AnyView {
    let aspect = move || display_frame.read().as_ref().map_or(1.5, |display_frame| display_frame.aspect).to_string();
    let thumbnail =
        Signal::derive(move || display_frame.read().as_ref().map(|display_frame| display_frame.thumbnail.clone()));
    view! {
        <div class="fit">
            <div class="frame" style=("--aspect", aspect)>{changing_image(thumbnail, "")} {overlay}</div>
        </div>
    }
    .into_any()
}

/// A [`frame`] that sharpens to the original file's picture, where that is at hand and the browser can show it.
pub fn sharp_frame(display_frame: Memo<Option<DisplayFrame>>, overlay: AnyView) -> AnyView {
    let original = move || {
        display_frame
            .read()
            .as_ref()
            .and_then(|display_frame| Some((display_frame.original.clone()?, display_frame.time.is_some())))
    };
    let sharp = maybe(original, move |(file, is_video)| {
        let (address, ready) = (address(Signal::stored(Some(file))), RwSignal::new(false));
        if !is_video {
            let loaded = move |_| _ = ready.try_set(true);
            return view! { <img class="sharp" class:ready=ready src=address alt="" on:load=loaded /> }.into_any();
        }
        let video = NodeRef::<leptos::html::Video>::new();
        Effect::new(move || {
            ready.set(false);
            if let (Some(video), Some(time)) =
                (video.get(), display_frame.read().as_ref().and_then(|display_frame| display_frame.time))
            {
                browser::seek(&video, time);
            }
        });
        let seeked = move |event| _ = ready.try_set(browser::has_picture(&event));
        view! {
            <video node_ref=video class="sharp" class:ready=ready src=address aria-hidden="true" on:seeked=seeked />
        }
        .into_any()
    });
    frame(display_frame, (sharp, overlay).into_any())
}
