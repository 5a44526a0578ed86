//! A classifier's scores, drawn.

use emberlens_client::tr;
use emberlens_protocol::TestScore;
use leptos::prelude::*;

use super::{Bar, Legend, bars, in_report, savable, share};
use crate::text;

pub fn accuracy_bars(axis: &'static str, test: TestScore) -> AnyView {
    let remark = tr!("(likely {:.0}–{})", 100.0 * test.low, text::percent(test.high));
    let model = Bar { interval: Some((test.low, test.high)), remark, ..Bar::new(tr!("This model"), test.accuracy) };
    let nearest =
        test.nearest_in_time.map(|nearest| Bar::new(tr!("Guessing the nearest in time"), nearest).muted_if(true));
    bars(axis, [model, Bar::baseline(test.baseline)].into_iter().chain(nearest).collect())
}

/// With `picked`, a cell of mistakes is a button that sets it to the cell's true and its predicted class.
pub fn confusion_table(
    legend: &Legend,
    confusion: &[Vec<u32>],
    picked: Option<RwSignal<Option<(u32, u32)>>>,
) -> AnyView {
    let row = |(truth, counts): (u32, &Vec<u32>)| {
        let total = f64::from(counts.iter().sum::<u32>().max(1));
        let cell = |(predicted, &count): (u32, &u32)| {
            let (cell, number, right) = (Some((truth, predicted)), text::number(count as usize), truth == predicted);
            let content = match picked.filter(|_| !right && count > 0 && !in_report()) {
                None => number.into_any(),
                Some(picked) => {
                    let [truth, predicted] = [truth, predicted].map(|class| legend.name(class as usize));
                    let name = tr!("{number} of {truth} taken for {predicted}");
                    let pressed = move || (picked.get() == cell).to_string();
                    let toggle = move |_| picked.update(|picked| *picked = cell.filter(|_| *picked != cell));
                    view! { <button type="button" aria-label=name aria-pressed=pressed on:click=toggle>{number}</button> }
                        .into_any()
                }
            };
            view! { <td class:right=right style=("--share", share(0.5 * f64::from(count) / total))>{content}</td> }
        };
        let cells = (0..).zip(counts).map(cell).collect_view();
        view! { <tr><th scope="row">{legend.chip(truth as usize)}</th>{cells}</tr> }
    };
    let headings = (0..confusion.len()).map(|class| view! { <th scope="col">{legend.chip(class)}</th> });
    let names = (0..confusion.len()).map(|class| legend.name(class));
    let counts = names
        .clone()
        .zip(confusion)
        .map(|(name, counts)| [name].into_iter().chain(counts.iter().map(u32::to_string)).collect());
    let header = [tr!("Labelled").into()].into_iter().chain(names).collect();
    let data: Vec<_> = [header].into_iter().chain(counts).collect();
    let table = view! {
        <div class="scroller" tabindex="0">
            <table class="confusion">
                <thead>
                    <tr>
                        <td class="corner"></td>
                        <th scope="colgroup" class="hint" colspan=confusion.len()>{tr!("The model said")}</th>
                    </tr>
                    <tr><th scope="col" class="hint">{tr!("Labelled")}</th>{headings.collect_view()}</tr>
                </thead>
                <tbody>{(0..).zip(confusion).map(row).collect_view()}</tbody>
            </table>
        </div>
    };
    savable(tr!("Confusion matrix"), table.into_any(), move || data.clone())
}

/// `confusion` counts each sample `repeats` times.
pub fn recall_bars(legend: &Legend, confusion: &[Vec<u32>], repeats: u32) -> AnyView {
    let bar = |(class, counts): (usize, &Vec<u32>)| {
        let total: u32 = counts.iter().sum();
        let recall = counts.get(class).filter(|_| total > 0).map(|&right| f64::from(right) / f64::from(total));
        let samples = text::number(total.div_ceil(repeats.max(1)) as usize);
        let remark = recall.map_or(tr!("none held out").into(), |_| tr!("of {samples}"));
        Bar { colour: Some(legend.colour(class)), remark, ..Bar::new(legend.name(class), recall) }
    };
    bars(tr!("Recognised when held out"), confusion.iter().enumerate().map(bar).collect())
}
