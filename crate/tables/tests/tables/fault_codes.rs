//! Numbers that stand for "no reading".

use emberlens_protocol::TableNote;
use emberlens_tables::combine;

use crate::fixtures::*;

const CODES: [f64; 14] = [
    -9999.0,
    999_999.0,
    -999.0,
    9999.9,
    32_767.0,
    -32_768.0,
    65_535.0,
    1e30,
    -3.4e38,
    9.9e37,
    -999.25,
    9_999.900_391,
    999.0,
    -99.9,
];

fn with_code(mut values: Vec<f64>, code: f64, is_down: impl Fn(usize) -> bool) -> Vec<f64> {
    (0..values.len()).filter(|&row| is_down(row)).for_each(|row| values[row] = code);
    values
}

#[test]
fn codes_are_missing_counted_and_named_in_any_share() {
    for code in CODES {
        for cells in [1, 30, 190] {
            let coded = with_code(wandering(1, 200, 200.0), code, |row| row < cells);
            let (table, other) = (written("x;y", &[&coded, &coded]), noise(2, 200, 0.0));
            assert_eq!(missing(&table, "x"), cells, "{code}");
            let selection = trained_on(vec![written("x;NOx", &[&other, &coded])]);
            let is_named = |note: &TableNote| {
                matches!(note, TableNote::FaultCodes { column, codes, cells: count }
                    if column == "NOx" && codes[0].parse() == Ok(code) && *count as usize == cells)
            };
            assert!(selection.survey.notes.iter().any(is_named) && selection.usable.len() == 200 - cells, "{code}");
        }
    }
    // Between a stopped plant and a running one.
    let flow = with_code(with_code(wandering(1, 200, 3e5), 0.0, |row| row < 20), 9999.0, |row| row > 189);
    assert_eq!(missing(&written("x", &[&flow]), "x"), 10);
    assert_eq!(summary("x\n5\n-9999\nBad\n6\n-9999\n").columns[0].junk, [("-9999".into(), 2), ("Bad".into(), 1)]);
}

#[test]
fn true_readings_that_look_like_codes_stay() {
    let rounded = |level: f64, swing: f64| {
        Vec::from_iter(wandering(1, 500, 0.0).iter().map(|offset| (level + swing * offset).round()))
    };
    let clipped = rounded(700.0, 150.0).iter().map(|value| value.min(999.0)).collect();
    let columns = [
        rounded(1000.0, 2.0),
        rounded(10_000.0, 1.0),
        rounded(-100.0, 1.0),
        clipped,
        (0..1000).map(f64::from).collect(),
    ];
    for column in columns.into_iter().chain([vec![999.0], vec![990.0, 999.0, 991.0], vec![99.9; 9]]) {
        assert_eq!(values(&written("x", &[&column]), "x"), column);
    }
}

#[test]
fn a_column_of_nothing_but_a_code_is_judged_by_the_other_files() {
    let training = |level| written("x;y", &[&wandering(1, 200, level), &noise(2, 200, 0.0)]);
    let model = trained_on(vec![training(200.0)]);
    for code in CODES {
        for rows in [1, 20] {
            let new = || written("x;y", &[&vec![code; rows], &noise(3, rows, 0.0)]);
            assert_eq!(missing(&aligned(&model, vec![new()]).unwrap(), "x"), rows, "{code}");
            assert_eq!(missing(&combine(vec![new(), training(200.0)])[0], "x"), rows, "{code}");
        }
    }
    let near = trained_on(vec![training(1000.0)]);
    assert_eq!(values(&aligned(&near, vec![written("x", &[&[999.0; 20]])]).unwrap(), "x"), [999.0; 20]);
}

#[test]
fn codes_are_removed_before_they_are_converted_or_averaged() {
    let celsius = written("x (°C);y", &[&wandering(1, 50, 20.0), &noise(2, 50, 0.0)]);
    assert_eq!(missing(&combine(vec![celsius, written("x (°F);y", &[&[999.0; 3], &[0.0; 3]])])[0], "x (°C)"), 3);

    let flow = written("Flow", &[&with_code(noise(1, 600, 50.0), -9999.0, |row| row % 7 == 0)]).columns.remove(0);
    let results = of(vec![times("Sampled", [100, 200, 300]), numbers("Dioxin", [0.1, 0.3, 0.2])]);
    let selection = trained_on(vec![of(vec![times("Time", 0..600), flow]), results]);
    assert!(values(&selection.table, "Flow").iter().all(|mean| (mean - 50.0).abs() < 1.0));
}
