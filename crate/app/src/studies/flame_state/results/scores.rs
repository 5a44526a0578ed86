//! A report's figures, drawn.

use emberlens_client::tr;
use emberlens_protocol::flame::{self, Member, MemberKind, Trial};

use leptos::prelude::*;

use crate::studies::flame_state::names;
use crate::text;
use crate::widgets::{Bar, bars, card};

pub fn members(report: &flame::Report) -> AnyView {
    let bar = |member: &Member| {
        let kind = match member.kind {
            MemberKind::Components => tr!("Pixel components"),
            MemberKind::Pretrained => tr!("MobileNet features"),
            MemberKind::Cnn => "CNN",
        };
        let name =
            if member.context > 0.0 { tr!("{kind}, last {}", text::duration(member.context)) } else { kind.into() };
        let remark =
            if member.weight > 0.0 { tr!("weight {}", text::percent(member.weight)) } else { tr!("left out").into() };
        Bar { remark, ..Bar::new(name, member.validation_accuracy) }.muted_if(member.weight == 0.0)
    };
    let chart = bars(tr!("Validation frames judged right"), report.members.iter().map(bar).collect());
    card(
        tr!("What the model blends"),
        tr!("The candidates were weighed on validation frames, not on the held-out ones."),
        chart,
    )
}

pub fn trials(report: &flame::Report) -> Option<AnyView> {
    let bar = |trial: &Trial| {
        let remark = tr!("error {:.3}{}", trial.validation_error, if trial.chosen { tr!(", chosen") } else { "" });
        Bar { remark, ..Bar::new(names::augment(trial.augment), trial.validation_accuracy) }.muted_if(!trial.chosen)
    };
    let explanation = tr!("The CNN with and without extra images, chosen by its error (Brier score).");
    let chart = || bars(tr!("Validation frames judged right"), report.trials.iter().map(bar).collect());
    (!report.trials.is_empty()).then(|| card(tr!("Did augmentation help?"), explanation, chart()))
}
