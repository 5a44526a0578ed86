//! Targets that a historian holds or interpolates between laboratory values.

use emberlens_protocol::TableSettings;
use emberlens_tables::{Selection, Table};

use crate::fixtures::*;

const ROWS: usize = 720;

fn log(target: &[f64]) -> Vec<Table> {
    let rows = target.len();
    vec![of(vec![times("t", 0..rows), numbers("x", wandering(9, rows, 0.0)), numbers("NOx", target.to_vec())])]
}

fn rounded(values: impl IntoIterator<Item = f64>, step: f64) -> Vec<f64> {
    values.into_iter().map(|value| (value / step).round() * step).collect()
}

/// The rows of thirty samples, on the hour or whenever somebody had time, and the signal that joins their values.
fn signal(seed: u64, is_regular: bool, is_held: bool) -> (Vec<usize>, Vec<f64>) {
    let delays = noise(seed + 50, 30, 1.0);
    let rows = Vec::from_iter(
        (0..30).map(|sample| 24 * sample + if is_regular || sample == 0 { 0 } else { (5.0 * delays[sample]) as usize }),
    );
    let results = Vec::from_iter(noise(seed, 30, 0.0).iter().map(|value| 200.0 + 40.0 * value));
    let value = |row: usize| match rows.partition_point(|&own| own <= row) {
        next if is_held || next == rows.len() => results[next - 1],
        next => {
            results[next - 1]
                + (results[next] - results[next - 1]) * (row - rows[next - 1]) as f64
                    / (rows[next] - rows[next - 1]) as f64
        }
    };
    let signal = (0..ROWS).map(value).collect();
    (rows, signal)
}

fn found(selection: &Selection, rows: &[usize], slack: usize) -> usize {
    selection.usable.iter().filter(|row| rows.iter().any(|own| own.abs_diff(**row) <= slack)).count()
}

#[test]
fn a_held_or_interpolated_target_is_reduced_to_its_measurements() {
    for seed in 0..6 {
        for (is_regular, is_held) in [(true, true), (false, true), (true, false), (false, false)] {
            let (rows, signal) = signal(seed, is_regular, is_held);
            for (step, slack, fewest) in
                [(1e-9, 0, 29), (0.1, usize::from(!is_held), 27), (1.0, 2 * usize::from(!is_held), 23)]
            {
                let selection = trained_on(log(&rounded(signal.clone(), step)));
                let (right, all) = (found(&selection, &rows, slack), selection.usable.len());
                assert!(right >= fewest && all <= right + 2, "{seed} {is_regular} {is_held} {step}: {right} of {all}");
            }
        }
    }
}

#[test]
fn coarse_steady_and_smooth_analysers_keep_every_row() {
    let settings = &TableSettings { keep_stretches: true, ..TableSettings::default() };
    for seed in 0..6 {
        let mut level = 0.0;
        let slow = Vec::from_iter(wandering(seed, ROWS, 0.0).iter().map(|push| {
            level = 0.99 * level + 0.1 * push;
            200.0 + level
        }));
        let mut last = slow[0];
        let dead_band = slow.iter().map(|&value| {
            last = if (value - last).abs() > 0.5 { value } else { last };
            last
        });
        let wave = |row: usize| 200.0 + 40.0 * (row as f64 / (30.0 + 20.0 * seed as f64)).sin();
        let bursts = wandering(seed, ROWS, 0.0).into_iter().map(|value| (value - 1.5).max(0.0));
        let targets = [
            rounded(slow.clone(), 1.0),
            rounded(slow.clone(), 0.1),
            dead_band.collect(),
            rounded((0..ROWS).map(wave), 1.0),
            rounded((0..ROWS).map(wave), 0.1),
            bursts.collect(),
            (0..ROWS).map(|row| (row / 40 * 5 % 7) as f64).collect(),
        ];
        for (kind, target) in targets.iter().enumerate() {
            assert_eq!(chosen(log(target), None, settings).unwrap().usable.len(), ROWS, "{seed} {kind}");
        }
    }
    let kept = TableSettings { keep_held: true, ..settings.clone() };
    assert_eq!(chosen(log(&signal(1, true, true).1), None, &kept).unwrap().usable.len(), ROWS);
}

#[test]
fn readings_in_new_files_are_reduced_however_short_they_are() {
    for is_held in [true, false] {
        let model = trained_on(log(&signal(1, true, is_held).1));
        let new = aligned(&model, log(&signal(2, true, is_held).1[10..60])).unwrap();
        assert_eq!(Vec::from_iter((0..50).filter(|&row| values(&new, "NOx")[row].is_finite())), [14, 38]);
        assert_eq!(missing(&aligned(&model, log(&wandering(3, 50, 200.0))).unwrap(), "NOx"), 0);
    }
}
