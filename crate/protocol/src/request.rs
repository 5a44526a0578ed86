use serde::{Deserialize, Serialize};

/// What a run is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Goal {
    Train,
    /// None, classic, GAN and mixed augmentation, in time order and at random, repeated.
    CompareAugmentations,
    /// The DCGAN beside a plain GAN and an LSGAN.
    CompareGenerators,
}
