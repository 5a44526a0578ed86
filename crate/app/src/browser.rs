//! Small wrappers round browser APIs.

use emberlens_client::Language;
use futures::channel::oneshot;
use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, BlobPropertyBag, Element, HtmlAnchorElement, HtmlVideoElement, KeyboardEvent, MouseEvent, Url};

pub fn blob(bytes: &[u8], media_type: &str) -> Blob {
    blob_of(&js_sys::Uint8Array::from(bytes), media_type)
}

fn blob_of(bytes: &JsValue, media_type: &str) -> Blob {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Blob::new_with_u8_array_sequence_and_options(&js_sys::Array::of1(bytes), &options)
        .expect("bytes are a valid blob part")
}

/// A Blob with a file's content, which no longer depends on the file's drive.
pub async fn copy(file: &Blob) -> Option<Blob> {
    Some(blob_of(&wasm_bindgen_futures::JsFuture::from(file.array_buffer()).await.ok()?, &file.type_()))
}

pub fn png(bytes: &[u8]) -> Blob {
    blob(bytes, "image/png")
}

pub async fn bytes(blob: &Blob) -> Option<Vec<u8>> {
    let buffer = wasm_bindgen_futures::JsFuture::from(blob.array_buffer()).await.ok()?;
    Some(js_sys::Uint8Array::new(&buffer).to_vec())
}

/// Reads a piece at a time, since the page's memory never shrinks.
pub async fn have_same_bytes(first: &Blob, second: &Blob) -> bool {
    const PIECE: usize = 1 << 20;
    let piece = async |blob: &Blob, start: usize| {
        bytes(&blob.slice_with_f64_and_f64(start as f64, (start + PIECE) as f64).ok()?).await
    };
    if first.size() != second.size() {
        return false;
    }
    for start in (0..first.size() as usize).step_by(PIECE) {
        if piece(first, start).await.zip(piece(second, start).await).is_none_or(|(one, other)| one != other) {
            return false;
        }
    }
    true
}

/// False for a dropped file that has since been moved or changed.
pub async fn is_readable(file: &Blob) -> bool {
    // A file that is gone may report a size of 0, and an empty slice of it can always be read.
    let start = if file.size() > 0.0 { file.slice_with_i32_and_i32(0, 1).ok() } else { None };
    bytes(start.as_ref().unwrap_or(file)).await.is_some()
}

/// The address of a blob, which is given back when this is dropped.
#[derive(PartialEq)]
pub struct ObjectUrl(pub String);

impl ObjectUrl {
    pub fn new(blob: &Blob) -> Self {
        Self(Url::create_object_url_with_blob(blob).unwrap_or_default())
    }
}

impl Drop for ObjectUrl {
    fn drop(&mut self) {
        // An element may have only just been asked to load it.
        let address = std::mem::take(&mut self.0);
        Timeout::new(3000, move || drop(Url::revoke_object_url(&address))).forget();
    }
}

pub fn download(blob: &Blob, name: &str) {
    let Ok(link) = document().create_element("a") else { return };
    let link: HtmlAnchorElement = link.unchecked_into();
    link.set_href(&ObjectUrl::new(blob).0);
    link.set_download(name);
    link.click();
}

pub fn download_table(table: &str, name: &str) {
    download(&blob(table.as_bytes(), "text/csv"), name);
}

/// `2 Jan 2027, 14:05`, from milliseconds since 1970.
pub fn date(milliseconds: f64) -> String {
    let style = js_sys::JSON::parse(r#"{ "dateStyle": "medium", "timeStyle": "short" }"#).unwrap_or_default();
    js_sys::Date::new(&milliseconds.into()).to_locale_string(Language::current().tag(), &style).into()
}

pub fn confirm(question: &str) -> bool {
    window().confirm_with_message(question).unwrap_or(false)
}

pub async fn sleep(milliseconds: u32) {
    let (wake, woken) = oneshot::channel();
    let _timer = Timeout::new(milliseconds, move || wake.send(()).unwrap_or_default());
    woken.await.unwrap_or_default();
}

/// Yields to the event loop every thousand turns, so that the page can draw during a long loop.
pub async fn yield_periodically(turn: usize) {
    if turn % 1000 == 999 {
        sleep(0).await;
    }
}

pub fn is_on_disk() -> bool {
    location().protocol().is_ok_and(|protocol| protocol == "file:")
}

/// Listens on the window for as long as the calling view is shown.
pub fn listen<Event: JsCast>(name: &'static str, handler: impl Fn(&Event) + 'static) {
    let options = EventListenerOptions::enable_prevent_default();
    let listener = move |event: &web_sys::Event| handler(event.unchecked_ref());
    StoredValue::new_local(EventListener::new_with_options(&window(), name, options, listener));
}

/// Hot keys for the calling view. The handler says whether it used the key, and never hears what is typed in a field.
pub fn hot_keys(handler: impl Fn(&KeyboardEvent) -> bool + 'static) {
    listen("keydown", move |event: &KeyboardEvent| {
        if !event.default_prevented() && !event.alt_key() && !targets(event, "input") && handler(event) {
            event.prevent_default();
        }
    });
}

pub fn targets(event: &web_sys::Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|target| target.matches(selector).unwrap_or(false))
}

/// Ctrl, or Command on a Mac.
pub fn command(event: &KeyboardEvent) -> bool {
    event.ctrl_key() || event.meta_key()
}

/// The step right and the step down that an arrow key asks for.
pub fn arrow(event: &KeyboardEvent) -> Option<(isize, isize)> {
    match event.key().as_str() {
        "ArrowLeft" => Some((-1, 0)),
        "ArrowRight" => Some((1, 0)),
        "ArrowUp" => Some((0, -1)),
        "ArrowDown" => Some((0, 1)),
        _ => None,
    }
}

/// Where the pointer is in an element, from 0 to 1 across and down.
pub fn pointer_in(element: &Element, event: &MouseEvent) -> (f64, f64) {
    let bounds = element.get_bounding_client_rect();
    let share = |position: i32, start: f64, size: f64| ((f64::from(position) - start) / size.max(1.0)).clamp(0.0, 1.0);
    (share(event.client_x(), bounds.left(), bounds.width()), share(event.client_y(), bounds.top(), bounds.height()))
}

/// Whether the pointer has moved further from where it was pressed than a slip of the hand would take it.
pub fn has_dragged(pressed: &MouseEvent, now: &MouseEvent) -> bool {
    const DRAG_THRESHOLD_PIXELS: i32 = 8;
    (now.client_x() - pressed.client_x()).abs().max((now.client_y() - pressed.client_y()).abs()) > DRAG_THRESHOLD_PIXELS
}

/// Keeps sending a drag to the element where it began, wherever the pointer goes.
pub fn capture(event: &web_sys::PointerEvent) {
    event_target::<Element>(event).set_pointer_capture(event.pointer_id()).unwrap_or_default();
}

/// Shows the frame that begins at this time. It aims slightly late, so that rounding cannot land on the one before.
pub fn seek(video: &HtmlVideoElement, time: f64) {
    video.set_current_time(time + 0.002);
}

/// Whether the video behind an event has a picture. Without a decoder for it, a browser still plays the sound.
pub fn has_picture(event: &web_sys::Event) -> bool {
    event_target::<HtmlVideoElement>(event).video_width() > 0
}
