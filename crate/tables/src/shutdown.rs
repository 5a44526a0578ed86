//! Tells the rows in which a plant is shut down, in training and in use alike.

use std::collections::HashMap;

use emberlens_onnx::{Kind, Value};
use serde::{Deserialize, Serialize};

use crate::statistics::{median, range, spread};
use crate::table::Table;

/// A tag has fallen when it reads less than this share of its usual level.
const FALLEN: f64 = 0.25;
/// In robust standard deviations.
const FAR: f64 = 5.0;
/// A tag that has fallen in more than this share of the running rows is switched off at will, as a burner or an
/// injection is. Its fall shows no shutdown.
const OFTEN: f64 = 0.02;
/// So many fallen tags, if they are a quarter of all, show a trip before the temperatures have moved.
const TRIPPED: u32 = 3;

/// A column's usual value, and its robust standard deviation.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Normal {
    pub level: f64,
    pub deviation: f64,
}

impl Normal {
    pub(crate) fn of(values: impl Iterator<Item = f64> + Clone) -> Option<Normal> {
        let level = median(values.clone())?;
        Some(Normal { level, deviation: 1.4826 * median(values.map(|value| (value - level).abs()))? })
    }

    /// Whether zero lies far outside the usual readings, so that falling towards it means something.
    pub(crate) fn is_clear_of_zero(self) -> bool {
        self.deviation > 0.0 && self.level > 2.5 * self.deviation
    }

    pub(crate) fn has_fallen(self, value: f64) -> bool {
        self.is_clear_of_zero() && value < FALLEN * self.level
    }
}

/// What one row shows of the watched tags.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub watched: u32,
    pub fallen: u32,
    /// Fallen, blank, or far from the usual level.
    abnormal: u32,
    is_scaled: bool,
}

impl Tally {
    /// A stopped plant's flows and pressures fall to nothing, its other tags leave their usual levels, and a historian
    /// may stop logging some. A dead sensor does this to one tag, and an outage of the historian lets none fall.
    pub fn is_stopped(self) -> bool {
        let has_tripped = !self.is_scaled && self.fallen >= TRIPPED && 4 * self.fallen >= self.watched;
        has_tripped || (self.fallen >= 1 && self.abnormal >= 2 && 2 * self.abnormal >= self.watched)
    }
}

/// Watches the tags whose usual readings lie clear of zero. The default watches none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ShutdownRule {
    tags: Vec<Tag>,
    /// In a table that was scaled to run from 0 to 1, any low reading looks like a fall. There a shutdown needs half
    /// of the tags to be fallen or blank.
    is_scaled: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Tag {
    name: String,
    normal: Normal,
    /// The distance from its level beyond which a reading is abnormal.
    far: f64,
    is_switched: bool,
}

impl Tag {
    /// Empty where the table lacks it.
    fn values<'a>(&self, table: &'a Table) -> &'a [f64] {
        table.find(&self.name).and_then(|column| table.columns[column].numbers()).unwrap_or_default()
    }
}

impl FromIterator<(String, Normal)> for ShutdownRule {
    fn from_iter<Tags: IntoIterator<Item = (String, Normal)>>(tags: Tags) -> Self {
        let tags = tags.into_iter().filter(|(_, normal)| normal.is_clear_of_zero());
        Self {
            tags: tags
                .map(|(name, normal)| Tag { name, normal, far: FAR * normal.deviation, is_switched: false })
                .collect(),
            is_scaled: false,
        }
    }
}

impl ShutdownRule {
    pub fn fit(table: &Table, columns: &[usize], rows: &[usize]) -> Self {
        let tag = |&column: &usize| {
            let (name, values) = (&table.columns[column].name, table.columns[column].numbers()?);
            Some((name.clone(), Normal::of(spread(rows, 20_000).map(|row| values[row]))?))
        };
        let mut rule: Self = columns.iter().filter_map(tag).collect();
        let is_scaled = |tag: &Tag| {
            let values = tag.values(table);
            range(rows.iter().map(|&row| values[row])).is_some_and(|(low, high)| low >= 0.0 && high <= 1.0)
        };
        rule.is_scaled = rule.tags.iter().all(is_scaled);
        if rule.is_scaled {
            rule.tags.iter_mut().for_each(|tag| tag.far = 1.0);
        }
        let stopped = rule.stopped(table);
        let running = Vec::from_iter(rows.iter().copied().filter(|&row| !stopped[row]));
        for tag in &mut rule.tags {
            let values = tag.values(table);
            let fallen = running.iter().filter(|&&row| tag.normal.has_fallen(values[row])).count();
            tag.is_switched = fallen as f64 > OFTEN * running.len() as f64;
        }
        rule
    }

    /// A tag that the table lacks is not watched.
    pub(crate) fn tallies(&self, table: &Table) -> Vec<Tally> {
        let mut tallies = vec![Tally { is_scaled: self.is_scaled, ..Tally::default() }; table.rows()];
        for tag in &self.tags {
            let normal = tag.normal;
            for (tally, &value) in tallies.iter_mut().zip(tag.values(table)) {
                let is_usual = (value - normal.level).abs() <= tag.far && !normal.has_fallen(value);
                tally.watched += 1;
                tally.fallen += u32::from(normal.has_fallen(value) && !tag.is_switched);
                tally.abnormal += u32::from(!is_usual);
            }
        }
        tallies
    }

    /// For each row of the table.
    pub fn stopped(&self, table: &Table) -> Vec<bool> {
        self.tallies(table).into_iter().map(Tally::is_stopped).collect()
    }

    /// `[rows, 1]`: 1 where the plant is stopped, else 0. `cells` are doubles, with a column for each of `inputs`.
    pub fn onnx<'g>(&self, cells: Value<'g>, inputs: &[String]) -> Value<'g> {
        let tags: HashMap<&String, &Tag> = self.tags.iter().map(|tag| (&tag.name, tag)).collect();
        let each = |term: fn(&Tag) -> f64| {
            cells
                .graph
                .doubles(&Vec::from_iter(inputs.iter().map(|input| tags.get(input).map_or(0.0, |tag| term(tag)))))
        };
        let (level, count) = (each(|tag| tag.normal.level), |flags: Value<'g>| flags.reduce("ReduceSum", &[1]));
        let has_fallen = cells.is_below(level * FALLEN).cast(Kind::F64);
        let is_near = (cells - level).map("Abs").is_below(each(|tag| tag.far)).cast(Kind::F64);
        let watched = inputs.iter().filter(|input| tags.contains_key(input)).count() as f64;
        let fallen = count(has_fallen * each(|tag| f64::from(!tag.is_switched)));
        let abnormal = count((is_near * has_fallen - is_near + 1.0) * each(|_| 1.0));
        let reaches = |count: Value<'g>, least: f64| count.is_above(least - 0.1).cast(Kind::F64);
        let has_tripped = reaches(fallen, f64::max(TRIPPED.into(), watched / 4.0)) * f64::from(!self.is_scaled);
        has_tripped.max(fallen.min(1.0) * reaches(abnormal, f64::max(2.0, watched / 2.0)))
    }
}
