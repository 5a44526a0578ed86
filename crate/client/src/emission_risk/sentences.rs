//! What is said of a risk model.

use emberlens_protocol::risk::{Error, FEWEST_ROWS, Holdout, ImbalanceStrategy, Levels, Note, Report, Trial};
use emberlens_protocol::{self as protocol, RowOrder, ScoreVerdict, SplitKind, limits};

use crate::sentences::{Describe, accuracy_finding, accuracy_line, counted, health, note_sentence, table};
use crate::tr;

pub(crate) fn error(error: &Error) -> String {
    use Error::*;
    match error {
        TooFewRows { rows } => tr!(
            "Too few rows: {} a value of the target, and at least {FEWEST_ROWS} are needed. Add more results.",
            counted(*rows, tr!("row has|rows have"))
        ),
        TooFewLevels { target } => tr!(
            "Too few levels: “{target}” must have at least two with two rows each. Choose another target, move the limits, or add rows."
        ),
        TooManyLevels { target, classes } => tr!(
            "“{target}” has {classes} different values, and the limit is {} classes. Choose a column of classes or of numbers as the target.",
            limits::CLASSES
        ),
        TooFewRowGroups { column } => tr!(
            "Too few groups: the rows cannot be learned and tested on separate values of “{column}”. Add rows, or choose no group column."
        ),
        ReviewBelowThreshold => {
            tr!("The reviewers’ weighted mean is below the threshold, so these virtual rows cannot be accepted.").into()
        }
    }
}

pub(crate) fn note(note: &Note) -> String {
    use Note::*;
    match note {
        DefaultLimits => {
            tr!("The limits between levels share the rows out evenly. They are not legal limits: set your own.").into()
        }
        RareClass { class, rows: 0 } => tr!("No row is “{class}”, so the model will never give that level."),
        RareClass { class, rows } => tr!(
            "“{class}” has only {}, too few to learn it well or to judge how well.",
            counted(*rows, tr!("row|rows"))
        ),
        Untestable { class } => tr!(
            "“{class}” occurs in only one group, so it cannot be tested, and its rows count as wrong in the score. Add other groups that have it."
        ),
        Screened { kept, inputs } => health::screened(*kept, *inputs),
        Thinned { rows } => tr!("The table is large, so {rows} evenly spread rows were used."),
    }
}

/// The levels under the names that the reader is shown. Those cut from a number are named by the study, in English.
pub fn named(levels: &Levels) -> Levels {
    let name = |class: &String| match class.as_str() {
        _ if levels.limits.is_empty() => class.clone(),
        "very low" => tr!("very low").into(),
        "low" => tr!("low").into(),
        "medium" => tr!("medium").into(),
        "high" => tr!("high").into(),
        "very high" => tr!("very high").into(),
        _ => tr!("level {}", class.trim_start_matches("level ")),
    };
    Levels { classes: levels.classes.iter().map(name).collect(), ..levels.clone() }
}

pub fn strategy(strategy: ImbalanceStrategy) -> &'static str {
    match strategy {
        ImbalanceStrategy::RealOnly => tr!("Real rows only"),
        ImbalanceStrategy::ClassWeights => tr!("Class weights"),
        ImbalanceStrategy::Smote => "SMOTE",
        ImbalanceStrategy::MixedBalanced => tr!("Real and virtual, balanced"),
        ImbalanceStrategy::MixedProportional => tr!("Real and virtual, in proportion"),
        ImbalanceStrategy::VirtualBalanced => tr!("Virtual only, balanced"),
        ImbalanceStrategy::VirtualProportional => tr!("Virtual only, in proportion"),
        ImbalanceStrategy::SmoteAndVirtual => tr!("SMOTE and virtual rows"),
    }
}

