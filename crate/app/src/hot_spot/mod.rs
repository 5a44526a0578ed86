//! The screens of the hot-spot study, one module a step.

use emberlens_protocol::{Study, spot};
use leptos::prelude::*;

use crate::studies::Screens;

pub const SCREENS: Screens = Screens {
    study: Study::HotSpot,
    title: "Hot spot: an alarm from shell video",
    screen: |project, _| {
        project.edit_labels("", |_| {});
        ().into_any()
    },
    examples: |_| ().into_any(),
    is_labelled: |_| false,
    is_used: |_| false,
};

#[derive(Clone, Copy)]
pub struct State {}

impl State {
    pub fn new() -> Self {
        Self {}
    }

    pub fn clear(self) {}

    pub fn receive(self, _event: spot::Event) {}
}
