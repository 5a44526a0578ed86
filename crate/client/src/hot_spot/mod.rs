//! The hot-spot study's requests, CSV files, sentences and scripting.

mod csv;
mod requests;
mod script;
pub mod sentences;
mod tracks;

use emberlens_protocol::spot::READY_MADE;

pub use self::csv::{box_table, track_table};
pub use self::requests::{MonitoredVideo, monitor, ready_made, render_frames, simulate, survey, with_threshold};
pub use self::tracks::{SpotTrack, Trend, spot_tracks, trend};
use crate::study::StudyHooks;

pub(crate) const HOOKS: StudyHooks = StudyHooks {
    training_data: |sources, _, recipe| Box::pin(requests::training_data(sources, recipe)),
    unused_media: sentences::unused_images,
    ready_made: Some(READY_MADE),
    ..StudyHooks::DEFAULT
};
