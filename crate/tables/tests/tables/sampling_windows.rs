//! Which stretch of the log a laboratory result is joined to.

use emberlens_protocol::{SamplingWindow, TableError, TableSettings, Unfit, WindowSide};
use emberlens_tables::{Choice, Selection, Table, select};

use crate::fixtures::*;

/// Ten days of hourly rows from 1 March, in which `Hour` counts the hours.
fn log(zone: &str) -> Table {
    let line = |hour: u32| format!("2025-03-{:02}T{:02}:00{zone},{hour},{}\n", 1 + hour / 24, hour % 24, hour * 7 % 11);
    table(format!("Time,Hour,O2\n{}", (0..240).map(line).collect::<String>()))
}

/// Three days' results. In the cells, `@` is the day of sampling and `#` is three days later.
fn results(headings: &str, cells: &str) -> Table {
    let date = |day: u32| format!("2025-03-{day:02}");
    let line = |day: u32| format!("{},0.{day}\n", cells.replace('@', &date(day)).replace('#', &date(day + 3)));
    table(format!("{headings},Dioxin\n{}", (1..4).map(line).collect::<String>()))
}

fn joined(results: Table, log: Table, settings: &TableSettings) -> Selection {
    select(vec![results, log], Choice { target: None, inputs: Some(&["Hour".into()]), settings, numeric_target: true })
        .unwrap()
}

/// The mean hour in the first result's window, which new results must get too.
fn middle(results: Table, log: Table, settings: &TableSettings) -> f64 {
    let selection = joined(results.clone(), log.clone(), settings);
    let new = aligned(&selection, vec![log, results]).unwrap();
    assert_eq!(values(&new, "Hour"), values(&selection.table, "Hour"));
    values(&new, "Hour")[0]
}

#[test]
fn the_window_follows_the_names_of_the_times() {
    let (before, after, between) = (7.5, 11.5, 11.0);
    let cases = [
        ("Report date,Sampled", "#,@ 10:00", before),
        ("Sample received,Time", "# 08:00,@ 10:00", before),
        ("Berichtsdatum,Probeneingang,Probenahme", "#,# 08:00,@ 10:00", before),
        ("报告日期,采样时间", "#,@ 10:00", before),
        ("Date A,Date B", "# 08:00,@ 10:00", before),
        ("Sample date,Report date,Time", "@,#,10:00", before),
        ("Sampled,Extraction start", "@ 10:00,# 08:00", before),
        ("Test time,Lab date", "@ 10:00,#", before),
        ("检测时间,出具日期", "@ 10:00,#", before),
        ("Sampling end", "@ 10:00", before),
        ("Sampling start", "@ 10:00", after),
        ("采样开始时间", "@ 10:00", after),
        ("Analysis finished,Sampling start", "# 14:00,@ 10:00", after),
        ("Start,Finished", "@ 10:00,# 14:00", after),
        ("Analysenbeginn,Probenahmebeginn", "# 14:00,@ 10:00", after),
        ("StartTime,EndTime", "@ 10:00,@ 13:00", between),
        ("Datum,von,bis", "@,10:00,13:00", between),
        ("分析结束,采样结束,采样开始", "# 14:00,@ 13:00,@ 10:00", between),
        ("Start,Duration (min)", "@ 10:00,180", between),
        ("Date", "@", 11.5),
    ];
    for (headings, cells, hour) in cases {
        assert_eq!(middle(results(headings, cells), log(""), &TableSettings::default()), hour, "{headings}");
    }
}

