//! The plain data that passes between the page, the workers and the studies.
//!
//! Messages travel as postcard, which is not self-describing: no type here may use serde's `tag`, `flatten` or
//! `skip_serializing_if`.

mod error;
mod event;
mod labels;
pub mod limits;
mod picture;
mod recipe;
mod report;
mod request;
mod source;
mod speed;

pub use error::*;
pub use event::*;
pub use labels::*;
pub use picture::*;
pub use recipe::*;
pub use report::*;
pub use request::*;
pub use source::*;
pub use speed::*;
