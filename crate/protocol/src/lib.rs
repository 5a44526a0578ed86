//! The plain data that passes between the page, the workers and the studies.
//!
//! Messages travel as postcard, which is not self-describing: no type here may use serde's `tag`, `flatten` or
//! `skip_serializing_if`.

mod error;
mod event;
mod file_finder;
pub mod flame;
mod join;
mod labels;
pub mod limits;
pub mod live;
mod note;
mod picture;
mod recipe;
mod registry;
mod report;
#[cfg(feature = "browser")]
pub mod request;
pub mod risk;
mod run;
mod sampler;
mod score;
pub mod sensor;
pub mod sheet;
mod source;
mod speed;
pub mod spot;
mod status;
mod study;
mod table;

pub use error::*;
pub use event::*;
pub use file_finder::*;
pub use join::*;
pub use labels::*;
pub use note::*;
pub use picture::*;
pub use recipe::*;
pub use report::*;
pub use run::*;
pub use sampler::*;
pub use score::*;
pub use source::*;
pub use speed::*;
pub use status::*;
pub use study::*;
pub use table::*;

/// Changes whenever the messages might, so that a page never misreads a worker of another release.
pub const EDITION: u32 = include!(concat!(env!("OUT_DIR"), "/edition.rs"));
