//! What a run leaves. Its file has one safetensors part a network.

use emberlens_data::frame::png;
use emberlens_data::random::derive_seed;
use emberlens_neural::Weights;
use emberlens_onnx::Graph;
use emberlens_ordering::argmax;
use emberlens_protocol::flame::{self, Prediction};
use emberlens_protocol::spot;
use emberlens_protocol::{Error, Png, Result, SourceInfo, StudyId, TrainedModel, class_key};
use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::classifier::Classifier;
use super::frames::{Frames, Windows};
use super::linear::Linear;
use crate::Host;
use crate::Sample;
use crate::StudyModel;
use crate::job::networks::generate;
use crate::live::Familiarity;
use crate::live::{LiveModel, OnSamples};
use crate::model_file::{self, ModelFile};

const CNN: &str = "cnn.safetensors";

pub struct Model {
    pub report: flame::Report,
    pub(crate) context: f64,
    pub(crate) familiarity: Option<Familiarity>,
    pub(super) classifier: Classifier,
    /// One a class, or none.
    pub(super) generators: Vec<Weights>,
}

#[derive(Serialize, Deserialize)]
struct Description {
    report: flame::Report,
    context: f64,
    linear: Vec<Linear>,
    blend: Blend,
}

fn generator_file(class: usize) -> String {
    format!("generator-{class}.safetensors")
}

impl StudyModel for Model {
    const STUDY: StudyId = StudyId::FlameState;

    fn from_file(file: &ModelFile) -> Result<Self> {
        let Description { report, context, linear, blend } = file.description()?;
        let network = |name: &str| file.part(name).map(Weights::from_safetensors).transpose();
        let classes = report.classes.len();
        let generators =
            (0..classes).filter_map(|class| network(&generator_file(class)).transpose()).collect::<Result<_>>()?;
        let classifier = Classifier { classes, linear, cnn: network(CNN)?, blend };
        let model = Self { report, context, familiarity: Familiarity::read(file)?, classifier, generators };
        if model.is_sound() { Ok(model) } else { Err(Error::DamagedModel) }
    }

    fn into_trained(self) -> TrainedModel {
        let Self { report, context, familiarity, classifier: Classifier { linear, cnn, blend, .. }, generators } = self;
        let description = Description { report, context, linear, blend };
        let generators = generators.iter().enumerate().map(|(class, weights)| (generator_file(class), weights));
        let networks = cnn.iter().map(|weights| (CNN.into(), weights)).chain(generators);
        let parts = networks
            .map(|(name, weights)| (name, weights.to_safetensors()))
            .chain(familiarity.iter().map(Familiarity::part));
        let file = model_file::write(Self::STUDY, &description, parts);
        TrainedModel { report: description.report.into(), file }
    }

    fn into_report(self) -> emberlens_protocol::Report {
        self.report.into()
    }

    fn export<'g>(&'g self, graph: &'g Graph, mobilenet: &[u8]) -> Result<()> {
        self.onnx(graph, mobilenet)
    }

    fn into_live(mut self, _: spot::Settings) -> Result<Box<dyn LiveModel>> {
        let (familiarity, sampling, context) = (self.familiarity.take(), self.report.sampling, self.context);
        OnSamples::boxed(self, familiarity, Some(sampling), context)
    }
}

impl Model {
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
        host: &dyn Host,
        sources: &[SourceInfo],
        samples: Vec<Vec<Sample>>,
    ) -> Vec<Vec<Prediction>> {
        let frames =
            Frames { samples: samples.into_iter().flatten().collect(), windows: Windows::new(sources, self.context) };
        let probabilities =
            self.classifier.probabilities(host, &frames, &Vec::from_iter(0..frames.samples.len())).await;
        let mut rows =
            probabilities.rows().map(|row| Prediction { class: argmax(row) as u32, probabilities: row.to_vec() });
        sources.iter().map(|source| rows.by_ref().take(source.frames.len()).collect()).collect()
    }

    pub async fn generate(&self, host: &dyn Host, class: &str, count: u32) -> Result<Vec<Png>> {
        let classes = &self.report.classes;
        let number = classes.iter().position(|known| class_key(known) == class_key(class));
        let number = number.ok_or_else(|| Error::UnknownClass { class: class.into(), classes: classes.clone() })?;
        let generator = self.generators.get(number).ok_or(Error::NoGenerator)?;
        let seed = derive_seed(self.report.recipe.seed.into(), &classes[number]);
        Ok(generate(host, generator, Some(number as u32), seed, count).await.iter().map(png).collect())
    }
}
