//! A report in words, and the phrases that the studies share.

use emberlens_protocol::{Report, ScoreVerdict, TestScore, with_report};

use crate::tr;

/// Each study implements it for its report.
pub(crate) trait Describe {
    fn finding(&self) -> String;
    fn notes(&self) -> Vec<String>;
    fn score_line(&self) -> String;
}

/// The sentences that open the results.
pub fn finding(report: &Report) -> String {
    with_report!(report, report => report.finding())
}

/// What else the reader of the score should know, in the order in which it should be read.
pub fn notes(report: &Report) -> Vec<String> {
    with_report!(report, report => report.notes())
}

/// The held-out score beside its baseline, for the list of runs.
pub fn score_line(report: &Report) -> String {
    with_report!(report, report => report.score_line())
}

pub(crate) fn accuracy_line(test: &TestScore) -> String {
    tr!("{:.1}% right (baseline {:.1}%)", 100.0 * test.accuracy, 100.0 * test.baseline)
}

/// What follows a finding on simulated data.
pub(crate) fn origin(is_simulated: bool) -> &'static str {
    if is_simulated { tr!(" The data is simulated.") } else { "" }
}

pub(crate) fn accuracy_finding(test: &TestScore, tested: &str, class: &str, simulated: bool) -> String {
    let percent = |share: f64| (100.0 * share).round();
    let verdict = match test.verdict() {
        ScoreVerdict::Better => "",
        ScoreVerdict::Unclear => tr!("This model is not clearly better than guessing. "),
        ScoreVerdict::NoBetter => tr!("This model is no better than guessing. "),
    };
    let nearest = test.nearest_in_time.filter(|&nearest| nearest > test.baseline);
    let nearest =
        nearest.map(|nearest| tr!(" Guessing that of the nearest training row in time gives {}%.", percent(nearest)));
    let origin = nearest.unwrap_or_default() + origin(simulated);
    tr!(
        "{verdict}Right on {}% of {tested} (likely {}–{}%). Always guessing the commonest {class} gives {}%.{origin}",
        percent(test.accuracy),
        percent(test.low),
        percent(test.high),
        percent(test.baseline),
    )
}
