//! Several files: stacked, joined by time, and matched to a model's inputs.

use emberlens_protocol::{TableError, TableNote, TableSettings};
use emberlens_tables::{Schema, Table, align, combine};

use crate::fixtures::*;

/// Ten hours, in which the flow is the minute.
fn log() -> Table {
    of(vec![times("Time", 0..600), numbers("Flow", (0..600).map(f64::from))])
}

fn flows(table: &Table) -> &[f64] {
    table.columns[table.find("flow").unwrap()].numbers().unwrap()
}

#[test]
fn daily_files_become_one_table_in_time_order() {
    let second = table("t,x,fuel\n2021-01-02 01:00,4,Gas\n2021-01-02 00:00,3,coal\n");
    let first = table("Fuel,X,T\nCoal,1,2021-01-01 00:00\noil,2,2021-01-01 00:00\n");
    let tables = combine(vec![second, table("other\n1\n"), first]);
    let rows = "2021-01-01 00:00:00|1|coal / 2021-01-01 00:00:00|2|oil / 2021-01-02 00:00:00|3|coal / 2021-01-02 01:00:00|4|Gas";
    assert_eq!((tables.len(), shown(&tables[0])), (2, format!("t|x|fuel / {rows}")));
    assert_eq!([0, 1, 2, 3].map(|row| tables[0].origin(row)), [(2, 0), (2, 1), (0, 1), (0, 0)]);
}

#[test]
fn files_without_times_follow_the_numbers_in_their_names() {
    let file = |name: &str, value| Table::from_columns(name, vec![numbers("x", [value])]);
    assert_eq!(shown(&combine(vec![file("day10", 10.0), file("day9", 9.0)])[0]), "x / 9 / 10");
}

#[test]
fn a_tag_that_was_down_for_a_whole_file_stays_numeric() {
    let tables = combine(vec![
        table("x,y\nOffline,1\nOffline,2\n"),
        of(vec![numbers("x", noise(1, 9, 0.0)), numbers("y", [1.0; 9])]),
    ]);
    assert!(tables[0].columns[0].numbers().is_some());
    assert_eq!(tables[0].columns[0].junk, [("Offline".to_owned(), 2)]);
}

#[test]
fn overlapping_exports_lose_their_repeats_in_training_only() {
    let timed = of(vec![times("t", 0..30), numbers("x", noise(1, 30, 0.0)), numbers("y", noise(2, 30, 0.0))]);
    for whole in [timed.clone(), of(timed.columns[1..].to_vec())] {
        let files = vec![whole.take(&Vec::from_iter(0..20)), whole.take(&Vec::from_iter(12..30))];
        let selection = chosen(files.clone(), None, &TableSettings::default()).unwrap();
        assert_eq!(shown(&selection.table), shown(&whole));
        assert_eq!(selection.survey.notes, [TableNote::RepeatedRows { rows: 8 }]);
        assert_eq!(align(files, &["x".into()], None, &Schema::default()).unwrap()[0].rows(), 38);
    }
}

#[test]
fn results_get_the_mean_of_their_window_in_training_and_prediction() {
    let results = of(vec![times("Sampled", [100, 300, 5000]), numbers("Dioxin", [0.1, 0.3, 0.2])]);
    let settings = TableSettings { window: Some(600.0), ..TableSettings::default() };
    let selection = chosen(vec![log(), results], None, &settings).unwrap();
    assert_eq!((selection.survey.target.as_str(), selection.survey.window), ("Dioxin", Some(600.0)));
    assert_eq!((&flows(&selection.table)[..2], &selection.usable[..]), (&[95.5, 295.5][..], &[0, 1][..]));
    assert_eq!(selection.survey.notes, [TableNote::OutsideLog { rows: 1 }]);

    let inputs = ["Flow".to_owned()];
    let joined =
        align(vec![log(), of(vec![times("Sampled", [300, 100])])], &inputs, Some(600.0), &Schema::default()).unwrap();
    assert_eq!((flows(&joined[0]), joined[0].origin(0)), (&[95.5, 295.5][..], (1, 1)));
    let alone = align(vec![log()], &inputs, Some(600.0), &Schema::default()).unwrap();
    assert_eq!([0, 1, 100, 300].map(|row| flows(&alone[0])[row]), [0.0, 0.5, 95.5, 295.5]);
}

#[test]
fn results_pasted_into_the_log_get_their_window_too() {
    let mut columns = vec![times("Time", 0..600), numbers("Flow", (0..600).map(|minute| f64::from(2 * minute)))];
    columns.push(numbers("Dioxin", (0..600).map(|row| if row % 100 == 50 { f64::from(row % 7) } else { f64::NAN })));
    let selection = chosen(vec![of(columns)], None, &TableSettings { window: Some(600.0), ..TableSettings::default() });
    let selection = selection.unwrap();
    assert_eq!((selection.usable.len(), flows(&selection.table)[150]), (6, 291.0));
}

#[test]
fn a_start_and_an_end_give_each_result_its_own_window() {
    let results = of(vec![times("Start", [0, 100]), times("End", [10, 300]), numbers("TEQ", [0.1, 0.3])]);
    assert_eq!(flows(&chosen(vec![results, log()], None, &TableSettings::default()).unwrap().table), [4.5, 199.5]);
}

#[test]
fn a_huge_reading_spoils_only_its_own_windows() {
    let log = of(vec![times("t", 0..6), numbers("Flow", [1.0, 4e29, 1.0, 3.0, f64::NAN, 7.0])]);
    assert_eq!(
        flows(&align(vec![log], &["Flow".into()], Some(120.0), &Schema::default()).unwrap()[0])[3..],
        [2.0, 3.0, 7.0]
    );
}

#[test]
fn tables_side_by_side_keep_their_own_times() {
    let mut columns = vec![times("Date", (0..72).map(|hour| 60 * hour)), numbers("Flow", (0..72).map(f64::from))];
    columns.extend([times("Date (2)", [0, 1440, 2880]), numbers("Daily", [5.0, 9.0, 7.0])]);
    let selection = chosen(vec![of(columns)], None, &TableSettings::default()).unwrap();
    assert_eq!((selection.survey.target.as_str(), flows(&selection.table)), ("Daily", &[11.5, 35.5, 59.5][..]));
}

#[test]
fn what_cannot_be_joined_or_matched_is_named() {
    let join = |results| cause(chosen(vec![log(), of(results)], Some("y"), &TableSettings::default()));
    assert!(matches!(join(vec![times("t", [9000, 9100]), numbers("y", [1.0, 2.0])]), TableError::NoOverlap { .. }));
    assert!(matches!(join(vec![numbers("y", [1.0, 2.0])]), TableError::NoTimes { .. }));
    let absent = TableError::UnknownColumn { file: "a.csv".into(), column: "O2".into() };
    assert_eq!(cause(align(vec![log()], &["FLOW ".into(), "O2".into()], None, &Schema::default())), absent);
}
