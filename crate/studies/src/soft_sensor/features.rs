//! Ways to describe a sample in a few numbers. None of them sees a reading.

use std::sync::Arc;

use emberlens_neural::{Boltzmann, BoltzmannConfig, Machine};
use emberlens_protocol::Result;
use emberlens_stats::pca::Pca;
use emberlens_stats::regression::{Parts, spread};
use emberlens_stats::{Matrix, Scaler};
use serde::{Deserialize, Serialize};

use super::inputs::{Inputs, PLANE, SIDE, brightness, halved};

const COMPONENTS: usize = 32;
const PARTS: usize = 12;
/// Neighbouring frames are alike, so more rows than this teach a Boltzmann machine or a factorisation little.
const MOST_TEACHING_ROWS: usize = 600;

/// What a Boltzmann machine's visible units are.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Visible {
    Table,
    HalvedPixels,
    Pixels,
}

impl Visible {
    pub fn of(self, inputs: &Inputs) -> Option<Arc<Matrix>> {
        match self {
            Self::Table => inputs.table.clone(),
            Self::HalvedPixels => inputs.pixels.as_deref().map(halved).map(Arc::new),
            Self::Pixels => inputs.pixels.clone(),
        }
    }
}

/// What to learn.
#[derive(Clone, Serialize, Deserialize)]
pub enum Lesson {
    GreyRatios,
    Pixels,
    Parts { seed: u64 },
    Pretrained,
    Boltzmann(Visible, BoltzmannConfig),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Lens {
    GreyRatios,
    Pixels,
    Parts(Parts),
    Pretrained,
    Boltzmann(Visible, Boltzmann),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Extractor {
    pub lens: Lens,
    pub components: Option<Pca>,
    pub scaler: Scaler,
}

/// Each plane's mean grey level, and its share of each pair's.
fn grey_ratios(pixels: &Matrix) -> Matrix {
    let means = brightness(pixels);
    let describe = |row: &[f32]| {
        let pairs = (0..row.len()).flat_map(|first| (0..first).map(move |second| (row[first], row[second])));
        Vec::from_iter(row.iter().copied().chain(pairs.map(|(first, second)| first / (first + second + 1e-6))))
    };
    Matrix::from_rows(means.columns * (means.columns + 1) / 2, means.rows().map(describe))
}

/// For each plane: its deviation, and its contrast across and down.
fn texture(pixels: &Matrix) -> Matrix {
    let describe = |plane: &[f32]| {
        let mean = plane.iter().sum::<f32>() / PLANE as f32;
        let size = |squares: f32| (squares / PLANE as f32).sqrt();
        let contrast = |step: usize| size(plane.iter().zip(&plane[step..]).map(|(a, b)| (a - b) * (a - b)).sum());
        [size(plane.iter().map(|value| (value - mean) * (value - mean)).sum()), contrast(1), contrast(SIDE)]
    };
    Matrix {
        columns: 3 * pixels.columns / PLANE,
        values: pixels.values.chunks_exact(PLANE).flat_map(describe).collect(),
    }
}

impl Lens {
    /// `None` where the inputs lack what it reads.
    async fn look(&self, machine: &Machine, inputs: &Inputs) -> Option<Matrix> {
        let pixels = inputs.pixels.as_deref();
        Some(match self {
            Self::GreyRatios => grey_ratios(pixels?),
            Self::Pixels => pixels?.clone(),
            Self::Parts(parts) => parts.amounts(&halved(pixels?)).beside(&texture(pixels?)),
            Self::Pretrained => inputs.pretrained.as_deref()?.clone(),
            Self::Boltzmann(visible, stack) => {
                let rows = visible.of(inputs)?;
                let columns = stack.width_for(rows.columns)?;
                match visible {
                    Visible::Table => Matrix { columns, values: stack.precise_features(&rows.values) },
                    _ => Matrix { columns, values: stack.features(machine, &rows.values).await },
                }
            }
        })
    }

    /// How many numbers it makes of inputs as wide as these.
    fn width(&self, inputs: &Inputs) -> Option<usize> {
        let pixels = inputs.pixels.as_deref();
        Some(match self {
            Self::GreyRatios => grey_ratios(pixels?).columns,
            Self::Pixels => pixels?.columns,
            Self::Parts(parts) => parts.count_for(pixels?.columns / 4)? + texture(pixels?).columns,
            Self::Pretrained => inputs.pretrained.as_ref()?.columns,
            Self::Boltzmann(visible, stack) => stack.width_for(visible.of(inputs)?.columns)?,
        })
    }
}

impl Lesson {
    /// The part of the inputs that it reads, which is all that its job need carry.
    pub fn needs(&self, inputs: &Inputs) -> Inputs {
        match self {
            Self::Pretrained => Inputs { pretrained: inputs.pretrained.clone(), ..Inputs::default() },
            Self::Boltzmann(Visible::Table, _) => Inputs { table: inputs.table.clone(), ..Inputs::default() },
            _ => Inputs { pixels: inputs.pixels.clone(), ..Inputs::default() },
        }
    }

    /// One extractor, or one for each length of a Boltzmann plan, with its features of the inputs.
    pub async fn learn(self, machine: &Machine, inputs: &Inputs) -> Result<Vec<(Extractor, Matrix)>> {
        let teaching = |visible: Visible| {
            visible.of(inputs).expect("a lesson gets what it needs").select(spread(inputs.len(), MOST_TEACHING_ROWS))
        };
        let lenses = match self {
            Self::GreyRatios => vec![Lens::GreyRatios],
            Self::Pixels => vec![Lens::Pixels],
            Self::Parts { seed } => vec![Lens::Parts(Parts::fit(&teaching(Visible::HalvedPixels), PARTS, seed))],
            Self::Pretrained => vec![Lens::Pretrained],
            Self::Boltzmann(visible, plan) => {
                let rows = teaching(visible);
                let planes = inputs.pixels.as_ref().map_or(1, |pixels| pixels.columns / PLANE);
                let stacks = Boltzmann::train(machine, &rows.values, [planes, rows.columns / planes], &plan).await?;
                stacks.into_iter().map(|stack| Lens::Boltzmann(visible, stack)).collect()
            }
        };
        let mut learned = Vec::new();
        for lens in lenses {
            let seen = lens.look(machine, inputs).await.expect("a lesson gets what it needs");
            let (components, scaler, seen) = if matches!(lens, Lens::GreyRatios | Lens::Parts(_)) {
                (None, Scaler::standardising(&seen), seen)
            } else {
                let components = Pca::fit(seen.select(spread(seen.height(), MOST_TEACHING_ROWS)), COMPONENTS);
                let seen = components.project(seen);
                (Some(components), Scaler::half_standardising(&seen), seen)
            };
            let features = scaler.apply(seen);
            learned.push((Extractor { lens, components, scaler }, features));
        }
        Ok(learned)
    }
}

impl Extractor {
    pub async fn features(&self, machine: &Machine, inputs: &Inputs) -> Option<Matrix> {
        let seen = self.lens.look(machine, inputs).await?;
        Some(self.scaler.apply(match &self.components {
            Some(components) => components.project(seen),
            None => seen,
        }))
    }

    /// How many features it makes of inputs as wide as these, if its parts fit them, which a file need not guarantee.
    pub fn width(&self, inputs: &Inputs) -> Option<usize> {
        let seen = self.lens.width(inputs)?;
        let width = self.components.as_ref().map_or(Some(seen), |pca| pca.takes(seen).then(|| pca.components()))?;
        self.scaler.takes(width).then_some(width)
    }
}
