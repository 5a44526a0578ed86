//! A recipe with every open choice filled in from its preset and the size of the data.

use emberlens_neural::{AdamConfig, GanConfig, GanLoss, Schedule};
use emberlens_protocol::{
    Augment, Classifier, FeatureNetwork, GanKind, Goal, MemberKind, Preset, Recipe, SplitChoice, Stage,
};

use crate::progress::{CNN_COST, Work};

/// From this many frames on, one held-out split is precise enough.
const LARGE_SET: usize = 10_000;
const CNN_STEPS: u32 = 300;
const COARSE_STEPS: u32 = 2000;
/// The GAN grows with the CNN's steps up to this many times its default length.
const LONGEST_GAN: u32 = 5;
/// Batches that each class's GAN puts up for selection.
const BATCHES: u32 = 2;

pub struct Settings {
    pub recipe: Recipe,
    pub paper: bool,
    pub split: SplitChoice,
    pub folds: usize,
    /// The held-out share is one of this many parts, and the validation share one of `validation_parts` of the rest.
    pub test_parts: usize,
    pub validation_parts: usize,
    pub augment: Augment,
    pub linear_kinds: Vec<MemberKind>,
    pub has_cnn: bool,
    pub batch: u32,
    pub gan_batch: u32,
    pub network: FeatureNetwork,
    /// Images on each side of an FID, where a class has twice as many.
    pub fid_count: usize,
    pub fid_threshold: Option<f64>,
    pub batches: u32,
    /// Images that an accepted batch adds.
    pub batch_images: u32,
    pub repeats: u32,
    pub cnn: Work,
    pub coarse: Work,
    pub fine: Work,
    /// The features of one side of an FID.
    pub describing: Work,
}

impl Settings {
    pub fn new(recipe: Recipe, goal: Goal, frames: usize) -> Self {
        let paper = recipe.preset == Preset::Paper;
        let by_preset = |default: u32, published: u32| if paper { published } else { default };
        let (augment, classifier) = (recipe.settled_augment(), recipe.settled_classifier());
        let is_single = paper || augment.is_generated() || frames >= LARGE_SET;
        let folds = recipe.folds.map_or(if is_single { 1 } else { 5 }, |folds| folds as usize);

        let usual_steps = by_preset(if frames >= LARGE_SET { 3 * CNN_STEPS } else { CNN_STEPS }, 2000);
        let steps = recipe.steps.unwrap_or(usual_steps);
        let usual_coarse = by_preset(if goal == Goal::Train { COARSE_STEPS } else { COARSE_STEPS / 2 }, 2500);
        let coarse =
            recipe.gan_steps.unwrap_or((usual_coarse * steps.min(LONGEST_GAN * usual_steps)).div_ceil(usual_steps));
        let fine = by_preset(coarse.div_ceil(8), coarse);
        let batch = recipe.batch.unwrap_or(by_preset(16, 32));
        let gan_batch = batch.min(16);
        let gan_cost = f64::from(gan_batch) * if paper && recipe.gan != GanKind::Plain { 26.0 } else { 2.0 };
        let network = recipe.feature_network();
        let is_inception = network == FeatureNetwork::Inception;
        let fid_count = if is_inception { 100 } else { 64 };
        Self {
            paper,
            split: if paper && recipe.split == SplitChoice::Auto { SplitChoice::Time } else { recipe.split },
            folds,
            test_parts: if folds > 1 { folds } else { by_preset(5, 10) as usize },
            validation_parts: by_preset(5, 9) as usize,
            augment,
            linear_kinds: match classifier {
                Classifier::Auto => vec![MemberKind::Components, MemberKind::Pretrained],
                Classifier::Pretrained => vec![MemberKind::Pretrained],
                Classifier::Cnn => Vec::new(),
            },
            has_cnn: classifier != Classifier::Pretrained,
            batch,
            gan_batch,
            network,
            fid_count,
            fid_threshold: recipe.fid_threshold.or((paper && is_inception).then_some(60.0)),
            batches: by_preset(BATCHES, 10).min(fine),
            batch_images: by_preset(256, 500),
            repeats: recipe.repeats.unwrap_or(by_preset(3, 10)),
            cnn: Work { stage: Stage::Fit, steps, cost: CNN_COST * f64::from(batch) },
            coarse: Work { stage: Stage::Generate, steps: coarse, cost: gan_cost },
            fine: Work { stage: Stage::Generate, steps: fine, cost: gan_cost },
            describing: Work {
                stage: Stage::Select,
                steps: 1,
                cost: fid_count as f64 * if is_inception { 160.0 } else { 4.0 },
            },
            recipe,
        }
    }

    pub fn cnn_optimiser(&self) -> AdamConfig {
        match self.paper {
            true => AdamConfig::new(0.001, Schedule::Constant, [0.9, 0.999]),
            false => AdamConfig::new(0.002, Schedule::WarmUpAndDecay(0.1), [0.9, 0.99]),
        }
    }

    pub fn gan(&self, kind: GanKind) -> GanConfig {
        let convolutional = if self.paper { GanConfig::DCGAN } else { GanConfig::NARROW };
        match kind {
            GanKind::Dcgan => convolutional,
            GanKind::Lsgan => GanConfig { loss: GanLoss::LeastSquares, ..convolutional },
            GanKind::Plain => GanConfig::DENSE,
        }
    }
}
