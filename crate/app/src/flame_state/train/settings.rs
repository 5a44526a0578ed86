//! The folded settings of a run.

use emberlens_protocol::{Augment, Classifier, FeatureNetwork, GanKind, Preset, SplitChoice};
use leptos::prelude::*;

use crate::project::Project;
use crate::steps::{folded_settings, fractional, listed, run_fields, whole};
use crate::text;
use crate::widgets::{callout, show};

pub fn settings(project: Project) -> AnyView {
    let recipe = project.recipe;
    let splits = [
        (SplitChoice::Auto, "Whole recordings if possible"),
        (SplitChoice::Time, "Blocks of time"),
        (SplitChoice::Random, "Random frames (optimistic)"),
    ];
    let classifiers = [
        (Classifier::Auto, "The best blend"),
        (Classifier::Cnn, "The CNN alone"),
        (Classifier::Pretrained, "MobileNet features alone"),
    ];
    let augments = [Augment::Auto, Augment::None, Augment::Classic, Augment::Gan, Augment::Mixed]
        .map(|augment| (augment, text::augment(augment)));
    let gans = [GanKind::Dcgan, GanKind::Plain, GanKind::Lsgan].map(|kind| (kind, text::gan(kind)));
    let features = [None, Some(FeatureNetwork::Mobilenet), Some(FeatureNetwork::Inception)]
        .map(|network| (network, network.map_or("Automatic", text::features)));
    let classifier = vec![
        listed(recipe, "Kind", &classifiers, |recipe| &mut recipe.classifier),
        whole(recipe, "CNN steps", |recipe| &mut recipe.steps),
        whole(recipe, "Batch size", |recipe| &mut recipe.batch),
        fractional(recipe, "Seconds of video to draw on", |recipe| &mut recipe.context),
    ];
    let images = vec![
        listed(recipe, "Augmentation", &augments, |recipe| &mut recipe.augment),
        listed(recipe, "Generator", &gans, |recipe| &mut recipe.gan),
        whole(recipe, "GAN steps", |recipe| &mut recipe.gan_steps),
        listed(recipe, "FID features", &features, |recipe| &mut recipe.features),
        fractional(recipe, "FID threshold", |recipe| &mut recipe.fid_threshold),
    ];
    let scoring = vec![
        listed(recipe, "Hold out", &splits, |recipe| &mut recipe.split),
        whole(recipe, "Folds", |recipe| &mut recipe.folds),
        whole(recipe, "Repeats of the comparison", |recipe| &mut recipe.repeats),
    ];
    let groups = vec![
        ("Run", run_fields(project)),
        ("Classifier", classifier),
        ("More training images", images),
        ("Scoring", scoring),
    ];
    let paper_warning =
        || callout("warning", "The paper's preset takes hours on a processor. The default takes minutes.");
    (show(move || recipe.read().preset == Preset::Paper, paper_warning), folded_settings(project, groups)).into_any()
}
