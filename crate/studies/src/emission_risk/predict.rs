//! A model's level for each new row, where the row's inputs allow one.

use emberlens_ordering::argmax;
use emberlens_protocol::risk::{Driver, Prediction, Predictions, Report};
use emberlens_protocol::sheet::{csv, text};
use emberlens_protocol::{Health, HealthSummary, Result, Status, TableFile};
use emberlens_stats::Matrix;
use emberlens_tables::{Table, align};

use super::Model;
use super::model::hundredths;
use crate::health::{Checked, Failure, Purpose, Scan};

const DRIVERS: usize = 3;
const ROWS_AT_ONCE: usize = 4096;
/// Gauss–Hermite quadrature, which averages the forest over the error of an estimated input: each point in standard
/// errors, with its weight.
pub(super) const QUADRATURE: [(f64, f32); 3] = [(0.0, 2.0 / 3.0), (-1.732, 1.0 / 6.0), (1.732, 1.0 / 6.0)];

impl Model {
    /// In the order of the files and of their rows.
    pub fn predict(&self, tables: Vec<Table>) -> Result<Predictions> {
        let mut rows = Vec::new();
        for table in align(tables, &self.report.inputs, self.report.window, &self.schema)? {
            let scan = self.checks.scan(&self.preparation, &table)?;
            for block in Vec::from_iter(0..table.rows()).chunks(ROWS_AT_ONCE) {
                rows.extend(self.predict_rows(&table, &scan, block)?);
            }
        }
        rows.sort_by_key(|prediction| (prediction.file, prediction.row));
        let mut class_counts = vec![0; self.report.levels.classes.len()];
        rows.iter().filter_map(|prediction| prediction.class).for_each(|class| class_counts[class as usize] += 1);
        let (warnings, health) = (
            rows.iter().filter(|row| row.warning).count() as u32,
            HealthSummary::of(rows.iter().map(|row| &row.health)),
        );
        Ok(Predictions { class_counts, warnings, health, rows })
    }

    /// In whole hundredths.
    pub(super) fn warning_threshold(&self) -> usize {
        (100.0 * self.report.warning).round() as usize
    }

    fn warns(&self, probabilities: &[f32]) -> bool {
        hundredths(probabilities[self.report.levels.highest as usize]) >= self.warning_threshold()
    }

    /// The probabilities of a row whose estimated inputs matter. `None` if they give no warning, while a likely value of
    /// those inputs, or a reading of them that may be true, would give one.
    fn substituted(&self, features: &[f32], as_read: &[f32], failures: &[Failure]) -> Option<Vec<f32>> {
        let (slopes, spans) = (&self.sensitivity.slopes, self.preparation.spans());
        let shifted = QUADRATURE.map(|(errors, _)| self.checks.shifted(features, failures, slopes, &spans, errors));
        let mut doubted = features.to_vec();
        for span in failures.iter().filter(|failure| failure.doubt > 0.0).map(|failure| &spans[failure.input]) {
            doubted[span.clone()].copy_from_slice(&as_read[span.clone()]);
        }
        let all = self.forest.predict(&Matrix::from_rows(features.len(), shifted.into_iter().chain([doubted])));
        let mean = |class: usize| QUADRATURE.iter().zip(all.rows()).map(|((_, weight), row)| weight * row[class]).sum();
        let probabilities = Vec::from_iter((0..all.columns).map(mean));
        (self.warns(&probabilities) || !all.rows().any(|row| self.warns(row))).then_some(probabilities)
    }

    fn predict_rows(&self, table: &Table, scan: &Scan, rows: &[usize]) -> Result<Vec<Prediction>> {
        let Checked { features, failures, stopped } = scan.check(rows, Purpose::Predicting)?;
        let as_read = Matrix { columns: features.columns, values: self.preparation.apply(table, rows)? };
        let (all, spans) = (self.forest.predict(&features), self.preparation.spans());
        let columns: Vec<_> = self.report.inputs.iter().map(|input| table.find(input)).collect();
        let predict = |(place, &row): (usize, &usize)| {
            let (features, failures) = (features.row(place), &failures[place]);
            let cost = self.sensitivity.costs(&self.checks, failures).into_iter().sum();
            let (status, probabilities) = match self.sensitivity.status(cost, failures, stopped[place]) {
                Status::Valid => (Status::Valid, all.row(place).to_vec()),
                Status::Substituted => match self.substituted(features, as_read.row(place), failures) {
                    Some(probabilities) => (Status::Substituted, probabilities),
                    None => (Status::Invalid, Vec::new()),
                },
                status => (status, Vec::new()),
            };
            let class = status.has_answer().then(|| argmax(&probabilities));
            let contributions = class.map(|class| self.forest.contributions(features, class));
            let shares =
                contributions.iter().flat_map(|all| spans.iter().map(|span| all[span.clone()].iter().sum::<f32>()));
            let is_read = |input: usize| failures.iter().all(|failure| failure.input != input);
            let mut shares: Vec<_> =
                shares.enumerate().filter(|&(input, share)| share > 0.0 && is_read(input)).collect();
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
                health: Health { status, faults: failures.iter().map(Failure::fault).collect() },
                class: class.map(|class| class as u32),
                warning: class.is_some() && self.warns(&probabilities),
                probabilities,
                drivers: shares.iter().take(DRIVERS).map(driver).collect(),
                outside: self.preparation.outside(table, row).into_iter().map(|input| input as u32).collect(),
            }
        };
        Ok(rows.iter().enumerate().map(predict).collect())
    }

    /// A row with no level has blanks for it, its warning and its probabilities.
    pub fn prediction_table(&self, files: &[TableFile], predictions: &[Prediction]) -> String {
        let Report { inputs, levels, .. } = &self.report;
        let simulated = self.report.simulated || files.iter().any(|file| file.simulated);
        let header = (["file", "row", "level", "warning"].map(String::from).into_iter())
            .chain(levels.classes.iter().map(|class| format!("probability of {class}")))
            .chain(["driven by", "outside the training range", "status", "faults"].map(String::from))
            .chain(simulated.then(|| "simulated".into()));
        let names = |numbers: &mut dyn Iterator<Item = u32>| {
            text(&numbers.map(|input| inputs[input as usize].as_str()).collect::<Vec<_>>().join("; "))
        };
        let row = |prediction: &Prediction| {
            let Prediction { file, row, health, class, probabilities, warning, drivers, outside } = prediction;
            let answer = class.map(|class| [text(&levels.classes[class as usize]), warning.to_string()]);
            let share = |class: usize| probabilities.get(class).map(|share| format!("{share:.4}")).unwrap_or_default();
            ([text(&files[*file as usize].name), (row + 1).to_string()].into_iter())
                .chain(answer.unwrap_or_default())
                .chain((0..levels.classes.len()).map(share))
                .chain([names(&mut drivers.iter().map(|driver| driver.input)), names(&mut outside.iter().copied())])
                .chain([health.status.name().into(), text(&health.faults_text(inputs))])
                .chain(simulated.then(|| "true".into()))
                .collect()
        };
        csv([header.collect()].into_iter().chain(predictions.iter().map(row)))
    }
}
