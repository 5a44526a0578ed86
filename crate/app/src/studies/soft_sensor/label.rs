//! The Label step: the target, the inputs, and how pictures meet their readings.

use std::sync::Arc;

use emberlens_client::soft_sensor::plan;
use emberlens_client::soft_sensor::sentences::{date, grouped_notes, holdout, timing};
use emberlens_client::{summarise, tr};
use emberlens_protocol::sensor::{DataPreview, Oxygen, describes_files};
use emberlens_protocol::{ColumnKind, ColumnSummary, Error, TableError, class_key};
use futures::FutureExt;
use leptos::prelude::*;

use super::has_pictures;
use super::trace::{GAP, axis, unbroken};
use crate::project::{Project, Step};
use crate::steps::fractional;
use crate::tables::{inputs_card, rows_card, surveyed, target_choice};
use crate::text;
use crate::widgets::{
    Axis, Computed, Layer, Plot, Scale, Shape, card, check_box, choice, computed, keyed, maybe, optional_number, plot,
    sentences, show, waiting,
};

/// Percent of oxygen: the usual reference for solid fuels.
const DEFAULT_REFERENCE: f64 = 6.0;

/// What a run would train on, kept up to date while the calling screen is shown.
fn planned(project: Project) -> Computed<DataPreview> {
    computed(move |control| {
        let (tables, recipe) = (project.tables.get(), project.recipe.get());
        let sources = (!project.file_task.is_busy()).then(|| project.library.read().sources().to_vec());
        async move {
            let Some(sources) = sources else { return std::future::pending().await };
            plan(&sources, &tables, &recipe, &control).await
        }
        .boxed_local()
    })
}

fn numeric(columns: &[ColumnSummary]) -> impl Iterator<Item = String> {
    columns.iter().filter(|column| column.kind == ColumnKind::Number).map(|column| column.name.clone())
}

/// The measured columns of the tables that name the pictures.
fn listed_columns(project: Project) -> Computed<Vec<String>> {
    computed(move |control| {
        let tables = if has_pictures(project) { project.tables.get() } else { Vec::new() };
        async move {
            let mut names = Vec::new();
            for table in &tables {
                let columns = summarise(table, &control).await?.columns;
                if columns.iter().any(|column| class_key(&column.name) == "file") {
                    let new: Vec<_> =
                        numeric(&columns).filter(|name| !describes_files(name) && !names.contains(name)).collect();
                    names.extend(new);
                }
            }
            Ok(names)
        }
        .boxed_local()
    })
}

pub fn screen(project: Project) -> AnyView {
    let (plan, listed) = (planned(project), listed_columns(project));
    let cards = move |listed: Option<Vec<String>>| match listed {
        None => waiting(tr!("Reading the tables…")),
        Some(columns) if columns.is_empty() => of_log(project, plan),
        Some(columns) => of_listing(project, plan, columns),
    };
    let columns = move || Some(listed.outcome.get()?.map_or(Vec::new(), |columns| columns.to_vec()));
    view! {
        <div class="page sensor">
            <div class="heading">
                <h1>{tr!("Label")}</h1>
                <a class="button primary" href=project.address(Step::Train)>{tr!("Next: train")}</a>
            </div>
            {keyed(columns, cards)}
        </div>
    }
    .into_any()
}

fn of_log(project: Project, plan: Computed<DataPreview>) -> AnyView {
    let survey = surveyed(project);
    let columns = move || Some(numeric(&survey.get()?.columns).collect());
    // Beside pictures, a log may hold nothing but times and readings.
    let is_bare = move || {
        let has_no_inputs = matches!(*survey.outcome.read(), Some(Err(Error::Table(TableError::NoInputs { .. }))));
        has_no_inputs && has_pictures(project) && project.recipe.read().inputs.is_none()
    };
    let fields = (
        show(move || !is_bare(), move || target_choice(project, survey)),
        maybe(columns, move |columns| oxygen(project, columns)),
    );
    view! {
        {target_card(fields.into_any(), plan)}
        {show(move || has_pictures(project), move || timing_card(project, plan))}
        {show(move || !is_bare(), move || (inputs_card(project, survey), rows_card(project, survey)).into_any())}
    }
    .into_any()
}

