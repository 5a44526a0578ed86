//! The samples of a run with their readings, checked and ready to split.

use std::rc::Rc;

use emberlens_data::split::{Fold, Item, Origin};
use emberlens_protocol::sensor::{self, Axis, Timing};
use emberlens_protocol::{Error, Note, Recipe, Result, SplitChoice, SplitKind, Survey};
use emberlens_stats::regression::Role;
use emberlens_tables::{Column, Schema, Selection};

use super::joining::Joining;
use super::preset::SensorPreset;
use super::samples::Samples;
use crate::evaluation::{Evaluation, FoldPlanner, Scheme, split_choice};

const TEST_SHARE: f64 = 0.2;
const MIN_SAMPLES: usize = 12;
const FOLDS: usize = 5;
/// From this many samples on, the last stretch of time is enough to score on, and from the second any one split is.
const ENOUGH_IN_TIME: usize = 300;
const ENOUGH: usize = 5000;
/// Below this many, cross-validation is repeated.
const FEW: usize = 100;

#[derive(Clone)]
pub struct Dataset {
    pub samples: Samples,
    pub target: String,
    pub unit: Option<String>,
    pub readings: Vec<f64>,
    /// Of the log's columns.
    pub inputs: Vec<usize>,
    /// Whether the log's earlier rows are a sample's past.
    pub has_past: bool,
    /// Whether the samples follow each other in a log, so that the plant may drift.
    pub is_in_time: bool,
    pub items: Vec<Item>,
    pub axis: Axis,
    pub places: Vec<f64>,
    /// Seconds over which frames are averaged.
    pub context: f64,
    pub timing: Option<Timing>,
    pub joining: Option<Rc<Joining>>,
    /// What takes the camera's dates to the log's.
    pub clock_error: f64,
    /// `None` for pictures with a table of their readings.
    pub selection: Option<Rc<Selection>>,
    pub schema: Schema,
    pub notes: Vec<Note>,
}

pub fn summary(evaluation: &Evaluation) -> sensor::Split {
    sensor::Split {
        kind: evaluation.kind(),
        folds: evaluation.folds().len() as u32,
        samples: evaluation.units().len() as u32,
        test_samples: evaluation.test_samples(),
        test_units: evaluation.test_units(),
    }
}

/// Why the first sample that was left out was.
pub fn first_fault(notes: &[Note]) -> Option<sensor::Error> {
    notes
        .iter()
        .find_map(|note| if let Note::Sensor(sensor::Note::LeftOut(cause)) = note { Some(cause.clone()) } else { None })
}

/// Where nothing at all is left, the first sample's fault says more than the count.
pub fn check_count(samples: usize, notes: &[Note]) -> Result<()> {
    let fault = first_fault(notes).filter(|_| samples == 0);
    let too_few = sensor::Error::TooFewSamples { samples: samples as u32, least: MIN_SAMPLES as u32 };
    if samples < MIN_SAMPLES { Err(Error::Sensor(fault.unwrap_or(too_few))) } else { Ok(()) }
}

impl Dataset {
    /// One sequence of numbered samples, with no input from a table.
    pub fn new(samples: Samples, target: &Column, readings: Vec<f64>, notes: Vec<Note>) -> Result<Self> {
        check_count(readings.len(), &notes)?;
        if readings.iter().all(|&reading| reading == readings[0]) {
            return Err(Error::Sensor(sensor::Error::ConstantTarget { target: target.name.clone() }));
        }
        let item = |sample| Item { class: 0, origin: Origin::Loose, place: Some((0, sample)) };
        Ok(Self {
            samples,
            target: target.name.clone(),
            unit: target.unit.clone(),
            inputs: Vec::new(),
            has_past: false,
            is_in_time: false,
            items: (0..readings.len()).map(item).collect(),
            axis: Axis::Sample,
            places: (1..=readings.len()).map(|number| number as f64).collect(),
            readings,
            context: 0.0,
            timing: None,
            clock_error: 0.0,
            joining: None,
            selection: None,
            schema: Schema::default(),
            notes,
        })
    }

