//! The live monitor's rules, apart from any browser or model. Callers bring the time, in seconds.

mod alarms;
mod guard;
mod latch;
mod log;
mod pace;
mod rules;
mod trend;

pub use alarms::{AlarmManager, AlarmStatus};
pub use guard::PictureCheck;
pub use log::{Cause, Entry, Log, LogEvent};
pub use pace::FrameRate;
pub use rules::Rules;
pub use trend::Trend;
