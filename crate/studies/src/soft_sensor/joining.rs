//! Pictures beside a log: each frame gets the log's row at its time, and the reading that follows after the delay.

use std::rc::Rc;

use emberlens_data::split::{Fold, Item, Origin};
use emberlens_protocol::sensor::{self, Axis, Settings, Timing};
use emberlens_protocol::{Error, Note, Recipe, Result, TableError, TableSettings};
use emberlens_tables::{Choice, Selection, Table, select};

use super::assemble::{measured, numbered};
use super::captures::cell;
use super::clock::{Clock, Timeline};
use super::dataset::{Dataset, check_count};
use super::frames::{Frame, Frames};
use super::samples::{Log, Samples, numbers};
use super::timing::Movement;
use crate::choice;

/// What it takes to join the frames again, under another timing.
pub struct Joining {
    selection: Rc<Selection>,
    /// The reading in each row of the log, or NaN.
    readings: Vec<f64>,
    measured: Timeline,
    logged: Timeline,
    settings: Settings,
    /// The log's time at the first frame, where a setting or the pictures' dates give it.
    start: Option<f64>,
}

impl Joining {
    /// From the chosen frames alone, and whether it is in doubt. `seconds` has each frame's, from the first frame.
    fn timing(&self, images: &Frames, seconds: &[f64], chosen: &[usize]) -> (Timing, bool) {
        let Selection { table, survey, .. } = &*self.selection;
        let columns = Vec::from_iter(survey.inputs.iter().filter_map(|input| numbers(table, input).ok()));
        let (measured, logged) = ((&self.measured, &self.readings[..]), (&self.logged, &columns[..]));
        Movement::new(images, seconds, chosen).timing(&self.settings, self.start, measured, logged)
    }

    /// The log's row and the reading for a frame that lies so many seconds after the first.
    fn row_and_reading(&self, timing: Timing, seconds: f64) -> Option<(usize, f64)> {
        let time = timing.start + seconds;
        Some((self.logged.latest(time)?, self.readings[self.measured.nearest(time + timing.delay)?]))
    }
}

/// Beside pictures, a log need hold nothing but times and readings.
fn select_log(logs: Vec<Table>, recipe: &Recipe, is_grouped: bool) -> Result<Selection> {
    let clock = logs.iter().flat_map(|log| &log.columns).find(|column| column.times().is_some());
    let group = recipe.table.group.clone().filter(|_| !is_grouped);
    // Every frame needs a reading, so one that is held between updates is used as it stands.
    let settings = &TableSettings { keep_held: true, group, ..recipe.table.clone() };
    let choice = Choice { settings, ..choice(recipe) };
    match (select(logs.clone(), choice), clock.map(|column| [column.name.clone()])) {
        (Err(Error::Table(TableError::NoInputs { .. })), Some(stand_in)) => {
            let selection = select(logs, Choice { inputs: Some(&stand_in), ..choice })?;
            Ok(Selection { inputs: Vec::new(), ..selection })
        }
        (selection, _) => selection,
    }
}

