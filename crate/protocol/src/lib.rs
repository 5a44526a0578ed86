//! The plain data that passes between the page, the workers and the studies.
//!
//! Messages travel as postcard, which is not self-describing: no type here may use serde's `tag`, `flatten` or
//! `skip_serializing_if`.

mod error;
mod event;
mod file_finder;
mod flame;
mod join;
mod labels;
pub mod limits;
pub mod live;
mod picture;
mod recipe;
mod report;
#[cfg(feature = "browser")]
pub mod request;
pub mod risk;
mod run;
mod sampler;
pub mod sensor;
pub mod sheet;
mod source;
mod speed;
pub mod spot;
mod status;
mod study;
mod table;
mod verdict;

pub use error::*;
pub use event::*;
pub use file_finder::*;
pub use flame::*;
pub use join::*;
pub use labels::*;
pub use picture::*;
pub use recipe::*;
pub use report::*;
pub use run::*;
pub use sampler::*;
pub use source::*;
pub use speed::*;
pub use status::*;
pub use study::*;
pub use table::*;
pub use verdict::*;

/// Changes whenever the messages might, so that a page never misreads a worker of another release.
pub const EDITION: u32 = {
    let sources = concat!(
        include_str!("error.rs"),
        include_str!("event.rs"),
        include_str!("flame.rs"),
        include_str!("join.rs"),
        include_str!("labels.rs"),
        include_str!("live.rs"),
        include_str!("picture.rs"),
        include_str!("recipe.rs"),
        include_str!("report.rs"),
        include_str!("request/files.rs"),
        include_str!("request/flame.rs"),
        include_str!("request/live.rs"),
        include_str!("request/message.rs"),
        include_str!("request/mod.rs"),
        include_str!("request/models.rs"),
        include_str!("request/risk.rs"),
        include_str!("request/runs.rs"),
        include_str!("request/sensor.rs"),
        include_str!("request/spot.rs"),
        include_str!("request/table_source.rs"),
        include_str!("request/tables.rs"),
        include_str!("risk.rs"),
        include_str!("run.rs"),
        include_str!("sensor.rs"),
        include_str!("source.rs"),
        include_str!("speed.rs"),
        include_str!("spot.rs"),
        include_str!("status.rs"),
        include_str!("study.rs"),
        include_str!("table.rs"),
    );
    let (mut rest, mut digest) = (sources.as_bytes(), 0u32);
    while let [byte, later @ ..] = rest {
        (rest, digest) = (later, digest.wrapping_mul(31).wrapping_add(*byte as u32));
    }
    digest
};
