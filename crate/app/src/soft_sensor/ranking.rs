//! Tables of figures in the target's own unit.

use leptos::prelude::*;

use crate::widgets::share;

pub struct Rank {
    pub name: String,
    /// Of its bar, which stands beside the first cell.
    pub length: f64,
    pub is_muted: bool,
    pub cells: Vec<String>,
}

/// The first cell of each row names it.
pub fn sheet(headings: &[&str], rows: Vec<Vec<AnyView>>) -> AnyView {
    let row = |cells: Vec<AnyView>| {
        let mut cells = cells.into_iter();
        view! { <tr><th scope="row">{cells.next()}</th>{cells.map(|cell| view! { <td>{cell}</td> }).collect_view()}</tr> }
    };
    let headings = headings.iter().map(|heading| view! { <th scope="col">{heading.to_string()}</th> }).collect_view();
    view! {
        <div class="sheet">
            <table><thead><tr>{headings}</tr></thead><tbody>{rows.into_iter().map(row).collect_view()}</tbody></table>
        </div>
    }
    .into_any()
}

pub fn ranking(headings: &[&str], ranks: Vec<Rank>) -> AnyView {
    let longest = ranks.iter().map(|rank| rank.length).fold(f64::MIN_POSITIVE, f64::max);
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
    sheet(headings, ranks.into_iter().map(row).collect())
}
