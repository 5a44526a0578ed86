//! What a run leaves: the preparation, the forest, and any generator with its set of virtual rows.

use emberlens_data::random::derive_seed;
use emberlens_neural::ComputeDevice;
use emberlens_neural::row_gan::Generator;
use emberlens_onnx::Graph;
use emberlens_protocol::risk::Report;
use emberlens_protocol::sheet::{csv, text};
use emberlens_protocol::{Error, Result, StudyId, TrainedModel, class_key};
use emberlens_stats::forest::Forest;
use emberlens_tables::{Preparation, Schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::scores::Scores;
use super::strategy::Rows;
use crate::StudyModel;
use crate::health::{InputChecks, Sensitivity};
use crate::model_file::{self, ModelFile};

const FOREST: &str = "forest.postcard";
const VIRTUAL: &str = "virtual.postcard";

pub struct Model {
    pub report: Report,
    pub(super) preparation: Preparation,
    pub(super) checks: InputChecks,
    pub(super) sensitivity: Sensitivity,
    pub(super) schema: Schema,
    pub(super) forest: Forest,
    pub(super) generated: Option<SyntheticSet>,
    /// The scores with virtual rows, while a rejection keeps those out of the forest and of the report.
    pub(super) virtual_scores: Option<Scores>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SyntheticSet {
    pub generator: Generator,
    pub rows: Rows,
}

#[derive(Serialize, Deserialize)]
struct Description {
    report: Report,
    preparation: Preparation,
    #[serde(default)]
    schema: Schema,
    /// A model file of release 0.1.0 has none.
    checks: Option<(InputChecks, Sensitivity)>,
    virtual_scores: Option<Scores>,
}

/// Warnings are judged in whole hundredths, so that the held-out counts say exactly what a threshold does.
pub(super) fn hundredths(probability: f32) -> usize {
    ((100.0 * probability + 1e-3) as usize).min(100)
}

/// From the held-out scores. `trends` tell the sign of each input's effect, where it is known.
pub(super) fn sensitivity(report: &Report, trends: &[f64]) -> Sensitivity {
    // Shuffling an input adds twice the variance that it gives the probabilities. None counts as quite unused, so that
    // its estimate is still varied along with the others.
    let slope = |(input, rise): (usize, &f64)| {
        (rise / 2.0).max(1e-8).sqrt().copysign(trends.get(input).copied().unwrap_or(1.0))
    };
    let slopes = Vec::from_iter(report.importance.iter().enumerate().map(slope));
    // The Brier score of a calibrated model is close to its share of mistakes.
    let (noise, gain) = (1.0 - report.test.accuracy, report.test.accuracy - report.test.baseline);
    Sensitivity { noise, signal: slopes.iter().map(|slope| slope * slope).sum::<f64>().max(gain), slopes }
}

fn part<T: DeserializeOwned>(file: &ModelFile, name: &str) -> Result<Option<T>> {
    file.part(name).map(|bytes| postcard::from_bytes(bytes).map_err(|_| Error::DamagedModel)).transpose()
}

impl StudyModel for Model {
    const STUDY: StudyId = StudyId::EmissionRisk;

    fn from_file(file: &ModelFile) -> Result<Self> {
        let Description { report, preparation, schema, checks, virtual_scores } = file.description()?;
        let (checks, sensitivity) =
            checks.unwrap_or_else(|| (InputChecks::of_preparation(&preparation, None), sensitivity(&report, &[])));
        let forest = part(file, FOREST)?.ok_or(Error::DamagedModel)?;
        Some(Self {
            report,
            preparation,
            checks,
            sensitivity,
            schema,
            forest,
            virtual_scores,
            generated: part(file, VIRTUAL)?,
        })
        .filter(Self::is_sound)
        .ok_or(Error::DamagedModel)
    }

    fn into_trained(self) -> TrainedModel {
        let Self { report, preparation, checks, sensitivity, schema, forest, generated, virtual_scores } = self;
        let parts = [(FOREST, postcard::to_stdvec(&forest))].into_iter();
        let parts = parts.chain(generated.map(|generated| (VIRTUAL, postcard::to_stdvec(&generated))));
        let parts = parts.map(|(name, bytes)| (name.into(), bytes.expect("they serialise")));
        let description =
            Description { report, preparation, schema, checks: Some((checks, sensitivity)), virtual_scores };
        let file = model_file::write(Self::STUDY, &description, parts);
        TrainedModel { report: description.report.into(), file }
    }

    fn into_report(self) -> emberlens_protocol::Report {
        self.report.into()
    }

    fn export<'g>(&'g self, graph: &'g Graph, _: &[u8]) -> Result<()> {
        self.onnx(graph);
        Ok(())
    }
}

impl Model {
    fn is_sound(&self) -> bool {
        let (report, classes) = (&self.report, self.report.levels.classes.len());
        let fits = |SyntheticSet { generator, rows }: &SyntheticSet| {
            generator.is_valid_for(self.preparation.width(), classes)
                && rows.features.has_shape(rows.classes.len(), self.preparation.width())
                && rows.classes.iter().all(|&class| (class as usize) < classes)
        };
        self.preparation.is_sound()
            && self.preparation.inputs() == report.inputs
            && self.checks.is_valid_for(&self.preparation)
            && self.sensitivity.is_valid_for(report.inputs.len())
            && self.forest.is_valid_for(self.preparation.width(), classes)
            && (report.levels.highest as usize) < classes
            && self.generated.iter().all(fits)
    }

    /// The set that was, or is to be, reviewed.
    pub fn reviewed_rows(&self) -> Result<String> {
        Ok(self.virtual_table(&self.generated.as_ref().ok_or(Error::NoGenerator)?.rows))
    }

    pub async fn generate(&self, class: &str, count: u32) -> Result<String> {
        let classes = &self.report.levels.classes;
        let number = classes.iter().position(|known| class_key(known) == class_key(class));
        let number = number.ok_or_else(|| Error::UnknownClass { class: class.into(), classes: classes.clone() })?;
        let generated = self.generated.as_ref().filter(|generated| generated.rows.classes.contains(&(number as u32)));
        let SyntheticSet { generator, rows } = generated.ok_or(Error::NoGenerator)?;
        let (of, seed) =
            (vec![number as u32; count as usize], derive_seed(self.report.recipe.seed.into(), &classes[number]));
        Ok(self.virtual_table(&rows.snapped(
            generator.draw(&ComputeDevice::cpu(), &of, seed).await,
            of,
            &self.preparation,
        )))
    }

    fn virtual_table(&self, rows: &Rows) -> String {
        let Report { inputs, target, levels, .. } = &self.report;
        let header = inputs.iter().chain([target]).map(|name| text(name)).chain(["virtual".into()]).collect();
        let row = |(features, &class): (&[f32], &u32)| {
            let cells = self.preparation.cells(features).into_iter().chain([levels.classes[class as usize].clone()]);
            let guarded = cells.map(|cell| if cell.parse::<f64>().is_ok() { cell } else { text(&cell) });
            guarded.chain(["true".into()]).collect()
        };
        csv([header].into_iter().chain(rows.features.rows().zip(&rows.classes).map(row)))
    }
}
