//! Short digests that tell whether a model or a checkpoint still belongs to the project's data.

use emberlens_client::TableSource;
use emberlens_protocol::{Goal, Recipe, Sampling, SourceInfo, Study};

/// FNV-1a. The standard library's hasher may change between releases, and these digests are stored.
struct Digest(u64);

impl Digest {
    fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |digest, &byte| (digest ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    }

    fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
        // No UTF-8 holds this byte, so it marks the end.
        self.bytes(&[0xff]);
    }

    fn numbers(&mut self, numbers: &[f64]) {
        numbers.iter().for_each(|number| self.bytes(&number.to_le_bytes()));
    }

    fn finish(self) -> String {
        format!("{:016x}", self.0)
    }
}

pub fn of_data<'a>(sources: impl Iterator<Item = &'a SourceInfo>, tables: &[TableSource], recipe: &Recipe) -> String {
    let mut digest = Digest::new();
    for info in sources {
        let Sampling { interval, crop, white } = info.sampling;
        digest.text(&info.name);
        digest.numbers(&[info.digest as f64, interval, crop.x, crop.y, crop.width, crop.height, white.into()]);
        digest.text(info.labels.group.as_deref().unwrap_or_default());
        for span in &info.labels.spans {
            digest.numbers(&[span.start, span.end]);
            digest.text(&span.label);
        }
        if recipe.study == Study::HotSpot {
            let marks = (&info.labels.keys, &info.labels.references, recipe.spot.without_run_settings());
            digest.text(&format!("{marks:?}"));
        }
    }
    if !tables.is_empty() {
        // A table's labels are the choice of its columns and limits.
        let labels = (&recipe.target, &recipe.inputs, &recipe.table, &recipe.risk.limits, &recipe.risk.highest);
        let labels = (labels, recipe.sensor.clone().without_run_settings());
        digest.text(&format!("{labels:?} {:?}", Vec::from_iter(tables.iter().map(|table| &table.info))));
    }
    digest.finish()
}

/// Includes the release, whose checkpoints another might misread.
pub fn of_run(data: &str, goal: Goal, recipe: &Recipe) -> String {
    let mut digest = Digest::new();
    digest.text(&format!("{} {data} {goal:?} {recipe:?}", env!("CARGO_PKG_VERSION")));
    digest.finish()
}
