//! The settings that the two presets differ in. A recipe's own fields override them.

use emberlens_data::shell::{InputKind, Method};
use emberlens_neural::Schedule;
use emberlens_neural::crnn::Architecture;
use emberlens_protocol::spot::Variant;
use emberlens_protocol::{Preset, Recipe};

use super::sampler::PatchConfig;
use super::sampler::Pool::{Anywhere, Brightest, HardNegatives, Spots, YoungSpots};

pub struct SpotPreset {
    pub input: InputKind,
    pub architecture: Architecture,
    pub from_scratch: Regime,
    pub fine_tuning: Regime,
    pub schedule: Schedule,
    pub batch: u32,
    pub patches: PatchConfig,
    /// How often hard negatives are mined in a training.
    pub mining_rounds: u32,
    pub folds: u32,
    /// Frames in one job of inference.
    pub frames_a_job: usize,
    /// For the estimate of the time left: of one patch in training, and of one frame in inference.
    pub patch_cost: f64,
    pub frame_cost: f64,
}

#[derive(Clone, Copy)]
pub struct Regime {
    pub steps: u32,
    pub learning_rate: f32,
}

const DEFAULT: SpotPreset = SpotPreset {
    input: InputKind::LabChannels,
    architecture: Architecture::Compact,
    from_scratch: Regime { steps: 400, learning_rate: 0.006 },
    fine_tuning: Regime { steps: 160, learning_rate: 0.0008 },
    schedule: Schedule::WarmUpAndDecay(0.05),
    batch: 16,
    patches: PatchConfig {
        cells: 4,
        // Most patches show what is hard to tell apart.
        pools: &[Spots, Anywhere, YoungSpots, Brightest, YoungSpots, HardNegatives, Brightest, HardNegatives],
        labels_every_frame: true,
        onset_seconds: Some(0.25),
    },
    mining_rounds: 3,
    folds: 3,
    frames_a_job: 32,
    patch_cost: 4.0,
    frame_cost: 1.5,
};

const PAPER: SpotPreset = SpotPreset {
    input: InputKind::LumaResidual,
    architecture: Architecture::Windowed,
    from_scratch: Regime { steps: 150, learning_rate: 0.001 },
    fine_tuning: Regime { steps: 150, learning_rate: 0.001 },
    // The rate falls by a hundredth an epoch, and the shortened schedule counts as a hundred epochs.
    schedule: Schedule::StepDecay { factor: 0.99, stages: 100 },
    batch: 128,
    patches: PatchConfig { cells: 1, pools: &[Spots, Anywhere], labels_every_frame: false, onset_seconds: None },
    mining_rounds: 0,
    folds: 1,
    frames_a_job: 2,
    patch_cost: 300.0,
    frame_cost: 400.0,
};

impl SpotPreset {
    pub fn of(recipe: &Recipe) -> &'static Self {
        match recipe.preset {
            Preset::Default => &DEFAULT,
            Preset::Paper => &PAPER,
        }
    }
}

/// How a recipe has its frames preprocessed.
pub fn preprocessing(recipe: &Recipe, variant: Variant) -> Method {
    Method { input: SpotPreset::of(recipe).input, variant, reference_seconds: recipe.spot.reference_seconds() }
}
