//! The Data step for tables: the files, and how each was read.

use emberlens_client::sentences::table::note;
use emberlens_client::{sentence, summarise, tr};
use emberlens_protocol::{ColumnKind, ColumnSummary, Error, Reading, TableError, TableSummary};
use futures::FutureExt;
use leptos::prelude::*;

use super::MAX_COLUMNS;
use crate::project::{Project, Step};
use crate::steps::{skipped, study_choice, without_files};
use crate::text;
use crate::widgets::{
    button, callout, choice, computed, drop_zone, keyed, maybe, reading_fields, sentences, sheet, waiting,
};

pub fn data_screen(project: Project) -> AnyView {
    let add = move |files| project.add_files(files);
    let content = move |none| match none {
        true => without_files(
            project,
            tr!("Drop process tables"),
            tr!("CSV, TSV, aligned text or Excel. Files with the same columns become one table."),
        ),
        false => {
            let chosen = RwSignal::new(0);
            view! {
                <div class="bench">
                    <aside>
                        <h1>{tr!("Data")}</h1>
                        {study_choice(project)}
                        {skipped(project)}
                        {drop_zone("small", tr!("Drop more tables"), tr!("More days, or a log to join to laboratory results"), add)}
                        {file_list(project, chosen)}
                        <a class="button primary onward" href=project.address(Step::Label)>{tr!("Next: choose the target")}</a>
                    </aside>
                    <section class="stage">{preview(project, chosen)}</section>
                </div>
            }
            .into_any()
        }
    };
    keyed(move || project.tables.read().is_empty(), content)
}

/// `chosen` is the place of the table on show.
pub fn file_list(project: Project, chosen: RwSignal<usize>) -> AnyView {
    let names = move || project.tables.read().iter().map(|table| table.info.name.clone()).collect::<Vec<_>>();
    keyed(names, move |names| {
        let last = names.len().saturating_sub(1);
        let row = move |(index, name): (usize, String)| {
            let pressed = move || (chosen.get().min(last) == index).to_string();
            let (label, title) = (text::file_name(&name).to_owned(), name);
            view! { <button type="button" title=title aria-pressed=pressed on:click=move |_| chosen.set(index)>{label}</button> }
        };
        let rows = names.into_iter().enumerate().map(row).collect_view();
        view! { <div class="files" role="group" aria-label=tr!("Tables")>{rows}</div> }.into_any()
    })
}

pub fn preview(project: Project, chosen: RwSignal<usize>) -> AnyView {
    let table = move || project.tables.with(|tables| tables.get(chosen.get()).or(tables.last()).cloned());
    let info = Memo::new(move |_| table().map(|table| table.info).unwrap_or_default());
    let summary = computed(move |control| {
        info.track();
        let table = untrack(table);
        async move { summarise(&table.ok_or(Error::Table(TableError::NoTables))?, &control).await }.boxed_local()
    });
    let reading = Signal::derive(move || info.get().reading);
    let change = move |edit: &dyn Fn(&mut Reading), is_for_all: bool| {
        project.change_reading((!is_for_all).then_some(&info.get_untracked().name), edit);
    };
    let content = move |outcome: Option<Result<std::sync::Arc<TableSummary>, Error>>| match outcome {
        None => waiting(tr!("Reading the table…")),
        Some(Err(error)) => (callout("problem", sentence(&error)), reading_fields(reading, None, change)).into_any(),
        Some(Ok(summary)) => {
            let notes = Some(summary.notes.iter().map(note).collect::<Vec<_>>()).filter(|notes| !notes.is_empty());
            let notes = notes.map(|notes| view! { <div class="callout" role="status">{sentences(notes)}</div> });
            (reading_fields(reading, Some(&summary), change), notes, columns(&summary, change)).into_any()
        }
    };
    let size = move || match summary.is_busy.get() {
        true => Some(tr!("Reading…").into()),
        false => summary.get().map(|summary| {
            format!(
                "{}, {}",
                text::count(summary.rows, tr!("row|rows")),
                text::count(summary.columns.len(), tr!("column|columns"))
            )
        }),
    };
    view! {
        <div class="toolbar">
            <h2>{move || text::file_name(&info.read().name).to_owned()}</h2>
            {maybe(size, |size| view! { <p class="hint summary spread" role="status">{size}</p> }.into_any())}
            {button("quiet", tr!("Remove"), move || project.remove_table(&info.get_untracked().name))}
        </div>
        {keyed(move || summary.outcome.get(), content)}
    }
    .into_any()
}

