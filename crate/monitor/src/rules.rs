//! What the user wants an alarm for.

use std::collections::BTreeMap;

use emberlens_protocol::live::Finding;
use emberlens_protocol::{Crop, class_key};
use serde::{Deserialize, Serialize};

use crate::Cause;

/// What plants call the state that needs no alarm.
const NORMAL: [&str; 8] = ["normal", "ok", "good", "stable", "healthy", "正常", "燃烧正常", "稳定"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Rules {
    /// Seconds for which a condition must last to raise an alarm, and be gone to clear it.
    pub hold: f64,
    /// The classes for which the user has said whether they raise an alarm.
    pub classes: BTreeMap<String, bool>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub sound: bool,
    /// The part that is the camera's picture, for each feed on which one was marked.
    pub areas: BTreeMap<String, Crop>,
    /// The area in pixels that a hot spot's growth is projected to.
    pub area_limit: Option<f64>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            hold: 1.0,
            classes: BTreeMap::new(),
            low: None,
            high: None,
            sound: true,
            areas: BTreeMap::new(),
            area_limit: None,
        }
    }
}

impl Rules {
    /// Until the user chooses, every class does but the normal one, if one is so named.
    pub fn alarms_on(&self, class: &str, classes: &[String]) -> bool {
        let is_normal = |name: &str| NORMAL.contains(&class_key(name).as_str());
        let usual = || !is_normal(class) && classes.iter().any(|name| is_normal(name));
        self.classes.get(class).copied().unwrap_or_else(usual)
    }

    /// Why a finding calls for an alarm, if it does.
    pub fn cause(&self, finding: &Finding, classes: &[String]) -> Option<Cause> {
        match finding {
            Finding::State(probabilities) => {
                let (class, _) = classes.iter().zip(probabilities).max_by(|one, other| one.1.total_cmp(other.1))?;
                self.alarms_on(class, classes).then(|| Cause::State(class.clone()))
            }
            Finding::Shell(shell) => shell.alarm.then_some(Cause::HotSpot),
            Finding::Value(found) => {
                let value = found.value;
                let above = self.high.filter(|&limit| value > limit).map(|limit| Cause::Above { value, limit });
                above.or(self.low.filter(|&limit| value < limit).map(|limit| Cause::Below { value, limit }))
            }
        }
    }
}
