//! What is said of a soft sensor.

use emberlens_protocol::sensor::{
    Assessment, Drift, Error, Evidence, History, Method, Note, Report, Score, Split, Timing,
};
use emberlens_protocol::{self as protocol, HealthSummary, ScoreVerdict, SplitKind, TableNote, Unfit};

use crate::sentences::numbers::percent;
use crate::sentences::{Describe, counted, health, note_sentence, table};
use crate::tr;

/// Columns named in one sentence before the rest are only counted.
const MAX_NAMED: usize = 4;

pub(crate) fn error(error: &Error) -> String {
    use Error::*;
    match error {
        TooFewSamples { samples, least } => tr!("Too few samples: {} a reading, and at least {least} are needed to learn, validate and test on separate ones.", counted(*samples, tr!("has|have"))),
        ConstantTarget { target } => tr!("“{target}” has the same value in every sample, so there is nothing to learn. Choose another target, or add a period in which it varies."),
        MissingBand { sample, band } => tr!("Sample “{sample}” has no image of band “{band}”, so it cannot be used. Add the image, or check its name in the table."),
        RepeatedBand { sample, band } => tr!("Sample “{sample}” has more than one image of band “{band}”, so it cannot be used. Give each sample its own name."),
        UnknownBand { file, bands } => tr!("The band of “{file}” is not known, so it cannot be used. Give its “sample” and “band” in a table with a “file” column, or put one of these in its name: {}.", bands.join(", ")),
        MissingReading { sample } => tr!("“{sample}” has no reading in the table, so it cannot be learned from."),
        ConflictingReadings { sample } => tr!("The table gives “{sample}” more than one reading, so it cannot be learned from. Keep one, or give each a “start” in seconds."),
        NoReadings => tr!("The pictures have no readings. Add a table with a “file” column and the measured value, or a log with times.").into(),
        NoClock { file } => tr!("“{file}” cannot be joined to the log, since its time is not known. Put a date and time in its name, such as 20250301_104500, or in a table with a “file” column."),
        NoOverlap => tr!("No picture was taken while the log has readings. Check the start time and the analyser’s delay.").into(),
        OneGroup => tr!("Every sample is of the same group, so none can be held out for testing. Add other groups, or choose no group column.").into(),
        Needs(evidence) => tr!("This model predicts from {}, and none was given.", match evidence {
            Evidence::Images => tr!("images or video"),
            Evidence::Table => tr!("a table"),
            Evidence::Both => tr!("pictures, a table or both"),
        }),
    }
}

pub fn note(note: &Note) -> String {
    use Note::*;
    match note {
        LeftOut(cause) => error(cause),
        Conditions { count } => tr!("The images have only {count} different readings, so each was taken for an operating condition and held out whole."),
        RoughInterval { units } => tr!("With only {} held out, the score and the 90% interval are rough.", counted(*units, tr!("condition or recording|conditions or recordings"))),
        Spikes { readings } => tr!("{} far from what the inputs and the neighbours suggest, and got little weight in training. Held-out spikes still count in the score.", counted(*readings, tr!("reading lies|readings lie"))),
        Outside { samples } => tr!("{} outside the training range, where the interval promises less.", counted(*samples, tr!("prediction lies|predictions lie"))),
        Thinned { samples } => tr!("The model learned from {samples} samples, spread evenly over the data."),
        Stretches { rows } => tr!("Left out as shutdown, calibration or a frozen analyser: {}.", counted(*rows, tr!("row|rows"))),
        Corrected { reference } => tr!("Readings and predictions are corrected to {reference}% oxygen."),
        NoOxygen { rows } => tr!("Left out for an oxygen reading that is missing, or 20% or more: {}.", counted(*rows, tr!("row|rows"))),
        Unjoined { frames } => tr!("Left out because the log has no row or reading at their time: {}.", counted(*frames, tr!("frame|frames"))),
        WeakJoin => tr!("The pictures do not follow the log clearly at any offset, so the estimated timing may be wrong. Set the start time and the delay if you know them.").into(),
        ShortHistory { rows } => tr!("{} too near the start of the log, or a gap in it, to have the whole past that the model draws on, so the errors are larger there.", counted(*rows, tr!("row lies|rows lie"))),
        HeldOutFaults { held_out, substituted, unanswered, unscored } => {
            let scored = if *unscored > 0 { tr!(" The score is over those that got a value.") } else { "" };
            tr!("Of {held_out} held-out predictions, {substituted} needed an estimate of a failed input, and {unanswered} got no value.{scored}")
        }
        Screened { kept, inputs } => health::screened(*kept, *inputs),
        WidthByLevel => tr!("The errors are larger at some levels than at others, and the interval’s width follows them.").into(),
        NoOxygenColumn { column } => tr!("The readings in these files cannot be corrected to the reference oxygen level, so they are not scored. Add the column “{column}”."),
        Only(Evidence::Table) => tr!("These predictions come from the table alone. Add the pictures to use both.").into(),
        Only(_) => tr!("These predictions come from the pictures alone. To use both, add a log that covers them, and the time of the first frame.").into(),
    }
}

