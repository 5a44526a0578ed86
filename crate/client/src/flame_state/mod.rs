//! The flame-state study's requests, CSV files, sentences and scripting.

mod csv;
mod requests;
mod script;
pub mod sentences;

use emberlens_protocol::{Augment, FeatureNetwork, Goal, Recipe};

pub use self::csv::{label_table, prediction_table};
pub use self::requests::{example, example_at, generate, occlusion_map, predict, propose};
use crate::scripting::method;
use crate::study::StudyHooks;

pub(crate) const HOOKS: StudyHooks = StudyHooks {
    feature_network,
    script_methods: || vec![("propose", method(|files, options, _| script::propose(files, options)))],
    ..StudyHooks::DEFAULT
};

/// The network behind FID, if the run trains a GAN.
fn feature_network(goal: Goal, recipe: &Recipe) -> Option<FeatureNetwork> {
    let only_real = matches!(recipe.settled_augment(), Augment::None | Augment::Classic);
    (goal != Goal::Train || !only_real).then(|| recipe.feature_network())
}
