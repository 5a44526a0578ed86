//! A recipe as files and scripts write it. Flame state's settings are at its top level, and any other study's are in a
//! group. serde's `flatten` cannot do that here, since postcard does not support it.

use serde::{Deserialize, Serialize};

use super::{Augment, Preset, Recipe, Regressor, SplitChoice};
use crate::flame::{self, Classifier};
use crate::{FeatureNetwork, GanKind, StudyId, TableSettings, for_each_study};

macro_rules! recipe_fields {
    ({ $($shared:ident: $shared_type:ty,)* ; $($own:ident: $own_type:ty,)* } FlameState(flame_state), Flame(flame); $($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        #[derive(Default, Serialize, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct RecipeFields {
            $($shared: $shared_type,)*
            $($own: $own_type,)*
            $($short: crate::$short::Settings,)*
        }

        impl From<Recipe> for RecipeFields {
            fn from(Recipe { $($shared,)* flame: flame::Settings { $($own,)* }, $($short,)* }: Recipe) -> Self {
                Self { $($shared,)* $($own,)* $($short,)* }
            }
        }

        impl From<RecipeFields> for Recipe {
            fn from(RecipeFields { $($shared,)* $($own,)* $($short,)* }: RecipeFields) -> Self {
                Self { $($shared,)* flame: flame::Settings { $($own,)* }, $($short,)* }
            }
        }
    };
}

for_each_study!(recipe_fields {
    study: StudyId,
    preset: Preset,
    seed: u32,
    augment: Augment,
    split: SplitChoice,
    folds: Option<u32>,
    steps: Option<u32>,
    batch: Option<u32>,
    context: Option<f64>,
    repeats: Option<u32>,
    target: Option<String>,
    inputs: Option<Vec<String>>,
    regressor: Regressor,
    table: TableSettings,
    ;
    classifier: Classifier,
    gan: GanKind,
    gan_steps: Option<u32>,
    features: Option<FeatureNetwork>,
    fid_threshold: Option<f64>,
});
