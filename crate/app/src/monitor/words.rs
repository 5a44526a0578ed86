//! Alarms and log entries in words.

use emberlens_client::live::sentences::fault;
use emberlens_client::{sentence, tr};
use emberlens_monitor::{Cause, LogEvent};

use crate::text::measure;

pub fn cause(cause: &Cause) -> String {
    match cause {
        Cause::State(class) => class.clone(),
        Cause::HotSpot => tr!("Hot spot").into(),
        Cause::Above { value, limit } => tr!("{} is above the limit of {limit}", measure(*value)),
        Cause::Below { value, limit } => tr!("{} is below the limit of {limit}", measure(*value)),
        Cause::Unreliable(why) => tr!("No reliable reading. {}", fault(*why)),
    }
}

/// What happened, and to what.
pub fn event(event: &LogEvent) -> (&'static str, String) {
    match event {
        LogEvent::Started(name) => (tr!("Monitoring started"), name.clone()),
        LogEvent::Stopped => (tr!("Monitoring stopped"), String::new()),
        LogEvent::Failed(error) => (tr!("Monitoring failed"), sentence(error)),
        LogEvent::Raised(why) => (tr!("Alarm raised"), cause(why)),
        LogEvent::Cleared(why) => (tr!("Alarm over"), cause(why)),
        LogEvent::Interrupted(why) => (tr!("Alarm over"), tr!("{} (still active when monitoring stopped)", cause(why))),
        LogEvent::Acknowledged(why) => (tr!("Alarm acknowledged"), cause(why)),
        LogEvent::ConfirmedHealthy => (tr!("Shell confirmed as healthy"), String::new()),
        LogEvent::Sent(name) => (tr!("Sent for labelling"), name.clone()),
    }
}

/// `2027-01-03 14:05:09` on this computer's clock. Swedish is the locale that writes it so.
pub fn local_time(milliseconds: f64) -> String {
    js_sys::Date::new(&milliseconds.into()).to_locale_string("sv", &js_sys::Object::new()).into()
}

/// `20270103-140509`
pub fn file_time(milliseconds: f64) -> String {
    local_time(milliseconds).replace(['-', ':'], "").replace(' ', "-")
}