pub fn join(
    mut images: Frames,
    listing: Option<&Table>,
    logs: Vec<Table>,
    recipe: &Recipe,
    mut notes: Vec<Note>,
) -> Result<Dataset> {
    let group = recipe.table.group.as_deref().unwrap_or("group");
    let grouping = listing.filter(|listing| listing.find(group).is_some());
    let selection = Rc::new(select_log(logs, recipe, grouping.is_some())?);
    let ((readings, usable), table) = (measured(&selection, recipe, &mut notes)?, &selection.table);
    let timelines = Timeline::new(table, usable.into_iter()).zip(Timeline::new(table, 0..table.rows()));
    let (measured, logged) = timelines.ok_or_else(|| TableError::NoTimes { file: table.name.clone() })?;
    check_count(images.list.len(), &notes)?;
    let clock = Clock::of(&images, listing)?;
    let (first, settings) = (clock.first(), recipe.sensor.clone());
    let mut timed = Vec::from_iter(clock.times.iter().map(|time| time - first).zip(images.list.iter().copied()));
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let seconds: Vec<f64>;
    (seconds, images.list) = timed.iter().copied().unzip();

    let start = settings.start.or(clock.is_dated.then_some(first));
    let joining = Joining { selection: selection.clone(), readings, measured, logged, settings, start };
    let (timing, is_doubtful) = joining.timing(&images, &seconds, &Vec::from_iter(0..seconds.len()));
    notes.extend(is_doubtful.then_some(Note::Sensor(sensor::Note::WeakJoin)));
    let join = |&(seconds, image): &(f64, Frame)| {
        let (row, reading) = joining.row_and_reading(timing, seconds)?;
        Some((image, timing.start + seconds, row, reading))
    };
    let (list, places, rows, readings): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = timed.iter().filter_map(join).collect();
    if list.is_empty() {
        return Err(Error::Sensor(sensor::Error::NoOverlap));
    }
    let frames = (timed.len() - list.len()) as u32;
    notes.extend((frames > 0).then_some(Note::Sensor(sensor::Note::Unjoined { frames })));

    // A recording that its table gives no group is a group of its own.
    let listed = |listing: &Table, capture: usize| {
        images.captures[capture].rows.iter().find_map(|&row| cell(listing, group, row)).ok_or(capture)
    };
    let groups = match (grouping, &selection.groups) {
        (Some(listing), _) => Some(numbered(list.iter().map(|image| listed(listing, image.capture)))),
        (None, groups) => groups.as_ref().map(|groups| numbered(rows.iter().map(|&row| groups[row]))),
    };
    let item = |sample: usize| Item {
        class: 0,
        origin: groups.as_ref().map_or(Origin::Loose, |groups| Origin::Group(groups[sample])),
        place: Some((0, sample)),
    };
    let items = (0..list.len()).map(item).collect();
    images.list = list;
    let log = (!selection.inputs.is_empty()).then(|| Log::of_training(table.clone(), rows));
    let dataset =
        Dataset::new(Samples { log, images: Some(images.into()) }, &table.columns[selection.target], readings, notes)?;
    Ok(Dataset {
        has_past: selection.survey.window.is_none(),
        is_in_time: true,
        inputs: selection.inputs.clone(),
        items,
        axis: Axis::Time,
        places,
        timing: Some(timing),
        joining: Some(joining.into()),
        clock_error: if clock.is_dated { timing.start - first } else { 0.0 },
        schema: selection.schema.clone(),
        selection: Some(selection.clone()),
        ..dataset
    })
}

impl Dataset {
    /// The data and a fold of it under the timing that the fold's training frames give, where any was estimated. Frames
    /// that the log then lacks leave the fold.
    pub fn retimed(&self, fold: &Fold) -> Option<(Self, Fold)> {
        let (joining, images) = self.joining.as_ref().zip(self.samples.images.as_ref())?;
        let start = self.timing.filter(|timing| timing.start_estimated || timing.delay_estimated)?.start;
        let seconds = Vec::from_iter(self.places.iter().map(|place| place - start));
        let timing = joining.timing(images, &seconds, &fold.train).0;
        let joined = Vec::from_iter(seconds.iter().map(|&seconds| joining.row_and_reading(timing, seconds)));
        let mut data = Self { timing: Some(timing), ..self.clone() };
        for (sample, (row, reading)) in
            joined.iter().enumerate().filter_map(|(sample, joined)| Some((sample, (*joined)?)))
        {
            data.readings[sample] = reading;
            data.samples.log.iter_mut().for_each(|log| log.rows[sample] = row);
        }
        let kept = |samples: &[usize]| samples.iter().copied().filter(|&sample| joined[sample].is_some()).collect();
        Some((data, Fold { train: kept(&fold.train), test: kept(&fold.test) }))
    }
}
