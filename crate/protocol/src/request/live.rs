//! The live monitor's requests. All the others go to the worker that is answering [`Watch`].

use serde::{Deserialize, Serialize};
use web_sys::{Blob, MessagePort};

use super::{OutputFile, attachment};
use crate::Crop;
use crate::spot::Settings;

requests!(Route::Live {
    Watch -> Never,
    SetArea -> (),
    ConfirmHealthy -> (),
    TakeSnapshot -> OutputFile,
    CaptureForLabelling -> OutputFile,
});

/// Readings come as events, until something fails.
#[derive(Serialize, Deserialize)]
pub struct Watch {
    #[serde(with = "attachment")]
    pub model: Blob,
    #[serde(with = "attachment")]
    pub feed: MessagePort,
    /// As for [`super::spot::Monitor`].
    pub marked: Settings,
    pub area: Crop,
}

/// The reply to a request that can only fail. `Infallible` has no serde support.
#[derive(Serialize, Deserialize)]
pub enum Never {}

/// The part of the feed that is the camera's picture. The model's own crop lies inside it.
#[derive(Serialize, Deserialize)]
pub struct SetArea(pub Crop);

/// The user sees a healthy shell, so a new reference is taken.
#[derive(Serialize, Deserialize)]
pub struct ConfirmHealthy;

/// The latest frame as a JPEG.
#[derive(Serialize, Deserialize)]
pub struct TakeSnapshot;

/// The latest frame as a PNG, or for a shell the last seconds as WebM.
#[derive(Serialize, Deserialize)]
pub struct CaptureForLabelling;