/// Rounds to the third significant digit of `scale`, which is an error or a change in the same unit.
pub fn amount(value: f64, scale: f64) -> String {
    if scale.abs() >= 1e12 {
        return format!("{value:.2e}");
    }
    let decimals = (2.0 - scale.abs().log10().floor()).clamp(0.0, 12.0);
    // What rounds to nothing has no sign.
    let value = if value.abs() * 10f64.powf(decimals) < 0.5 { 0.0 } else { value };
    format!("{value:.*}", decimals as usize)
}

/// A value followed by the report's unit.
pub fn quantity(value: f64, report: &Report) -> String {
    format!("{} {}", amount(value, value), report.unit.as_deref().unwrap_or_default()).trim_end().into()
}

/// Seconds since 1970, as the log's own clock shows them.
pub fn date(seconds: f64) -> String {
    let date = js_sys::Date::new(&(1000.0 * seconds.round().clamp(-1e10, 1e11)).into());
    String::from(date.to_iso_string())[..19].replace('T', " ")
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..120.0 => tr!("{} s", (10.0 * seconds).round() / 10.0),
        ..7200.0 => tr!("{:.0} min", seconds / 60.0),
        _ => tr!("{:.0} h", seconds / 3600.0),
    }
}

fn join_names(mut names: Vec<String>) -> String {
    if names.len() > MAX_NAMED + 1 {
        let rest = tr!("{} more", names.len() - MAX_NAMED);
        names.splice(MAX_NAMED.., [rest]);
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { tr!("{} and {last}", names.join(", ")) }
}

pub fn method(method: Method) -> &'static str {
    match method {
        Method::Mean => tr!("The mean"),
        Method::Ridge => tr!("Ridge on the table"),
        Method::Lssvr => tr!("LSSVR on the table"),
        Method::LogLssvr => tr!("LSSVR, logarithmic"),
        Method::DetrendedLssvr => tr!("LSSVR, detrended"),
        Method::Forest => tr!("Forest on the table"),
        Method::GreyRatios => tr!("Grey-level ratios"),
        Method::ComponentsRidge => tr!("Components, ridge"),
        Method::Components => tr!("Principal components"),
        Method::Parts => tr!("NMF and texture"),
        Method::Pretrained => tr!("MobileNet features"),
        Method::Boltzmann => tr!("Boltzmann ensemble"),
        Method::Joint => tr!("Components and table"),
    }
}

