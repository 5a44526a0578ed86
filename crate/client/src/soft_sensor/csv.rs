//! The CSV file of predictions that users download.

use emberlens_protocol::sensor::{Assessment, Axis, Estimate, Report};
use emberlens_protocol::sheet::{csv, text};

use super::sentences::date;

/// Leaves out the columns that are empty in every row.
pub fn prediction_table(report: &Report, assessment: &Assessment) -> String {
    let (target, oxygen) = (&report.target, report.recipe.sensor.oxygen.as_ref());
    let Assessment { files, axis, estimates, half_width, simulated, .. } = assessment;
    let decimals = (3.0 - half_width.log10().floor()).clamp(0.0, 15.0) as usize;
    let number = |one: &Estimate, side: f64| {
        Some(
            one.value
                .map(|(value, half_width)| format!("{:.decimals$}", value + side * half_width))
                .unwrap_or_default(),
        )
    };
    type Cell<'a> = &'a dyn Fn(&Estimate) -> Option<String>;
    let columns: [(String, Cell); 15] = [
        ("file".into(), &|one| Some(text(&files[one.file as usize]))),
        ("row".into(), &|one| one.row.map(|row| (row + 1).to_string())),
        ("frame".into(), &|one| one.frame.map(|frame| frame.0.to_string())),
        ("seconds".into(), &|one| one.frame.map(|frame| format!("{:.3}", frame.1))),
        ("sample".into(), &|one| one.sample.as_deref().map(text)),
        ("time".into(), &|one| (*axis == Axis::Time).then(|| date(one.place))),
        (format!("predicted {target}"), &|one| number(one, 0.0)),
        ("low".into(), &|one| number(one, -1.0)),
        ("high".into(), &|one| number(one, 1.0)),
        (format!("measured {target}"), &|one| one.measured.map(|reading| reading.to_string())),
        ("outside the training range".into(), &|one| Some(text(&one.outside.join("; ")))),
        ("status".into(), &|one| Some(one.health.status.name().into())),
        ("faults".into(), &|one| Some(text(&one.health.faults_text(&report.inputs)))),
        ("corrected to oxygen (%)".into(), &|_| oxygen.map(|oxygen| oxygen.reference.to_string())),
        ("simulated".into(), &|_| simulated.then(|| "true".into())),
    ];
    let used = Vec::from_iter(columns.iter().filter(|(_, cell)| estimates.iter().any(|one| cell(one).is_some())));
    let rows = estimates.iter().map(|one| used.iter().map(|(_, cell)| cell(one).unwrap_or_default()).collect());
    csv([used.iter().map(|(name, _)| name.clone()).collect()].into_iter().chain(rows))
}