fn columns(summary: &TableSummary, change: impl Fn(&dyn Fn(&mut Reading), bool) + Copy + 'static) -> AnyView {
    let row = |column: &ColumnSummary| {
        let (name, kind) = (column.name.clone(), column.kind);
        let kinds =
            [(ColumnKind::Number, tr!("Number")), (ColumnKind::Time, tr!("Time")), (ColumnKind::Text, tr!("Text"))];
        let retype = move |kind| {
            let edit = |reading: &mut Reading| {
                reading.kinds.retain(|(known, _)| *known != name);
                reading.kinds.push((name.clone(), kind));
            };
            change(&edit, true);
        };
        let junk = column.junk.iter().map(|(word, count)| format!("{word} ×{count}"));
        let below = (column.below_limit > 0).then(|| tr!("{} below the detection limit", column.below_limit));
        vec![
            column.name.clone().into_any(),
            view! { <span class="hint">{column.unit.clone()}</span> }.into_any(),
            choice(tr!("Type"), kinds.map(|(kind, name)| (kind, name.into())).into(), move || kind, retype),
            view! { {text::number(column.missing)} " " <small>{junk.chain(below).collect::<Vec<_>>().join(", ")}</small> }.into_any(),
            spread(column),
            view! { <div class="hint first">{column.first.join("  ·  ")}</div> }.into_any(),
        ]
    };
    let headings = [tr!("Column"), tr!("Unit"), tr!("Type"), tr!("Missing"), tr!("Values"), tr!("First rows")];
    let rest = summary.columns.len().checked_sub(MAX_COLUMNS).filter(|&rest| rest > 0);
    view! {
        {sheet(tr!("Columns"), &headings, summary.columns.iter().take(MAX_COLUMNS).map(row).collect())}
            {rest.map(|rest| view! { <p class="hint">{tr!("…and {} more.", text::number(rest))}</p> })}
    }
    .into_any()
}

/// A small histogram between the lowest and the highest value, or of the commonest categories.
fn spread(column: &ColumnSummary) -> AnyView {
    let (counts, ends) = match &column.histogram {
        Some(histogram) => {
            let word = |value| match column.kind {
                ColumnKind::Time => text::moment(value, 60.0, f64::MAX),
                _ => text::measure(value),
            };
            (histogram.counts.clone(), tr!("{} to {}", word(histogram.low), word(histogram.high)))
        }
        None => {
            let names: Vec<_> = column.categories.iter().take(3).map(|category| &*category.0).collect();
            (column.categories.iter().map(|category| category.1).collect(), names.join(", "))
        }
    };
    let (most, width) = (f64::from(counts.iter().copied().max().unwrap_or(1)), 80.0 / counts.len().max(8) as f64);
    let bar = |(index, &count): (usize, &u32)| {
        let height = if count == 0 { 0.0 } else { 1.0 + 21.0 * f64::from(count) / most };
        format!("M{:.1} 22v-{height:.1}h{:.1}v{height:.1}z", index as f64 * width, 0.85 * width)
    };
    let bars: String = counts.iter().enumerate().map(bar).collect();
    view! { <span class="spark"><svg viewBox="0 0 80 22" aria-hidden="true"><path d=bars /></svg><small>{ends}</small></span> }
        .into_any()
}
