//! What a run leaves, and its file: a ZIP of `model.json` and one safetensors file a network.

use std::collections::HashMap;
use std::io::Cursor;

use emberlens_data::archive;
use emberlens_data::frame::png;
use emberlens_data::random::derive_seed;
use emberlens_neural::Weights;
use emberlens_protocol::{Error, Png, Prediction, Report, Result, SourceInfo, TrainedModel, class_key};
use emberlens_stats::scores::likeliest;
use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::classifier::Classifier;
use super::frames::{Frames, Sample, Windows};
use super::linear::Linear;
use crate::Host;
use crate::host::generate;

const FORMAT: &str = "emberlens-model";
const VERSION: u32 = 1;
const DESCRIPTION: &str = "model.json";
const CNN: &str = "cnn.safetensors";

pub struct Model {
    pub report: Report,
    pub(super) context: f64,
    pub(super) classifier: Classifier,
    /// One a class, or none.
    pub(super) generators: Vec<Weights>,
}

/// What every version of the description starts with.
#[derive(Serialize, Deserialize)]
struct Heading {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Description {
    #[serde(flatten)]
    heading: Heading,
    report: Report,
    context: f64,
    linear: Vec<Linear>,
    blend: Blend,
}

fn generator_file(class: usize) -> String {
    format!("generator-{class}.safetensors")
}

impl Model {
    pub(super) fn into_trained(self) -> TrainedModel {
        let Self { report, context, classifier: Classifier { linear, cnn, blend, .. }, generators } = self;
        let heading = Heading { format: FORMAT.into(), version: VERSION };
        let description = Description { heading, report, context, linear, blend };
        let generators = generators.iter().enumerate().map(|(class, weights)| (generator_file(class), weights));
        let networks = cnn.iter().map(|weights| (CNN.into(), weights)).chain(generators);
        let files = [(DESCRIPTION.into(), serde_json::to_vec(&description).expect("a description is plain data"))];
        let file =
            archive::pack(files.into_iter().chain(networks.map(|(name, weights)| (name, weights.to_safetensors()))));
        TrainedModel { report: description.report, file: file.into() }
    }

    pub fn read(file: &[u8]) -> Result<Self> {
        // The description comes first, so its name stands at a fixed place even in a file that was cut off.
        if file.get(30..).is_none_or(|rest| !rest.starts_with(DESCRIPTION.as_bytes())) {
            return Err(Error::NotAModel);
        }
        let mut files: HashMap<String, Vec<u8>> = HashMap::new();
        let damage = archive::unpack("", Cursor::new(file), |name, entry| {
            entry.read_to_end(files.entry(name.into()).or_default()).map(drop)
        });
        let description = files
            .get(DESCRIPTION)
            .filter(|_| damage.is_ok_and(|damage| damage.is_empty()))
            .ok_or(Error::DamagedModel)?;
        match serde_json::from_slice(description) {
            Ok(Heading { format, version: VERSION }) if format == FORMAT => {}
            Ok(Heading { format, version }) if format == FORMAT => return Err(Error::NewerFormat { version }),
            _ => return Err(Error::NotAModel),
        }
        let Description { report, context, linear, blend, .. } =
            serde_json::from_slice(description).map_err(|_| Error::DamagedModel)?;
        let network = |name: &str| files.get(name).map(|bytes| Weights::from_safetensors(bytes)).transpose();
        let classes = report.classes.len();
        let generators =
            (0..classes).filter_map(|class| network(&generator_file(class)).transpose()).collect::<Result<_>>()?;
        let model =
            Self { report, context, classifier: Classifier { classes, linear, cnn: network(CNN)?, blend }, generators };
        if model.is_sound() { Ok(model) } else { Err(Error::DamagedModel) }
    }

    fn is_sound(&self) -> bool {
        let Classifier { classes, linear, cnn, blend } = &self.classifier;
        let heads: usize = linear.iter().map(|linear| linear.heads.len()).sum();
        linear.iter().all(|linear| linear.is_sound(*classes))
            && cnn.iter().all(|cnn| !cnn.is_generator() && cnn.classes() == *classes)
            && self.generators.iter().all(Weights::is_generator)
            && blend.with_past.len() == blend.without_past.len()
            && blend.with_past.len() >= heads.max(1)
            && (cnn.is_some() || heads > 0 && !blend.uses_from(heads))
            && self.generators.len() == if self.report.generation.is_some() { *classes } else { 0 }
    }

    /// A frame's prediction draws only on its own file, and only on the past.
    pub async fn predict(
        &self,
        host: &impl Host,
        sources: &[SourceInfo],
        samples: Vec<Vec<Sample>>,
    ) -> Vec<Vec<Prediction>> {
        let frames =
            Frames { samples: samples.into_iter().flatten().collect(), windows: Windows::new(sources, self.context) };
        let probabilities =
            self.classifier.probabilities(host, &frames, &Vec::from_iter(0..frames.samples.len())).await;
        let mut rows =
            probabilities.rows().map(|row| Prediction { class: likeliest(row) as u32, probabilities: row.to_vec() });
        sources.iter().map(|source| rows.by_ref().take(source.frames.len()).collect()).collect()
    }

    pub async fn generate(&self, host: &impl Host, class: &str, count: u32) -> Result<Vec<Png>> {
        let classes = &self.report.classes;
        let number = classes.iter().position(|known| class_key(known) == class_key(class));
        let number = number.ok_or_else(|| Error::UnknownClass { class: class.into(), classes: classes.clone() })?;
        let generator = self.generators.get(number).ok_or(Error::NoGenerator)?;
        let seed = derive_seed(self.report.recipe.seed.into(), &classes[number]);
        Ok(generate(host, generator, Some(number as u32), seed, count).await.iter().map(png).collect())
    }
}
