//! The folded settings of a run.

use emberlens_client::{Adapter, RunOptions, tr, webgpu_adapter};
use emberlens_protocol::{Backend, Preset, Recipe};
use leptos::prelude::*;

use crate::project::Project;
use crate::recipes;
use crate::widgets::{button_when, choice, keyed, optional_number};

/// A drop-down list for one field of the recipe.
pub fn listed<Value: Copy + PartialEq + Send + Sync + 'static>(
    recipe: RwSignal<Recipe>,
    label: &'static str,
    options: &[(Value, &str)],
    field: fn(&mut Recipe) -> &mut Value,
) -> AnyView {
    let options = options.iter().map(|&(value, name)| (value, name.into())).collect();
    choice(label, options, move || *field(&mut recipe.get()), move |value| *field(&mut recipe.write()) = value)
}

pub fn whole<Holder: Clone + Send + Sync + 'static>(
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

pub fn fractional(
    recipe: RwSignal<Recipe>,
    label: &'static str,
    field: fn(&mut Recipe) -> &mut Option<f64>,
) -> AnyView {
    let value = Signal::derive(move || *field(&mut recipe.get()));
    optional_number(label, "any", value, Box::new(move |value| *field(&mut recipe.write()) = value))
}

/// The settings that every study has.
pub fn run_fields(project: Project) -> Vec<AnyView> {
    let (recipe, options) = (project.recipe, project.options);
    let presets = [(Preset::Default, tr!("Default: minutes")), (Preset::Paper, tr!("Paper: the published size"))];
    let seed = Signal::derive(move || Some(recipe.read().seed.into()));
    let set_seed = move |value: Option<f64>| recipe.write().seed = value.unwrap_or(0.0) as u32;
    vec![
        listed(recipe, tr!("Preset"), &presets, |recipe| &mut recipe.preset),
        backend(project),
        whole(options, tr!("Workers"), |options| &mut options.workers),
        optional_number(tr!("Seed"), "1", seed, Box::new(set_seed)),
    ]
}

pub fn folded_settings(project: Project, groups: Vec<(&'static str, Vec<AnyView>)>) -> AnyView {
    let (recipe, options) = (project.recipe, project.options);
    let changed = move || {
        *recipe.read() != recipe.get().with_run_settings_of(Recipe::default())
            || options.with(|options| options.backend.is_some() || options.workers.is_some())
    };
    let reset = move || {
        recipe.set(recipe.get_untracked().with_run_settings_of(Recipe::default()));
        options.set(RunOptions::default());
    };
    let groups =
        groups.into_iter().map(|(title, fields)| view! { <fieldset><legend>{title}</legend>{fields}</fieldset> });
    view! {
        <details class="settings">
            <summary>{tr!("Settings")} <span class="hint">{move || changed().then_some(tr!(" (changed)"))}</span></summary>
            <div class="fields">{groups.collect_view()}</div>
            <div class="toolbar">{button_when("", tr!("Back to the defaults"), changed, reset)} {recipes::sharing(project)}</div>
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
            Some(Adapter { software: true, .. }) => Some(tr!("WebGPU in software (very slow)").into()),
            Some(Adapter { name, .. }) => Some(tr!("WebGPU {name}")),
            None => (chosen() == Some(Backend::Webgpu)).then(|| tr!("WebGPU (not available)").into()),
        };
        let fixed = [(None, tr!("Whichever is faster").into()), (Some(Backend::Cpu), tr!("The processor").into())];
        let options = fixed.into_iter().chain(webgpu.map(|name| (Some(Backend::Webgpu), name))).collect();
        choice(tr!("Compute on"), options, chosen, move |backend| project.options.write().backend = backend)
    };
    keyed(move || adapter.get(), list)
}
