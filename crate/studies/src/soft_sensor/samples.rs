//! What is known of each sample apart from its reading, in training and in use alike.

use std::rc::Rc;

use emberlens_protocol::sensor::{self, Axis, Oxygen};
use emberlens_protocol::{Result, TableError};
use emberlens_tables::{Preparation, Table, usual_step};

use super::frames::Frames;
use super::inputs::Inputs;
use super::lags::{Lags, Past};
use super::row_times::RowTimes;
use crate::health::{Checked, Failure, InputChecks, Purpose};

/// No clipped input lies farther out, in standard deviations, so that a misread cell cannot throw a linear model.
pub const MAX_INPUT: f32 = 6.0;
/// Historians write numbers beyond this for a tag that is down.
const NO_READING: f64 = 1e20;
const OXYGEN_IN_AIR: f64 = 21.0;
/// What unbanded pictures are called beside a table's columns.
const IMAGES: &str = "images";

#[derive(Clone)]
pub struct Log {
    pub table: Rc<Table>,
    /// Each sample's row.
    pub rows: Vec<usize>,
    pub times: Rc<RowTimes>,
}

/// A log after the checks of its inputs, with an entry for each of its rows.
pub struct CheckedLog<'a> {
    pub past: Past<'a>,
    pub failures: Vec<Vec<Failure>>,
    pub stopped: Vec<bool>,
}

impl Log {
    /// `step` is the seconds between the rows that the model learned from.
    pub fn new(table: Rc<Table>, rows: Vec<usize>, step: Option<f64>) -> Self {
        Self { times: RowTimes::new(&table, step).into(), table, rows }
    }

    pub fn of_training(table: Rc<Table>, rows: Vec<usize>) -> Self {
        let step = table.times().and_then(|times| usual_step(times.iter().copied()));
        Self::new(table, rows, step)
    }

    pub fn rows_of(&self, samples: &[usize]) -> Vec<usize> {
        samples.iter().map(|&sample| self.rows[sample]).collect()
    }

    /// The samples' times, or else their rows.
    pub fn places(&self) -> (Axis, Vec<f64>) {
        match self.table.local_times().filter(|times| self.rows.iter().all(|&row| times[row].is_finite())) {
            Some(times) => (Axis::Time, self.rows.iter().map(|&row| times[row]).collect()),
            None => (Axis::Row, self.rows.iter().map(|&row| (row + 1) as f64).collect()),
        }
    }
}

pub fn numbers<'a>(table: &'a Table, name: &str) -> Result<&'a [f64]> {
    let (file, column) = (table.name.clone(), name.into());
    match table.find(name).map(|index| table.columns[index].numbers()) {
        Some(Some(values)) => Ok(values),
        Some(None) => Err(TableError::NotNumbers { file, column }.into()),
        None => Err(TableError::UnknownColumn { file, column }.into()),
    }
}

/// Each row's reading, or NaN, and what to say about correcting them.
pub fn readings(table: &Table, target: &str, oxygen: Option<&Oxygen>) -> Result<(Vec<f64>, Vec<sensor::Note>)> {
    let known = |&reading: &f64| if reading.abs() < NO_READING { reading } else { f64::NAN };
    let measured: Vec<f64> = numbers(table, target)?.iter().map(known).collect();
    let Some(Oxygen { column, reference }) = oxygen else { return Ok((measured, Vec::new())) };
    // Near the oxygen of air the factor grows without bound, and nothing is burning.
    let correct = |(reading, oxygen): (&f64, &f64)| match (0.0..OXYGEN_IN_AIR - 1.0).contains(oxygen) {
        true => reading * (OXYGEN_IN_AIR - reference) / (OXYGEN_IN_AIR - oxygen),
        false => f64::NAN,
    };
    let corrected: Vec<f64> = measured.iter().zip(numbers(table, column)?).map(correct).collect();
    let rows = measured.iter().zip(&corrected).filter(|(before, after)| before.is_finite() && after.is_nan()).count();
    let lost = (rows > 0).then_some(sensor::Note::NoOxygen { rows: rows as u32 });
    Ok((corrected, [sensor::Note::Corrected { reference: *reference }].into_iter().chain(lost).collect()))
}

/// Where both are there, they list the same samples.
#[derive(Clone)]
pub struct Samples {
    pub log: Option<Log>,
    pub images: Option<Rc<Frames>>,
}

impl Samples {
    /// `None` unless there is a log and a model that reads one.
    pub fn checked(
        &self,
        model: Option<(&Preparation, &InputChecks)>,
        purpose: Purpose,
    ) -> Result<Option<CheckedLog<'_>>> {
        let Some((log, (preparation, checks))) = self.log.as_ref().zip(model) else { return Ok(None) };
        let Checked { mut features, failures, stopped } =
            checks.scan(preparation, &log.table)?.check(&Vec::from_iter(0..log.table.rows()), purpose)?;
        features.values.iter_mut().for_each(|value| *value = value.clamp(-MAX_INPUT, MAX_INPUT));
        Ok(Some(CheckedLog { past: Past { values: features, times: &log.times }, failures, stopped }))
    }

    pub fn inputs(&self, past: Option<&Past>, lags: &Lags, chosen: &[usize]) -> Inputs {
        let images =
            self.images.as_ref().map(|all| (all, Vec::from_iter(chosen.iter().map(|&sample| all.list[sample]))));
        Inputs {
            table: self.log.as_ref().zip(past).map(|(log, past)| lags.design(past, &log.rows_of(chosen)).into()),
            pixels: images.as_ref().map(|(all, chosen)| all.pixels(chosen).into()),
            pretrained: images.as_ref().map(|(all, chosen)| all.pretrained(chosen).into()),
        }
    }

    /// The bands, or one name for pictures without any.
    pub fn picture_names(&self) -> Vec<String> {
        let names = |images: &Frames| if images.bands.is_empty() { vec![IMAGES.into()] } else { images.bands.clone() };
        self.images.as_deref().map(names).unwrap_or_default()
    }

    /// Each band's name, and its brightness in the chosen samples.
    pub fn brightness(&self, chosen: &[usize]) -> Vec<(String, Vec<f64>)> {
        let Some(images) = &self.images else { return Vec::new() };
        let levels = Vec::from_iter(chosen.iter().map(|&sample| images.brightness(images.list[sample])));
        let band = |(band, name)| (name, levels.iter().map(|levels: &Vec<f64>| levels[band]).collect());
        self.picture_names().into_iter().enumerate().map(band).collect()
    }

    /// The named columns of numbers, with their values in the chosen samples.
    pub fn columns(&self, names: &[String], chosen: &[usize]) -> Vec<(String, Vec<f64>)> {
        let Some(log) = &self.log else { return Vec::new() };
        let column = |name: &String| {
            let values = numbers(&log.table, name).ok()?;
            Some((name.clone(), chosen.iter().map(|&sample| values[log.rows[sample]]).collect()))
        };
        names.iter().filter_map(column).collect()
    }
}
