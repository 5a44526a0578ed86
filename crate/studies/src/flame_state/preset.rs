//! The settings that the two presets differ in. A recipe's own fields override them.

use emberlens_neural::{AdamConfig, GanConfig, GanLoss, Schedule};
use emberlens_protocol::{GanKind, Preset, Recipe, SplitChoice};

pub struct FlamePreset {
    /// What an automatic split is.
    pub split: SplitChoice,
    pub folds: usize,
    /// A single split tests on one of this many parts.
    pub holdout_parts: usize,
    /// The training side validates on one of this many parts.
    pub validation_parts: usize,
    /// Of the comparison of augmentations.
    pub repeats: u32,
    pub batch: u32,
    pub cnn_steps: u32,
    pub cnn_steps_on_large_sets: u32,
    pub cnn_optimiser: AdamConfig,
    convolutional_gan: GanConfig,
    /// Of one picture in a step of that GAN, for the estimate of the time left.
    pub convolutional_gan_cost: f64,
    /// Of the GAN on all classes.
    pub coarse_steps: u32,
    pub coarse_steps_in_comparisons: u32,
    /// Each class's GAN takes the coarse GAN's steps divided by this.
    pub fine_steps_divisor: u32,
    /// Batches that each class's GAN puts up for selection, and the images in each.
    pub batches: u32,
    pub batch_images: u32,
    /// Without one, the threshold follows from the FID between real frames.
    pub inception_fid_threshold: Option<f64>,
}

const DEFAULT: FlamePreset = FlamePreset {
    split: SplitChoice::Auto,
    folds: 5,
    holdout_parts: 5,
    validation_parts: 5,
    repeats: 3,
    batch: 16,
    cnn_steps: 300,
    cnn_steps_on_large_sets: 900,
    cnn_optimiser: AdamConfig::new(0.002, Schedule::WarmUpAndDecay(0.1), [0.9, 0.99]),
    convolutional_gan: GanConfig::NARROW,
    convolutional_gan_cost: 2.0,
    coarse_steps: 2000,
    coarse_steps_in_comparisons: 1000,
    fine_steps_divisor: 8,
    batches: 2,
    batch_images: 256,
    inception_fid_threshold: None,
};

const PAPER: FlamePreset = FlamePreset {
    split: SplitChoice::Time,
    folds: 1,
    holdout_parts: 10,
    validation_parts: 9,
    repeats: 10,
    batch: 32,
    cnn_steps: 2000,
    cnn_steps_on_large_sets: 2000,
    cnn_optimiser: AdamConfig::new(0.001, Schedule::Constant, [0.9, 0.999]),
    convolutional_gan: GanConfig::DCGAN,
    convolutional_gan_cost: 26.0,
    coarse_steps: 2500,
    coarse_steps_in_comparisons: 2500,
    fine_steps_divisor: 1,
    batches: 10,
    batch_images: 500,
    inception_fid_threshold: Some(60.0),
};

impl FlamePreset {
    pub fn of(recipe: &Recipe) -> &'static Self {
        match recipe.preset {
            Preset::Default => &DEFAULT,
            Preset::Paper => &PAPER,
        }
    }

    pub fn gan(&self, kind: GanKind) -> GanConfig {
        match kind {
            GanKind::Dcgan => self.convolutional_gan,
            GanKind::Lsgan => GanConfig { loss: GanLoss::LeastSquares, ..self.convolutional_gan },
            GanKind::Plain => GanConfig::DENSE,
        }
    }
}
