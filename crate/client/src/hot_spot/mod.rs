//! The hot-spot study's requests, CSV files, sentences and scripting.

mod csv;
mod requests;
mod script;
pub mod sentences;
mod tracks;

use emberlens_protocol::request::runs::TrainingData;
use emberlens_protocol::spot::READY_MADE;
use futures::TryFutureExt;

pub use self::csv::{box_table, track_table};
pub use self::requests::{MonitoredVideo, monitor, ready_made, render_frames, simulate, survey, with_threshold};
pub use self::tracks::{SpotTrack, Trend, spot_tracks, trend};
use crate::study::StudyHooks;

pub(crate) const HOOKS: StudyHooks = StudyHooks {
    training_data: |sources, _, recipe| Box::pin(requests::training_data(sources, recipe).map_ok(TrainingData::Spot)),
    unused_media: sentences::unused_images,
    ready_made: Some(READY_MADE),
    ..StudyHooks::DEFAULT
};
