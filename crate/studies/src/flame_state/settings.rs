//! A recipe with every open choice filled in from its preset and the size of the data.

use emberlens_protocol::flame::{self, Classifier, MemberKind};
use emberlens_protocol::{Augment, FeatureNetwork, GanKind, Goal, Recipe, SplitChoice, Stage};

use super::preset::FlamePreset;
use crate::evaluation::Scheme;
use crate::progress::{CNN_COST, Work};

/// From this many frames on, one held-out split is precise enough.
const LARGE_SET: usize = 10_000;
/// The GAN grows with the CNN's steps up to this many times its default length.
const LONGEST_GAN: u32 = 5;
/// Of one picture in a step of the fully connected GAN.
const DENSE_GAN_COST: f64 = 2.0;

pub struct Settings {
    pub recipe: Recipe,
    pub preset: &'static FlamePreset,
    pub split: SplitChoice,
    pub scheme: Scheme,
    pub augment: Augment,
    pub linear_kinds: Vec<MemberKind>,
    pub has_cnn: bool,
    pub batch: u32,
    pub gan_batch: u32,
    pub network: FeatureNetwork,
    /// Images on each side of an FID, where a class has twice as many.
    pub fid_samples: usize,
    pub fid_threshold: Option<f64>,
    pub batches: u32,
    pub repeats: u32,
    /// Each of these three counts its network's training steps.
    pub cnn: Work,
    pub coarse: Work,
    pub fine: Work,
    /// The features of one side of an FID.
    pub feature_extraction: Work,
}

impl Settings {
    pub fn new(recipe: Recipe, goal: Goal, frames: usize) -> Self {
        let preset = FlamePreset::of(&recipe);
        let (augment, classifier) = (flame::augment(&recipe), flame::classifier(&recipe));
        let is_single = augment.is_generated() || frames >= LARGE_SET;
        let folds = recipe.folds.map_or(if is_single { 1 } else { preset.folds }, |folds| folds as usize);

        let usual_steps = if frames >= LARGE_SET { preset.cnn_steps_on_large_sets } else { preset.cnn_steps };
        let steps = recipe.steps.unwrap_or(usual_steps);
        let usual_coarse = if goal == Goal::Train { preset.coarse_steps } else { preset.coarse_steps_in_comparisons };
        let coarse = recipe
            .flame
            .gan_steps
            .unwrap_or((usual_coarse * steps.min(LONGEST_GAN * usual_steps)).div_ceil(usual_steps));
        let fine = coarse.div_ceil(preset.fine_steps_divisor);
        let batch = recipe.batch.unwrap_or(preset.batch);
        let gan_batch = batch.min(16);
        let gan_cost = f64::from(gan_batch)
            * if recipe.flame.gan == GanKind::Plain { DENSE_GAN_COST } else { preset.convolutional_gan_cost };
        let network = flame::feature_network(&recipe);
        let is_inception = network == FeatureNetwork::Inception;
        let fid_samples = if is_inception { 100 } else { 64 };
        Self {
            preset,
            split: if recipe.split == SplitChoice::Auto { preset.split } else { recipe.split },
            scheme: Scheme::of_folds(folds, preset.holdout_parts),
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
            fid_samples,
            fid_threshold: recipe.flame.fid_threshold.or(preset.inception_fid_threshold.filter(|_| is_inception)),
            batches: preset.batches.min(fine),
            repeats: recipe.repeats.unwrap_or(preset.repeats),
            cnn: Work { stage: Stage::Fit, count: steps, cost: CNN_COST * f64::from(batch) },
            coarse: Work { stage: Stage::Generate, count: coarse, cost: gan_cost },
            fine: Work { stage: Stage::Generate, count: fine, cost: gan_cost },
            feature_extraction: Work {
                stage: Stage::Select,
                count: 1,
                cost: fid_samples as f64 * if is_inception { 160.0 } else { 4.0 },
            },
            recipe,
        }
    }
}
