//! Reaches each study's module of the client, from the registry.

use emberlens_protocol::{Error, Recipe, Result, StudyId, for_each_study};
use wasm_bindgen::JsValue;

use crate::scripting::{setting_group, to_js};
use crate::study::StudyHooks;

macro_rules! lookups {
    ($($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        pub(crate) fn hooks(study: StudyId) -> &'static StudyHooks {
            match study {
                $(StudyId::$Study => &crate::$folder::HOOKS,)*
            }
        }

        /// A study's own error as a JavaScript value, without the study's name around it.
        pub(crate) fn own_error(error: &Error) -> Option<JsValue> {
            match error {
                $(Error::$Short(own) => Some(to_js(own)),)*
                _ => None,
            }
        }
    };
}

for_each_study!(lookups);

/// Flame state's settings are at a recipe's top level, and any other study's are in a group.
macro_rules! read_settings {
    (FlameState(flame_state), Flame(flame); $($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        /// Adds each study's own settings from a script's recipe.
        pub(crate) fn read_settings(value: &JsValue, shared: Recipe) -> Result<Recipe> {
            Ok(Recipe {
                flame: crate::flame_state::read_settings(value)?,
                $($short: setting_group(value, stringify!($short))?,)*
                ..shared
            })
        }
    };
}

for_each_study!(read_settings);

/// Says that a study leaves out so many videos or images.
pub fn unused_media_sentence(study: StudyId, files: usize) -> String {
    (hooks(study).unused_media)(files)
}
