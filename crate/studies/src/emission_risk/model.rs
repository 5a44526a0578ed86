//! What a run leaves: the preparation, the forest, and any generator with its set of virtual rows.

use emberlens_data::random::derive_seed;
use emberlens_neural::Machine;
use emberlens_neural::row_gan::Generator;
use emberlens_protocol::risk::{Driver, Prediction, Predictions, Report};
use emberlens_protocol::sheet::{csv, text};
use emberlens_protocol::{Error, Result, Study, TableFile, TrainedModel, class_key};
use emberlens_stats::Matrix;
use emberlens_stats::forest::Forest;
use emberlens_stats::scores::likeliest;
use emberlens_tables::{Preparation, Schema, Table, align};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::remedy::Rows;
use crate::model_file::{self, ModelFile};

const FOREST: &str = "forest.postcard";
const VIRTUAL: &str = "virtual.postcard";
const DRIVERS: usize = 3;
const ROWS_AT_ONCE: usize = 4096;

pub struct Model {
    pub report: Report,
    pub(super) preparation: Preparation,
    pub(super) schema: Schema,
    pub(super) forest: Forest,
    pub(super) generated: Option<Virtual>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Virtual {
    pub generator: Generator,
    pub rows: Rows,
}

#[derive(Serialize, Deserialize)]
struct Description {
    report: Report,
    preparation: Preparation,
    #[serde(default)]
    schema: Schema,
}

/// Warnings are judged in whole hundredths, so that the held-out counts say exactly what a threshold does.
pub(super) fn hundredths(probability: f32) -> usize {
    ((100.0 * probability + 1e-3) as usize).min(100)
}

fn part<T: DeserializeOwned>(file: &ModelFile, name: &str) -> Result<Option<T>> {
    file.part(name).map(|bytes| postcard::from_bytes(bytes).map_err(|_| Error::DamagedModel)).transpose()
}

impl Model {
    pub fn into_trained(self) -> TrainedModel {
        let Self { report, preparation, schema, forest, generated } = self;
        let parts = [(FOREST, postcard::to_stdvec(&forest))].into_iter();
        let parts = parts.chain(generated.map(|generated| (VIRTUAL, postcard::to_stdvec(&generated))));
        let parts = parts.map(|(name, bytes)| (name.into(), bytes.expect("they serialise")));
        let description = Description { report, preparation, schema };
        let file = model_file::write(Study::EmissionRisk, &description, parts);
        TrainedModel { report: emberlens_protocol::Report::EmissionRisk(Box::new(description.report)), file }
    }

    pub fn read(file: &[u8]) -> Result<Self> {
        let file = ModelFile::open(file)?;
        let Description { report, preparation, schema } = file.description()?;
        let forest = part(&file, FOREST)?.ok_or(Error::DamagedModel)?;
        Some(Self { report, preparation, schema, forest, generated: part(&file, VIRTUAL)? })
            .filter(Self::is_sound)
            .ok_or(Error::DamagedModel)
    }

    fn is_sound(&self) -> bool {
        let (report, classes) = (&self.report, self.report.levels.classes.len());
        let fits = |Virtual { generator, rows }: &Virtual| {
            generator.takes(self.preparation.width(), classes)
                && rows.features.has_shape(rows.classes.len(), self.preparation.width())
                && rows.classes.iter().all(|&class| (class as usize) < classes)
        };
        self.preparation.is_sound()
            && self.preparation.inputs() == report.inputs
            && self.forest.takes(self.preparation.width(), classes)
            && (report.levels.highest as usize) < classes
            && self.generated.iter().all(fits)
    }

    /// In the order of the files and of their rows.
    pub fn predict(&self, tables: Vec<Table>) -> Result<Predictions> {
        let mut rows = Vec::new();
        for table in align(tables, &self.report.inputs, self.report.window, &self.schema)? {
            for block in Vec::from_iter(0..table.rows()).chunks(ROWS_AT_ONCE) {
                rows.extend(self.predict_rows(&table, block)?);
            }
        }
        rows.sort_by_key(|prediction| (prediction.file, prediction.row));
        let mut class_counts = vec![0; self.report.levels.classes.len()];
        rows.iter().for_each(|prediction| class_counts[prediction.class as usize] += 1);
        Ok(Predictions { class_counts, warnings: rows.iter().filter(|row| row.warning).count() as u32, rows })
    }

    fn predict_rows(&self, table: &Table, rows: &[usize]) -> Result<Vec<Prediction>> {
        let features = Matrix { columns: self.preparation.width(), values: self.preparation.apply(table, rows)? };
        let (all, spans) = (self.forest.predict(&features), self.preparation.spans());
        let columns: Vec<_> = self.report.inputs.iter().map(|input| table.find(input)).collect();
        let threshold = (100.0 * self.report.warning).round() as usize;
        let predict = |((&row, features), probabilities): ((&usize, &[f32]), &[f32])| {
            let class = likeliest(probabilities);
            let contributions = self.forest.contributions(features, class);
            let shares = spans.iter().map(|span| contributions[span.clone()].iter().sum::<f32>());
            let mut shares: Vec<_> = shares.enumerate().filter(|(_, share)| *share > 0.0).collect();
            shares.sort_by(|first, second| second.1.total_cmp(&first.1));
            let driver = |&(input, share): &(usize, f32)| Driver {
                input: input as u32,
                value: columns[input].and_then(|column| table.columns[column].text(row)),
                share,
            };
            let (file, place) = table.origin(row);
            Prediction {
                file: file as u32,
                row: place as u32,
                class: class as u32,
                probabilities: probabilities.to_vec(),
                warning: hundredths(probabilities[self.report.levels.highest as usize]) >= threshold,
                drivers: shares.iter().take(DRIVERS).map(driver).collect(),
                outside: self.preparation.outside(table, row).into_iter().map(|input| input as u32).collect(),
            }
        };
        Ok(rows.iter().zip(features.rows()).zip(all.rows()).map(predict).collect())
    }

    pub fn prediction_table(&self, files: &[TableFile], predictions: &[Prediction]) -> String {
        let Report { inputs, levels, .. } = &self.report;
        let simulated = self.report.simulated || files.iter().any(|file| file.simulated);
        let header = (["file", "row", "level", "warning"].map(String::from).into_iter())
            .chain(levels.classes.iter().map(|class| format!("probability of {class}")))
            .chain(["driven by", "outside the training range"].map(String::from))
            .chain(simulated.then(|| "simulated".into()));
        let names = |numbers: &mut dyn Iterator<Item = u32>| {
            text(&numbers.map(|input| inputs[input as usize].as_str()).collect::<Vec<_>>().join("; "))
        };
        let row = |prediction: &Prediction| {
            let (file, class) = (&files[prediction.file as usize].name, &levels.classes[prediction.class as usize]);
            let drivers = names(&mut prediction.drivers.iter().map(|driver| driver.input));
            [text(file), (prediction.row + 1).to_string(), text(class), prediction.warning.to_string()]
                .into_iter()
                .chain(prediction.probabilities.iter().map(|share| format!("{share:.4}")))
                .chain([drivers, names(&mut prediction.outside.iter().copied())])
                .chain(simulated.then(|| "true".into()))
                .collect()
        };
        csv([header.collect()].into_iter().chain(predictions.iter().map(row)))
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
        let Virtual { generator, rows } = generated.ok_or(Error::NoGenerator)?;
        let (of, seed) =
            (vec![number as u32; count as usize], derive_seed(self.report.recipe.seed.into(), &classes[number]));
        Ok(self.virtual_table(&rows.snapped(generator.draw(&Machine::cpu(), &of, seed).await, of, &self.preparation)))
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