    pub fn all(&self) -> Vec<usize> {
        (0..self.readings.len()).collect()
    }

    pub fn survey(&self) -> Option<&Survey> {
        self.selection.as_ref().map(|selection| &selection.survey)
    }

    /// These inputs, the bands' brightness and the target, by name.
    pub fn levels(&self, inputs: &[String], chosen: &[usize]) -> Vec<(String, Vec<f64>)> {
        let target = (self.target.clone(), chosen.iter().map(|&sample| self.readings[sample]).collect());
        [self.samples.columns(inputs, chosen), self.samples.brightness(chosen), vec![target]].concat()
    }

    fn planner(&self, recipe: &Recipe) -> FoldPlanner<'_> {
        let windows =
            self.samples.images.iter().flat_map(|images| &images.list).map(|image| image.frame - image.earliest);
        let choice = match split_choice(recipe) {
            SplitChoice::Auto if self.selection.is_none() && recipe.table.group.is_none() => {
                SensorPreset::of(recipe).split_of_pictures
            }
            choice => choice,
        };
        FoldPlanner { items: &self.items, choice, min_gap: windows.max().unwrap_or(0), min_train: 0 }
    }

    /// Each training sample's part in validation, and its unit.
    pub fn roles(&self, recipe: &Recipe, train: &[usize], seed: u64) -> (Vec<Role>, Vec<usize>) {
        // A lone group has to be cut to validate anything. The score comes from other groups all the same.
        let is_lone = train.iter().all(|&sample| self.items[sample].origin == self.items[train[0]].origin);
        let loose = |item: &Item| Item { origin: if is_lone { Origin::Loose } else { item.origin }, ..*item };
        let items = Vec::from_iter(self.items.iter().map(loose));
        let split = FoldPlanner { items: &items, ..self.planner(recipe) }.plan(train, Scheme::KFold(FOLDS), &[seed]);
        let mut roles = vec![Role { fold: 0, hidden: u8::MAX }; self.readings.len()];
        for (fold, Fold { train, test }) in (0..).zip(split.folds()) {
            test.iter().for_each(|&sample| roles[sample].fold = fold);
            train.iter().for_each(|&sample| roles[sample].hidden &= !(1 << fold));
        }
        train.iter().map(|&sample| (roles[sample], split.units()[sample])).unzip()
    }

    /// The folds behind the score.
    pub fn evaluation(&self, recipe: &Recipe, seed: u64) -> Result<Evaluation> {
        let (all, planner) = (self.all(), self.planner(recipe));
        let repeats = recipe.repeats.unwrap_or(if all.len() < FEW { 3 } else { 1 });
        let seeds = Vec::from_iter((0..repeats).map(|repeat| seed ^ u64::from(repeat)));
        let crossed = planner.plan(&all, Scheme::KFold(recipe.folds.map_or(FOLDS, |folds| folds as usize)), &seeds);
        if crossed.kind() == SplitKind::Groups && crossed.test_units() == 1 {
            return Err(Error::Sensor(sensor::Error::OneGroup));
        }
        let in_time = crossed.kind() == SplitKind::Blocks;
        let preset_share = SensorPreset::of(recipe).random_test_share.filter(|_| crossed.kind() == SplitKind::Random);
        let share = recipe.sensor.test_share.or(preset_share);
        let is_enough = all.len() >= if in_time { ENOUGH_IN_TIME } else { ENOUGH };
        let is_asked = share.is_some() || (in_time && self.timing.is_some());
        let is_single = recipe.folds.map_or(is_enough || is_asked, |folds| folds == 1);
        Ok(if is_single {
            planner.plan(&all, Scheme::TestShare(share.unwrap_or(TEST_SHARE)), &[seed])
        } else {
            crossed
        })
    }
}
