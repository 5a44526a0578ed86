//! The target, the inputs, the order of rows, and the stretches that are left out.

use emberlens_protocol::{RowOrder, StretchKind, TableError, TableSettings, Unfit};
use emberlens_tables::{Choice, Column, select};

use crate::fixtures::*;

fn left_out(columns: Vec<Column>, target: &str) -> Vec<(String, Unfit)> {
    selected(columns, target).survey.left_out
}

#[test]
fn the_target_is_told_by_its_name_or_is_the_last_that_fits() {
    let picked = |names: [&str; 3]| {
        let mut columns: Vec<_> = (0..).zip(names).map(|(seed, name)| numbers(name, noise(seed, 20, 0.0))).collect();
        columns.extend([numbers("Row", (0..20).map(f64::from)), numbers("Unit", [3.0; 20])]);
        chosen(vec![of(columns)], None, &TableSettings::default()).unwrap().survey.target
    };
    assert_eq!(picked(["Stack NOx (ppm)", "Inlet NOx", "Drum level"]), "Stack NOx (ppm)");
    assert_eq!(picked(["Dioxin", "NOx", "O2"]), "Dioxin");
    assert_eq!(picked(["Drum level", "b", "c"]), "c");
}

#[test]
fn unfit_columns_are_left_out_with_their_reason() {
    let target = noise(1, 60, 50.0);
    let near = |seed| target.iter().zip(noise(seed, 60, 0.0)).map(|(value, error)| value + 0.2 * error);
    let names: String = (0..60).map(|row| format!("S-{row}x\n")).collect();
    let columns = vec![
        numbers("NOx", target.clone()),
        numbers("Fuel", near(2)),
        numbers("Inlet NOx", near(3)),
        numbers("NOx B", near(4)),
        numbers("Shuffled", (0..60).map(|row| f64::from(row * 7 % 60))),
        numbers("In ppm", target.iter().map(|value| value / 2.05)),
        numbers("Logarithm", target.iter().map(|value| (value - 48.9).ln())),
        classes("Band", target.iter().map(|&value| u32::from(value > 49.7) + u32::from(value > 50.4))),
        numbers("Unit", [3.0; 60]),
        numbers("Rare", [1.0, 2.0]),
        table(format!("Name\n{names}")).columns.remove(0),
    ];
    let expected = [
        ("NOx B", Unfit::SecondAnalyser),
        ("Shuffled", Unfit::RowNumber),
        ("In ppm", Unfit::CopyOfTarget),
        ("Logarithm", Unfit::CopyOfTarget),
        ("Band", Unfit::CopyOfTarget),
        ("Unit", Unfit::Constant),
        ("Rare", Unfit::MostlyMissing),
        ("Name", Unfit::Identifier),
    ];
    assert_eq!(left_out(columns.clone(), "NOx"), expected.map(|(name, reason)| (name.to_owned(), reason)));
    assert!(left_out(columns.clone(), "Band").contains(&("NOx".into(), Unfit::CopyOfTarget)));

    let named = |inputs: &[String]| {
        let settings = &TableSettings::default();
        select(
            vec![of(columns.clone())],
            Choice { target: Some("nox"), inputs: Some(inputs), settings, numeric_target: true },
        )
    };
    assert_eq!(named(&["in ppm".into(), "Unit".into()]).unwrap().inputs, [5, 8]);
    assert_eq!(cause(named(&["NOx".into()])), TableError::TargetAsInput { column: "NOx".into() });
}

#[test]
fn honest_inputs_that_separate_the_classes_stay() {
    let class = || (0..60).map(|row| row % 3);
    let apart = class().zip(noise(1, 60, 0.0)).map(|(class, error)| 10.0 * f64::from(class) + error);
    let almost_constant = (0..60).map(|row| if row == 2 { 1.0 } else { 0.5 });
    let columns = vec![numbers("a", apart), numbers("b", almost_constant), classes("class", class())];
    assert_eq!(left_out(columns, "class"), []);
}

