//! The folded settings of a run.

use emberlens_client::{Adapter, RunOptions, webgpu_adapter};
use emberlens_protocol::{Augment, Backend, Classifier, FeatureNetwork, GanKind, Preset, Recipe, SplitChoice};
use leptos::prelude::*;

use crate::project::Project;
use crate::text;
use crate::widgets::{button_when, callout, choice, keyed, optional_number, show};

/// A drop-down list for one field of the recipe.
fn listed<Value: Copy + PartialEq + Send + Sync + 'static>(
    recipe: RwSignal<Recipe>,
    label: &'static str,
    options: &[(Value, &str)],
    field: fn(&mut Recipe) -> &mut Value,
) -> AnyView {
    let options = options.iter().map(|&(value, name)| (value, name.into())).collect();
    choice(label, options, move || *field(&mut recipe.get()), move |value| *field(&mut recipe.write()) = value)
}

fn whole<Holder: Clone + Send + Sync + 'static>(
    holder: RwSignal<Holder>,
    label: &'static str,
    field: fn(&mut Holder) -> &mut Option<u32>,
) -> AnyView {
    let value = Signal::derive(move || field(&mut holder.get()).map(f64::from));
    optional_number(
        label,
        "1",
        value,
        Box::new(move |value| *field(&mut holder.write()) = value.map(|value| value as u32)),
    )
}

fn fractional(recipe: RwSignal<Recipe>, label: &'static str, field: fn(&mut Recipe) -> &mut Option<f64>) -> AnyView {
    let value = Signal::derive(move || *field(&mut recipe.get()));
    optional_number(label, "any", value, Box::new(move |value| *field(&mut recipe.write()) = value))
}

pub fn settings(project: Project) -> AnyView {
    let (recipe, options) = (project.recipe, project.options);
    let presets = [(Preset::Default, "Default: minutes"), (Preset::Paper, "Paper: the published size")];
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
    let seed = Signal::derive(move || Some(recipe.read().seed.into()));
    let set_seed = move |value: Option<f64>| recipe.write().seed = value.unwrap_or(0.0) as u32;
    let changed = move || {
        *recipe.read() != Recipe::default()
            || options.with(|options| options.backend.is_some() || options.workers.is_some())
    };
    let reset = move || {
        recipe.set(Recipe::default());
        options.set(RunOptions::default());
    };
    let run = vec![
        listed(recipe, "Preset", &presets, |recipe| &mut recipe.preset),
        backend(project),
        whole(options, "Workers", |options| &mut options.workers),
        optional_number("Seed", "1", seed, Box::new(set_seed)),
    ];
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
        button_when("", "Back to the defaults", changed, reset),
    ];
    let groups = [("Run", run), ("Classifier", classifier), ("More training images", images), ("Scoring", scoring)]
        .map(|(title, fields)| view! { <fieldset><legend>{title}</legend>{fields}</fieldset> });
    let paper_warning =
        || callout("warning", "The paper's preset takes hours on a processor. The default takes minutes.");
    view! {
        {show(move || recipe.read().preset == Preset::Paper, paper_warning)}
        <details class="settings">
            <summary>"Settings" <span class="hint">{move || changed().then_some(" (changed)")}</span></summary>
            <div class="fields">{groups}</div>
        </details>
    }
    .into_any()
}

/// Offers WebGPU only where there is an adapter, or where it was chosen when there was one.
fn backend(project: Project) -> AnyView {
    let adapter = RwSignal::new(None::<Adapter>);
    leptos::task::spawn_local(async move { drop(adapter.try_set(webgpu_adapter().await)) });
    let chosen = move || project.options.read().backend;
    let list = move |adapter| {
        let webgpu = match adapter {
            Some(Adapter { software: true, .. }) => Some("WebGPU in software (very slow)".into()),
            Some(Adapter { name, .. }) => Some(format!("WebGPU {name}")),
            None => (chosen() == Some(Backend::Webgpu)).then(|| "WebGPU (not available)".into()),
        };
        let fixed = [(None, "Whichever is faster".into()), (Some(Backend::Cpu), "The processor".into())];
        let options = fixed.into_iter().chain(webgpu.map(|name| (Some(Backend::Webgpu), name))).collect();
        choice("Compute on", options, chosen, move |backend| project.options.write().backend = backend)
    };
    keyed(move || adapter.get(), list)
}
