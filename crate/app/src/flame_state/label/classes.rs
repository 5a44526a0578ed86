//! The list of classes: applying, adding, renaming and removing them.

use emberlens_client::{sentence, tr};
use emberlens_protocol::{Error, limits};
use leptos::prelude::*;
use web_sys::{KeyboardEvent, SubmitEvent};

use crate::project::Project;
use crate::text;
use crate::widgets::{button, callout, class_chip, keyed, show};

type Assign = Callback<Option<String>>;

/// The label that a number key stands for; 0 stands for none.
pub fn for_key(project: Project, event: &KeyboardEvent) -> Option<Option<String>> {
    // By position too, since on a French keyboard the digits need Shift.
    let number: usize = event.key().parse().ok().or_else(|| event.code().strip_prefix("Digit")?.parse().ok())?;
    match number.checked_sub(1) {
        Some(place) => project.classes.read_untracked().get(place).cloned().map(Some),
        None => Some(None),
    }
}

pub fn panel(project: Project, assign: Assign, can_assign: Signal<bool>) -> AnyView {
    let editing = RwSignal::new(false);
    let list = move |(classes, editing): (Vec<String>, bool)| {
        if classes.is_empty() {
            return button("offer", tr!("Use forward, normal and back"), move || {
                project.add_classes(&crate::flame_state::states().map(|(_, name)| name))
            });
        }
        let excess = (classes.len() > limits::CLASSES)
            .then(|| callout("warning", sentence(&Error::TooManyClasses { classes: classes.len() as u32 })));
        let listed = classes.into_iter().take(limits::CLASSES);
        let rows: Vec<AnyView> = match editing {
            true => listed.map(|class| editor(project, class)).collect(),
            false => listed
                .enumerate()
                .map(Some)
                .chain([None])
                .map(|class| assigner(project, class, assign, can_assign))
                .collect(),
        };
        view! { <div class="classes">{rows}</div> {excess} }.into_any()
    };
    let new_name = RwSignal::new(String::new());
    let add = move |event: SubmitEvent| {
        event.prevent_default();
        project.add_classes(&[&new_name.get_untracked()]);
        new_name.set(String::new());
    };
    let toggle = move || {
        view! {
            <button type="button" class="quiet" on:click=move |_| editing.update(|editing| *editing = !*editing)>
                {move || if editing.get() { tr!("Done") } else { tr!("Edit") }}
            </button>
        }
        .into_any()
    };
    view! {
        <section aria-label=tr!("Classes")>
            <div class="heading">
                <h2>{tr!("Classes")}</h2>
                {show(move || !project.classes.read().is_empty(), toggle)}
            </div>
            {keyed(move || (project.classes.get(), editing.get()), list)}
            <form class="row" on:submit=add>
                <input aria-label=tr!("New class") placeholder=tr!("New class") bind:value=new_name />
                <button type="submit">{tr!("Add")}</button>
            </form>
        </section>
    }
    .into_any()
}

/// The button that applies a class, or with `None` clears the label.
fn assigner(project: Project, class: Option<(usize, String)>, assign: Assign, enabled: Signal<bool>) -> AnyView {
    let (place, label) = class.unzip();
    let key = Some(place.map_or(0, |place| place + 1)).filter(|&key| key < 10);
    let frames = move || {
        let tally = project.tally.read();
        text::number(place.map_or(tally.unlabelled, |place| tally.classes.get(place).copied().unwrap_or(0)))
    };
    let name = match &label {
        Some(class) => class_chip(project, class),
        None => view! { <span class="chip"><i class="none"></i><span>{tr!("No label")}</span></span> }.into_any(),
    };
    let (disabled, press) = (move || !enabled.get(), move |_| assign.run(label.clone()));
    view! {
        <button type="button" class="class" aria-keyshortcuts=key disabled=disabled on:click=press>
            <kbd aria-hidden="true">{key}</kbd>
            {name}
            <span class="figure">{frames}</span>
        </button>
    }
    .into_any()
}

fn editor(project: Project, class: String) -> AnyView {
    let (renamed, removed) = (class.clone(), class.clone());
    let rename = move |event| match event_target_value(&event).trim() {
        "" => event_target::<web_sys::HtmlInputElement>(&event).set_value(&renamed),
        new => project.replace_class(&renamed, Some(new)),
    };
    let remove = move |_| project.replace_class(&removed, None);
    view! {
        <div class="row">
            <input aria-label=tr!("Name of {class}") value=class.clone() on:change=rename />
            <button type="button" class="quiet" aria-label=tr!("Remove {class}") on:click=remove>{tr!("Remove")}</button>
        </div>
    }
    .into_any()
}
