//! The screens of the soft-sensor study, one module a step.

use emberlens_protocol::{Study, sensor};
use leptos::prelude::*;

use crate::studies::Screens;

pub const SCREENS: Screens = Screens {
    study: Study::SoftSensor,
    title: "Soft sensor: a number",
    screen: |_, _| ().into_any(),
    examples: |_| ().into_any(),
    is_labelled: |_| false,
    is_used: |_| false,
};

/// What the study shows but does not store.
#[derive(Clone, Copy)]
pub struct State {}

impl State {
    pub fn new() -> Self {
        Self {}
    }

    /// At the start of a training run.
    pub fn clear(self) {}

    pub fn receive(self, _event: sensor::Event) {}
}
