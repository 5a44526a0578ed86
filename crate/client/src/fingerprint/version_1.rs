//! The fingerprints that the first release stored. It hashed the `Debug` text of its own types, so those are kept here
//! as they were, and must never change.

#![allow(dead_code, reason = "the fields are read only through Debug")]

use emberlens_protocol::LabelKind;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Digest, FingerprintInput, changes, to_json};

impl FingerprintInput<'_> {
    /// `None` once a choice has been made that the first release did not have, so that none of its results is current.
    pub fn version_1_fingerprint(&self) -> Option<String> {
        let mut digest = Digest::default();
        for info in &self.sources {
            digest.source(info);
            if self.recipe.study.inputs().labels == LabelKind::Boxes {
                let keys: Vec<KeyFrame> = read(to_json(&info.labels.keys))?;
                let settings: spot::Settings = read(changes(&self.recipe.spot.without_run_settings()))?;
                digest.text(&format!("{:?}", (keys, &info.labels.references, settings)));
            }
        }
        if !self.tables.is_empty() {
            let Choices { target, inputs, table, risk, sensor } = read(self.table_choices())?;
            let files: Vec<TableFile> = self.tables.iter().map(|&file| read(changes(file))).collect::<Option<_>>()?;
            digest.text(&format!("{:?} {files:?}", ((target, inputs, table, risk.limits, risk.highest), sensor)));
        }
        Some(digest.finish())
    }
}

fn read<Old: DeserializeOwned>(value: Value) -> Option<Old> {
    serde_json::from_value(value).ok()
}

/// A struct that refuses the fields which later releases added.
macro_rules! released {
    ($name:ident { $($field:ident: $kind:ty),* $(,)? }) => {
        #[derive(Debug, Default, serde::Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
        pub(super) struct $name { $(pub $field: $kind),* }
    };
}

released!(Choices {
    target: Option<String>,
    inputs: Option<Vec<String>>,
    table: TableSettings,
    risk: Levels,
    sensor: Settings,
});
released!(TableSettings { in_time_order: Option<bool>, group: Option<String>, window: Option<f64>, keep_stretches: bool });
released!(Levels { limits: Option<Vec<f64>>, highest: Option<String> });
released!(Settings {
    history: Option<u32>,
    test_share: Option<f64>,
    oxygen: Option<Oxygen>,
    start: Option<f64>,
    delay: Option<f64>,
});
released!(Oxygen { column: String, reference: f64 });
released!(TableFile { name: String, digest: u64, reading: Reading, simulated: bool });
released!(Reading {
    encoding: Option<String>,
    delimiter: Option<Variant>,
    decimal: Option<Variant>,
    header: Option<u32>,
    sheet: Option<String>,
    dates: Option<Variant>,
    kinds: Vec<(String, Variant)>,
});
released!(KeyFrame { spot: String, frame: u32, bounds: Rectangle });
released!(Rectangle { x: f32, y: f32, width: f32, height: f32 });

mod spot {
    released!(Crop { x: f64, y: f64, width: f64, height: f64 });
    released!(Settings {
        shell: Option<Crop>,
        reference_seconds: Option<f64>,
        detail: Option<u32>,
        threshold: Option<f64>,
        from_scratch: bool,
    });
}

/// The variants of every enum in a [`Reading`].
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Variant {
    Comma,
    Semicolon,
    Tab,
    Bar,
    Spaces,
    Point,
    DayFirst,
    MonthFirst,
    Number,
    Time,
    Text,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_later_choice_has_no_version_1_form() {
        assert!(read::<Choices>(json!({ "table": { "window": 60.0 } })).is_some());
        assert!(read::<Choices>(json!({ "table": { "window": 60.0, "later": true } })).is_none());
    }
}
