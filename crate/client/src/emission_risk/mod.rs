//! The emission-risk study's requests, sentences and scripting.

mod requests;
mod script;
pub mod sentences;

use emberlens_protocol::{Event, risk};

pub use self::requests::{benchmark, plan, predict_to_csv, review, reviewed_rows, simulate, with_warning};
use crate::study::StudyHooks;

pub(crate) const HOOKS: StudyHooks = StudyHooks {
    script_progress: |event| match *event {
        Event::Risk(risk::Event::Trees { grown, trees }) => Some(("forest", grown, trees)),
        _ => None,
    },
    ..StudyHooks::DEFAULT
};
