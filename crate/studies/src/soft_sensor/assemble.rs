//! From a run's files to its dataset: a table alone, pictures with a table of readings, or pictures beside a log.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use emberlens_data::order::looks_sequential;
use emberlens_data::random::digest;
use emberlens_data::split::{Item, Origin};
use emberlens_protocol::{Error, Note, Recipe, Result, RowOrder, Sampling, SourceInfo, TableError, sensor};
use emberlens_tables::{Schema, Selection, Table, combine, select};

use super::captures::{cell, gather, left_out};
use super::dataset::{Dataset, check_count};
use super::frames::{Frame, Frames};
use super::joining::join;
use super::samples::{Log, Samples, readings};
use crate::{Material, choice};

const CONTEXT_SECONDS: f64 = 2.0;
/// Up to this many distinct readings, each of several images, are taken for operating conditions.
const MAX_CONDITIONS: usize = 20;

/// The tables that name files, stacked where they are alike, and the others.
pub fn part_tables(tables: Vec<Table>) -> (Vec<Table>, Vec<Table>) {
    let (listings, logs): (Vec<_>, _) = tables.into_iter().partition(|table| table.find("file").is_some());
    (combine(listings), logs)
}

/// Numbers each key by its first appearance.
pub fn numbered<Key: std::hash::Hash + Eq>(keys: impl Iterator<Item = Key>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    keys.enumerate().map(|(index, key)| *numbers.entry(key).or_insert(index)).collect()
}

pub fn assemble(
    sources: Vec<SourceInfo>,
    material: Material,
    recipe: &Recipe,
    mut notes: Vec<Note>,
) -> Result<Dataset> {
    if sources.is_empty() {
        return from_table(select(material.tables, choice(recipe))?, recipe, notes);
    }
    let (mut listings, logs) = part_tables(material.tables);
    let target_in = |table: &Table| match &recipe.target {
        Some(target) => table.find(target),
        None => table
            .columns
            .iter()
            .rposition(|column| column.numbers().is_some() && !sensor::describes_files(&column.name)),
    };
    listings.sort_by_key(|table| target_in(table).is_some());
    let listing = listings.pop();
    let context = recipe.context.unwrap_or(CONTEXT_SECONDS.max(2.0 * Sampling::of(&sources).interval));
    let captures = gather(&sources, listing.as_ref(), None, &mut notes)?;
    let images = Frames::new(sources, material.samples, captures, context);
    let dataset = match (listing.as_ref().and_then(target_in), listing) {
        (Some(target), Some(listing)) => {
            notes.extend(
                logs.into_iter().map(|log| Note::Table(emberlens_protocol::TableNote::UnusedFile { file: log.name })),
            );
            from_listing(images, listing, target, recipe, notes)
        }
        (_, listing) if !logs.is_empty() => join(images, listing.as_ref(), logs, recipe, notes),
        (_, listing) => Err(match listing.zip(recipe.target.clone()) {
            Some((listing, column)) => TableError::UnknownColumn { file: listing.name, column }.into(),
            None => Error::Sensor(sensor::Error::NoReadings),
        }),
    };
    Ok(Dataset { context, ..dataset? })
}

/// The selection's readings by row, and its usable rows that have one.
pub fn measured(selection: &Selection, recipe: &Recipe, notes: &mut Vec<Note>) -> Result<(Vec<f64>, Vec<usize>)> {
    let (values, own_notes) = readings(&selection.table, &selection.survey.target, recipe.sensor.oxygen.as_ref())?;
    notes
        .extend(selection.survey.notes.iter().cloned().map(Note::Table).chain(own_notes.into_iter().map(Note::Sensor)));
    let rows = selection.usable.iter().copied().filter(|&row| values[row].is_finite()).collect();
    Ok((values, rows))
}

fn from_table(selection: Selection, recipe: &Recipe, mut notes: Vec<Note>) -> Result<Dataset> {
    let (values, rows) = measured(&selection, recipe, &mut notes)?;
    let Selection { table, target, inputs, groups, survey, .. } = &selection;
    let is_ordered = survey.order != RowOrder::Unordered;
    let origins: Vec<Origin> = match groups {
        Some(groups) => rows.iter().map(|&row| Origin::Group(groups[row] as usize)).collect(),
        None if is_ordered => vec![Origin::Loose; rows.len()],
        // Copies of a row stay on one side of every split.
        None => {
            let cells = |row: usize| {
                inputs
                    .iter()
                    .map(|&input| table.columns[input].text(row).unwrap_or_default() + "\n")
                    .collect::<String>()
            };
            let firsts = numbered(rows.iter().map(|&row| digest(values[row].to_bits(), cells(row).as_bytes())));
            let repeated: HashSet<usize> =
                (0..).zip(&firsts).filter(|(own, first)| own != *first).map(|pair| *pair.1).collect();
            firsts
                .into_iter()
                .map(|first| if repeated.contains(&first) { Origin::Group(first) } else { Origin::Loose })
                .collect()
        }
    };
    let item = |(sample, origin)| {
        let sequence = if let Origin::Group(group) = origin { group } else { 0 };
        Item { class: 0, origin, place: is_ordered.then_some((sequence, sample)) }
    };
    let (readings, column) = (rows.iter().map(|&row| values[row]).collect(), &table.columns[*target]);
    let log = Log::of_training(table.clone(), rows);
    let (axis, places) = log.places();
    let dataset = Dataset::new(Samples { log: Some(log), images: None }, column, readings, notes)?;
    Ok(Dataset {
        items: origins.into_iter().enumerate().map(item).collect(),
        has_past: is_ordered && survey.window.is_none(),
        is_in_time: is_ordered,
        inputs: inputs.clone(),
        axis,
        places,
        schema: selection.schema.clone(),
        selection: Some(selection.into()),
        ..dataset
    })
}

