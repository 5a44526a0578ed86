//! Short digests that tell whether a model or a checkpoint still belongs to a project's data. They are stored, so the
//! same data must give the same digest in every release. `docs/storage.md` describes them.

mod version_1;

use std::hash::Hasher;

use emberlens_protocol::spot::{KeyFrame, Rectangle};
use emberlens_protocol::{Goal, LabelKind, Recipe, Sampling, SourceInfo, StudyId, TableFile};
use fnv::FnvHasher;
use serde::Serialize;
use serde_json::{Map, Value};

/// What a project's results are made from.
pub struct FingerprintInput<'a> {
    pub sources: Vec<&'a SourceInfo>,
    pub tables: Vec<&'a TableFile>,
    pub recipe: &'a Recipe,
}

impl FingerprintInput<'_> {
    pub fn fingerprint(&self) -> String {
        let mut digest = Digest::default();
        for info in &self.sources {
            digest.source(info);
            if self.recipe.study.inputs().labels == LabelKind::Boxes {
                digest.marks(info);
                digest.value(&changes(&self.recipe.spot.without_run_settings()));
            }
        }
        if !self.tables.is_empty() {
            digest.value(&self.table_choices());
            self.tables.iter().for_each(|&table| digest.value(&changes(table)));
        }
        digest.finish()
    }

    /// A table's labels are the choice of its columns and limits.
    fn table_choices(&self) -> Value {
        let chosen = self.recipe.clone().with_run_settings_of(Recipe::default());
        changes(&Recipe { study: StudyId::default(), spot: Default::default(), ..chosen })
    }
}

/// `data` is a [`FingerprintInput::fingerprint`].
pub fn of_run(data: &str, goal: Goal, recipe: &Recipe) -> String {
    let mut digest = Digest::default();
    digest.text(data);
    digest.value(&to_json(&goal));
    digest.value(&changes(recipe));
    digest.finish()
}

fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("settings are plain data")
}

/// The fields that differ from their defaults, so that a release can add a field without changing any digest.
fn changes<Settings: Serialize + Default>(settings: &Settings) -> Value {
    fn difference(given: Value, default: &Value) -> Value {
        let (Value::Object(fields), true) = (&given, default.is_object()) else { return given };
        let changed = fields.iter().filter(|(name, value)| **value != default[name.as_str()]);
        Map::from_iter(changed.map(|(name, value)| (name.clone(), difference(value.clone(), &default[name.as_str()]))))
            .into()
    }
    difference(to_json(settings), &to_json(&Settings::default()))
}

/// FNV-1a. The standard library's hasher may change between releases.
#[derive(Default)]
struct Digest(FnvHasher);

impl Digest {
    fn bytes(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
        // No UTF-8 holds this byte, so it marks the end.
        self.bytes(&[0xff]);
    }

    fn numbers(&mut self, numbers: &[f64]) {
        numbers.iter().for_each(|number| self.bytes(&number.to_le_bytes()));
    }

    /// A letter for its type, then its content. An object's fields come in the order of their names.
    fn value(&mut self, value: &Value) {
        match value {
            Value::Null => self.bytes(b"z"),
            Value::Bool(is_true) => self.bytes(if *is_true { b"t" } else { b"f" }),
            Value::Number(number) => {
                self.bytes(b"n");
                self.numbers(number.as_f64().as_slice());
            }
            Value::String(text) => {
                self.bytes(b"s");
                self.text(text);
            }
            Value::Array(items) => {
                self.bytes(b"a");
                self.numbers(&[items.len() as f64]);
                items.iter().for_each(|item| self.value(item));
            }
            Value::Object(fields) => {
                self.bytes(b"o");
                self.numbers(&[fields.len() as f64]);
                let mut fields = Vec::from_iter(fields);
                fields.sort_by_key(|&(name, _)| name);
                for (name, value) in fields {
                    self.text(name);
                    self.value(value);
                }
            }
        }
    }

