//! Tables at the limit of columns.

use std::time::Instant;

use crate::fixtures::*;

/// Reads, stacks, joins, screens and aligns, and gives the seconds that it took.
fn seconds(tags: usize, delimiter: &str) -> f64 {
    let file = |hours: std::ops::Range<u64>| {
        let header =
            Vec::from_iter((0..tags).map(|tag| if tag % 2 == 0 { format!("tag{tag}") } else { "Value".into() }));
        let cells =
            |hour| Vec::from_iter(noise(hour, tags, 5.0).iter().map(|value| format!("{value:.2}"))).join(delimiter);
        let rows: String = hours.map(|hour| format!("2021-01-01T{hour:02}:00{delimiter}{}\n", cells(hour))).collect();
        format!("Time{delimiter}{}\n{rows}", header.join(delimiter))
    };
    let (files, start) = ([file(0..10), file(10..20)], Instant::now());
    let logs = Vec::from_iter(files.iter().map(table));
    let results = of(vec![times("Sampled", (1..10).map(|result| 120 * result)), numbers("Dioxin", noise(1, 9, 2.0))]);
    let selection = trained_on([&logs[..], &[results]].concat());
    assert!(selection.inputs_for(&selection.usable[..7]).len() > tags * 9 / 10);
    assert_eq!(aligned(&selection, logs).unwrap().columns.len(), tags + 1);
    start.elapsed().as_secs_f64()
}

#[test]
fn time_grows_about_linearly_with_columns() {
    for delimiter in [",", " "] {
        // Ten times the columns would take a hundred times as long if any step were quadratic.
        let (narrow, wide) = (seconds(2000, delimiter), seconds(19_999, delimiter));
        assert!(wide < 40.0 * narrow, "{narrow} s, then {wide} s");
    }
}
