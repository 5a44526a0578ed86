//! Choosing the target and the inputs, and which rows count.

use emberlens_client::sentences::table::{note, unfit};
use emberlens_client::tr;
use emberlens_protocol::{ColumnKind, RowOrder, StretchKind, Survey};
use leptos::prelude::*;

use crate::project::Project;
use crate::text;
use crate::widgets::{
    Axis, Computed, Layer, Plot, Scale, Shape, button, card, check_box, choice, keyed, maybe, optional_number, plot,
    sentences, show,
};

/// Names of the columns that are not times. They outlast a choice that fails, so that it can be undone.
fn column_names(survey: Computed<Survey>) -> Memo<Vec<String>> {
    Memo::new(move |last: Option<&Vec<String>>| match survey.get() {
        Some(survey) => {
            let columns = survey.columns.iter().filter(|column| column.kind != ColumnKind::Time);
            columns.map(|column| column.name.clone()).collect()
        }
        None => last.cloned().unwrap_or_default(),
    })
}

pub fn target_choice(project: Project, survey: Computed<Survey>) -> AnyView {
    let chosen = move || project.recipe.read().target.clone().or(survey.get().map(|survey| survey.target.clone()));
    let choose = move |target: Option<String>| {
        let mut recipe = project.recipe.write();
        (recipe.target, recipe.inputs, recipe.risk.limits, recipe.risk.highest) = (target, None, None, None);
    };
    let start_over = move || {
        choose(None);
        project.recipe.write().table = Default::default();
    };
    let names = column_names(survey);
    let list = move |names: Vec<String>| {
        choice(tr!("Target"), names.into_iter().map(|name| (Some(name.clone()), name)).collect(), chosen, choose)
    };
    let has_failed = move || survey.outcome.read().as_ref().is_some_and(Result::is_err);
    (keyed(move || names.get(), list), show(has_failed, move || button("", tr!("Undo my choices"), start_over)))
        .into_any()
}

pub fn inputs_card(project: Project, survey: Computed<Survey>) -> AnyView {
    let inputs = Memo::new(move |_| {
        let chosen = project.recipe.read().inputs.clone();
        chosen.or_else(|| survey.get().map(|survey| survey.inputs.clone())).unwrap_or_default()
    });
    let (names, filter) = (column_names(survey), RwSignal::new(String::new()));
    let shown = move || {
        let (target, filter) = (survey.get().map(|survey| survey.target.clone()), filter.get().to_lowercase());
        let names = names.get().into_iter();
        names.filter(|name| Some(name) != target.as_ref() && name.to_lowercase().contains(&filter)).collect::<Vec<_>>()
    };
    let set = move |changed: &[String], is_used: bool| {
        let old = inputs.get_untracked();
        let new = names
            .get_untracked()
            .into_iter()
            .filter(|name| if changed.contains(name) { is_used } else { old.contains(name) });
        project.recipe.write().inputs = Some(new.collect());
    };
    let entry = move |name: String| {
        let name = StoredValue::new(name);
        let reason = move || {
            let survey = survey.get()?;
            survey.left_out.iter().find(|left| left.0 == *name.read_value()).map(|left| unfit(left.1))
        };
        let label = view! { <span>{name.get_value()} " " <small>{reason}</small></span> };
        check_box(
            label,
            move || inputs.read().contains(&name.read_value()),
            move |is_used| set(&[name.get_value()], is_used),
        )
    };
    let content = view! {
        <div class="toolbar">
            <input type="search" placeholder=tr!("Find columns") aria-label=tr!("Find columns") bind:value=filter />
            {button("quiet", tr!("Use these"), move || set(&untrack(shown), true))}
            {button("quiet", tr!("Leave these out"), move || set(&untrack(shown), false))}
            {button("quiet", tr!("Automatic"), move || project.recipe.write().inputs = None)}
            <span class="hint spread end" role="status">{move || text::count(inputs.read().len(), tr!("input|inputs"))}</span>
        </div>
        <div class="inputs">{keyed(shown, move |names| names.into_iter().map(entry).collect_view().into_any())}</div>
    };
    let explanation =
        tr!("Leave out whatever will not be known when you predict. Missing cells and spikes are handled for \
                       you, and listed with the results.");
    card(tr!("Inputs"), explanation, content.into_any())
}

