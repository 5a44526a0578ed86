//! A recipe as a file or a link. It holds a run's settings, and nothing that was chosen about the data.

use emberlens_client::{NamedBlob, read_recipe, sentence, tr};
use emberlens_protocol::Recipe;
use js_sys::{Array, JSON, Object, Reflect};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::project::Project;
use crate::storage::records::encode;
use crate::widgets::{Pick, button, file_picker};
use crate::{browser, screens, text};

pub const ADDRESS: &str = "recipe";
pub const EXTENSION: &str = ".json";
/// Whatever is longer is some other file, and is not read to its end.
const MAX_BYTES: f64 = 100_000.0;

fn json(value: &JsValue) -> String {
    JSON::stringify(value).ok().and_then(|text| text.as_string()).unwrap_or_default()
}

fn fields(object: &JsValue) -> impl Iterator<Item = (JsValue, JsValue)> + use<> {
    let entries = Object::entries(object.unchecked_ref::<Object>()).into_iter();
    entries.map(|entry| Array::from(&entry)).map(|entry| (entry.get(0), entry.get(1)))
}

/// The fields of `given` that are not as in `usual`.
fn changes(given: &JsValue, usual: &JsValue) -> JsValue {
    let changed = Object::new();
    for (name, value) in fields(given) {
        let usual = Reflect::get(usual, &name).unwrap_or_default();
        if json(&value) != json(&usual) {
            let value = if usual.is_object() { changes(&value, &usual) } else { value };
            Reflect::set(&changed, &name, &value).unwrap_or_default();
        }
    }
    changed.into()
}

fn changed_settings(recipe: &Recipe) -> JsValue {
    changes(&encode(recipe), &encode(&Recipe { study: recipe.study, ..Recipe::default() }))
}

/// Each setting that is not the usual one, under the name that scripts know it by.
pub fn in_words(recipe: &Recipe) -> Vec<(String, String)> {
    fn word((name, value): (JsValue, JsValue)) -> Vec<(String, String)> {
        let written = |value: JsValue| value.as_string().unwrap_or_else(|| json(&value));
        match written(name) {
            name if value.is_array() => {
                vec![(name, text::some_of(&Vec::from_iter(Array::from(&value).into_iter().map(written))))]
            }
            name if value.is_object() => {
                fields(&value).flat_map(word).map(|inner| (format!("{name}.{}", inner.0), inner.1)).collect()
            }
            name => vec![(name, written(value))],
        }
    }
    fields(&changed_settings(recipe)).flat_map(word).collect()
}

/// The recipe as JSON, in the form that `emberlens.train` takes.
fn written(recipe: Recipe) -> String {
    let settings = changed_settings(&recipe.clone().without_data());
    Reflect::set(&settings, &"study".into(), &encode(&recipe.study)).unwrap_or_default();
    json(&settings)
}

/// The error is a sentence.
fn read(text: &str) -> Result<Recipe, String> {
    let value = JSON::parse(text).ok().filter(|value| Reflect::has(value, &"study".into()).unwrap_or(false));
    let value =
        value.ok_or(tr!("This is not an Emberlens recipe, or it is cut off. Get the file or the link again."))?;
    read_recipe(&value).map(Recipe::without_data).map_err(|error| sentence(&error))
}

/// `rest` follows [`ADDRESS`] in a link.
pub fn from_link(rest: &str) -> Result<Recipe, String> {
    read(&js_sys::decode_uri_component(rest).map(String::from).unwrap_or_default())
}

pub fn open(files: Vec<NamedBlob>, notice: RwSignal<Option<String>>, take: impl FnOnce(Recipe) + 'static) {
    let Some(file) = files.first().and_then(|file| file.blob.slice_with_f64_and_f64(0.0, MAX_BYTES).ok()) else {
        return;
    };
    notice.set(None);
    leptos::task::spawn_local(async move {
        let text = JsFuture::from(file.text()).await.ok().and_then(|text| text.as_string());
        read(&text.unwrap_or_default()).map_or_else(|sentence| notice.set(Some(sentence)), take);
    });
}

pub fn sharing(project: Project) -> AnyView {
    let save = move || {
        let file = browser::blob(written(project.recipe.get_untracked()).as_bytes(), "application/json");
        browser::download(&file, &(tr!("{} recipe", project.name.get_untracked()) + EXTENSION));
    };
    let take = move |shared: Recipe| match project.recipe.try_get_untracked() {
        Some(own) if own.study == shared.study => project.recipe.set(own.with_run_settings_of(shared)),
        _ => {
            project.notice.set(Some(tr!("That recipe is for another study: {}.", (screens::of(shared.study).title)())))
        }
    };
    let link = move || {
        // The place of a file on this disk is of no use to anyone else.
        let site = location().href().ok().filter(|_| !browser::is_on_disk()).unwrap_or("emberlens.html".into());
        let recipe = js_sys::encode_uri_component(&written(project.recipe.get()));
        format!("{}#/{ADDRESS}/{recipe}", site.split(['#', '?']).next().unwrap_or_default())
    };
    let select = |event: web_sys::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    view! {
        {button("", tr!("Save the recipe"), save)}
        {file_picker(tr!("Open a recipe"), Pick::One, move |files| open(files, project.notice, take))}
        <label class="field spread">
            <span>{tr!("Link to the recipe")}</span>
            <input class="spread" readonly prop:value=link on:focus=select />
        </label>
    }
    .into_any()
}
