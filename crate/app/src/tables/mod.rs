//! The parts of the Data and Label steps that every study of tables shares.

mod columns;
mod health;
mod join;
mod preview;
mod rows;

use emberlens_client::{survey, tr};
use emberlens_protocol::{Recipe, Survey};
use futures::FutureExt;
use leptos::prelude::*;

pub use columns::{inputs_card, target_choice};
pub use health::status_cell;
pub use preview::{data_screen, file_list, preview};
pub use rows::rows_card;

use crate::project::Project;
use crate::steps::given_data;
use crate::widgets::{Computed, computed};

/// More would take the page long to draw, and nobody reads them.
const MAX_COLUMNS: usize = 500;

/// The recipe without the settings that cannot change which rows and columns are used.
pub fn table_recipe(project: Project) -> Memo<Recipe> {
    Memo::new(move |_| {
        let Recipe { study, target, inputs, table, .. } = project.recipe.get();
        Recipe { study, target, inputs, table, ..Recipe::default() }
    })
}

/// What a run would train on, kept up to date while the calling screen is shown.
pub fn surveyed(project: Project) -> Computed<Survey> {
    let recipe = table_recipe(project);
    computed(move |control| {
        let (tables, recipe) = (project.tables.get(), recipe.get());
        async move { survey(&tables, &recipe, &control).await }.boxed_local()
    })
}

pub fn given_tables(project: Project, screen: fn(Project) -> AnyView) -> AnyView {
    given_data(
        project,
        |project| !project.tables.read().is_empty(),
        (tr!("No table yet"), tr!("Add a table first.")),
        screen,
    )
}