fn of_listing(project: Project, plan: Computed<DataPreview>, columns: Vec<String>) -> AnyView {
    let target =
        Memo::new(move |_| project.recipe.read().target.clone().or(plan.get().map(|plan| plan.target.clone())));
    let choose = move |target| {
        let mut recipe = project.recipe.write();
        (recipe.target, recipe.inputs) = (target, None);
    };
    let options = columns.iter().map(|name| (Some(name.clone()), name.clone())).collect();
    let fields = (choice(tr!("Target"), options, move || target.get(), choose), oxygen(project, columns.clone()));
    let entry = move |name: &String| {
        let name = StoredValue::new(name.clone());
        let is_used = move || project.recipe.read().inputs.iter().flatten().any(|input| *input == *name.read_value());
        check_box(name.get_value(), is_used, move |is_used| {
            let mut recipe = project.recipe.write();
            let inputs = recipe.inputs.get_or_insert_default();
            inputs.retain(|input| *input != *name.read_value());
            inputs.extend(is_used.then(|| name.get_value()));
        })
    };
    let inputs = (columns.len() > 1).then(|| {
        let list = move |target: Option<String>| {
            let others = columns.iter().filter(|&name| Some(name) != target.as_ref());
            view! { <div class="inputs">{others.map(entry).collect_view()}</div> }.into_any()
        };
        let explanation = tr!("The pictures are always used. Add a column only if it will be known when you predict.");
        card(tr!("Further inputs"), explanation, keyed(move || target.get(), list))
    });
    (target_card(fields.into_any(), plan), inputs).into_any()
}

fn target_card(fields: AnyView, plan: Computed<DataPreview>) -> AnyView {
    let summary = |plan: Arc<DataPreview>| {
        let bands = (!plan.bands.is_empty()).then(|| tr!("Each sample has the bands {}.", plan.bands.join(", ")));
        let stretches = unbroken(&Vec::from_iter(plan.readings.iter().map(|point| point.0)));
        let line = stretches.into_iter().flat_map(|stretch| plan.readings[stretch].iter().copied().chain([GAP]));
        let chart = plot(Plot {
            title: tr!("The readings to learn from").into(),
            x_axis: axis(plan.axis),
            y_axis: Axis::new(text::with_unit(&plan.target, plan.unit.as_deref()), Scale::Linear),
            layers: vec![Layer::new("", "var(--accent)", Shape::Line, line.collect())],
            size: (1140.0, 250.0),
        });
        let said = [holdout(&plan.split)].into_iter().chain(bands).chain(grouped_notes(&plan.notes));
        view! { {chart} <div class="hint">{sentences(said.collect())}</div> }.into_any()
    };
    let content = view! {
        <div class="reading wide">{fields}</div>
        {plan.given(tr!("Gathering the samples…"), move || maybe(move || plan.get(), summary))}
    };
    card(tr!("Target"), tr!("The measured number that the model will predict."), content.into_any())
}

fn oxygen(project: Project, columns: Vec<String>) -> AnyView {
    let chosen = Memo::new(move |_| project.recipe.read().sensor.oxygen.clone());
    let options = columns.into_iter().map(|name| (Some(name.clone()), tr!("By the oxygen in “{name}”")));
    let options = [(None, tr!("No: as measured").into())].into_iter().chain(options).collect();
    let reference = Signal::derive(move || chosen.get().map(|oxygen| oxygen.reference));
    let set = move |column: Option<String>, reference: Option<f64>| {
        let reference = reference.unwrap_or(DEFAULT_REFERENCE);
        project.recipe.write().sensor.oxygen = column.map(|column| Oxygen { column, reference });
    };
    let column = move || chosen.get().map(|oxygen| oxygen.column);
    let level = move || {
        optional_number(
            tr!("Reference oxygen (%)"),
            "any",
            reference,
            Box::new(move |level| set(untrack(column), level)),
        )
    };
    let list = choice(tr!("Correct to a reference oxygen level"), options, column, move |column| {
        set(column, reference.get_untracked())
    });
    (list, show(move || chosen.read().is_some(), level)).into_any()
}

/// The log's time at the first frame.
pub fn start_field(start: Signal<Option<f64>>, set: impl Fn(Option<f64>) + 'static) -> AnyView {
    let shown = move || start.get().map(|start| date(start).replace(' ', "T")).unwrap_or_default();
    let change = move |event| {
        let seconds = event_target::<web_sys::HtmlInputElement>(&event).value_as_number() / 1000.0;
        set(Some(seconds).filter(|seconds| seconds.is_finite()));
    };
    view! {
        <label class="field">
            <span>{tr!("Time of the first frame")}</span>
            <input type="datetime-local" step="1" prop:value=shown on:change=change />
        </label>
    }
    .into_any()
}

fn timing_card(project: Project, plan: Computed<DataPreview>) -> AnyView {
    let recipe = project.recipe;
    let content = view! {
        <div class="reading wide">
            {start_field(Signal::derive(move || recipe.read().sensor.start), move |start| recipe.write().sensor.start = start)}
            {fractional(recipe, tr!("Analyser's delay (s)"), |recipe| &mut recipe.sensor.delay)}
        </div>
        <p role="status">{move || plan.get()?.timing.as_ref().map(timing)}</p>
    };
    let explanation =
        tr!("A blank field is taken from the files' names, or estimated by sliding the pictures along the log.");
    card(tr!("Joining pictures to the log"), explanation, content.into_any())
}
