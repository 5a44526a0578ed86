//! How laboratory results are joined to a log.

use serde::{Deserialize, Serialize};

/// Which side of a result's time its sampling window lies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WindowSide {
    Before,
    After,
}

/// The stretch of the log that each result stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SamplingWindow {
    Before,
    After,
    /// Up to the time in another column.
    Until {
        end: String,
    },
    /// The results have only dates. A window shorter than a day starts with it, and a longer one ends with it.
    Day,
}

/// What a join did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Join {
    /// The results' column of times that places each window.
    pub time: String,
    pub window: SamplingWindow,
    /// The window's usual length.
    pub seconds: f64,
    /// Hours by which the results' clock was taken to be ahead of the log's.
    pub clock_offset: f64,
    /// One side is in UTC and the other names no time zone, so only the user knows the offset.
    pub is_zone_unknown: bool,
    /// The results are a column of the log itself.
    pub is_pasted: bool,
}
