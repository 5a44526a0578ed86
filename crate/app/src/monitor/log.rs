//! The event log, the latest entry first.

use emberlens_client::{NamedBlob, tr, zip};
use emberlens_monitor::{Entry, LogEvent};
use emberlens_protocol::sheet;
use leptos::prelude::*;

use super::{Monitor, words};
use crate::browser;
use crate::storage::records::SnapshotRecord;
use crate::widgets::{button, framed, image, menu, outline, show};

/// Entries listed at first, and added by each request for more.
const PAGE: usize = 30;

type Logged = Entry<SnapshotRecord>;

fn snapshot_name(entry: &Logged) -> Option<String> {
    entry.snapshot.as_ref().map(|_| format!("event-{}-{}.jpg", entry.number, words::file_time(entry.time)))
}

fn table<'a>(entries: impl Iterator<Item = &'a Logged>) -> String {
    let row = |entry: &Logged| {
        let (event, detail) = words::event(&entry.event);
        let universal = js_sys::Date::new(&entry.time.into()).to_json().as_string().unwrap_or_default();
        let snapshot = snapshot_name(entry).unwrap_or_default();
        vec![words::local_time(entry.time), universal, event.into(), sheet::text(&detail), snapshot]
    };
    let header = ["time", "time (UTC)", "event", "detail", "snapshot"].map(String::from).into();
    sheet::csv([header].into_iter().chain(entries.map(row)))
}

fn line(monitor: Monitor, Entry { time, event, snapshot, .. }: Logged) -> impl IntoView {
    let is_raised = matches!(event, LogEvent::Raised(_) | LogEvent::Failed(_));
    let (event, detail) = words::event(&event);
    // A shell is labelled on video, which a snapshot is not.
    let sending = snapshot.clone().filter(|_| !untrack(|| monitor.watches_shell())).map(|snapshot| {
        button("quiet", tr!("Label this frame"), move || monitor.send(snapshot.jpeg.clone(), time, "jpg"))
    });
    let picture = snapshot.map(|SnapshotRecord { jpeg, area, boxes }| {
        let boxes: Vec<_> = boxes.into_iter().map(|bounds| outline("drawn", bounds.grown(4.0))).collect();
        framed(area, image(jpeg, tr!("Snapshot")), boxes.into_any())
    });
    view! {
        <li class:raised=is_raised>
            <div>
                <p><strong>{event}</strong> " " {detail}</p>
                <p class="hint figure">{words::local_time(time)} {sending}</p>
            </div>
            {picture}
        </li>
    }
}

pub fn log(monitor: Monitor) -> AnyView {
    let (project, listed) = (monitor.project, RwSignal::new(PAGE));
    let log = project.monitoring.log;
    let latest = move || Vec::from_iter(log.read().entries().iter().rev().take(listed.get()).cloned());
    let csv = move || table(log.read_untracked().entries().iter());
    let with_snapshots = move || {
        let file = |entry: &Logged| Some(NamedBlob { name: snapshot_name(entry)?, blob: entry.snapshot.clone()?.jpeg });
        let table = NamedBlob { name: "monitor-log.csv".into(), blob: browser::blob(csv().as_bytes(), "text/csv") };
        let files = log.read_untracked().entries().iter().filter_map(file).chain([table]).collect();
        project.spawn(async move {
            zip(files)
                .await
                .map_or_else(|error| monitor.show_error(error), |all| browser::download(&all, "monitor-log.zip"));
        });
    };
    let clear = move || {
        if browser::confirm(tr!("Delete every entry of the log, with its snapshots?")) {
            project.clear_log();
        }
    };
    let more =
        (button("quiet", tr!("Download with snapshots"), with_snapshots), button("quiet", tr!("Clear the log"), clear));
    view! {
        <section class="log" aria-label=tr!("Event log")>
            <div class="heading">
                <h2 class="spread">{tr!("Event log")}</h2>
                {button("quiet", tr!("Download the log"), move || browser::download_table(&csv(), "monitor-log.csv"))}
                {menu("quiet", tr!("More").into(), tr!("More").into_any(), more.into_any())}
            </div>
            <div class="entries" tabindex="0" role="group" aria-label=tr!("Entries")>
                <ul>
                    <For each=latest key=|entry| (entry.number, entry.snapshot.is_some()) children=move |entry| line(monitor, entry) />
                </ul>
                {show(move || log.read().entries().is_empty(), || view! { <p class="hint">{tr!("Nothing has happened yet.")}</p> }.into_any())}
                {show(move || log.read().entries().len() > listed.get(), move || button("quiet", tr!("Show earlier entries"), move || *listed.write() += PAGE))}
            </div>
        </section>
    }
    .into_any()
}
