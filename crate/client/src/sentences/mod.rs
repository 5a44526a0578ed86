//! Errors, notes and findings in the reader's language. What belongs to one study is in that study's `sentences`.

mod errors;
pub mod health;
mod notes;
pub mod numbers;
mod reports;
pub mod table;

pub use errors::sentence;
pub use notes::note_sentence;
pub(crate) use numbers::counted;
pub(crate) use reports::{Describe, accuracy_finding, accuracy_line, origin};
pub use reports::{finding, notes, score_line};

/// A pattern for every study's variant of an enum, so that a `match` still has to name each shared variant.
macro_rules! any_study {
    ({ $name:ident } $($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        $($name::$Short(_))|*
    };
}

use any_study;
