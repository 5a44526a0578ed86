//! A report's figures, drawn.

use emberlens_protocol::{Member, MemberKind, Report, Trial};
use leptos::prelude::*;

use super::card;
use crate::project::Project;
use crate::text;
use crate::widgets::{Bar, bars, class_chip, class_colour, share};

pub fn headline(report: &Report) -> AnyView {
    let test = report.test;
    let remark = format!("(likely {:.0}–{})", 100.0 * test.low, text::percent(test.high));
    let model = Bar { interval: Some((test.low, test.high)), remark, ..Bar::new("This model", test.accuracy) };
    bars("Held-out frames judged right, with a 90% interval", vec![model, Bar::baseline(test.baseline)])
}

/// A cell of mistakes is a button that sets `picked` to its true and its predicted class.
pub fn confusion(project: Project, report: &Report, picked: RwSignal<Option<(u32, u32)>>) -> AnyView {
    let row = |((truth, counts), class): ((u32, &Vec<u32>), &String)| {
        let total = f64::from(counts.iter().sum::<u32>().max(1));
        let cell = |(predicted, &frames): (u32, &u32)| {
            let (cell, number, right) = (Some((truth, predicted)), text::number(frames as usize), truth == predicted);
            let content = if right || frames == 0 {
                number.into_any()
            } else {
                let name = format!("{number} of {class} taken for {}", report.classes[predicted as usize]);
                let pressed = move || (picked.get() == cell).to_string();
                let toggle = move |_| picked.update(|picked| *picked = cell.filter(|_| *picked != cell));
                view! { <button type="button" aria-label=name aria-pressed=pressed on:click=toggle>{number}</button> }
                    .into_any()
            };
            view! { <td class:right=right style=("--share", share(0.5 * f64::from(frames) / total))>{content}</td> }
        };
        let cells = (0..).zip(counts).map(cell).collect_view();
        view! { <tr><th scope="row">{class_chip(project, class)}</th>{cells}</tr> }
    };
    let headings = report.classes.iter().map(|class| view! { <th scope="col">{class_chip(project, class)}</th> });
    let table = view! {
        <div class="scroller">
            <table class="confusion">
                <thead>
                    <tr>
                        <th></th>
                        <th scope="colgroup" class="hint" colspan=report.classes.len()>"The model said"</th>
                    </tr>
                    <tr><th scope="col" class="hint">"Labelled"</th>{headings.collect_view()}</tr>
                </thead>
                <tbody>{(0..).zip(&report.confusion).zip(&report.classes).map(row).collect_view()}</tbody>
            </table>
        </div>
    };
    card("Confusion matrix", "Held-out frames. Choose a count of mistakes to see those frames below.", table.into_any())
}

pub fn recall(project: Project, report: &Report) -> AnyView {
    let bar = |((class, &recall), counts): ((&String, &Option<f64>), &Vec<u32>)| {
        let remark = recall
            .map_or("none held out".into(), |_| format!("of {}", text::number(counts.iter().sum::<u32>() as usize)));
        Bar { colour: class_colour(project, class), remark, ..Bar::new(class_chip(project, class), recall) }
    };
    let rows = report.classes.iter().zip(&report.recall).zip(&report.confusion).map(bar).collect();
    card(
        "Recall of each class",
        "How often a state is recognised when it occurs.",
        bars("Held-out frames recognised", rows),
    )
}

pub fn members(report: &Report) -> AnyView {
    let bar = |member: &Member| {
        let kind = match member.kind {
            MemberKind::Components => "Pixel components",
            MemberKind::Pretrained => "MobileNet features",
            MemberKind::Cnn => "CNN",
        };
        let name =
            if member.context > 0.0 { format!("{kind}, last {}", text::duration(member.context)) } else { kind.into() };
        let remark =
            if member.weight > 0.0 { format!("weight {}", text::percent(member.weight)) } else { "left out".into() };
        Bar { remark, ..Bar::new(name, member.validation_accuracy) }.muted_if(member.weight == 0.0)
    };
    let chart = bars("Validation frames judged right", report.members.iter().map(bar).collect());
    card("What the model blends", "The candidates were weighed on validation frames, not on the held-out ones.", chart)
}

pub fn trials(report: &Report) -> Option<AnyView> {
    let bar = |trial: &Trial| {
        let remark = format!("error {:.3}{}", trial.validation_error, if trial.chosen { ", chosen" } else { "" });
        Bar { remark, ..Bar::new(text::augment(trial.augment), trial.validation_accuracy) }.muted_if(!trial.chosen)
    };
    let explanation = "The CNN with and without extra images, chosen by its error (Brier score).";
    let chart = || bars("Validation frames judged right", report.trials.iter().map(bar).collect());
    (!report.trials.is_empty()).then(|| card("Did augmentation help?", explanation, chart()))
}
