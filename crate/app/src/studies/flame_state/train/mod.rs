//! The Train step.

pub mod generate;
mod select;
mod settings;
mod stages;

use emberlens_client::tr;
use leptos::prelude::*;

use crate::project::Project;
use crate::steps::training_page;
use crate::text;

pub fn screen(project: Project) -> AnyView {
    let summary = move || {
        let stats = project.stats.read();
        let classes = stats.classes.iter().filter(|&&frames| frames > 0).count();
        tr!(
            "{} in {}",
            text::count(stats.frames - stats.unlabelled, tr!("labelled frame|labelled frames")),
            text::count(classes, tr!("class|classes"))
        )
    };
    let advice =
        tr!("A quick model comes first, and you can use it while the rest of the run goes on. Keep this tab open.");
    training_page(project, summary.into_any(), advice, settings::settings, stages::stages(project))
}
