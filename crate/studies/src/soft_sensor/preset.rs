//! The settings that the two presets differ in. A recipe's own fields override them.

use emberlens_protocol::{Preset, Recipe, Regressor, SplitChoice};

use super::features::Visible;

pub struct SensorPreset {
    /// What an automatic regressor is.
    pub regressor_on_images: Regressor,
    pub regressor_on_tables: Regressor,
    /// Whether an LSSVR is also fitted to the target's logarithm, and to the target less its trend.
    pub transforms_target: bool,
    /// What an automatic split is, for pictures whose readings come in a list.
    pub split_of_pictures: SplitChoice,
    /// If set, a random split holds this share out once, in place of cross-validation.
    pub random_test_share: Option<f64>,
    /// The most support vectors of an LSSVR on learned features.
    pub basis: usize,
    /// What the Boltzmann machines see of a picture.
    pub visible: Visible,
    pub hidden: [usize; 2],
    pub max_epochs: u32,
    pub ensemble: Ensembling,
}

/// How the members of the Boltzmann ensemble come to differ.
#[derive(Clone, Copy)]
pub enum Ensembling {
    /// Each is trained by itself, for a random number of epochs.
    Independent { members: u32 },
    /// Each machine is taken at several epochs, spread over the range, which costs far less.
    Snapshots { machines: u32, snapshots: u32 },
}

const DEFAULT: SensorPreset = SensorPreset {
    regressor_on_images: Regressor::Auto,
    regressor_on_tables: Regressor::Auto,
    transforms_target: true,
    split_of_pictures: SplitChoice::Auto,
    random_test_share: None,
    // A few components need few.
    basis: 100,
    visible: Visible::HalvedPixels,
    hidden: [64, 32],
    max_epochs: 40,
    ensemble: Ensembling::Snapshots { machines: 2, snapshots: 2 },
};

const PAPER: SensorPreset = SensorPreset {
    regressor_on_images: Regressor::DbmLssvr,
    regressor_on_tables: Regressor::Lssvr,
    transforms_target: false,
    split_of_pictures: SplitChoice::Random,
    random_test_share: Some(0.4),
    // The paper's LSSVR is exact.
    basis: 1000,
    visible: Visible::Pixels,
    hidden: [128, 64],
    max_epochs: 100,
    ensemble: Ensembling::Independent { members: 10 },
};

impl SensorPreset {
    pub fn of(recipe: &Recipe) -> &'static Self {
        match recipe.preset {
            Preset::Default => &DEFAULT,
            Preset::Paper => &PAPER,
        }
    }
}