#[test]
fn time_order_is_told_from_order_by_class() {
    let order = |values: fn(u64) -> Vec<f64>, in_time_order| {
        let mut columns: Vec<_> = (0..4).map(|seed| numbers(&format!("x{seed}"), values(seed))).collect();
        columns.push(classes("class", (0..300).map(|row| row / 100)));
        chosen(vec![of(columns)], None, &TableSettings { in_time_order, ..TableSettings::default() })
            .unwrap()
            .survey
            .order
    };
    let by_class =
        |seed| (0..).zip(noise(seed, 300, 0.0)).map(|(row, value)| value + 5.0 * f64::from(row / 100)).collect();
    assert_eq!(order(by_class, None), RowOrder::Unordered);
    assert_eq!(order(by_class, Some(true)), RowOrder::InTimeOrder);
    assert_eq!(order(|seed| wandering(seed, 300, 0.0), None), RowOrder::InTimeOrder);
}

#[test]
fn shutdowns_calibrations_and_frozen_readings_are_left_out_unless_kept() {
    let [mut steam, mut air, mut nox] = [1, 2, 3].map(|seed| wandering(seed, 2000, 50.0));
    let log = |steam: &[f64], air: &[f64], nox: &[f64]| {
        let columns =
            [("Steam", steam), ("Air", air), ("NOx", nox)].map(|(name, values)| numbers(name, values.to_vec()));
        vec![of([times("t", 0..2000)].into_iter().chain(columns).collect())]
    };
    // An honest excursion, which the model must learn.
    nox[1800..1830].iter_mut().for_each(|value| *value += 30.0);
    assert_eq!(chosen(log(&steam, &air, &nox), None, &TableSettings::default()).unwrap().survey.stretches, []);

    [&mut steam, &mut air, &mut nox].into_iter().for_each(|values| values[200..300].fill(0.1));
    nox[700..710].fill(0.2);
    nox[710..720].fill(160.0);
    nox[1200..1260].fill(51.5);
    let selection = chosen(log(&steam, &air, &nox), None, &TableSettings::default()).unwrap();
    let found: Vec<_> =
        selection.survey.stretches.iter().map(|stretch| (stretch.kind, stretch.start, stretch.end)).collect();
    assert_eq!(
        found,
        [(StretchKind::Shutdown, 200, 300), (StretchKind::Calibration, 700, 720), (StretchKind::Frozen, 1200, 1260)]
    );
    assert_eq!(selection.usable.len(), 1820);
    let kept =
        chosen(log(&steam, &air, &nox), None, &TableSettings { keep_stretches: true, ..TableSettings::default() })
            .unwrap();
    assert_eq!((kept.usable.len(), kept.survey.stretches.len()), (2000, 3));
    assert!(kept.survey.trace.len() <= 1000 && kept.survey.trace.iter().any(|point| point.1 == 160.0));
}

#[test]
fn seven_wide_rows_keep_their_inputs() {
    let mut columns: Vec<_> = (0..200).map(|seed| numbers(&format!("x{seed}"), noise(seed, 7, 0.0))).collect();
    columns.push(classes("class", [0, 0, 0, 0, 0, 1, 1]));
    let selection = selected(columns, "class");
    assert_eq!((selection.inputs.len(), selection.usable.len(), selection.survey.order), (200, 7, RowOrder::Unordered));
}

#[test]
fn groups_and_blank_targets() {
    let settings = TableSettings { group: Some("batch".into()), ..TableSettings::default() };
    let file = || vec![table("Batch,x,y\na,3,1.5\nb,1,\nA,8,2.5\n,2,7\n,9,3\n")];
    let selection = chosen(file(), None, &settings).unwrap();
    assert_eq!((selection.groups, selection.usable), (Some(vec![0, 1, 0, 2, 3]), vec![0, 2, 3, 4]));
    assert_eq!(selection.survey.left_out, [("Batch".into(), Unfit::Group)]);
    let text_target =
        Choice { target: Some("Batch"), inputs: None, settings: &TableSettings::default(), numeric_target: true };
    assert!(matches!(cause(select(file(), text_target)), TableError::NotNumbers { .. }));
}

