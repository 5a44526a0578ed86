//! Turns rows into features, with everything learned from the training rows alone.

mod onnx;
mod scale;

use emberlens_ordering::argmax;
use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use emberlens_protocol::{Result, TableError, TableNote, class_key};
use serde::{Deserialize, Serialize};

use self::scale::{Scale, is_known};
use crate::read::number;
use crate::summary::most_frequent;
use crate::table::{Column, Table, Values};

/// The margin beyond the training range, as a share of it. With a hundred inputs and a few dozen rows, some input is
/// always just past its extreme.
const OUTSIDE_SLACK: f64 = 0.1;
const MAX_CATEGORIES: usize = 50;
/// Features are written a block of rows at a time, so that the block stays in the cache from column to column.
const BLOCK_ROWS: usize = 512;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Preparation {
    inputs: Vec<Input>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Input {
    name: String,
    coding: Coding,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Coding {
    Number(Scale),
    /// One-hot encoding, with the most frequent name first. `rare` counts the categories that got no feature.
    Categories {
        names: Vec<String>,
        rare: u32,
    },
}

/// The values that an input took in training.
#[derive(Clone, Copy, Debug)]
pub enum Domain {
    /// The range leaves out spikes.
    Number { low: f64, high: f64, mean: f64, deviation: f64 },
    /// `has_others` says that more categories were seen than got a feature.
    Categories { count: usize, has_others: bool },
}

/// How an input's cells in one table are turned into its features.
enum Lookup<'a> {
    Number(&'a Scale, &'a [f64]),
    /// Numbers that this table holds as text, by code.
    Spelled(&'a Scale, &'a [u32], Vec<f64>),
    Coded(&'a [u32], Vec<Option<usize>>),
    /// Categories that this table holds as numbers, as when it has only those named `1` and `2`.
    Numbered(&'a Column, HashMap<String, usize>),
}

impl Preparation {
    pub fn fit(table: &Table, inputs: &[usize], rows: &[usize]) -> Self {
        let input = |&index: &usize| {
            let column = &table.columns[index];
            let coding = match &column.values {
                Values::Numbers(values) | Values::Times(values) => {
                    Coding::Number(Scale::fit(rows.iter().map(|&row| values[row])))
                }
                Values::Text { names, codes } => {
                    let mut counts = vec![0; names.len()];
                    for &row in rows {
                        if let Some(count) = counts.get_mut(codes[row] as usize) {
                            *count += 1;
                        }
                    }
                    let seen: Vec<_> = names.iter().cloned().zip(counts).filter(|(_, count)| *count > 0).collect();
                    let rare = seen.len().saturating_sub(MAX_CATEGORIES) as u32;
                    Coding::Categories {
                        names: most_frequent(seen, MAX_CATEGORIES).into_iter().map(|(name, _)| name).collect(),
                        rare,
                    }
                }
            };
            Input { name: column.name.clone(), coding }
        };
        Preparation { inputs: inputs.iter().map(input).collect() }
    }

    /// Row-major and finite. Columns are found by name.
    pub fn apply(&self, table: &Table, rows: &[usize]) -> Result<Vec<f32>> {
        let lookups: Vec<Lookup> = self.inputs.iter().map(|input| input.lookup(table)).collect::<Result<_>>()?;
        let (width, spans) = (self.width(), self.spans());
        let mut features = vec![0.0; rows.len() * width];
        for (block, rows) in features.chunks_mut(BLOCK_ROWS * width.max(1)).zip(rows.chunks(BLOCK_ROWS)) {
            for (lookup, span) in lookups.iter().zip(&spans) {
                for (features, &row) in block.chunks_exact_mut(width).zip(rows) {
                    if let Some((scale, value)) = lookup.number(row) {
                        features[span.start] = scale.feature(value);
                    } else if let Some(category) = lookup.category(row).filter(|_| span.len() > 1) {
                        features[span.start + category] = 1.0;
                    }
                }
            }
        }
        Ok(features)
    }

    /// Each input's cells, as an exported model takes them: a number, or a category's place, which is −1 for an unknown
    /// one. A missing cell is NaN.
    pub fn columns<'a>(&'a self, table: &'a Table) -> Result<Vec<Cow<'a, [f64]>>> {
        let cells = |input: &'a Input| {
            let (lookup, column) = (input.lookup(table)?, &table.columns[table.require(&input.name)?]);
            let cell = |row: usize| match (lookup.number(row), lookup.category(row)) {
                (Some((_, value)), _) if is_known(value) => value,
                (_, Some(place)) => place as f64,
                (None, None) if column.has(row) => -1.0,
                _ => f64::NAN,
            };
            Ok(match lookup {
                Lookup::Number(_, values) if values.iter().all(|&value| is_known(value) || value.is_nan()) => {
                    values.into()
                }
                _ => (0..table.rows()).map(cell).collect(),
            })
        };
        self.inputs.iter().map(cells).collect()
    }

    /// Writes one cell, as [`Self::columns`] gives it, to its input's features.
    pub fn encode(&self, input: usize, cell: f64, features: &mut [f32]) {
        match &self.inputs[input].coding {
            Coding::Number(scale) => features[0] = scale.feature(cell),
            Coding::Categories { names, .. } => {
                let is_set = |place: usize| names.len() > 1 && place as f64 == cell;
                features.iter_mut().enumerate().for_each(|(place, feature)| *feature = f32::from(is_set(place)));
            }
        }
    }

    pub fn domains(&self) -> Vec<Domain> {
        let domain = |input: &Input| match &input.coding {
            &Coding::Number(Scale { low, high, mean, deviation, .. }) => Domain::Number { low, high, mean, deviation },
            Coding::Categories { names, rare } => Domain::Categories { count: names.len(), has_others: *rare > 0 },
        };
        self.inputs.iter().map(domain).collect()
    }

    pub fn width(&self) -> usize {
        self.inputs.iter().map(Input::width).sum()
    }

    pub fn inputs(&self) -> Vec<String> {
        self.inputs.iter().map(|input| input.name.clone()).collect()
    }

    /// Each input's features. A constant one keeps a feature of zeros.
    pub fn spans(&self) -> Vec<Range<usize>> {
        let span = |end: &mut usize, input: &Input| {
            *end += input.width();
            Some(*end - input.width()..*end)
        };
        self.inputs.iter().scan(0, span).collect()
    }

    /// The places among the inputs of those beyond the training range, or of an unseen category.
    pub fn outside(&self, table: &Table, row: usize) -> Vec<usize> {
        let mut next = 0;
        let is_outside = |(place, input): (usize, &Input)| {
            // This runs for every row, and inputs are nearly always in their columns' order.
            let later = (next..table.columns.len()).find(|&index| table.columns[index].name == input.name);
            next = later.or_else(|| table.find(&input.name))?;
            let column = &table.columns[next];
            let is_outside = match (&input.coding, &column.values) {
                (Coding::Number(scale), values) => {
                    let value =
                        if let Values::Text { .. } = values { number(&column.text(row)?)? } else { column.level(row) };
                    let slack = OUTSIDE_SLACK * (scale.high - scale.low);
                    is_known(value) && !(scale.low - slack..=scale.high + slack).contains(&value)
                }
                (Coding::Categories { names, .. }, _) => {
                    let text = column.text(row)?;
                    !names.contains(&text) && !names.iter().any(|name| class_key(name) == class_key(&text))
                }
            };
            is_outside.then_some(place)
        };
        self.inputs.iter().enumerate().filter_map(is_outside).collect()
    }

    /// Makes a generated row valid: inside each training range, with its column's decimals, and of one category.
    pub fn snap(&self, features: &mut [f32]) {
        for (input, span) in self.inputs.iter().zip(self.spans()) {
            let Some(features) = features.get_mut(span) else { return };
            match &input.coding {
                Coding::Number(scale) => features[0] = scale.snapped(features[0]),
                Coding::Categories { names, .. } => {
                    let category = argmax(features);
                    features.fill(0.0);
                    features[category] = f32::from(names.len() > 1);
                }
            }
        }
    }

    /// A row of features back in each input's own units or category.
    pub fn cells(&self, features: &[f32]) -> Vec<String> {
        let cell = |(input, span): (&Input, Range<usize>)| {
            let features = features.get(span)?;
            match &input.coding {
                Coding::Number(scale) => Some(scale.cell(features[0])),
                Coding::Categories { names, .. } => {
                    let has_category = names.len() == 1 || features.iter().any(|&feature| feature != 0.0);
                    names.get(argmax(features)).filter(|_| has_category).cloned()
                }
            }
        };
        self.inputs.iter().zip(self.spans()).map(|input| cell(input).unwrap_or_default()).collect()
    }

    /// A numeric input's feature back in its own units.
    pub fn value(&self, input: usize, feature: f32) -> Option<f64> {
        if let Coding::Number(scale) = &self.inputs.get(input)?.coding { Some(scale.value(feature)) } else { None }
    }

    /// What was missing and what was clipped in the training rows.
    pub fn notes(&self) -> Vec<TableNote> {
        let mut notes = Vec::new();
        for Input { name, coding } in &self.inputs {
            let column = || name.clone();
            match *coding {
                Coding::Number(Scale { filled, clipped, low, high, .. }) => {
                    notes.extend((filled > 0).then(|| TableNote::Estimated { column: column(), cells: filled }));
                    notes.extend((clipped > 0).then(|| TableNote::Clipped {
                        column: column(),
                        cells: clipped,
                        low,
                        high,
                    }));
                }
                Coding::Categories { rare, .. } => {
                    notes.extend((rare > 0).then(|| TableNote::RareCategories { column: column(), categories: rare }));
                }
            }
        }
        notes
    }

    /// Whether one that was loaded from a file can be used.
    pub fn is_sound(&self) -> bool {
        let is_sound = |input: &Input| match &input.coding {
            Coding::Number(scale) => scale.is_sound(),
            Coding::Categories { names, .. } => names.len() <= MAX_CATEGORIES,
        };
        self.inputs.iter().all(is_sound)
    }
}

impl Input {
    fn width(&self) -> usize {
        match &self.coding {
            Coding::Number(_) => 1,
            Coding::Categories { names, .. } => names.len().max(1),
        }
    }

    fn lookup<'a>(&'a self, table: &'a Table) -> Result<Lookup<'a>> {
        let column = &table.columns[table.require(&self.name)?];
        Ok(match (&self.coding, &column.values) {
            (Coding::Number(scale), Values::Numbers(values) | Values::Times(values)) => Lookup::Number(scale, values),
            (Coding::Number(scale), Values::Text { names, codes }) => {
                let values: Vec<f64> = names.iter().map(|name| number(name).unwrap_or(f64::NAN)).collect();
                // A word or two is a tag that was down; more is some other column.
                if names.len() > 2 && values.iter().all(|value| value.is_nan()) {
                    return Err(TableError::NotNumbers { file: table.name.clone(), column: column.name.clone() }.into());
                }
                Lookup::Spelled(scale, codes, values)
            }
            (Coding::Categories { names, .. }, values) => {
                let places: HashMap<String, usize> = names.iter().map(|name| class_key(name)).zip(0..).collect();
                match values {
                    Values::Text { names, codes } => {
                        Lookup::Coded(codes, names.iter().map(|name| places.get(&class_key(name)).copied()).collect())
                    }
                    _ => {
                        let numbered = places
                            .into_iter()
                            .map(|(key, place)| (number(&key).map_or(key, |value| value.to_string()), place));
                        Lookup::Numbered(column, numbered.collect())
                    }
                }
            }
        })
    }
}

impl Lookup<'_> {
    fn number(&self, row: usize) -> Option<(&Scale, f64)> {
        match self {
            Lookup::Number(scale, values) => Some((scale, values[row])),
            Lookup::Spelled(scale, codes, values) => {
                Some((scale, values.get(codes[row] as usize).copied().unwrap_or(f64::NAN)))
            }
            _ => None,
        }
    }

    fn category(&self, row: usize) -> Option<usize> {
        match self {
            Lookup::Coded(codes, places) => *places.get(codes[row] as usize)?,
            Lookup::Numbered(column, places) => places.get(&column.text(row)?).copied(),
            _ => None,
        }
    }
}