pub fn rows_card(project: Project, survey: Computed<Survey>) -> AnyView {
    let content = move |survey: std::sync::Arc<Survey>| {
        let notes = survey.notes.iter().map(note);
        let count = tr!(
            "{} of {} can be learned from.",
            text::number(survey.usable_rows),
            text::count(survey.rows, tr!("row|rows"))
        );
        view! {
            <div class="reading">{order(project, &survey)} {group(project, &survey)} {window(project, &survey)}</div>
            <div class="hint">{sentences([count].into_iter().chain(notes).collect())}</div>
            {stretches(project, &survey)}
        }
        .into_any()
    };
    card(
        tr!("Rows"),
        tr!("Their order decides how they are held out for testing."),
        maybe(move || survey.get(), content),
    )
}

fn order(project: Project, survey: &Survey) -> AnyView {
    let automatic = match (project.recipe.read_untracked().table.in_time_order, survey.order) {
        (_, RowOrder::Timed) => {
            return view! { <p class="hint">{tr!("The rows are sorted by their time column.")}</p> }.into_any();
        }
        (Some(_), _) => tr!("Automatic"),
        (None, RowOrder::InTimeOrder) => tr!("In time order (assumed)"),
        (None, RowOrder::Unordered) => tr!("In no order (assumed)"),
    };
    let options = [(None, automatic), (Some(true), tr!("In time order")), (Some(false), tr!("In no order"))];
    let chosen = move || project.recipe.read().table.in_time_order;
    let options = options.map(|(value, name)| (value, name.into())).into();
    choice(tr!("The rows are"), options, chosen, move |order| project.recipe.write().table.in_time_order = order)
}

fn group(project: Project, survey: &Survey) -> Option<AnyView> {
    let fitting = survey.columns.iter().filter(|column| !column.categories.is_empty() && column.name != survey.target);
    let options = fitting.map(|column| (Some(column.name.clone()), column.name.clone()));
    let options: Vec<_> = [(None, tr!("Nothing").into())].into_iter().chain(options).collect();
    let chosen = move || project.recipe.read().table.group.clone();
    (options.len() > 1).then(|| {
        choice(tr!("Keep together by"), options, chosen, move |group| project.recipe.write().table.group = group)
    })
}

fn window(project: Project, survey: &Survey) -> Option<AnyView> {
    let found = survey.window?;
    let minutes = Signal::derive(move || Some(project.recipe.read().table.window.unwrap_or(found) / 60.0));
    let set = move |minutes: Option<f64>| project.recipe.write().table.window = minutes.map(|minutes| 60.0 * minutes);
    Some(optional_number(tr!("Minutes of log for each result"), "any", minutes, Box::new(set)))
}

fn stretches(project: Project, survey: &Survey) -> Option<AnyView> {
    if survey.stretches.is_empty() {
        return None;
    }
    let trace: Vec<(f64, f64)> = survey.trace.iter().map(|&(row, value)| (f64::from(row) + 1.0, value)).collect();
    let (low, high) =
        trace.iter().fold((f64::MAX, f64::MIN), |(low, high), point| (point.1.min(low), point.1.max(high)));
    let kinds = [
        (StretchKind::Shutdown, tr!("Shutdown"), "var(--faint)"),
        (StretchKind::Calibration, tr!("Calibration"), "var(--class-2)"),
        (StretchKind::Frozen, tr!("Frozen reading"), "var(--class-0)"),
    ];
    let bands = kinds.map(|(kind, name, colour)| {
        let corners = survey.stretches.iter().filter(|stretch| stretch.kind == kind).flat_map(|stretch| {
            let [start, end] = [stretch.start + 1, stretch.end].map(f64::from);
            [(start, low), (start, high), (end, high), (end, low)]
        });
        Layer::new(name, colour, Shape::Area, corners.collect())
    });
    let layers = bands.into_iter().filter(|band| !band.points.is_empty());
    let chart = plot(Plot {
        title: tr!("Stretches in which the plant or its analyser was not working").into(),
        across: Axis::new(tr!("Row"), Scale::Count),
        up: Axis::new(&survey.target, Scale::Linear),
        layers: layers.chain([Layer::new("", "var(--accent)", Shape::Line, trace)]).collect(),
        size: (1140.0, 220.0),
    });
    let kept = move || project.recipe.read().table.keep_stretches;
    let keep = check_box(tr!("Learn from these stretches too"), kept, move |keep| {
        project.recipe.write().table.keep_stretches = keep
    });
    Some((chart, keep).into_any())
}
