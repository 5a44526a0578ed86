//! The live monitor's rules, apart from any browser or model. Callers bring the time, in seconds.

mod guard;
mod latch;
mod log;
mod pace;
mod rules;
mod trend;
mod watch;

pub use guard::Guard;
pub use log::{Cause, Entry, Happening, Log};
pub use pace::Pace;
pub use rules::Rules;
pub use trend::Trend;
pub use watch::{Standing, Watch};
