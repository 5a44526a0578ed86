//! The folded settings of a run.

use emberlens_client::tr;
use emberlens_protocol::flame::Classifier;
use emberlens_protocol::{Augment, FeatureNetwork, GanKind, Preset, SplitChoice};
use leptos::prelude::*;

use crate::project::Project;
use crate::steps::{folded_settings, fractional, listed, run_fields, whole};
use crate::studies::flame_state::names;
use crate::widgets::{callout, show};

pub fn settings(project: Project) -> AnyView {
    let recipe = project.recipe;
    let splits = [
        (SplitChoice::Auto, tr!("Whole recordings if possible")),
        (SplitChoice::Time, tr!("Blocks of time")),
        (SplitChoice::Random, tr!("Random frames (optimistic)")),
    ];
    let classifiers = [
        (Classifier::Auto, tr!("The best blend")),
        (Classifier::Cnn, tr!("The CNN alone")),
        (Classifier::Pretrained, tr!("MobileNet features alone")),
    ];
    let augments = [Augment::Auto, Augment::None, Augment::Classic, Augment::Gan, Augment::Mixed]
        .map(|augment| (augment, names::augment(augment)));
    let gans = [GanKind::Dcgan, GanKind::Plain, GanKind::Lsgan].map(|kind| (kind, names::gan(kind)));
    let features = [None, Some(FeatureNetwork::Mobilenet), Some(FeatureNetwork::Inception)]
        .map(|network| (network, network.map_or(tr!("Automatic"), names::features)));
    let classifier = vec![
        listed(recipe, tr!("Kind"), &classifiers, |recipe| &mut recipe.flame.classifier),
        whole(recipe, tr!("CNN steps"), |recipe| &mut recipe.steps),
        whole(recipe, tr!("Batch size"), |recipe| &mut recipe.batch),
        fractional(recipe, tr!("Seconds of video to draw on"), |recipe| &mut recipe.context),
    ];
    let images = vec![
        listed(recipe, tr!("Augmentation"), &augments, |recipe| &mut recipe.augment),
        listed(recipe, tr!("Generator"), &gans, |recipe| &mut recipe.flame.gan),
        whole(recipe, tr!("GAN steps"), |recipe| &mut recipe.flame.gan_steps),
        listed(recipe, tr!("FID features"), &features, |recipe| &mut recipe.flame.features),
        fractional(recipe, tr!("FID threshold"), |recipe| &mut recipe.flame.fid_threshold),
    ];
    let scoring = vec![
        listed(recipe, tr!("Hold out"), &splits, |recipe| &mut recipe.split),
        whole(recipe, tr!("Folds"), |recipe| &mut recipe.folds),
        whole(recipe, tr!("Repeats of the comparison"), |recipe| &mut recipe.repeats),
    ];
    let groups = vec![
        (tr!("Run"), run_fields(project)),
        (tr!("Classifier"), classifier),
        (tr!("More training images"), images),
        (tr!("Scoring"), scoring),
    ];
    let paper_warning =
        || callout("warning", tr!("The paper's preset takes hours on a processor. The default takes minutes."));
    (show(move || recipe.read().preset == Preset::Paper, paper_warning), folded_settings(project, groups)).into_any()
}
