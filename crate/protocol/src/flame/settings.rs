//! The flame-state study's own settings.

use serde::{Deserialize, Serialize};

use crate::recipe::StudySettings;
use crate::{Augment, Bounded, FeatureNetwork, GanKind, Preset, Recipe};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    pub classifier: Classifier,
    pub gan: GanKind,
    /// Training steps of the coarse GAN. Each class's GAN adds a share of it.
    pub gan_steps: Option<u32>,
    /// The features behind FID and KID.
    pub features: Option<FeatureNetwork>,
    /// The FID below which a generated batch is accepted.
    pub fid_threshold: Option<f64>,
}

impl StudySettings for Settings {
    fn ranges(&self) -> Vec<Bounded> {
        vec![("ganSteps", self.gan_steps.map(f64::from), 1.0, 1e6), ("fidThreshold", self.fid_threshold, 0.0, 1e9)]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Classifier {
    /// A blend of the linear classifiers and the CNN, chosen on validation frames.
    #[default]
    Auto,
    /// The CNN alone, on single frames.
    Cnn,
    /// The linear classifier on MobileNet features alone.
    Pretrained,
}

/// The network whose features give FID and KID.
pub fn feature_network(recipe: &Recipe) -> FeatureNetwork {
    recipe.flame.features.unwrap_or(match recipe.preset {
        Preset::Default => FeatureNetwork::Mobilenet,
        Preset::Paper => FeatureNetwork::Inception,
    })
}

/// The paper's preset has the CNN alone.
pub fn classifier(recipe: &Recipe) -> Classifier {
    match (recipe.preset, recipe.flame.classifier) {
        (Preset::Paper, Classifier::Auto) => Classifier::Cnn,
        (_, classifier) => classifier,
    }
}

/// `Auto` remains only where validation frames are to decide.
pub fn augment(recipe: &Recipe) -> Augment {
    match (recipe.augment, recipe.flame.classifier, recipe.preset) {
        (Augment::Auto, Classifier::Pretrained, _) => Augment::None,
        (Augment::Auto, _, Preset::Paper) => Augment::Mixed,
        (augment, ..) => augment,
    }
}
