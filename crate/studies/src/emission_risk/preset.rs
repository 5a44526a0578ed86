//! The settings that the two presets differ in. A recipe's own fields override them.

use emberlens_neural::Ema;
use emberlens_neural::row_gan::RowGanConfig;
use emberlens_protocol::{Augment, Preset, Recipe};

pub struct RiskPreset {
    /// What automatic augmentation is.
    pub augment: Augment,
    pub gan: RowGanConfig,
    pub max_gan_steps: u32,
    /// The MMD is stable once its recent readings exceed the best by no more than this share of the worst.
    pub stability: f64,
    pub trees: u32,
    /// See [`emberlens_stats::forest::ForestParams::mixed`].
    pub mixed_trees: bool,
    /// Of cross-validation.
    pub repeats: u32,
    pub repeats_on_large_tables: u32,
}

const DEFAULT: RiskPreset = RiskPreset {
    augment: Augment::Auto,
    gan: RowGanConfig {
        batch: 32,
        learning_rate: 0.002,
        instance_noise: 0.3,
        starts_at_class_means: true,
        ema: Some(Ema { warm_up: 5.0 }),
    },
    max_gan_steps: 600,
    stability: 0.05,
    trees: 200,
    mixed_trees: true,
    repeats: 3,
    repeats_on_large_tables: 1,
};

const PAPER: RiskPreset = RiskPreset {
    augment: Augment::Gan,
    gan: RowGanConfig { batch: 32, learning_rate: 0.001, instance_noise: 0.0, starts_at_class_means: false, ema: None },
    max_gan_steps: 2000,
    stability: 0.1,
    trees: 100,
    mixed_trees: false,
    repeats: 10,
    repeats_on_large_tables: 10,
};

impl RiskPreset {
    pub fn of(recipe: &Recipe) -> &'static Self {
        match recipe.preset {
            Preset::Default => &DEFAULT,
            Preset::Paper => &PAPER,
        }
    }
}
