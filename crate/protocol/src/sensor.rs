//! The soft-sensor study's messages.

use serde::{Deserialize, Serialize};

use crate::{Backend, Bounded, Recipe};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {}

impl Settings {
    /// Keeps only what the Data and Label steps choose.
    pub fn without_run_settings(self) -> Self {
        self
    }

    pub(crate) fn ranges(&self) -> Vec<Bounded> {
        Vec::new()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub backend: Backend,
    pub recipe: Recipe,
    pub simulated: bool,
    pub notes: Vec<crate::Note>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Placeholder,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Note {
    Placeholder,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Error {
    Placeholder,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Placeholder,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Placeholder,
}
