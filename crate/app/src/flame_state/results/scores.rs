//! A report's figures, drawn.

use emberlens_protocol::{FlameReport, Member, MemberKind, Trial};
use leptos::prelude::*;

use crate::text;
use crate::widgets::card;
use crate::widgets::{Bar, bars};

pub fn members(report: &FlameReport) -> AnyView {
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

pub fn trials(report: &FlameReport) -> Option<AnyView> {
    let bar = |trial: &Trial| {
        let remark = format!("error {:.3}{}", trial.validation_error, if trial.chosen { ", chosen" } else { "" });
        Bar { remark, ..Bar::new(text::augment(trial.augment), trial.validation_accuracy) }.muted_if(!trial.chosen)
    };
    let explanation = "The CNN with and without extra images, chosen by its error (Brier score).";
    let chart = || bars("Validation frames judged right", report.trials.iter().map(bar).collect());
    (!report.trials.is_empty()).then(|| card("Did augmentation help?", explanation, chart()))
}
