//! Unsupervised feature extractors. None of them sees the target.

use std::sync::Arc;

use emberlens_neural::{Boltzmann, BoltzmannConfig, ComputeDevice};
use emberlens_protocol::Result;
use emberlens_stats::pca::Pca;
use emberlens_stats::regression::{Nmf, spread};
use emberlens_stats::{Matrix, Scaler};
use serde::{Deserialize, Serialize};

use super::inputs::{Inputs, PLANE, SIDE, brightness, halved};

const COMPONENTS: usize = 32;
const PARTS: usize = 12;
/// Neighbouring frames are alike, so more rows than this teach a Boltzmann machine or a factorisation little.
const MAX_TRAINING_ROWS: usize = 600;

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

/// An extractor before it is fitted.
#[derive(Clone, Serialize, Deserialize)]
pub enum ExtractorKind {
    GreyRatios,
    Pixels,
    Parts { seed: u64 },
    Pretrained,
    Boltzmann(Visible, BoltzmannConfig),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum FeatureExtractor {
    GreyRatios,
    Pixels,
    Parts(Nmf),
    Pretrained,
    Boltzmann(Visible, Boltzmann),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FeaturePipeline {
    #[serde(rename = "lens")]
    pub extractor: FeatureExtractor,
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

impl FeatureExtractor {
    /// `None` where the inputs lack what it reads.
    async fn extract(&self, device: &ComputeDevice, inputs: &Inputs) -> Option<Matrix> {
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
                    _ => Matrix { columns, values: stack.features(device, &rows.values).await },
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

impl ExtractorKind {
    /// The part of the inputs that it reads, which is all that its job need carry.
    pub fn needs(&self, inputs: &Inputs) -> Inputs {
        match self {
            Self::Pretrained => Inputs { pretrained: inputs.pretrained.clone(), ..Inputs::default() },
            Self::Boltzmann(Visible::Table, _) => Inputs { table: inputs.table.clone(), ..Inputs::default() },
            _ => Inputs { pixels: inputs.pixels.clone(), ..Inputs::default() },
        }
    }

    /// One extractor, or one for each length of a Boltzmann plan, with its features of the inputs.
    pub async fn fit(self, device: &ComputeDevice, inputs: &Inputs) -> Result<Vec<(FeaturePipeline, Matrix)>> {
        let training_rows = |visible: Visible| {
            visible
                .of(inputs)
                .expect("the job carries what the extractor reads")
                .select(spread(inputs.len(), MAX_TRAINING_ROWS))
        };
        let extractors = match self {
            Self::GreyRatios => vec![FeatureExtractor::GreyRatios],
            Self::Pixels => vec![FeatureExtractor::Pixels],
            Self::Parts { seed } => {
                vec![FeatureExtractor::Parts(Nmf::fit(&training_rows(Visible::HalvedPixels), PARTS, seed))]
            }
            Self::Pretrained => vec![FeatureExtractor::Pretrained],
            Self::Boltzmann(visible, plan) => {
                let rows = training_rows(visible);
                let planes = inputs.pixels.as_ref().map_or(1, |pixels| pixels.columns / PLANE);
                let stacks = Boltzmann::train(device, &rows.values, [planes, rows.columns / planes], &plan).await?;
                stacks.into_iter().map(|stack| FeatureExtractor::Boltzmann(visible, stack)).collect()
            }
        };
        let mut learned = Vec::new();
        for extractor in extractors {
            let features = extractor.extract(device, inputs).await.expect("the job carries what the extractor reads");
            let (components, scaler, features) =
                if matches!(extractor, FeatureExtractor::GreyRatios | FeatureExtractor::Parts(_)) {
                    (None, Scaler::standardising(&features), features)
                } else {
                    let components =
                        Pca::fit(features.select(spread(features.height(), MAX_TRAINING_ROWS)), COMPONENTS);
                    let features = components.project(features);
                    (Some(components), Scaler::half_standardising(&features), features)
                };
            let features = scaler.apply(features);
            learned.push((FeaturePipeline { extractor, components, scaler }, features));
        }
        Ok(learned)
    }
}

impl FeaturePipeline {
    pub async fn features(&self, device: &ComputeDevice, inputs: &Inputs) -> Option<Matrix> {
        let features = self.extractor.extract(device, inputs).await?;
        Some(self.scaler.apply(match &self.components {
            Some(components) => components.project(features),
            None => features,
        }))
    }

    /// How many features it makes of inputs as wide as these, if its parts fit them, which a file need not guarantee.
    pub fn width(&self, inputs: &Inputs) -> Option<usize> {
        let features = self.extractor.width(inputs)?;
        let width = self
            .components
            .as_ref()
            .map_or(Some(features), |pca| pca.is_valid_for(features).then(|| pca.components()))?;
        self.scaler.is_valid_for(width).then_some(width)
    }
}