fn score_sentence(score: &Score, tested: &str, report: &Report) -> String {
    let r2 = amount(score.r2.unwrap_or(0.0), 1.0);
    let verdict = match (score.verdict_on_mean(), score.r2_interval) {
        (ScoreVerdict::Better, _) => match score.nearest_in_time.filter(|_| score.verdict() != ScoreVerdict::Better) {
            Some(nearest) => tr!(
                "This model is not clearly better than guessing the nearest training reading in time, which is off by {}. ",
                quantity(nearest.rmse, report)
            ),
            None => String::new(),
        },
        (ScoreVerdict::Unclear, Some((low, high))) => {
            tr!(
                "This model is not clearly better than guessing the mean: R² is {r2}, but could be anywhere from {} to {}. ",
                amount(low, 1.0),
                amount(high, 1.0)
            )
        }
        (ScoreVerdict::Unclear, None) => tr!("This model is not clearly better than guessing the mean. ").into(),
        // It beats the training mean, but only because the level has moved since.
        (ScoreVerdict::NoBetter, _) if score.rmse < score.baseline => {
            tr!("This model is no better than guessing the mean of the readings that it was tested on (R² is {r2}). ")
        }
        (ScoreVerdict::NoBetter, _) => tr!("This model is no better than guessing the mean. ").into(),
    };
    let [low, high] = [score.low, score.high].map(|value| amount(value, score.high));
    let (rmse, baseline) = (quantity(score.rmse, report), quantity(score.baseline, report));
    tr!(
        "{verdict}“{}” is typically off by {rmse} (RMSE, likely {low}–{high}) on {tested}. Always guessing the mean is off by {baseline}.",
        report.target
    )
}

pub fn holdout(split: &Split) -> String {
    let Split { kind, folds, samples, test_samples, .. } = *split;
    let how = match kind {
        SplitKind::Recordings => tr!("Whole recordings are held out"),
        SplitKind::Groups => tr!("Whole groups are held out"),
        SplitKind::Blocks if folds == 1 => tr!("The last stretch of time is held out, after a gap"),
        SplitKind::Blocks => tr!("Blocks of time are held out, with gaps"),
        SplitKind::Images => tr!("The samples show no order, so they are held out at random"),
        SplitKind::Random => {
            tr!("Samples are held out at random, which flatters a score wherever neighbours are alike")
        }
    };
    match folds {
        1 => tr!("{how}: {test_samples} of {samples} samples."),
        _ => tr!("{how}, in {folds} folds over {samples} samples."),
    }
}

fn drift(report: &Report, drifts: &[Drift], since: &str) -> Option<String> {
    let change = |Drift { name, before, after, .. }: &Drift| {
        let [from, to] = [before, after].map(|&level| amount(level, 10.0 * (after - before)));
        let is_column = *name == report.target || report.inputs.contains(name);
        let what = if is_column { "" } else { tr!("the brightness of ") };
        tr!("{what}“{name}” {} from {from} to {to}", if after > before { tr!("rose") } else { tr!("fell") })
    };
    (!drifts.is_empty()).then(|| tr!("Drift {since}: on average {}.", join_names(drifts.iter().map(change).collect())))
}

pub fn history(History { rows, seconds, delays }: &History) -> String {
    let length = |rows: u32| seconds.map_or(counted(rows, tr!("row|rows")), |step| duration(step * f64::from(rows)));
    let delays = Vec::from_iter(delays.iter().map(|(input, rows)| tr!("“{input}” by {}", length(*rows))));
    let found = if delays.is_empty() { String::new() } else { tr!(" The target follows {}.", join_names(delays)) };
    tr!(
        "Each prediction draws on the inputs of the last {}, never on earlier readings, so new rows must come in order.{found}",
        length(*rows)
    )
}

pub fn timing(timing: &Timing) -> String {
    let origin = |is_estimated: bool| if is_estimated { tr!(" (estimated)") } else { "" };
    let (start, delay) = (origin(timing.start_estimated), origin(timing.delay_estimated));
    tr!(
        "The pictures start at {}{start}, and the analyser reads {} later{delay}.",
        date(timing.start),
        duration(timing.delay)
    )
}

