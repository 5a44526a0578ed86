//! Recipes keep the form in which users have stored them, whichever module declares their parts.

use emberlens_protocol::{Recipe, flame};
use serde_json::json;

#[test]
fn flame_settings_are_at_the_top_level_of_a_written_recipe() {
    let written = json!({ "study": "flame-state", "classifier": "cnn", "ganSteps": 7, "spot": { "detail": 64 } });
    let recipe: Recipe = serde_json::from_value(written).unwrap();
    assert_eq!((recipe.flame.classifier, recipe.flame.gan_steps), (flame::Classifier::Cnn, Some(7)));
    assert_eq!(recipe.spot.detail, Some(64));

    let again = serde_json::to_value(&recipe).unwrap();
    assert_eq!((&again["ganSteps"], again.get("flame")), (&json!(7), None));
    assert_eq!(serde_json::from_value::<Recipe>(again).unwrap(), recipe);
}

#[test]
fn every_studys_ranges_are_checked() {
    let out_of_range = [
        json!({ "ganSteps": 0 }),
        json!({ "spot": { "detail": 1 } }),
        json!({ "risk": { "trees": 0 } }),
        json!({ "sensor": { "testShare": 1 } }),
    ];
    for written in out_of_range {
        assert!(serde_json::from_value::<Recipe>(written.clone()).unwrap().check().is_err(), "{written}");
    }
}