#[test]
fn what_the_user_sets_is_used_and_described() {
    let hours = |hours: f64| TableSettings { window: Some(3600.0 * hours), ..TableSettings::default() };
    let spanned = || results("Start,End", "@ 10:00,@ 14:00");
    assert_eq!(middle(spanned(), log(""), &hours(2.0)), 10.5);
    assert_eq!(middle(spanned(), log(""), &TableSettings { join_time: Some("End".into()), ..hours(2.0) }), 13.5);
    assert_eq!(middle(spanned(), log(""), &TableSettings { window_side: Some(WindowSide::Before), ..hours(2.0) }), 9.5);
    assert_eq!(middle(results("Date", "@"), log(""), &hours(12.0)), 5.5);

    let join = joined(spanned(), log(""), &TableSettings::default()).survey.join.unwrap();
    assert_eq!(
        (&*join.time, join.window, join.seconds),
        ("Start", SamplingWindow::Until { end: "End".into() }, 14_400.0)
    );
    let absent = TableSettings { join_time: Some("Taken".into()), ..TableSettings::default() };
    assert!(matches!(cause(chosen(vec![spanned(), log("")], None, &absent)), TableError::UnknownColumn { .. }));
}

#[test]
fn local_times_meet_local_times_and_instants_meet_instants() {
    let (usual, sampled) = (&TableSettings::default(), |zone: &str| results("Sampled", &format!("@ 10:00{zone}")));
    for (own, other, hour) in [("", "+08:00", 7.5), ("-05:00", "", 7.5), ("Z", "+08:00", 15.5), ("+02:00", "Z", 5.5)] {
        assert_eq!(middle(sampled(own), log(other), usual), hour, "{own} {other}");
        assert!(!joined(sampled(own), log(other), usual).survey.join.unwrap().is_zone_unknown);
    }
    assert!(joined(sampled(""), log("Z"), usual).survey.join.unwrap().is_zone_unknown);
    assert_eq!(middle(sampled(""), log("Z"), &TableSettings { clock_offset: Some(2.0), ..usual.clone() }), 5.5);
}

#[test]
fn a_name_that_both_files_have_means_the_log_s_column() {
    let laboratory =
        || table("Sampled,O2,Dioxin\n2025-03-01 10:00,21.5,0.1\n2025-03-02 10:00,20,0.3\n2025-03-03 10:00,22,0.2\n");
    let model = trained_on(vec![laboratory(), log("")]);
    assert!(model.survey.inputs == ["O2 (2)"] && model.survey.left_out.contains(&("O2".into(), Unfit::AlsoInLog)));
    let expected = values(&model.table, "O2 (2)")[0];
    assert_eq!(values(&aligned(&model, vec![log("")]).unwrap(), "O2 (2)")[10], expected);
    for times in [laboratory(), table("Sampled\n2025-03-01 10:00\n")] {
        assert_eq!(values(&aligned(&model, vec![times, log("")]).unwrap(), "O2 (2)")[0], expected);
    }
    let (inputs, settings) = (Some(&["O2".to_owned()][..]), &TableSettings::default());
    let own =
        select(vec![laboratory(), log("")], Choice { target: None, inputs, settings, numeric_target: true }).unwrap();
    assert_eq!(cause(aligned(&own, vec![log("")])), TableError::NeedsResults { column: "O2".into() });
}

#[test]
fn a_window_with_too_little_log_in_it_has_no_mean() {
    let model = joined(results("Sampled", "@ 10:00"), log(""), &TableSettings::default());
    let known =
        |tables| Vec::from_iter(values(&aligned(&model, tables).unwrap(), "Hour").iter().map(|mean| mean.is_finite()));
    let times = table("Sampled\n2025-03-01 00:30\n2025-03-05 12:00\n2025-03-11 04:00\n2025-04-01 12:00\n");
    assert_eq!(known(vec![times, log("")]), [false, true, false, false]);

    let line = |hour: u32| format!("2025-03-01 {hour}:00,{}\n", if (8..20).contains(&hour) { "Bad" } else { "5" });
    let failing = known(vec![table(format!("Time,Hour\n{}", (0..24).map(line).collect::<String>()))]);
    assert_eq!(Vec::from_iter((0..24).filter(|&hour| failing[hour])), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 22, 23]);
}
