//! The rows that a run learns from, with their classes and what a split must keep together.

use std::collections::{BTreeSet, HashMap};

use emberlens_data::random::digest;
use emberlens_data::split::{Item, Origin};
use emberlens_protocol::risk::{self, FEWEST_ROWS, Levels};
use emberlens_protocol::{Error, Note, Recipe, Result, RowOrder};
use emberlens_stats::Matrix;
use emberlens_tables::{Preparation, Selection, Table, select};

use super::levels::{self, Quantiles};
use super::strategy::Rows;
use crate::health::{InputChecks, Purpose, Training};
use crate::{choice, screening, thinned};

/// A forest gains little from more, and every fold's job carries its rows.
const MAX_ROWS: usize = 20_000;
/// A class with fewer rows can hardly be both learned and tested.
const RARE: u32 = 5;

pub struct Dataset {
    pub selection: Selection,
    pub levels: Levels,
    /// Each sample's row in the table, and its class. Folds count samples.
    rows: Vec<usize>,
    pub classes: Vec<u32>,
    quantiles: Option<Quantiles>,
    pub items: Vec<Item>,
    /// Samples to leave out on either side of a held-out block.
    pub gap: usize,
    pub notes: Vec<Note>,
    pub most_trees: u32,
}

impl Dataset {
    pub fn new(tables: Vec<Table>, recipe: &Recipe) -> Result<Self> {
        let selection = select(tables, choice(recipe))?;
        if selection.usable.len() < FEWEST_ROWS {
            return Err(Error::Risk(risk::Error::TooFewRows { rows: selection.usable.len() as u32 }));
        }
        let (levels, classes) = levels::cut(&selection, &recipe.risk)?;
        if levels.counts.iter().filter(|&&rows| rows >= 2).count() < 2 {
            return Err(Error::Risk(risk::Error::TooFewLevels { target: selection.survey.target.clone() }));
        }
        let kept = thinned(&Vec::from_iter(0..classes.len()), MAX_ROWS);
        let rare = levels.classes.iter().zip(&levels.counts).filter(|(_, rows)| **rows < RARE);
        let notes = [
            (!levels.limits.is_empty() && recipe.risk.limits.is_none()).then_some(risk::Note::DefaultLimits),
            (kept.len() < classes.len()).then_some(risk::Note::Thinned { rows: kept.len() as u32 }),
        ];
        let notes = (notes.into_iter().flatten())
            .chain(rare.map(|(class, &rows)| risk::Note::RareClass { class: class.clone(), rows }))
            .map(Note::Risk)
            .chain(selection.survey.notes.iter().cloned().map(Note::Table))
            .collect();
        let (rows, classes) = kept.iter().map(|&place| (selection.usable[place], classes[place])).unzip();
        let quantiles = Quantiles::of(&selection, &levels, &recipe.risk);
        let mut data =
            Self { selection, levels, rows, classes, quantiles, items: Vec::new(), gap: 1, notes, most_trees: 0 };
        data.check_groups(recipe)?;
        let all = data.all();
        let rows =
            data.rows((&data.preparation(&data.classes, &all)?, None), &data.classes, &all, Purpose::Learning)?;
        (data.items, data.most_trees) = (data.items(&rows), rows.most_trees());
        data.gap = data.decorrelation_lag();
        Ok(data)
    }

    /// A level that lies in one group is never learned by the fold that tests it. Two levels must be testable.
    fn check_groups(&mut self, recipe: &Recipe) -> Result<()> {
        let Some((groups, column)) = self.selection.groups.as_ref().zip(recipe.table.group.clone()) else {
            return Ok(());
        };
        let mut of_class = vec![BTreeSet::new(); self.levels.classes.len()];
        for (&row, &class) in self.rows.iter().zip(&self.classes) {
            of_class[class as usize].insert(groups[row]);
        }
        if of_class.iter().filter(|groups| groups.len() > 1).count() < 2 {
            return Err(Error::Risk(risk::Error::TooFewRowGroups { column }));
        }
        let untestable = self.levels.classes.iter().zip(of_class).filter(|(_, groups)| groups.len() == 1);
        self.notes.extend(untestable.map(|(class, _)| Note::Risk(risk::Note::Untestable { class: class.clone() })));
        Ok(())
    }

