//! Units in stacked files and in new ones.

use emberlens_protocol::{TableError, TableNote, TableSettings};
use emberlens_tables::{Choice, Schema, Table, align, select};

use crate::fixtures::*;

/// A file whose first column starts with `value`, with its unit written in each of the usual ways.
fn files(value: f64, unit: &str) -> [Table; 4] {
    let rows = |unit: &str| format!("{value:?}{unit};1.5\n{:?}{unit};7.25\n", 1.25 * value);
    let headings = [format!("x;y\n{unit};%"), format!("x ({unit});y"), format!("x [{unit}];y")];
    let [row, round, square] = headings.map(|headings| table(format!("{headings}\n{}", rows(""))));
    [row, round, square, table(format!("x;y\n{}", rows(&format!(" {unit}"))))]
}

#[test]
fn units_are_converted_wherever_they_are_written() {
    let pairs = [
        (100.0, "°C", 212.0, "°F"),
        (100.0, "℃", 373.15, "degK"),
        (100.0, "degC", 100.0, "°C"),
        (100.0, "摄氏度", 212.0, "deg F"),
        (36.0, "t/h", 10.0, "kg/s"),
        (36.0, "Mg/h", 36_000.0, "千克/小时"),
        (50.0, "mg/m3", 50.0, "mg/m³"),
        (50.0, "mg/Nm3", 0.05, "g/Nm³"),
        (0.5, "ng TEQ/m3", 500.0, "pg I-TEQ/m³"),
        (2.0, "MPa", 20.0, "bar"),
        (2.0, "MW", 2000.0, "kW"),
        (2.0, "Vol.-%", 20_000.0, "ppm"),
        (3.6, "m3/h", 1.0, "l/s"),
    ];
    for (value, unit, other_value, other_unit) in pairs {
        for (first, other) in files(value, unit)
            .into_iter()
            .flat_map(|first| files(other_value, other_unit).map(|other| (first.clone(), other)))
        {
            let name = first.columns[0].name.clone();
            let stacked = trained_on(vec![first.clone(), other.clone()]).table;
            let new = aligned(&trained_on(vec![first]), vec![other]).unwrap();
            for found in [values(&stacked, &name)[2], values(&new, &name)[0]] {
                assert!((found / value - 1.0).abs() < 1e-9, "{name} in {unit}, from {other_unit}: {found}");
            }
        }
    }
}

#[test]
fn headings_without_brackets_hold_units_too() {
    for (first, other) in
        [("Temp_degC", "Temp_degF"), ("温度/℃", "温度/℉"), ("Temp in °C", "Temp °F"), ("温度（℃）", "温度")]
    {
        let model = trained_on(vec![written(&format!("{first};y"), &[&[90.0, 110.0], &[1.0, 2.0]])]);
        let expected = if other == "温度" { 212.0 } else { 100.0 };
        // A model without a schema still has the names of its inputs.
        for schema in [&model.schema, &Schema::default()] {
            let new = align(vec![written(other, &[&[212.0]])], &model.survey.inputs, None, schema).unwrap();
            assert!((values(&new[0], first)[0] - expected).abs() < 1e-9, "{other}");
        }
    }
    let pumps = trained_on(vec![written("Pump A;y", &[&[1.0, 3.0], &[1.0, 2.0]])]);
    assert!(matches!(cause(aligned(&pumps, vec![written("Pump C", &[&[1.0]])])), TableError::UnknownColumn { .. }));
}

#[test]
fn the_target_is_converted_and_a_difference_of_temperatures_has_no_offset() {
    let file = |headings, rise, nox| written(headings, &[&[rise, 1.0], &[nox, 3.0]]);
    let (first, other) = (file("Delta T (K);NOx (mg/m3)", 5.0, 200.0), file("Delta T (°F);NOx (g/m3)", 18.0, 0.25));
    let new = aligned(&trained_on(vec![first.clone()]), vec![other.clone()]).unwrap();
    assert_eq!([values(&new, "Delta T (K)")[0], values(&new, "NOx (mg/m3)")[0]].map(f64::round), [10.0, 250.0]);
    let stacked = trained_on(vec![first, other]);
    let note = TableNote::Converted { column: "NOx (mg/m3)".into(), from: "g/m3".into(), to: "mg/m3".into() };
    assert!(stacked.usable.len() == 4 && stacked.survey.notes.contains(&note));
}

#[test]
fn units_that_cannot_be_converted_are_both_named() {
    for (unit, other) in [("mg/m3", "ppm"), ("t/h", "m3/h"), ("Nm3/h", "m3/h"), ("barg", "bar"), ("bbl/d", "m3/h")] {
        let file = |unit: &str| written(&format!("x;z;y\n{unit};%;%"), &[&[1.0, 3.0], &[5.0, 2.0], &[1.0, 2.0]]);
        let differ = TableError::UnitsDiffer {
            file: "a.csv".into(),
            column: "x".into(),
            found: other.into(),
            expected: unit.into(),
        };
        let (settings, both) = (&TableSettings::default(), || vec![file(unit), file(other)]);
        assert_eq!(cause(chosen(both(), None, settings)), differ);
        assert_eq!(cause(aligned(&trained_on(vec![file(unit)]), vec![file(other)])), differ);

        let without =
            select(both(), Choice { target: None, inputs: Some(&["z".into()]), settings, numeric_target: true });
        assert_eq!(aligned(&without.unwrap(), vec![file(other)]).unwrap().rows(), 2);
    }
}

#[test]
fn a_named_target_keeps_the_unit_in_its_name() {
    let file = |name, minute, nox| {
        of(vec![times("t", [minute, minute + 1]), numbers("x", [1.0, 3.0]), numbers(name, [nox, 0.1])])
    };
    let (files, settings) =
        (vec![file("NOx (mg/m3)", 0, 250.0), file("NOx (g/m3)", 5, 0.2)], &TableSettings::default());
    assert_eq!(values(&chosen(files.clone(), Some("NOx (g/m3)"), settings).unwrap().table, "NOx (g/m3)")[0], 0.25);
    assert!(matches!(cause(chosen(files, Some("NOx (ppm)"), settings)), TableError::UnknownColumn { .. }));
}
