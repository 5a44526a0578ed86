//! The hot-spot study's requests, CSV files, sentences and scripting.

mod csv;
mod episodes;
mod requests;
mod script;
pub mod sentences;

use emberlens_protocol::request::runs::TrainingData;
use emberlens_protocol::spot::READY_MADE;
use futures::TryFutureExt;

pub use self::csv::{box_table, episode_table};
pub use self::episodes::{Episode, Trend, episodes, trend};
pub use self::requests::{Watched, look, monitor, ready_made, simulate, survey, with_threshold};
use crate::study::StudyHooks;

pub(crate) const HOOKS: StudyHooks = StudyHooks {
    training_data: |sources, _, recipe| Box::pin(requests::training_data(sources, recipe).map_ok(TrainingData::Spot)),
    unused_media: sentences::unused_images,
    ready_made: Some(READY_MADE),
    ..StudyHooks::DEFAULT
};