    fn source(&mut self, info: &SourceInfo) {
        let Sampling { interval, crop, white } = info.sampling;
        self.text(&info.name);
        self.numbers(&[info.digest as f64, interval, crop.x, crop.y, crop.width, crop.height, white.into()]);
        self.text(info.labels.group.as_deref().unwrap_or_default());
        for span in &info.labels.spans {
            self.numbers(&[span.start, span.end]);
            self.text(&span.label);
        }
    }

    /// A video's boxes and references.
    fn marks(&mut self, SourceInfo { labels, .. }: &SourceInfo) {
        self.numbers(&[labels.keys.len() as f64, labels.references.len() as f64]);
        for KeyFrame { spot, frame, bounds: Rectangle { x, y, width, height } } in &labels.keys {
            self.text(spot);
            self.numbers(&[(*frame).into()]);
            self.numbers(&[*x, *y, *width, *height].map(f64::from));
        }
        self.numbers(&labels.references);
    }

    fn finish(self) -> String {
        format!("{:016x}", self.0.finish())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::import::label_rows::tests::source;

    fn recipe() -> Recipe {
        let recipe = json!({
            "study": "soft-sensor", "target": "NOx", "table": { "window": 7200 }, "risk": { "limits": [0.05, 0.1] },
            "sensor": { "oxygen": { "column": "O2", "reference": 6 } },
        });
        serde_json::from_value(recipe).unwrap()
    }

    fn table() -> TableFile {
        let reading = json!({ "dates": "day-first", "kinds": [["Fuel", "text"]] });
        serde_json::from_value(json!({ "name": "log.csv", "digest": 7, "reading": reading })).unwrap()
    }

    fn of_table(table: &TableFile, recipe: &Recipe) -> (String, Option<String>) {
        let input = FingerprintInput { sources: Vec::new(), tables: vec![table], recipe };
        (input.fingerprint(), input.version_1_fingerprint())
    }

    fn marked_shell() -> (SourceInfo, Recipe) {
        let mut video = source("a.webm");
        let bounds = Rectangle { x: 56.1, y: 36.0, width: 8.0, height: 8.0 };
        video.labels.keys.push(KeyFrame { spot: "1".into(), frame: 45, bounds });
        video.labels.references.push(2.5);
        let spot = json!({ "shell": { "x": 0.4, "y": 0, "width": 0.6, "height": 1 } });
        (video, serde_json::from_value(json!({ "study": "hot-spot", "spot": spot })).unwrap())
    }

    /// Users' projects hold such digests, so never change them to suit a new release.
    #[test]
    fn digests_are_the_same_in_every_release() {
        assert_eq!(of_table(&table(), &recipe()).0, "a9fcab6c6b24f677");
        let (video, recipe) = marked_shell();
        assert_eq!(
            FingerprintInput { sources: vec![&video], tables: Vec::new(), recipe: &recipe }.fingerprint(),
            "4d812d4c7e0e50bd"
        );
    }

    #[test]
    fn a_choice_about_the_data_changes_both_digests_and_a_run_setting_neither() {
        let before = of_table(&table(), &recipe());
        assert!(before.1.is_some());
        assert_eq!(of_table(&table(), &Recipe { seed: 5, folds: Some(2), ..recipe() }), before);
        let mut limited = recipe();
        limited.risk.limits = Some(vec![0.05, 0.2]);
        let changed = [
            of_table(&table(), &Recipe { inputs: Some(Vec::new()), ..recipe() }),
            of_table(&table(), &limited),
            of_table(&TableFile { reading: Default::default(), ..table() }, &recipe()),
        ];
        assert!(changed.iter().all(|after| after.0 != before.0 && after.1 != before.1));
    }

    #[test]
    fn a_new_field_counts_only_once_it_is_set() {
        #[derive(Default, Serialize)]
        struct Later {
            window: Option<f64>,
            added: bool,
        }
        assert_eq!(changes(&Later { window: Some(60.0), added: false }), json!({ "window": 60.0 }));
        assert_eq!(changes(&Later { window: None, added: true }), json!({ "added": true }));
    }
}
