//! Samples as numbers, before any features are learned from them.

use std::ops::Range;
use std::sync::Arc;

use emberlens_protocol::FeatureNetwork;
use emberlens_stats::Matrix;
use serde::{Deserialize, Serialize};

/// The side of each plane of pixels: a band, or a colour.
pub const SIDE: usize = 32;
pub const PLANE: usize = SIDE * SIDE;
pub const PRETRAINED: usize = FeatureNetwork::Mobilenet.width();

const ROWS_PER_JOB: usize = 3000;
const FRAMES_PER_JOB: usize = 250;

pub fn rows_a_job(has_pictures: bool) -> usize {
    if has_pictures { FRAMES_PER_JOB } else { ROWS_PER_JOB }
}

/// Whatever is there has a row for each sample. Clones share the rows.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Inputs {
    /// The prepared columns and their lags.
    pub table: Option<Arc<Matrix>>,
    /// From 0 to 1, plane after plane.
    pub pixels: Option<Arc<Matrix>>,
    /// MobileNet's features, band after band.
    pub pretrained: Option<Arc<Matrix>>,
}

/// The columns of [`Inputs`] that come from one input or band.
#[derive(Clone, Default)]
pub struct FeatureGroup {
    pub table: Vec<usize>,
    pub pixels: Range<usize>,
    pub pretrained: Range<usize>,
}

impl Inputs {
    pub fn len(&self) -> usize {
        [&self.table, &self.pixels, &self.pretrained].into_iter().flatten().next().map_or(0, |rows| rows.height())
    }

    /// The rows of each in turn. All must hold the same kinds of input.
    pub fn stacked(all: impl Iterator<Item = Self>) -> Self {
        let append = |whole: Option<Arc<Matrix>>, part: Option<Arc<Matrix>>| {
            let mut whole = whole?;
            Arc::make_mut(&mut whole).values.extend_from_slice(&part?.values);
            Some(whole)
        };
        let stack = |whole: Self, part: Self| Self {
            table: append(whole.table, part.table),
            pixels: append(whole.pixels, part.pixels),
            pretrained: append(whole.pretrained, part.pretrained),
        };
        all.reduce(stack).unwrap_or_default()
    }

    /// With one group of each row's columns taken from the same row of the donors.
    pub fn swapped(&self, group: &FeatureGroup, donors: &Self) -> Self {
        let swapped = |own: &Option<Arc<Matrix>>, donors: &Option<Arc<Matrix>>, columns: Vec<usize>| {
            let mut changed = Matrix::clone(own.as_ref()?);
            for (row, donor) in changed.rows_mut().zip(donors.as_ref()?.rows()) {
                columns.iter().for_each(|&column| row[column] = donor[column]);
            }
            Some(changed.into())
        };
        Self {
            table: swapped(&self.table, &donors.table, group.table.clone()),
            pixels: swapped(&self.pixels, &donors.pixels, group.pixels.clone().collect()),
            pretrained: swapped(&self.pretrained, &donors.pretrained, group.pretrained.clone().collect()),
        }
    }
}

/// The planes at half their side.
pub fn halved(pixels: &Matrix) -> Matrix {
    let values = pixels.values.chunks_exact(2 * SIDE).flat_map(|lines| {
        (0..SIDE).step_by(2).map(|x| (lines[x] + lines[x + 1] + lines[SIDE + x] + lines[SIDE + x + 1]) / 4.0)
    });
    Matrix { columns: pixels.columns / 4, values: values.collect() }
}

/// Each plane's mean.
pub fn brightness(pixels: &Matrix) -> Matrix {
    let values = pixels.values.chunks_exact(PLANE).map(|plane| plane.iter().sum::<f32>() / PLANE as f32);
    Matrix { columns: pixels.columns / PLANE, values: values.collect() }
}
