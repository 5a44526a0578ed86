//! Feature selection for one fit, from its own training rows alone, so that no held-out row leaks into it.

use emberlens_protocol::{Result, Unfit};
use emberlens_stats::Matrix;
use emberlens_stats::screening::screen;
use emberlens_tables::{Preparation, Selection, Table};

use crate::thinned;

/// A wider table is narrowed. Kernels and forests lose a few useful columns among thousands, and fitting grows with the
/// square of the width or worse.
const MAX_FEATURES: usize = 300;
const MAX_ROWS: usize = 1000;

/// The columns that screening leaves when it sees only these rows. One that leaks the target stays out even if
/// these rows do not show that: the model in use will not have it, and a score with it would be too high.
pub fn inputs(selection: &Selection, rows: &[usize]) -> Vec<usize> {
    let leaks =
        selection.survey.left_out.iter().filter(|(_, why)| matches!(why, Unfit::CopyOfTarget | Unfit::SecondAnalyser));
    let leaks = std::collections::HashSet::<usize>::from_iter(leaks.filter_map(|(name, _)| selection.table.find(name)));
    let inputs = Vec::from_iter(selection.inputs_for(rows).into_iter().filter(|input| !leaks.contains(input)));
    if inputs.is_empty() { selection.inputs.clone() } else { inputs }
}

/// The preparation of those `inputs` that a model is to read. `target` gives the numbers to predict for a place among
/// `rows`: one, or one for each class.
pub fn prepare(
    table: &Table,
    inputs: &[usize],
    rows: &[usize],
    target: impl Fn(usize) -> Vec<f32>,
) -> Result<Preparation> {
    let all = Preparation::fit(table, inputs, rows);
    if all.width() <= MAX_FEATURES {
        return Ok(all);
    }
    let places = thinned(&Vec::from_iter(0..rows.len()), MAX_ROWS);
    let values = all.apply(table, &Vec::from_iter(places.iter().map(|&place| rows[place])))?;
    let targets = Matrix::from_rows(target(0).len(), places.into_iter().map(&target));
    let (spans, mut is_kept, mut width) = (all.spans(), vec![false; inputs.len()], 0);
    for feature in screen(Matrix { columns: all.width(), values }, targets) {
        let place = spans.partition_point(|span| span.end <= feature);
        if !is_kept[place] && width + spans[place].len() <= MAX_FEATURES {
            (is_kept[place], width) = (true, width + spans[place].len());
        }
    }
    let kept = inputs.iter().zip(is_kept).filter_map(|(&input, is_kept)| is_kept.then_some(input));
    Ok(Preparation::fit(table, &Vec::from_iter(kept), rows))
}
