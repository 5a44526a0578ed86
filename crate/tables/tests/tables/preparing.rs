//! Rows into features, and generated features back into rows.

use emberlens_protocol::{TableError, TableNote};
use emberlens_tables::{Preparation, Table};

use crate::fixtures::*;

fn fitted(table: &Table) -> (Preparation, Vec<f32>) {
    let rows = Vec::from_iter(0..table.rows());
    let preparation = Preparation::fit(table, &Vec::from_iter(0..table.columns.len()), &rows);
    let features = preparation.apply(table, &rows).unwrap();
    (preparation, features)
}

#[test]
fn a_column_near_a_billion_keeps_its_detail_and_a_constant_is_zero() {
    let (preparation, features) = fitted(&table("a,b,c\n1000000000.25,0.1,on\n1000000000.75,0.1,on\n"));
    assert_eq!(features, [-1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    assert_eq!(preparation.cells(&features[..3]), ["1000000000.25", "0.1", "on"]);
    assert_eq!((preparation.value(0, 0.0), preparation.value(2, 0.0)), (Some(1_000_000_000.5), None));
}

#[test]
fn only_the_training_rows_are_learned_from() {
    let table = table("x,fuel\n1,coal\n3,gas\n2,coal\n,gas\n900,oil\n");
    let preparation = Preparation::fit(&table, &[0, 1], &[0, 1, 2, 3]);
    assert_eq!(preparation.spans(), [0..1, 1..3]);
    let features = preparation.apply(&table, &[3, 4]).unwrap();
    assert_eq!((&features[..3], &features[4..]), (&[0.0, 0.0, 1.0][..], &[0.0, 0.0][..]));
    assert_eq!([3, 4].map(|row| preparation.outside(&table, row)), [vec![], vec![0, 1]]);
    assert_eq!(preparation.notes(), [TableNote::Estimated { column: "x".into(), cells: 1 }]);
}

#[test]
fn columns_are_matched_by_name() {
    let (preparation, features) = fitted(&table("Air flow,Mill\n1,1\n3,b\n8,c\n"));
    assert_eq!(preparation.apply(&table("MILL,extra,airflow\n1,7,1\n"), &[0]).unwrap(), features[..4]);
    let absent = TableError::UnknownColumn { file: "a.csv".into(), column: "Mill".into() };
    assert_eq!(cause(preparation.apply(&table("Air flow,x\n1,2\n"), &[0])), absent);
}

#[test]
fn spikes_are_clipped_and_heavy_tails_are_not() {
    let mut spiky = noise(1, 1000, 900.0);
    (spiky[5], spiky[6]) = (9000.0, -9999.0);
    let heavy = (1..=1000).map(|rank| 1000.0 / f64::from(rank));
    let rare = (0..1000).map(|row| if row < 10 { 1.0 } else { 0.48 });
    let (preparation, features) =
        fitted(&of(vec![numbers("spiky", spiky), numbers("heavy", heavy), numbers("rare", rare)]));
    assert!(matches!(&preparation.notes()[..], [TableNote::Clipped { column, cells: 2, .. }] if column == "spiky"));
    assert!(features.iter().step_by(3).all(|feature| feature.abs() < 4.0));
    assert_eq!(preparation.cells(&features[..3])[2], "1.00");
}

#[test]
fn generated_rows_keep_bounds_and_types() {
    let (preparation, _) = fitted(&table("mills,o2,fuel\n2,5.25,coal\n4,7.5,gas\n3,6,oil\n"));
    for features in noise(1, 500, 0.0).chunks(5) {
        let mut features: Vec<f32> = features.iter().map(|&feature| 4.0 * feature as f32).collect();
        preparation.snap(&mut features);
        let cells = preparation.cells(&features);
        assert!(["2", "3", "4"].contains(&cells[0].as_str()) && (5.25..=7.5).contains(&cells[1].parse().unwrap()));
        assert_eq!(preparation.apply(&table(format!("mills,o2,fuel\n{}\n", cells.join(","))), &[0]).unwrap(), features);
    }
}

#[test]
fn no_rows_and_empty_columns_give_a_sound_preparation() {
    let table = table("a,b,c\n,x,1\n,y,2\n");
    let preparation = Preparation::fit(&table, &[0, 1, 2], &[]);
    assert!(preparation.is_sound());
    assert_eq!(preparation.apply(&table, &[0]).unwrap(), [0.0; 3]);
}
