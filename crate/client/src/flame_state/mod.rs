//! The flame-state study's requests, CSV files, sentences and scripting.

mod csv;
mod requests;
mod script;
pub mod sentences;

use emberlens_protocol::{Augment, FeatureNetwork, Goal, Recipe, flame};

pub use self::csv::{label_table, prediction_table};
pub use self::requests::{example, example_at, generate, occlusion_map, predict, propose};
pub(crate) use self::script::read_settings;
use crate::scripting::method;
use crate::study::StudyHooks;

pub(crate) const HOOKS: StudyHooks = StudyHooks {
    feature_network,
    script_methods: || vec![("propose", method(|files, options, _| script::propose(files, options)))],
    ..StudyHooks::DEFAULT
};

/// The network behind FID, if the run trains a GAN.
fn feature_network(goal: Goal, recipe: &Recipe) -> Option<FeatureNetwork> {
    let only_real = matches!(flame::augment(recipe), Augment::None | Augment::Classic);
    (goal != Goal::Train || !only_real).then(|| flame::feature_network(recipe))
}
