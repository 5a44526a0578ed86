//! What to train, on what, and for how long.

use emberlens_protocol::Picture;
use serde::{Deserialize, Serialize};

use super::PretrainedGan;
use crate::{
    network::{GanArchitecture, Network},
    training::{AdamConfig, Ema, Schedule},
};

const GENERATOR_EMA: Ema = Ema { warm_up: 10.0 };

#[derive(Clone, Debug)]
pub struct TrainingSet {
    pub pictures: Vec<Picture>,
    /// Each picture's class. A GAN that is fine-tuned on one class keeps the numbering of the coarse GAN.
    pub classes: Vec<u32>,
    /// `pictures[real..]` are generated. Where there are any, they fill half of each batch.
    pub real: usize,
}

#[derive(Clone, Debug)]
pub struct ImageTraining {
    pub network: ImageNetwork,
    pub classes: u32,
    /// The length of the learning-rate schedule.
    pub steps: u32,
    pub batch: u32,
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub enum ImageNetwork {
    Cnn { augment: bool, optimiser: AdamConfig },
    Gan { config: GanConfig, pretrained: Option<PretrainedGan> },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GanConfig {
    pub architecture: GanArchitecture,
    pub loss: GanLoss,
    /// The generator's and the discriminator's.
    pub optimisers: [AdamConfig; 2],
}

impl GanConfig {
    /// Class-conditional, with spectral norm, and small enough for a laptop's CPU.
    pub const NARROW: Self = Self {
        architecture: GanArchitecture::Narrow,
        loss: GanLoss::Hinge,
        optimisers: [
            AdamConfig::new(0.0015, Schedule::Constant, [0.5, 0.99]),
            AdamConfig::new(0.002, Schedule::Constant, [0.5, 0.99]),
        ],
    };
    pub const DCGAN: Self = Self {
        architecture: GanArchitecture::Paper,
        loss: GanLoss::CrossEntropy,
        optimisers: [AdamConfig::new(0.0002, Schedule::Constant, [0.5, 0.999]); 2],
    };
    /// Fully connected.
    pub const DENSE: Self = Self { architecture: GanArchitecture::Dense, ..Self::DCGAN };
}

/// What a gradient depends on, besides its batch and the parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Task {
    Classify { classes: u32, augment: bool },
    Generate { architecture: GanArchitecture, loss: GanLoss, classes: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GanLoss {
    Hinge,
    /// The non-saturating kind.
    CrossEntropy,
    LeastSquares,
}

/// Which networks one pass over a batch updates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    All,
    Discriminator,
    Generator,
}

impl ImageTraining {
    pub(super) fn task(&self) -> Task {
        let classes = self.classes;
        match self.network {
            ImageNetwork::Cnn { augment, .. } => Task::Classify { classes, augment },
            ImageNetwork::Gan { config: GanConfig { architecture, loss, .. }, .. } => {
                Task::Generate { architecture, loss, classes }
            }
        }
    }

    pub(super) fn optimisers(&self) -> (Vec<AdamConfig>, Option<Ema>) {
        match self.network {
            ImageNetwork::Cnn { optimiser, .. } => (vec![optimiser], None),
            ImageNetwork::Gan { config, .. } => (config.optimisers.into(), Some(GENERATOR_EMA)),
        }
    }
}

impl Task {
    /// The first is the one to keep.
    pub fn networks(self) -> Vec<Network> {
        match self {
            Self::Classify { classes, .. } => vec![Network::Classifier { classes }],
            Self::Generate { architecture, classes, .. } => {
                vec![Network::Generator { architecture, classes }, Network::Discriminator { architecture, classes }]
            }
        }
    }

    /// The passes of one step.
    pub fn phases(self) -> &'static [Phase] {
        match self {
            Self::Classify { .. } | Self::Generate { architecture: GanArchitecture::Narrow, .. } => &[Phase::All],
            Self::Generate { .. } => &[Phase::Discriminator, Phase::Generator],
        }
    }
}

impl Phase {
    /// Whether the network at this place in [`Task::networks`] is updated.
    pub fn trains(self, network: usize) -> bool {
        match self {
            Self::All => true,
            Self::Generator => network == 0,
            Self::Discriminator => network == 1,
        }
    }
}
