//! Saving a chart as SVG or PNG, and its data as CSV.

use emberlens_client::tr;
use emberlens_protocol::sheet;
use leptos::prelude::*;

use super::{button, in_report, menu};
use crate::{browser, snapshots};

/// A chart's data under its header.
pub type Rows = Vec<Vec<String>>;

/// Blank if it is unknown.
pub fn exact(value: f64) -> String {
    if value.is_finite() { value.to_string() } else { String::new() }
}

pub fn savable(title: &str, chart: AnyView, data: impl Fn() -> Rows + 'static) -> AnyView {
    saving(title.into(), chart, Box::new(data))
}

fn saving(title: String, chart: AnyView, data: Box<dyn Fn() -> Rows>) -> AnyView {
    if in_report() {
        return chart;
    }
    let (element, label) = (NodeRef::<leptos::html::Div>::new(), tr!("Save the chart “{title}”"));
    let image = |extension: &'static str| {
        let name = format!("{title}.{extension}");
        move || {
            let (Some(chart), name) = (element.get_untracked(), name.clone()) else { return };
            leptos::task::spawn_local(async move {
                let file = match extension {
                    "svg" => snapshots::drawing(&chart).await,
                    _ => snapshots::picture(&chart).await,
                };
                file.iter().for_each(|file| browser::download(file, &name));
            });
        }
    };
    let images = (button("quiet", tr!("Save as SVG"), image("svg")), button("quiet", tr!("Save as PNG"), image("png")));
    let table = move || {
        let cell = |cell: String| if cell.parse::<f64>().is_ok() { cell } else { sheet::text(&cell) };
        let rows = data().into_iter().map(|row| row.into_iter().map(cell).collect());
        browser::download_table(&sheet::csv(rows), &format!("{title}.csv"));
    };
    let icon = view! { <svg viewBox="0 0 24 24" aria-hidden="true"><path d="M12 4v11M7.5 10.5 12 15l4.5-4.5M5 19h14" /></svg> };
    let choices = (images, button("quiet", tr!("Save the data as CSV"), table)).into_any();
    view! { <div class="savable" node_ref=element>{chart} {menu("icon", label, icon.into_any(), choices)}</div> }
        .into_any()
}
