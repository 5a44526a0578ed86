//! What to train, on what, and for how long.

use emberlens_protocol::{GanKind, Picture};
use serde::{Deserialize, Serialize};

use super::Checkpoint;
use crate::network::{Design, Network};

#[derive(Clone, Debug)]
pub struct TrainingSet {
    pub pictures: Vec<Picture>,
    /// Each picture's class. A GAN that is retuned on one class keeps the numbering of the coarse GAN.
    pub classes: Vec<u32>,
    /// `pictures[real..]` are generated. Where there are any, they fill half of each batch.
    pub real: usize,
}

#[derive(Clone, Debug)]
pub enum Plan {
    Cnn {
        classes: u32,
        augment: bool,
    },
    Gan {
        kind: GanKind,
        paper: bool,
        classes: u32,
        /// The last checkpoint of a coarse GAN of the same kind, to be retuned from step 0.
        start: Option<Checkpoint>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schedule {
    pub steps: u32,
    pub batch: u32,
    pub seed: u64,
    /// Keeps the CNN's learning rate at 0.001, instead of warming up and decaying.
    pub paper: bool,
}

/// A plan without its starting point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Task {
    Classify { classes: u32, augment: bool },
    Generate { design: Design, loss: Loss, classes: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Loss {
    Hinge,
    /// The non-saturating kind.
    CrossEntropy,
    LeastSquares,
}

/// Which networks one pass over a batch updates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Turn {
    All,
    Discriminator,
    Generator,
}

impl Plan {
    pub(super) fn split(self) -> (Task, Option<Checkpoint>) {
        match self {
            Self::Cnn { classes, augment } => (Task::Classify { classes, augment }, None),
            Self::Gan { kind, paper, classes, start } => {
                let (design, loss) = match (kind, paper) {
                    (GanKind::Dcgan, false) => (Design::Narrow, Loss::Hinge),
                    (GanKind::Dcgan, true) => (Design::Paper, Loss::CrossEntropy),
                    (GanKind::Lsgan, false) => (Design::Narrow, Loss::LeastSquares),
                    (GanKind::Lsgan, true) => (Design::Paper, Loss::LeastSquares),
                    (GanKind::Plain, _) => (Design::Dense, Loss::CrossEntropy),
                };
                (Task::Generate { design, loss, classes }, start)
            }
        }
    }
}

impl Task {
    /// The first is the one to keep.
    pub fn networks(self) -> Vec<Network> {
        match self {
            Self::Classify { classes, .. } => vec![Network::Classifier { classes }],
            Self::Generate { design, classes, .. } => {
                vec![Network::Generator { design, classes }, Network::Discriminator { design, classes }]
            }
        }
    }

    /// The passes of one step.
    pub fn turns(self) -> &'static [Turn] {
        match self {
            Self::Classify { .. } | Self::Generate { design: Design::Narrow, .. } => &[Turn::All],
            Self::Generate { .. } => &[Turn::Discriminator, Turn::Generator],
        }
    }
}

impl Turn {
    /// Whether the network at this place in [`Task::networks`] is updated.
    pub fn trains(self, network: usize) -> bool {
        match self {
            Self::All => true,
            Self::Generator => network == 0,
            Self::Discriminator => network == 1,
        }
    }
}