pub fn holdout(holdout: &Holdout) -> String {
    let how = match (holdout.kind, holdout.order) {
        (SplitKind::Groups, _) => tr!("Whole groups were held out"),
        (SplitKind::Blocks, RowOrder::Timed) => tr!("The rows have times, so blocks of time were held out, with gaps"),
        (SplitKind::Blocks, _) => {
            tr!("The rows were taken to be in time order, so blocks of them were held out, with gaps")
        }
        (_, RowOrder::Unordered) => tr!("The rows were taken to have no time order, so they were held out at random"),
        _ => tr!("Rows were held out at random, though they are in time order"),
    };
    tr!("{how}: {}, {}.", counted(holdout.folds, tr!("fold|folds")), counted(holdout.repeats, tr!("time|times")))
}

/// Says plainly whether virtual rows helped. The first trial is real rows only.
pub fn virtual_verdict(trials: &[Trial]) -> Option<String> {
    let mixed = trials.iter().find(|trial| {
        matches!(trial.strategy, ImbalanceStrategy::MixedBalanced | ImbalanceStrategy::SmoteAndVirtual)
    })?;
    let half_width = mixed.gain_half_width();
    let verdict = match ScoreVerdict::of(mixed.gain, mixed.gain - half_width) {
        ScoreVerdict::Better => tr!("Virtual rows helped"),
        ScoreVerdict::NoBetter if mixed.gain < -half_width => tr!("Virtual rows did harm"),
        _ => tr!("Virtual rows made no clear difference"),
    };
    Some(tr!(
        "{verdict}: balanced accuracy was {:.1}% with them and {:.1}% without, a difference of {:+.1} ± {:.1} points.",
        100.0 * mixed.balanced_accuracy,
        100.0 * trials[0].balanced_accuracy,
        100.0 * mixed.gain,
        100.0 * half_width,
    ))
}

pub fn review_state(report: &Report) -> Option<String> {
    report.screening.as_ref()?;
    Some(match report.reviews.last() {
        None => tr!("The expert review of the virtual rows was skipped: nobody has scored them.").into(),
        Some(review) if review.accepted => tr!(
            "{} accepted the virtual rows, with a weighted mean of {:.0} against a threshold of {:.0}.",
            counted(review.reviewers.len() as u32, tr!("reviewer|reviewers")),
            review.mean().unwrap_or_default(),
            review.threshold
        ),
        Some(_) => tr!("The last virtual rows were rejected, and those drawn since have not been reviewed. Until a set is accepted, the model uses none.").into(),
    })
}

impl Describe for Report {
    fn finding(&self) -> String {
        let rows = counted(self.holdout.rows, tr!("row|rows"));
        let is_optimistic = self.holdout.kind == SplitKind::Random && self.holdout.order != RowOrder::Unordered;
        let how = if is_optimistic { tr!("held out at random, which is optimistic") } else { tr!("it had never seen") };
        accuracy_finding(&self.test, &tr!("{rows} {how}"), tr!("level"), self.simulated)
    }

    fn notes(&self) -> Vec<String> {
        let refitted = tr!("The model was then refitted on every row. It uses: {}.", strategy(self.applied_strategy()));
        let names = named(&self.levels).classes;
        let shown = |class: &String| {
            self.levels.classes.iter().position(|known| known == class).map_or(class, |index| &names[index]).clone()
        };
        let worded = |found: &protocol::Note| match found {
            protocol::Note::Risk(Note::RareClass { class, rows }) => {
                note(&Note::RareClass { class: shown(class), rows: *rows })
            }
            protocol::Note::Risk(Note::Untestable { class }) => note(&Note::Untestable { class: shown(class) }),
            _ => note_sentence(found),
        };
        let left_out =
            self.left_out.iter().map(|(column, why)| tr!("“{column}” was left out: {}.", table::unfit(*why)));
        ([
            Some(format!("{} {refitted}", holdout(&self.holdout))),
            self.join.as_ref().map(table::joined),
            virtual_verdict(&self.trials),
            review_state(self),
        ])
        .into_iter()
        .flatten()
        .chain(self.notes.iter().map(worded))
        .chain(left_out)
        .collect()
    }

    fn score_line(&self) -> String {
        accuracy_line(&self.test)
    }
}
