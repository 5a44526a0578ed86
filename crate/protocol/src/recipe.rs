use serde::{Deserialize, Serialize};

use crate::{Error, FeatureNetwork, Result, Study, TableSettings, risk, sensor, spot};

/// A run's settings. Whatever is `None` or `Auto` comes from the preset and the data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Recipe {
    pub study: Study,
    pub preset: Preset,
    pub seed: u32,
    pub augment: Augment,
    pub classifier: Classifier,
    pub split: SplitChoice,
    /// 1 is a single held-out split.
    pub folds: Option<u32>,
    /// Training steps of the study's main network.
    pub steps: Option<u32>,
    pub batch: Option<u32>,
    /// Seconds of the recent past that a video's frames may draw on; 0 judges each frame alone.
    pub context: Option<f64>,
    pub gan: GanKind,
    /// Training steps of the coarse GAN. Each class's GAN adds a share of it.
    pub gan_steps: Option<u32>,
    /// The features behind FID and KID.
    pub features: Option<FeatureNetwork>,
    /// The FID below which a generated batch is accepted.
    pub fid_threshold: Option<f64>,
    /// Repeats of the paper's comparison.
    pub repeats: Option<u32>,
    /// The column to predict.
    pub target: Option<String>,
    /// The columns to predict it from.
    pub inputs: Option<Vec<String>>,
    pub regressor: Regressor,
    pub table: TableSettings,
    pub risk: risk::Settings,
    pub sensor: sensor::Settings,
    pub spot: spot::Settings,
}

/// A setting's name, its value if it is given, and the least and the most that it may be.
pub type Bounded = (&'static str, Option<f64>, f64, f64);

impl Recipe {
    pub fn feature_network(&self) -> FeatureNetwork {
        self.features.unwrap_or(match self.preset {
            Preset::Default => FeatureNetwork::Mobilenet,
            Preset::Paper => FeatureNetwork::Inception,
        })
    }

    /// The paper's preset has the CNN alone.
    pub fn settled_classifier(&self) -> Classifier {
        match (self.preset, self.classifier) {
            (Preset::Paper, Classifier::Auto) => Classifier::Cnn,
            (_, classifier) => classifier,
        }
    }

    /// `Auto` remains only where validation frames are to decide.
    pub fn settled_augment(&self) -> Augment {
        match (self.augment, self.classifier, self.preset) {
            (Augment::Auto, Classifier::Pretrained, _) => Augment::None,
            (Augment::Auto, _, Preset::Paper) => Augment::Mixed,
            (augment, ..) => augment,
        }
    }

    /// Keeps its study and what was chosen about its data, such as columns, limits and times.
    pub fn with_run_settings_of(self, other: Self) -> Self {
        let Self { study, target, inputs, table, risk, sensor, spot, .. } = self;
        let risk = risk::Settings { limits: risk.limits, highest: risk.highest, ..other.risk };
        let sensor = sensor::Settings { history: other.sensor.history, test_share: other.sensor.test_share, ..sensor };
        let spot = spot::Settings { shell: spot.shell, reference_seconds: spot.reference_seconds, ..other.spot };
        Self { study, target, inputs, table, risk, sensor, spot, ..other }
    }

    /// Forgets what was chosen for the earlier target.
    pub fn set_target(&mut self, target: Option<String>) {
        (self.target, self.inputs, self.risk.limits, self.risk.highest) = (target, None, None, None);
    }

    /// Takes the watched region and the reference window of a model's recipe, where this one has none.
    pub fn inherit_marks(&mut self, model: &Self) {
        self.spot.shell = self.spot.shell.or(model.spot.shell);
        self.spot.reference_seconds = self.spot.reference_seconds.or(model.spot.reference_seconds);
    }

    /// What can be handed on without telling anything of the data.
    pub fn without_data(self) -> Self {
        Self { study: self.study, ..Self::default() }.with_run_settings_of(self)
    }

    /// Refuses a setting outside its range.
    pub fn check(&self) -> Result<()> {
        let whole = |value: Option<u32>| value.map(f64::from);
        let ranges = [
            ("folds", whole(self.folds), 1.0, 20.0),
            ("steps", whole(self.steps), 1.0, 1e6),
            ("batch", whole(self.batch), 1.0, 256.0),
            ("ganSteps", whole(self.gan_steps), 1.0, 1e6),
            ("repeats", whole(self.repeats), 1.0, 30.0),
            ("context", self.context, 0.0, 3600.0),
            ("fidThreshold", self.fid_threshold, 0.0, 1e9),
            ("table.window", self.table.window, 0.0, 1e8),
            ("table.clockOffset", self.table.clock_offset, -26.0, 26.0),
        ];
        let own = self.risk.ranges().into_iter().chain(self.sensor.ranges()).chain(self.spot.ranges());
        for (setting, given, low, high) in ranges.into_iter().chain(own) {
            if let Some(given) = given.filter(|given| !(low..=high).contains(given)) {
                let allowed = format!("≥ {low}, ≤ {high}");
                return Err(Error::BadSetting { setting: setting.into(), given: given.to_string(), allowed });
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    #[default]
    Default,
    Paper,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Augment {
    /// Whichever does best on validation frames.
    #[default]
    Auto,
    None,
    Classic,
    Gan,
    Mixed,
}

impl Augment {
    pub fn is_classic(self) -> bool {
        matches!(self, Self::Classic | Self::Mixed)
    }

    pub fn is_generated(self) -> bool {
        matches!(self, Self::Gan | Self::Mixed)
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Regressor {
    /// Whichever validation picks or blends.
    #[default]
    Auto,
    Lssvr,
    DbmLssvr,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SplitChoice {
    /// Whole recordings or groups where there are enough, else blocks of time, else at random.
    #[default]
    Auto,
    /// Blocks of time, with gaps.
    Time,
    /// Optimistic wherever neighbouring frames are alike.
    Random,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GanKind {
    #[default]
    Dcgan,
    /// Dense layers only, with cross-entropy.
    Plain,
    /// Convolutional, with the least-squares loss.
    Lsgan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    Cpu,
    Webgpu,
}
