//! A run's settings.

mod fields;

use serde::{Deserialize, Serialize};

use self::fields::RecipeFields;
use crate::{Error, Result, StudyId, TableSettings, for_each_study};

/// A setting's name, its value if it is given, and the least and the most that it may be.
pub type Bounded = (&'static str, Option<f64>, f64, f64);

/// What a recipe needs of a study's own settings. The methods of the same names on [`Recipe`] describe each.
pub(crate) trait StudySettings: Sized {
    fn ranges(&self) -> Vec<Bounded>;

    fn with_run_settings_of(self, other: Self) -> Self {
        other
    }

    fn forget_target(&mut self) {}

    fn inherit_marks(&mut self, _model: &Self) {}
}

macro_rules! recipe {
    ($($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        /// Whatever is `None` or `Auto` comes from the preset and the data.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(from = "RecipeFields", into = "RecipeFields")]
        pub struct Recipe {
            pub study: StudyId,
            pub preset: Preset,
            pub seed: u32,
            pub augment: Augment,
            pub split: SplitChoice,
            /// 1 is a single held-out split.
            pub folds: Option<u32>,
            /// Training steps of the study's main network.
            pub steps: Option<u32>,
            pub batch: Option<u32>,
            /// Seconds of the recent past that a video's frames may draw on; 0 judges each frame alone.
            pub context: Option<f64>,
            /// Repeats of the paper's comparison.
            pub repeats: Option<u32>,
            /// The column to predict.
            pub target: Option<String>,
            /// The columns to predict it from.
            pub inputs: Option<Vec<String>>,
            pub regressor: Regressor,
            pub table: TableSettings,
            $(pub $short: crate::$short::Settings,)*
        }

        impl Recipe {
            /// Keeps its study and what was chosen about its data, such as columns, limits and times.
            pub fn with_run_settings_of(self, other: Self) -> Self {
                let Self { study, target, inputs, table, $($short,)* .. } = self;
                Self { study, target, inputs, table, $($short: $short.with_run_settings_of(other.$short),)* ..other }
            }

            /// Forgets what was chosen for the earlier target.
            pub fn set_target(&mut self, target: Option<String>) {
                (self.target, self.inputs) = (target, None);
                $(self.$short.forget_target();)*
            }

            /// Takes what was marked on the pictures of a model's recipe, where this one has no mark.
            pub fn inherit_marks(&mut self, model: &Self) {
                $(self.$short.inherit_marks(&model.$short);)*
            }

            fn study_ranges(&self) -> Vec<Bounded> {
                [$(self.$short.ranges()),*].concat()
            }
        }
    };
}

for_each_study!(recipe);

impl Recipe {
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
            ("repeats", whole(self.repeats), 1.0, 30.0),
            ("context", self.context, 0.0, 3600.0),
            ("table.window", self.table.window, 0.0, 1e8),
            ("table.clockOffset", self.table.clock_offset, -26.0, 26.0),
        ];
        for (setting, given, low, high) in ranges.into_iter().chain(self.study_ranges()) {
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
