//! Buttons, fields and small marks.

use emberlens_client::tr;
use leptos::prelude::*;

use crate::text;

/// Sentences listed before the rest are only counted.
const MAX_SENTENCES: usize = 200;

pub fn button(style: &'static str, label: impl Into<String>, action: impl Fn() + 'static) -> AnyView {
    plain_button(style, label.into(), Signal::stored(true), Box::new(action))
}

pub fn button_when(
    style: &'static str,
    label: impl Into<String>,
    enabled: impl Fn() -> bool + Send + Sync + 'static,
    action: impl Fn() + 'static,
) -> AnyView {
    plain_button(style, label.into(), Signal::derive(enabled), Box::new(action))
}

fn plain_button(style: &'static str, label: String, enabled: Signal<bool>, action: Box<dyn Fn()>) -> AnyView {
    let disabled = move || !enabled.get();
    view! { <button type="button" class=style disabled=disabled on:click=move |_| action()>{label}</button> }.into_any()
}

/// A few buttons side by side, one of them pressed.
pub fn segments<Value: Copy + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    options: Vec<(Value, impl Into<String>)>,
    chosen: Signal<Value>,
    choose: impl Fn(Value) + Copy + 'static,
) -> AnyView {
    let buttons = options.into_iter().map(|(value, name)| {
        segment(name.into(), Signal::derive(move || chosen.get() == value), Box::new(move || choose(value)))
    });
    view! { <div class="segments" role="group" aria-label=label>{buttons.collect::<Vec<_>>()}</div> }.into_any()
}

fn segment(name: String, pressed: Signal<bool>, press: Box<dyn Fn()>) -> AnyView {
    let pressed = move || pressed.get().to_string();
    view! { <button type="button" aria-pressed=pressed on:click=move |_| press()>{name}</button> }.into_any()
}

pub fn check_box(
    label: impl IntoAny,
    checked: impl Fn() -> bool + Send + Sync + 'static,
    set: impl Fn(bool) + 'static,
) -> AnyView {
    let (checked, set): (_, Box<dyn Fn(bool)>) = (Signal::derive(checked), Box::new(set));
    view! {
        <label class="check">
            <input type="checkbox" prop:checked=checked on:change=move |event| set(event_target_checked(&event)) />
            {label.into_any()}
        </label>
    }
    .into_any()
}

/// A labelled drop-down list.
pub fn choice<Value: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    options: Vec<(Value, String)>,
    chosen: impl Fn() -> Value + Send + Sync + 'static,
    choose: impl Fn(Value) + 'static,
) -> AnyView {
    let (values, names): (Vec<Value>, Vec<String>) = options.into_iter().unzip();
    let offered = values.clone();
    let index = Signal::derive(move || {
        let chosen = chosen();
        offered.iter().position(|value| *value == chosen)
    });
    select(label, names, index, Box::new(move |index| values.get(index).cloned().map_or((), &choose)))
}

fn select(
    label: &'static str,
    names: Vec<String>,
    chosen: Signal<Option<usize>>,
    choose: Box<dyn Fn(usize)>,
) -> AnyView {
    let element = NodeRef::<leptos::html::Select>::new();
    Effect::new(move |_| {
        element.get().map(|list| list.set_selected_index(chosen.get().map_or(-1, |index| index as i32)))
    });
    let change = move |event| choose(event_target::<web_sys::HtmlSelectElement>(&event).selected_index() as usize);
    let options = names.into_iter().map(|name| view! { <option>{name}</option> }).collect_view();
    view! {
        <label class="field">
            <span>{label}</span>
            <select node_ref=element aria-label=label on:change=change>{options}</select>
        </label>
    }
    .into_any()
}

/// A labelled number, which is `None` while the field is blank. `step` is 1 for whole numbers.
pub fn optional_number(
    label: &'static str,
    step: &'static str,
    value: Signal<Option<f64>>,
    set: Box<dyn Fn(Option<f64>)>,
) -> AnyView {
    let shown = move || value.get().map(|value| value.to_string()).unwrap_or_default();
    let change = move |event| {
        set(event_target_value(&event).parse().ok().filter(|value: &f64| value.is_finite()));
        // What was typed may have been rounded back to the old value, which no signal would report.
        event_target::<web_sys::HtmlInputElement>(&event).set_value(&untrack(shown));
    };
    view! {
        <label class="field">
            <span>{label}</span>
            <input type="number" min="0" step=step placeholder=tr!("Automatic") prop:value=shown on:change=change />
        </label>
    }
    .into_any()
}

pub fn card(title: &'static str, explanation: impl IntoAny, content: AnyView) -> AnyView {
    view! {
        <section class="card" aria-label=title>
            <div><h2>{title}</h2><p class="hint">{explanation.into_any()}</p></div>
            {content}
        </section>
    }
    .into_any()
}

/// `tone` is empty, `warning` or `problem`.
pub fn callout(tone: &'static str, sentence: impl Into<String>) -> AnyView {
    let role = if tone == "problem" { "alert" } else { "status" };
    view! { <p class=format!("callout {tone}") role=role>{sentence.into()}</p> }.into_any()
}

/// A list that scrolls once it is long.
pub fn sentences(mut all: Vec<String>) -> AnyView {
    if all.len() > MAX_SENTENCES {
        let rest = tr!("…and {} more.", text::number(all.len() - MAX_SENTENCES));
        all.splice(MAX_SENTENCES.., [rest]);
    }
    let may_scroll = (all.len() > 2).then_some("0");
    let lines = all.into_iter().map(|line| view! { <li>{line}</li> }).collect_view();
    view! { <ul class="sentences" tabindex=may_scroll>{lines}</ul> }.into_any()
}

/// What stands in square brackets is drawn as a key.
pub fn key_hint(hint: &'static str) -> AnyView {
    let part = |(index, words): (usize, &'static str)| match index % 2 {
        0 => words.into_any(),
        _ => view! { <kbd>{words}</kbd> }.into_any(),
    };
    view! { <p class="hint keys">{hint.split(['[', ']']).enumerate().map(part).collect_view()}</p> }.into_any()
}

pub fn simulated_mark() -> AnyView {
    view! { <span class="mark" title=tr!("Made by a simulator, not recorded at a plant")>{tr!("Simulated")}</span> }
        .into_any()
}

pub fn waiting(what: &'static str) -> AnyView {
    view! { <p class="waiting" role="status">{what}</p> }.into_any()
}

/// Stands in for a screen that has nothing to show yet, and points to the step that would change that.
pub fn empty_state(title: &'static str, advice: &'static str, link: &'static str, address: String) -> AnyView {
    view! {
        <div class="empty">
            <h1>{title}</h1>
            <p class="lead">{advice}</p>
            <a class="button primary" href=address>{link}</a>
        </div>
    }
    .into_any()
}