#[test]
fn a_fold_screens_on_its_own_rows() {
    let target = noise(1, 100, 50.0);
    let early_copy = target[..60].iter().copied().chain(noise(2, 40, 50.0));
    let late = (0..100).map(|row| if row < 60 { 1.0 } else { target[row] % 0.1 });
    let columns = vec![
        numbers("a", noise(3, 100, 0.0)),
        numbers("b", early_copy),
        numbers("c", late),
        numbers("y", target.clone()),
    ];
    let (selection, early) = (selected(columns.clone(), "y"), Vec::from_iter(0..60));
    assert_eq!((&selection.inputs[..], &selection.inputs_for(&early)[..]), (&[0, 1, 2][..], &[0][..]));
    assert_eq!(selection.inputs_for(&[0]), selection.inputs);

    let (inputs, settings) = (&["c".to_owned()], &TableSettings::default());
    let named =
        select(vec![of(columns)], Choice { target: Some("y"), inputs: Some(inputs), settings, numeric_target: true });
    assert_eq!(named.unwrap().inputs_for(&early), [2]);
}

#[test]
fn totalisers_are_left_out_also_where_they_reset_or_roll_over() {
    let total = |start: f64, rollover: f64, reset: usize| {
        let mut sum = start;
        let add = |(row, flow): (usize, f64)| {
            sum = if row % reset == reset - 1 { 0.0 } else { (sum + flow * f64::from(row % 50 < 40)) % rollover };
            sum
        };
        Vec::from_iter(noise(5, 300, 8.0).into_iter().enumerate().map(add))
    };
    let columns = vec![
        times("t", 0..300),
        numbers("Steam", wandering(1, 300, 50.0)),
        numbers("Flow", wandering(2, 300, 50.0)),
        numbers(
            "Drifting",
            noise(3, 300, 0.0).iter().zip(0..).map(|(error, row)| 100.0 + error + 0.2 * f64::from(row)),
        ),
        numbers("Phase", (0..300).map(|row| f64::from(row % 24) / 2.0)),
        numbers("Warming (°C)", total(20.0, 1e9, 1000)),
        numbers("a", total(5e4, 1e9, 1000)),
        numbers("b", total(9200.0, 1e4, 1000)),
        numbers("c", total(0.0, 1e9, 24)),
        numbers("Zähler", total(0.0, 1e9, 1000).iter().map(|sum| (sum / 40.0).floor())),
    ];
    let selection = selected(columns.clone(), "Steam");
    assert_eq!((&selection.inputs[..], selection.survey.left_out[1].1), (&[2, 3, 4, 5][..], Unfit::Totaliser));
    assert_eq!(selection.inputs_for(&Vec::from_iter((0..100).chain(200..300))), selection.inputs);
    assert_eq!(trained_on(vec![of([&columns[..3], &columns[6..]].concat())]).survey.target, "Flow");

    let results = of(vec![times("Sampled", (1..15).map(|result| 20 * result)), numbers("Dioxin", noise(4, 14, 2.0))]);
    assert_eq!(
        trained_on(vec![results, of(columns)]).survey.inputs,
        ["Steam", "Flow", "Drifting", "Phase", "Warming (°C)"]
    );
}

#[test]
fn a_table_sorted_by_an_input_keeps_it() {
    let mut load = noise(1, 200, 50.0);
    load.sort_by(f64::total_cmp);
    let follower =
        |seed| Vec::from_iter(load.iter().zip(noise(seed, 200, 0.0)).map(|(load, error)| load + 0.3 * error));
    assert_eq!(
        left_out(vec![numbers("Load", load.clone()), numbers("Air", follower(2)), numbers("y", follower(3))], "y"),
        []
    );
}
