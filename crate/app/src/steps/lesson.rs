//! A stage's note on what is happening, with its formula and paper.

use emberlens_client::tr;
use leptos::prelude::*;

use crate::lab;
use crate::screens::{Lesson, Screens};

pub fn formulas(lesson: &Lesson) -> AnyView {
    let part = |part: &'static str| match part.split_once('[') {
        Some((before, small)) => match before.strip_suffix('^') {
            Some(before) => view! { {before}<sup>{small}</sup> }.into_any(),
            None => view! { {before.trim_end_matches('_')}<sub>{small}</sub> }.into_any(),
        },
        None => part.into_any(),
    };
    let line = |line: &&'static str| view! { <p class="formula">{line.split(']').map(part).collect_view()}</p> };
    lesson.formulas.iter().map(line).collect_view().into_any()
}

pub fn note(screens: &Screens, lesson: &Lesson) -> AnyView {
    view! {
        <details class="lesson">
            <summary>{tr!("What is happening")}</summary>
            <p>{lesson.explanation}</p>
            {formulas(lesson)}
            <p class="hint">
                <cite lang="en">{screens.paper}</cite> " · "
                <a href=lab::address(screens.study) target="_blank">{tr!("Lab sheet")}</a>
            </p>
        </details>
    }
    .into_any()
}
