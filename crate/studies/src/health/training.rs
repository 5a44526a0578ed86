//! The part of a table that checks are learned from.

use std::collections::HashSet;
use std::ops::Range;

use emberlens_protocol::{Recipe, RowOrder, Stretch};
use emberlens_tables::{Selection, Table};

pub struct Training<'a> {
    pub(super) table: &'a Table,
    /// They hold the training samples' rows, and the rows between them that have no reading of the target.
    pub(super) stretches: Vec<Range<usize>>,
    /// Whether neighbouring rows are a plant's consecutive readings.
    pub(super) is_log: bool,
    /// The columns that show whether the plant runs, which need not be inputs.
    pub(super) watched: Vec<usize>,
}

impl<'a> Training<'a> {
    /// `samples` are the training side's, in rising order, and `rows` has every sample's row of the table.
    pub fn new(
        table: &'a Table,
        selection: Option<&Selection>,
        recipe: &Recipe,
        (samples, rows): (&[usize], &[usize]),
    ) -> Self {
        let Some(Selection { survey, target, .. }) = selection else {
            let stretches = samples.iter().map(|&sample| rows[sample]..rows[sample] + 1).collect();
            return Self { table, stretches, is_log: false, watched: Vec::new() };
        };
        let keeps_all = recipe.table.keep_stretches;
        let unfit = HashSet::<&String>::from_iter(survey.left_out.iter().map(|(name, _)| name));
        let is_watched =
            |column: &usize| !keeps_all && column != target && !unfit.contains(&table.columns[*column].name);
        Self {
            table,
            stretches: stretches(samples, rows, if keeps_all { &[] } else { &survey.stretches }),
            is_log: survey.order != RowOrder::Unordered && survey.window.is_none(),
            watched: (0..table.columns.len()).filter(is_watched).collect(),
        }
    }
}

/// Two samples are joined by the rows between them if they are neighbours, and none of those rows is left out.
fn stretches(samples: &[usize], rows: &[usize], left_out: &[Stretch]) -> Vec<Range<usize>> {
    let is_broken = |from: usize, to: usize| {
        let next = left_out.partition_point(|stretch| stretch.end as usize <= from + 1);
        from > to || left_out.get(next).is_some_and(|stretch| (stretch.start as usize) < to)
    };
    let runs = samples.chunk_by(|&earlier, &later| later == earlier + 1 && !is_broken(rows[earlier], rows[later]));
    runs.map(|run| rows[run[0]]..rows[run[run.len() - 1]] + 1).collect()
}
