//! The page's side of the workers. The screens and `window.emberlens` both do everything through this crate.

// So that `tr!` expands to the same path here as in the page.
extern crate self as emberlens_client;

mod assets;
mod backend;
mod control;
pub mod emission_risk;
pub mod fingerprint;
pub mod flame_state;
pub mod hot_spot;
mod import;
mod js;
mod language;
pub mod live;
mod model;
mod run;
mod scripting;
pub mod sentences;
pub mod soft_sensor;
mod source;
mod studies;
mod study;
mod table;
mod transport;
mod wake_lock;

pub use assets::{blob as asset, build, provide};
pub use backend::{Adapter, RunOptions, default_workers, measure_speed, webgpu_adapter};
pub use control::Control;
pub use emberlens_protocol::request::{NamedBlob, TableSource};
pub use emberlens_translate::tr;
pub use import::label_rows::{RowOutcome, apply_rows};
pub use import::{Destination, ImportEvent, folder_label, import, needs_resampling, resample, sampling_for_model};
pub use language::Language;
pub use model::Model;
pub use run::{Outcome, RunInput, run};
pub use scripting::{install, read_recipe};
pub use sentences::{finding, note_sentence, score_line, sentence};
pub use source::{Source, project_entries, zip};
pub use studies::unused_media_sentence;
pub use table::{suggest, summarise, survey};
pub use wake_lock::WakeLock;