/// Merges repeated notes, since a wide log has one for most of its columns, and a folder for many of its files.
pub fn grouped_notes(notes: &[protocol::Note]) -> Vec<String> {
    let (mut sentences, mut filled, mut clipped, mut unread) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for note in notes {
        match note {
            protocol::Note::Table(TableNote::Filled { column, cells, .. } | TableNote::Estimated { column, cells }) => {
                filled.push((*cells, column, note))
            }
            protocol::Note::Table(TableNote::Clipped { column, cells, .. }) => clipped.push((*cells, column, note)),
            protocol::Note::Sensor(Note::LeftOut(_)) | protocol::Note::SkippedFile(_) => {
                unread.push(note_sentence(note))
            }
            _ => sentences.push(note_sentence(note)),
        }
    }
    for (mut columns, what) in [(filled, tr!("Missing cells were estimated")), (clipped, tr!("Spikes were clipped"))] {
        columns.sort_by_key(|column| std::cmp::Reverse(column.0));
        match columns[..] {
            [] => {}
            [(.., note)] => sentences.push(note_sentence(note)),
            _ => sentences.push(tr!(
                "{what} in {}.",
                join_names(columns.iter().map(|(cells, name, _)| format!("“{name}” ({cells})")).collect())
            )),
        }
    }
    [sentences, unread].concat()
}

pub fn assessment_notes(report: &Report, assessment: &Assessment) -> Vec<String> {
    let score = |score: Score| {
        tr!(
            "{} The 90% interval held {} of them.",
            score_sentence(&score, tr!("the readings in these files"), report),
            percent(score.coverage)
        )
    };
    let said = [assessment.score.map(score), drift(report, &assessment.drift, tr!("since the training period"))];
    let health =
        health::summary(&HealthSummary::of(assessment.estimates.iter().map(|one| &one.health)), &report.inputs);
    health.into_iter().chain(said.into_iter().flatten()).chain(grouped_notes(&assessment.notes)).collect()
}

impl Describe for Report {
    fn finding(&self) -> String {
        let Split { kind, folds, test_samples, test_units, .. } = self.split;
        let samples = if self.sampling.is_some() {
            counted(test_samples, tr!("sample|samples"))
        } else {
            counted(test_samples, tr!("row|rows"))
        };
        let tested = match kind {
            SplitKind::Recordings => tr!("{} that it had never seen", counted(test_units, tr!("recording|recordings"))),
            SplitKind::Groups => tr!("{} that it had never seen", counted(test_units, tr!("group|groups"))),
            SplitKind::Blocks if folds == 1 => tr!("the last {samples}, which it had never seen"),
            SplitKind::Random => tr!("{samples} held out at random, which is optimistic"),
            _ => tr!("{samples} that it had never seen"),
        };
        score_sentence(&self.test, &tested, self) + crate::sentences::origin(self.simulated)
    }

    fn notes(&self) -> Vec<String> {
        let refitted = tr!(
            "{} The model that you use was then tuned and fitted again on everything. Its 90% interval is ±{}.",
            holdout(&self.split),
            quantity(self.half_width, self),
        );
        let said = [
            drift(self, &self.drift, tr!("from the training period to the held-out one")),
            Some(refitted),
            self.join.as_ref().map(table::joined),
            self.timing.as_ref().map(timing),
            self.history.as_ref().map(history),
        ];
        let left_out = self.left_out.iter().filter(|(_, why)| *why != Unfit::Time);
        let left_out = left_out.map(|(column, why)| tr!("“{column}” was left out: {}.", table::unfit(*why)));
        said.into_iter().flatten().chain(grouped_notes(&self.notes)).chain(left_out).collect()
    }

    fn score_line(&self) -> String {
        let decimals = (2.0 - self.test.rmse.log10().floor()).clamp(0.0, 8.0) as usize;
        let [rmse, baseline] = [self.test.rmse, self.test.baseline].map(|error| format!("{error:.decimals$}"));
        tr!("RMSE {rmse} (baseline {baseline})")
    }
}
