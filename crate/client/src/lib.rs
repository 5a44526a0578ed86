//! The page's side of the workers. The screens and `window.emberlens` both do everything through this crate.

mod assets;
mod backend;
mod control;
mod import;
mod label_rows;
mod model;
mod run;
mod scripting;
mod sentences;
mod source;
mod tables;
mod worker;

pub use backend::{Adapter, RunOptions, default_workers, measure_speed, webgpu_adapter};
pub use control::Control;
pub use import::{Destination, ImportEvent, example, example_at, import, needs_resampling, resample};
pub use label_rows::{RowOutcome, apply_rows};
pub use model::Model;
pub use run::{Outcome, RunInput, run};
pub use scripting::install;
pub use sentences::{finding, note_sentence, sentence};
pub use source::{Dropped, Source, zip};
pub use tables::{label_table, prediction_table};
