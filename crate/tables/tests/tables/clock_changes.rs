//! Logs in local time, through the changes of the clocks.

use emberlens_protocol::TableSettings;
use emberlens_tables::{Table, combine};

use crate::fixtures::*;

/// Six hours from midnight, in which the clock moves by `change` hours at hour `at`. `x` counts the rows.
fn lines(date: &str, step: i32, at: i32, change: i32) -> Vec<String> {
    let line = |row: i32| {
        let minute = row * step + if row * step >= 60 * at { 60 * change } else { 0 };
        format!("{date} {:02}:{:02},{row},{},{}\n", minute / 60, minute % 60, row * 7 % 11, row * 5 % 13)
    };
    (0..360 / step).map(line).collect()
}

fn file(lines: &[String]) -> Table {
    table(format!("t,x,y,z\n{}", lines.concat()))
}

fn is_steady(table: &Table, step: i32) -> bool {
    table.times().unwrap().windows(2).all(|pair| pair[1] - pair[0] == 60.0 * f64::from(step))
        && values(table, "x").iter().copied().eq((0..360 / step).map(f64::from))
}

#[test]
fn time_runs_steadily_through_both_changes() {
    for (date, at, change) in [("2025-10-26", 3, -1), ("2024-11-03", 2, -1), ("2025-03-30", 2, 1), ("2024-03-10", 2, 1)]
    {
        for step in [1, 10, 30, 60] {
            let mut lines = lines(date, step, at, change);
            let table = combine(vec![file(&lines)]).remove(0);
            assert!(is_steady(&table, step), "{date} {step}");
            assert_eq!(table.local_times(), file(&lines).local_times());
            lines.reverse();
            assert!(is_steady(&combine(vec![file(&lines)])[0], step), "{date} {step}, newest first");
        }
    }
    assert!(is_steady(&combine(vec![file(&lines("2025-10-24", 5, 3, -1))])[0], 5));
}

#[test]
fn files_may_meet_or_overlap_anywhere_in_the_repeated_hour() {
    let lines = lines("2025-10-26", 5, 3, -1);
    for (end, start) in [(30, 30), (36, 36), (40, 40), (44, 28), (60, 38), (30, 18), (72, 0)] {
        let files = vec![file(&lines[start..]), file(&lines[..end])];
        assert!(is_steady(&chosen(files, Some("y"), &TableSettings::default()).unwrap().table, 5), "{end} {start}");
    }
}

#[test]
fn gaps_overlaps_and_disorder_are_no_change_of_the_clocks() {
    let plain = lines("2025-06-10", 5, 0, 0);
    let mut swapped = plain.clone();
    swapped.swap(20, 31);
    for lines in [lines("2025-06-10", 5, 2, 1), [&plain[..36], &plain[24..]].concat(), swapped] {
        let table = combine(vec![file(&lines)]).remove(0);
        assert!(table.times() == table.local_times() && table.times().unwrap().is_sorted());
    }
}

#[test]
fn offsets_give_the_order_and_times_stay_local() {
    let table = combine(vec![table("t,x\n2025-10-26T02:10+01:00,2\n2025-10-26T02:50+02:00,1\n")]).remove(0);
    let times = table.times().unwrap();
    assert_eq!(
        (shown(&table).as_str(), times[1] - times[0]),
        ("t|x / 2025-10-26 02:50:00|1 / 2025-10-26 02:10:00|2", 1200.0)
    );
}

#[test]
fn results_after_a_change_meet_the_log_s_local_time() {
    let results = table("Sampled,Dioxin\n2025-10-26 01:00,0.1\n2025-10-26 04:00,0.2\n");
    let settings = TableSettings { window: Some(600.0), ..TableSettings::default() };
    let selection = chosen(vec![results, file(&lines("2025-10-26", 10, 3, -1))], Some("Dioxin"), &settings).unwrap();
    assert_eq!(values(&selection.table, "x"), [6.0, 30.0]);
}
