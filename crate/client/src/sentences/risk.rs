//! What is said of a risk model.

use emberlens_protocol::risk::{Error, FEWEST_ROWS, Holdout, Note, Remedy, Report, Trial};
use emberlens_protocol::{RowOrder, SplitKind, limits};

use super::{accuracy_finding, counted, note_sentence, table};

pub(super) fn error(error: &Error) -> String {
    use Error::*;
    match error {
        TooFewRows { rows } => format!(
            "Too few rows: {} a value of the target, and at least {FEWEST_ROWS} are needed. Add more results.",
            counted(*rows, "row has", "rows have")
        ),
        TooFewLevels { target } => format!(
            "Too few levels: “{target}” must have at least two with two rows each. Choose another target, move the limits, or add rows."
        ),
        TooManyLevels { target, classes } => format!(
            "“{target}” has {classes} different values, and the limit is {} classes. Choose a column of classes or of numbers as the target.",
            limits::CLASSES
        ),
        TooFewRowGroups { column } => format!(
            "Too few groups: the rows cannot be learned and tested on separate values of “{column}”. Add rows, or choose no group column."
        ),
        ReviewBelowThreshold => {
            "The reviewers’ weighted mean is below the threshold, so these virtual rows cannot be accepted.".into()
        }
    }
}

pub(super) fn note(note: &Note) -> String {
    use Note::*;
    match note {
        DefaultLimits => {
            "The limits between levels share the rows out evenly. They are not legal limits: set your own.".into()
        }
        RareClass { class, rows: 0 } => format!("No row is “{class}”, so the model will never give that level."),
        RareClass { class, rows } => format!(
            "“{class}” has only {}, too few to learn it well or to judge how well.",
            counted(*rows, "row", "rows")
        ),
        Thinned { rows } => format!("The table is large, so {rows} evenly spread rows were used."),
    }
}

pub fn remedy(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::RealOnly => "Real rows only",
        Remedy::ClassWeights => "Class weights",
        Remedy::Smote => "SMOTE",
        Remedy::MixedBalanced => "Real and virtual, balanced",
        Remedy::MixedProportional => "Real and virtual, in proportion",
        Remedy::VirtualBalanced => "Virtual only, balanced",
        Remedy::VirtualProportional => "Virtual only, in proportion",
        Remedy::SmoteAndVirtual => "SMOTE and virtual rows",
    }
}

pub fn finding(report: &Report) -> String {
    let rows = counted(report.holdout.rows, "row", "rows");
    let is_optimistic = report.holdout.kind == SplitKind::Random && report.holdout.order != RowOrder::Unordered;
    let how = if is_optimistic { "held out at random, which is optimistic" } else { "it had never seen" };
    accuracy_finding(&report.test, &format!("{rows} {how}"), "level", report.simulated)
}

pub fn holdout(holdout: &Holdout) -> String {
    let how = match (holdout.kind, holdout.order) {
        (SplitKind::Groups, _) => "Whole groups were held out",
        (SplitKind::Blocks, RowOrder::Timed) => "The rows have times, so blocks of time were held out, with gaps",
        (SplitKind::Blocks, _) => "The rows were taken to be in time order, so blocks of them were held out, with gaps",
        (_, RowOrder::Unordered) => "The rows were taken to have no time order, so they were held out at random",
        _ => "Rows were held out at random, though they are in time order",
    };
    format!("{how}: {}, {}.", counted(holdout.folds, "fold", "folds"), counted(holdout.repeats, "time", "times"))
}

/// Says plainly whether virtual rows helped. The first trial is real rows only.
pub fn virtual_verdict(trials: &[Trial]) -> Option<String> {
    let mixed = trials.iter().find(|trial| matches!(trial.remedy, Remedy::MixedBalanced | Remedy::SmoteAndVirtual))?;
    let reach = Trial::REACH * mixed.gain_error;
    let verdict = match mixed.gain {
        gain if gain > reach => "Virtual rows helped",
        gain if gain < -reach => "Virtual rows did harm",
        gain if gain > mixed.gain_error => "Virtual rows may have helped, but not clearly",
        _ => "Virtual rows made no clear difference",
    };
    Some(format!(
        "{verdict}: balanced accuracy was {:.1}% with them and {:.1}% without, a difference of {:+.1} ± {:.1} points.",
        100.0 * mixed.balanced_accuracy,
        100.0 * trials[0].balanced_accuracy,
        100.0 * mixed.gain,
        100.0 * reach,
    ))
}

pub fn review_state(report: &Report) -> Option<String> {
    report.screening.as_ref()?;
    Some(match report.reviews.last() {
        None => "The expert review of the virtual rows was skipped: nobody has scored them.".into(),
        Some(review) if review.accepted => format!(
            "{} accepted the virtual rows, with a weighted mean of {:.0} against a threshold of {:.0}.",
            counted(review.reviewers.len() as u32, "reviewer", "reviewers"),
            review.mean().unwrap_or_default(),
            review.threshold
        ),
        Some(_) => "The last virtual rows were rejected, and those drawn since have not been reviewed. Until a set is accepted, the model uses none.".into(),
    })
}

/// Every note of the report, in the order in which they should be read.
pub fn notes(report: &Report) -> Vec<String> {
    let refitted = format!("The model was then refitted on every row. It uses: {}.", remedy(report.applied_remedy()));
    let left_out =
        report.left_out.iter().map(|(column, why)| format!("“{column}” was left out: {}.", table::unfit(*why)));
    ([Some(format!("{} {refitted}", holdout(&report.holdout))), virtual_verdict(&report.trials), review_state(report)])
        .into_iter()
        .flatten()
        .chain(report.notes.iter().map(note_sentence))
        .chain(left_out)
        .collect()
}
