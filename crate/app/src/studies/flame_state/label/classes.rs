//! The list of classes: applying, adding, renaming and removing them.

use emberlens_client::{sentence, tr};
use emberlens_protocol::{Error, flame, limits};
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
        Some(index) => project.classes.read_untracked().get(index).cloned().map(Some),
        None => Some(None),
    }
}

/// `editing` is true while the classes are being renamed.
pub fn panel(project: Project, editing: RwSignal<bool>, assign: Assign, can_assign: Signal<bool>) -> AnyView {
    let is_editing = move || editing.get() && !project.classes.read().is_empty();
    let list = move |classes: Option<Vec<String>>| {
        let Some(classes) = classes else { return editors(project) };
        if classes.is_empty() {
            return button("offer", tr!("Use forward, normal and back"), move || {
                project.add_classes(&crate::studies::flame_state::states().map(|(_, name)| name))
            });
        }
        let excess = (classes.len() > limits::CLASSES).then(|| {
            callout("warning", sentence(&Error::Flame(flame::Error::TooManyClasses { classes: classes.len() as u32 })))
        });
        let listed = classes.into_iter().take(limits::CLASSES).enumerate().map(Some).chain([None]);
        let rows: Vec<AnyView> = listed.map(|class| assigner(project, class, assign, can_assign)).collect();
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
            {keyed(move || (!is_editing()).then(|| project.classes.get()), list)}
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
    let (index, label) = class.unzip();
    let key = Some(index.map_or(0, |index| index + 1)).filter(|&key| key < 10);
    let frames = move || {
        let stats = project.stats.read();
        text::number(index.map_or(stats.unlabelled, |index| stats.classes.get(index).copied().unwrap_or(0)))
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

/// Each class with a number that it keeps when it is renamed.
fn numbered(before: &[(usize, String)], classes: &[String]) -> Vec<(usize, String)> {
    let mut fresh = before.iter().map(|(number, _)| number + 1).max().unwrap_or(0)..;
    let number = |(index, class): (usize, &String)| {
        let renamed = before.get(index).filter(|(_, old)| !classes.contains(old));
        let known = before.iter().find(|(_, old)| old == class).or(renamed).map(|(number, _)| *number);
        (known.or_else(|| fresh.next()).unwrap_or_default(), class.clone())
    };
    classes.iter().take(limits::CLASSES).enumerate().map(number).collect()
}

/// A row stays in place when any class is renamed, so the field that the user has moved to keeps the focus.
fn editors(project: Project) -> AnyView {
    let classes =
        Memo::new(move |before: Option<&Vec<_>>| numbered(before.map_or(&[], Vec::as_slice), &project.classes.read()));
    let numbers = move || Vec::from_iter(classes.read().iter().map(|(number, _)| *number));
    let row = move |number: usize| {
        let name = move || classes.read().iter().find(|class| class.0 == number).map(|class| class.1.clone());
        editor(project, Memo::new(move |_| name().unwrap_or_default()))
    };
    view! { <div class="classes"><For each=numbers key=|number| *number children=row /></div> }.into_any()
}

fn editor(project: Project, name: Memo<String>) -> AnyView {
    let rename = move |event| match event_target_value(&event).trim() {
        "" => event_target::<web_sys::HtmlInputElement>(&event).set_value(&name.get_untracked()),
        new => project.replace_class(&name.get_untracked(), Some(new)),
    };
    let remove = move |_| project.replace_class(&name.get_untracked(), None);
    let labels = move || {
        let class = name.get();
        (tr!("Name of {class}"), tr!("Remove {class}"))
    };
    view! {
        <div class="row">
            <input aria-label=move || labels().0 prop:value=name on:change=rename />
            <button type="button" class="quiet" aria-label=move || labels().1 on:click=remove>{tr!("Remove")}</button>
        </div>
    }
    .into_any()
}