fn from_listing(
    mut images: Frames,
    listing: Table,
    target: usize,
    recipe: &Recipe,
    mut notes: Vec<Note>,
) -> Result<Dataset> {
    let column = listing.columns[target].clone();
    let (values, own_notes) = readings(&listing, &column.name, recipe.sensor.oxygen.as_ref())?;
    let (mut kept, mut faults) = (Vec::new(), Vec::new());
    for &image in &images.list {
        let capture = &images.captures[image.capture];
        let mut rows = capture.rows_at(&listing, images.seconds(image));
        rows.retain(|&row| values[row].is_finite());
        match rows.first() {
            Some(&first) if rows.iter().all(|&row| values[row] == values[first]) => kept.push((image, first)),
            Some(_) => faults.push(sensor::Error::ConflictingReadings { sample: capture.name.clone() }),
            None if capture.rows.iter().any(|&row| values[row].is_finite()) => {}
            None => faults.push(sensor::Error::MissingReading { sample: capture.name.clone() }),
        }
    }
    faults.dedup();
    notes.extend(own_notes.into_iter().map(Note::Sensor).chain(faults.into_iter().map(left_out)));
    let (mut seen, before) = (HashSet::new(), kept.len());
    kept.retain(|&(image, _)| seen.insert(images.pictures(image)));
    notes.extend((kept.len() < before).then_some(Note::DuplicateFrames { frames: (before - kept.len()) as u32 }));
    if let Some(times) = listing.times() {
        kept.sort_by(|a, b| times[a.1].total_cmp(&times[b.1]));
    }
    let (list, rows): (Vec<Frame>, Vec<usize>) = kept.into_iter().unzip();
    images.list = list;
    check_count(rows.len(), &notes)?;
    let readings: Vec<f64> = rows.iter().map(|&row| values[row]).collect();
    let group = recipe.table.group.as_deref().unwrap_or("group");
    let groups: Vec<_> = rows.iter().map(|&row| cell(&listing, group, row)).collect();
    let items = shot_items(&images, &groups, &readings, listing.times().is_some(), &mut notes);

    // Its other columns are often further targets, which new files will not come with.
    let input = |name: &String| match listing.find(name) {
        Some(input) if input == target => Err(TableError::TargetAsInput { column: name.clone() }),
        found => found.ok_or_else(|| TableError::UnknownColumn { file: listing.name.clone(), column: name.clone() }),
    };
    let inputs: Vec<usize> = recipe.inputs.iter().flatten().map(input).collect::<Result<_, _>>()?;
    let schema = Schema::of(&listing);
    let log = (!inputs.is_empty()).then(|| Log::of_training(Rc::new(listing), rows));
    Ok(Dataset {
        items,
        inputs,
        schema,
        ..Dataset::new(Samples { log, images: Some(images.into()) }, &column, readings, notes)?
    })
}

/// Groups, else recordings, else operating conditions, else stretches of images that look like a sequence.
fn shot_items(
    images: &Frames,
    groups: &[Option<String>],
    readings: &[f64],
    is_timed: bool,
    notes: &mut Vec<Note>,
) -> Vec<Item> {
    let is_loose = |&sample: &usize| groups[sample].is_none() && images.source(images.list[sample]).duration.is_none();
    let loose: Vec<usize> = (0..readings.len()).filter(is_loose).collect();
    let count = BTreeSet::from_iter(loose.iter().map(|&sample| readings[sample].to_bits())).len();
    let by_condition = (3..=MAX_CONDITIONS.min(loose.len() / 4)).contains(&count);
    let pictures = loose.iter().map(|&sample| images.pictures(images.list[sample])[0]).collect();
    let in_order = is_timed || looks_sequential(&[pictures]);
    notes.extend(match (by_condition, in_order) {
        _ if loose.is_empty() => None,
        (true, _) => Some(Note::Sensor(sensor::Note::Conditions { count: count as u32 })),
        (_, true) => (!is_timed).then_some(Note::ImagesInOrder),
        _ => Some(Note::ImagesUnordered),
    });
    let key = |sample: usize| (&groups[sample], groups[sample].is_none().then(|| readings[sample].to_bits()));
    let item = |(sample, group): (usize, usize)| {
        let capture = images.list[sample].capture;
        let (origin, sequence) = match is_loose(&sample) {
            true if !by_condition => (Origin::Loose, in_order.then_some(usize::MAX)),
            false if groups[sample].is_none() => (Origin::Recording(capture), Some(readings.len() + capture)),
            _ => (Origin::Group(group), Some(group)),
        };
        Item { class: 0, origin, place: sequence.map(|sequence| (sequence, sample)) }
    };
    numbered((0..readings.len()).map(key)).into_iter().enumerate().map(item).collect()
}