    /// Rows with equal inputs stay on one side of a split, as a group would.
    fn items(&self, rows: &Rows) -> Vec<Item> {
        let keys: Vec<u64> = rows.features.rows().map(|row| digest(0, bytemuck::cast_slice(row))).collect();
        let mut copies: HashMap<u64, Vec<usize>> = HashMap::new();
        keys.iter().enumerate().for_each(|(sample, &key)| copies.entry(key).or_default().push(sample));
        // Where inputs take few values, equal rows are separate samples, and there would be nothing else to learn from.
        let are_copies = 3 * copies.len() >= keys.len();
        let is_ordered = self.selection.survey.order != RowOrder::Unordered;
        // Where levels come and go, stratified blocks would be tiny, and surrounded by training rows.
        let runs = self.classes.chunk_by(u32::eq).count();
        let is_log = is_ordered && self.selection.groups.is_none() && runs > self.levels.classes.len();
        let item = |sample: usize| {
            let origin = match (&self.selection.groups, &copies[&keys[sample]][..]) {
                (Some(groups), _) => Origin::Group(groups[self.rows[sample]] as usize),
                (None, &[first, _, ..]) if are_copies && !is_ordered => Origin::Recording(first),
                _ => Origin::Loose,
            };
            let class = if is_log { 0 } else { self.classes[sample] as usize };
            Item { class, origin, place: is_ordered.then_some((0, sample)) }
        };
        (0..keys.len()).map(item).collect()
    }

    /// The lag, in rows, at which the level's autocorrelation has faded; at most 5% of the rows.
    fn decorrelation_lag(&self) -> usize {
        const FADED: f64 = 0.2;
        let (count, total) = (self.classes.len(), f64::from(self.levels.counts.iter().sum::<u32>()));
        let chance: f64 = self.levels.counts.iter().map(|&rows| (f64::from(rows) / total).powi(2)).sum();
        let has_faded = |&lag: &usize| {
            let same =
                self.classes.iter().zip(&self.classes[lag..]).filter(|(earlier, later)| earlier == later).count();
            same as f64 / (count - lag) as f64 - chance <= FADED * (1.0 - chance)
        };
        (1..count / 20).find(has_faded).unwrap_or(count / 20).max(1)
    }

    pub fn all(&self) -> Vec<usize> {
        (0..self.rows.len()).collect()
    }

    /// Every sample's class, as it is for a fold with these training samples.
    pub fn classes_for(&self, train: &[usize]) -> Vec<u32> {
        let Some((quantiles, numbers)) =
            self.quantiles.as_ref().zip(self.selection.table.columns[self.selection.target].numbers())
        else {
            return self.classes.clone();
        };
        quantiles.levels(&Vec::from_iter(self.rows.iter().map(|&row| numbers[row])), train)
    }

    /// Chooses the inputs and learns their preparation, from these samples alone.
    pub fn preparation(&self, classes: &[u32], train: &[usize]) -> Result<Preparation> {
        let (rows, count) = (self.table_rows(train), self.levels.classes.len() as u32);
        // Levels in order are best told by a trend, and others one at a time.
        let target = |place: usize| {
            let own = classes[train[place]];
            (0..count).map(|class| f32::from(class == own)).chain([own as f32]).collect()
        };
        screening::prepare(&self.selection.table, &screening::inputs(&self.selection, &rows), &rows, target)
    }

    pub fn checks(&self, preparation: &Preparation, recipe: &Recipe, train: &[usize]) -> Result<InputChecks> {
        InputChecks::fit(
            preparation,
            Training::new(&self.selection.table, Some(&self.selection), recipe, (train, &self.rows)),
        )
    }

    /// Without checks, a missing cell takes its column's median.
    pub fn rows(
        &self,
        (preparation, checks): (&Preparation, Option<&InputChecks>),
        classes: &[u32],
        samples: &[usize],
        purpose: Purpose,
    ) -> Result<Rows> {
        let (table, rows) = (&*self.selection.table, self.table_rows(samples));
        let features = match checks {
            Some(checks) => checks.scan(preparation, table)?.check(&rows, purpose)?.features,
            None => Matrix { columns: preparation.width(), values: preparation.apply(table, &rows)? },
        };
        Ok(Rows {
            features,
            classes: samples.iter().map(|&sample| classes[sample]).collect(),
            class_count: self.levels.classes.len(),
        })
    }

    fn table_rows(&self, samples: &[usize]) -> Vec<usize> {
        samples.iter().map(|&sample| self.rows[sample]).collect()
    }
}
