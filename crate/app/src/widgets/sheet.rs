//! Tables. The first cell of each row names it.

use leptos::prelude::*;

use super::{Rows, savable, share};

pub fn sheet(title: &str, headings: &[&str], rows: Vec<Vec<AnyView>>) -> AnyView {
    let row = |cells: Vec<AnyView>| {
        let mut cells = cells.into_iter();
        view! { <tr><th scope="row">{cells.next()}</th>{cells.map(|cell| view! { <td>{cell}</td> }).collect_view()}</tr> }
    };
    let headings = headings.iter().map(|heading| view! { <th scope="col">{heading.to_string()}</th> }).collect_view();
    view! {
        <div class="sheet" tabindex="0">
            <table aria-label=title.to_owned()>
                <thead><tr>{headings}</tr></thead>
                <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

fn with_data(title: &str, headings: &[&str], shown: Vec<Vec<AnyView>>, mut data: Rows) -> AnyView {
    data.insert(0, headings.iter().map(|&heading| heading.into()).collect());
    savable(title, sheet(title, headings, shown), move || data.clone())
}

/// A table of results, which can be saved like a chart.
pub fn figures(title: &str, headings: &[&str], rows: Rows) -> AnyView {
    let shown = rows.iter().map(|row| row.iter().cloned().map(IntoAny::into_any).collect()).collect();
    with_data(title, headings, shown, rows)
}

pub struct Rank {
    pub name: String,
    /// The length of its bar, which stands beside the first cell.
    pub length: f64,
    pub is_muted: bool,
    pub cells: Vec<String>,
}

pub fn ranking(title: &str, headings: &[&str], ranks: Vec<Rank>) -> AnyView {
    let longest = ranks.iter().map(|rank| rank.length).fold(f64::MIN_POSITIVE, f64::max);
    let data = ranks.iter().map(|rank| [&rank.name].into_iter().chain(&rank.cells).cloned().collect()).collect();
    let row = |Rank { name, length, is_muted, cells }| {
        let mut cells = cells.into_iter();
        let bar = view! {
            <span class="measure">
                <span>{cells.next()}</span>
                <span><i class:muted=is_muted style:width=share((length / longest).max(0.0))></i></span>
            </span>
        };
        [name.into_any(), bar.into_any()].into_iter().chain(cells.map(IntoAny::into_any)).collect()
    };
    with_data(title, headings, ranks.into_iter().map(row).collect(), data)
}
