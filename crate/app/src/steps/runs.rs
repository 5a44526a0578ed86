//! The project's runs side by side.

use emberlens_client::tr;
use emberlens_protocol::Recipe;
use js_sys::{Array, JSON, Object, Reflect};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use crate::browser;
use crate::project::Project;
use crate::storage::records::{RunRecord, encode};
use crate::widgets::{button, button_when, card, keyed, show};

pub fn runs(project: Project) -> AnyView {
    let table = move || {
        let numbers = move || project.runs.read().iter().rev().map(|run| run.number).collect::<Vec<_>>();
        let rows = keyed(numbers, move |numbers| {
            numbers.into_iter().map(|number| row(project, number)).collect_view().into_any()
        });
        let headings =
            [tr!("Run"), tr!("Ended"), tr!("Held-out score"), tr!("Settings"), tr!("Data and labels"), tr!("Model")];
        let table = view! {
            <div class="sheet">
                <table>
                    <thead><tr>{headings.map(|heading| view! { <th scope="col">{heading}</th> })}</tr></thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
        };
        card(
            tr!("Runs"),
            tr!("The best of many scores on the same held-out data is somewhat optimistic."),
            table.into_any(),
        )
    };
    show(move || project.runs.read().iter().any(|run| Some(run.number) != project.current_run.get()), table)
}

fn row(project: Project, number: u32) -> Option<AnyView> {
    let find = move || project.runs.read_untracked().iter().find(|run| run.number == number).cloned();
    let RunRecord { ended, recipe, score, fingerprint, .. } = find()?;
    let mut settings = Vec::new();
    differences("", &encode(&recipe), &encode(&Recipe { study: recipe.study, ..Recipe::default() }), &mut settings);
    let data = move || if *project.fingerprint.read() == fingerprint { tr!("As now") } else { tr!("Changed since") };
    let is_used = move || {
        project.current_run.get() == Some(number)
            && project.report.read().as_ref().is_some_and(|report| !report.is_provisional())
    };
    let may_use = move || !project.run.is_training() && project.recipe.read().study == recipe.study;
    let delete = move || {
        if browser::confirm(&tr!("Delete run {number} and its model?")) {
            project.delete_run(number);
        }
    };
    let actions = move |is_used| match is_used {
        true => view! { <strong>{tr!("In use")}</strong> }.into_any(),
        false => {
            let take = move || find().into_iter().for_each(|run| project.return_to_run(run));
            (button_when("quiet", tr!("Use this"), may_use, take), button("quiet", tr!("Delete"), delete)).into_any()
        }
    };
    let settings = if settings.is_empty() { tr!("The defaults").into() } else { settings.join(", ") };
    let cells = [browser::date(ended), score, settings].map(|cell| view! { <td>{cell}</td> });
    Some(
        view! { <tr><th scope="row">{number}</th>{cells}<td>{data}</td><td>{keyed(is_used, actions)}</td></tr> }
            .into_any(),
    )
}

/// Each setting that is not the usual one, under the name that scripts know it by.
fn differences(name: &str, given: &JsValue, usual: &JsValue, found: &mut Vec<String>) {
    const LONGEST_LIST: u32 = 8;
    let written = |value: &JsValue| JSON::stringify(value).ok().and_then(|text| text.as_string()).unwrap_or_default();
    if given.is_object() && usual.is_object() && !given.is_array() {
        for key in Object::keys(given.unchecked_ref::<Object>()) {
            let [given, usual] = [given, usual].map(|object| Reflect::get(object, &key).unwrap_or_default());
            differences(&key.as_string().unwrap_or_default(), &given, &usual, found);
        }
    } else if given.is_array() && Array::from(given).length() > LONGEST_LIST {
        found.push(format!("{} {name}", Array::from(given).length()));
    } else if written(given) != written(usual) {
        found.push(format!("{name} {}", written(given).replace('"', "")));
    }
}
