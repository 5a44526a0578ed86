//! The samples of a run with their readings, checked and ready to split.

use std::collections::BTreeSet;
use std::rc::Rc;

use emberlens_data::split::{Fold, Item, Origin, Splitter};
use emberlens_protocol::sensor::{self, Axis, Timing};
use emberlens_protocol::{Error, Note, Recipe, Result, SplitChoice, SplitKind, Survey};
use emberlens_stats::regression::Role;
use emberlens_tables::{Column, Schema, Selection};

use super::joining::Joining;
use super::preset::SensorPreset;
use super::samples::Samples;
use crate::study::split_choice;

const TEST_SHARE: f64 = 0.2;
const LEAST_SAMPLES: usize = 12;
const FOLDS: usize = 5;
/// A single split holds out a share of this many parts.
const PARTS: usize = 20;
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

/// The folds behind the score.
pub struct Scoring {
    pub summary: sensor::Split,
    pub folds: Vec<Fold>,
    /// For each sample.
    pub units: Vec<usize>,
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
    let too_few = sensor::Error::TooFewSamples { samples: samples as u32, least: LEAST_SAMPLES as u32 };
    if samples < LEAST_SAMPLES { Err(Error::Sensor(fault.unwrap_or(too_few))) } else { Ok(()) }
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

    fn splitter(&self, recipe: &Recipe, seed: u64) -> Splitter<'_> {
        let windows = self.samples.shots.iter().flat_map(|shots| &shots.list).map(|shot| shot.frame - shot.earliest);
        let choice = match split_choice(recipe) {
            SplitChoice::Auto if self.selection.is_none() && recipe.table.group.is_none() => {
                SensorPreset::of(recipe).split_of_pictures
            }
            choice => choice,
        };
        Splitter { items: &self.items, choice, least_gap: windows.max().unwrap_or(0), seed }
    }

    /// Each training sample's part in validation, and its unit.
    pub fn roles(&self, recipe: &Recipe, train: &[usize], seed: u64) -> (Vec<Role>, Vec<usize>) {
        // A lone group has to be cut to validate anything. The score comes from other groups all the same.
        let is_lone = train.iter().all(|&sample| self.items[sample].origin == self.items[train[0]].origin);
        let loose = |item: &Item| Item { origin: if is_lone { Origin::Loose } else { item.origin }, ..*item };
        let items = Vec::from_iter(self.items.iter().map(loose));
        let split = Splitter { items: &items, ..self.splitter(recipe, seed) }.split(train, FOLDS);
        let mut roles = vec![Role { fold: 0, hidden: u8::MAX }; self.readings.len()];
        for (fold, Fold { train, test }) in (0..).zip(&split.folds) {
            test.iter().for_each(|&sample| roles[sample].fold = fold);
            train.iter().for_each(|&sample| roles[sample].hidden &= !(1 << fold));
        }
        train.iter().map(|&sample| (roles[sample], split.units[sample])).unzip()
    }

    pub fn scoring(&self, recipe: &Recipe, seed: u64) -> Result<Scoring> {
        let (all, splitter) = (self.all(), self.splitter(recipe, seed));
        let parts = recipe.folds.map_or(FOLDS, |folds| folds as usize);
        let crossed = splitter.split(&all, parts);
        if crossed.kind == SplitKind::Groups && crossed.units.iter().all(|&unit| unit == 0) {
            return Err(Error::Sensor(sensor::Error::OneGroup));
        }
        let in_time = crossed.kind == SplitKind::Blocks;
        let share = recipe
            .sensor
            .test_share
            .or(SensorPreset::of(recipe).random_test_share.filter(|_| crossed.kind == SplitKind::Random));
        let is_enough = all.len() >= if in_time { ENOUGH_IN_TIME } else { ENOUGH };
        let is_asked = share.is_some() || (in_time && self.timing.is_some());
        let (kind, folds, units) = if recipe.folds.map_or(is_enough || is_asked, |folds| folds == 1) {
            let share = share.unwrap_or(TEST_SHARE);
            let least_gap = splitter.least_gap.max((share * all.len() as f64) as usize / 20);
            let split = Splitter { least_gap, ..splitter }.split(&all, PARTS);
            let held = ((share * split.folds.len() as f64).round() as usize).min(split.folds.len() - 1).max(1);
            let last = &split.folds[split.folds.len() - held..];
            let test = BTreeSet::from_iter(last.iter().flat_map(|fold| fold.test.iter().copied()));
            let is_clear = |sample: &usize| last.iter().all(|fold| fold.train.binary_search(sample).is_ok());
            let fold = Fold { train: all.iter().copied().filter(is_clear).collect(), test: test.into_iter().collect() };
            (split.kind, vec![fold], split.units)
        } else {
            let repeats = recipe.repeats.unwrap_or(if all.len() < FEW { 3 } else { 1 });
            let splits = splitter.repeated(&all, parts, (0..repeats).map(|repeat| seed ^ u64::from(repeat)));
            (crossed.kind, splits.into_iter().flat_map(|split| split.folds).collect(), crossed.units)
        };
        let tested = BTreeSet::from_iter(folds.iter().flat_map(|fold| &fold.test));
        let summary = sensor::Split {
            kind,
            folds: folds.len() as u32,
            samples: all.len() as u32,
            test_samples: tested.len() as u32,
            test_units: BTreeSet::from_iter(tested.iter().map(|&&sample| units[sample])).len() as u32,
        };
        Ok(Scoring { summary, folds, units })
    }
}
