//! The methods for tables, against the values that `tests/reference/tables.py` stored and against their own rules.

use emberlens_ordering::argmax;
use emberlens_stats::Matrix;
use emberlens_stats::distance::{Mmd, squared_distance};
use emberlens_stats::forest::{Forest, ForestParams, Target};
use emberlens_stats::scores::{balancing_weights, brier, confusion, mean};
use emberlens_stats::smote::smote;
use emberlens_stats::tsne::embed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

/// The first 100 rows train, and the rest test.
#[derive(Deserialize)]
struct Reference {
    rows: Matrix,
    classes: Vec<u32>,
    mmd: f64,
    trustworthiness: f64,
    probabilities: Matrix,
    /// Of extremely randomised trees.
    extra: Matrix,
    confusion: Vec<Vec<u32>>,
    balanced_accuracy: f64,
    brier: f64,
    inputs: Matrix,
    values: Vec<f32>,
    predicted: Vec<f32>,
}

fn reference() -> Reference {
    serde_json::from_str(include_str!("../../../tests/reference/tables.json")).unwrap()
}

fn classifier(Reference { rows, classes, .. }: &Reference, trees: std::ops::Range<u32>) -> Forest {
    Forest::grow(
        &rows.select(0..100),
        Target::Classes(&classes[..100], 3),
        ForestParams { trees, ..ForestParams::default() },
    )
}

fn mean_gap(first: &[f32], second: &[f32]) -> f64 {
    assert_eq!(first.len(), second.len());
    mean(first.iter().zip(second).map(|(first, second)| f64::from(first - second).abs()))
}

#[test]
fn mmd_matches_scikit_learn() {
    let Reference { rows, classes, mmd: expected, .. } = reference();
    let mmd = Mmd::new(rows.select(0..100), classes[..100].into());
    assert!((mmd.to(&rows.select(100..160), &classes[100..]) - expected).abs() < 1e-5);
    assert!(mmd.to(&rows.select(0..100), &classes[..100]) < 1e-4);
}

#[test]
fn scores_match_scikit_learn() {
    let expected = reference();
    let truth: Vec<usize> = expected.classes[100..].iter().map(|&class| class as usize).collect();
    let pairs = || truth.iter().copied().zip(expected.probabilities.rows().map(argmax));
    assert_eq!(confusion(pairs(), 3), expected.confusion);
    let weighted = pairs().zip(balancing_weights(&truth)).map(|(pair, weight)| weight * f64::from(pair.0 == pair.1));
    assert!((mean(weighted) - expected.balanced_accuracy).abs() < 1e-12);
    let errors = expected.probabilities.rows().zip(&truth).map(|(row, &class)| brier(row, class));
    assert!((mean(errors) - expected.brier).abs() < 1e-4);
}

#[test]
fn tsne_is_as_trustworthy_as_scikit_learns() {
    const NEIGHBOURS: usize = 10;
    let Reference { rows, trustworthiness: expected, .. } = reference();
    let (map, count) = (Matrix::from_rows(2, embed(&rows)), rows.height());
    let by_nearness = |rows: &Matrix, own: usize| {
        let mut others: Vec<usize> = (0..count).filter(|&other| other != own).collect();
        others.sort_by_key(|&other| squared_distance(rows.row(own), rows.row(other)).to_bits());
        others
    };
    let excess = |own: usize| -> usize {
        let truly = by_nearness(&rows, own);
        let rank = |other: &usize| 1 + truly.iter().position(|known| known == other).unwrap();
        by_nearness(&map, own)[..NEIGHBOURS].iter().map(|other| rank(other).saturating_sub(NEIGHBOURS)).sum()
    };
    let scale = 2.0 / (count * NEIGHBOURS * (2 * count - 3 * NEIGHBOURS - 1)) as f64;
    let found = 1.0 - scale * (0..count).map(excess).sum::<usize>() as f64;
    assert!((found - expected).abs() < 0.01, "{found} against {expected}");
}

#[test]
fn tsne_maps_a_few_equal_rows() {
    for values in [vec![1.0; 12], [0.0, 1.0].repeat(6)] {
        assert!(embed(&Matrix { columns: 1, values }).as_flattened().iter().all(|value| value.is_finite()));
    }
}

/// Two large forests differ only by chance, by about 0.01 in a probability.
#[test]
fn forests_predict_as_scikit_learns_do() {
    let expected = reference();
    let found = classifier(&expected, 0..3000).predict(&expected.rows.select(100..160));
    assert!(mean_gap(&found.values, &expected.probabilities.values) < 0.01);
    let growth = ForestParams { trees: 0..3000, mixed: true, ..ForestParams::default() };
    let mixed = Forest::grow(&expected.rows.select(0..100), Target::Classes(&expected.classes[..100], 3), growth);
    let halfway =
        expected.probabilities.values.iter().zip(&expected.extra.values).map(|(usual, &extra)| usual.midpoint(extra));
    assert!(mean_gap(&mixed.predict(&expected.rows.select(100..160)).values, &Vec::from_iter(halfway)) < 0.01);
    let growth = ForestParams { trees: 0..3000, least_leaf: 3, ..ForestParams::default() };
    let regressor = Forest::grow(&expected.inputs.select(0..100), Target::Values(&expected.values[..100]), growth);
    assert!(mean_gap(&regressor.predict(&expected.inputs.select(100..160)).values, &expected.predicted) < 0.1);
}

#[test]
fn trees_grown_apart_make_the_same_forest() {
    let data = reference();
    let mut parts = classifier(&data, 0..3);
    parts.extend(classifier(&data, 3..10));
    assert_eq!(parts, classifier(&data, 0..10));
}

#[test]
fn explanations_add_up_and_find_the_informative_columns() {
    let data = reference();
    let (forest, test) = (classifier(&data, 0..100), data.rows.select(100..160));
    let predicted = forest.predict(&test);
    let base = |row: usize| predicted.row(row)[1] - forest.contributions(test.row(row), 1).iter().sum::<f32>();
    assert!((1..60).all(|row| (base(row) - base(0)).abs() < 1e-4));
    let importance = forest.importance(&test, &data.classes[100..], &[0..3, 3..6, 6..8], 0);
    assert!(importance[0] > 0.2 && importance[1..].iter().all(|rise| rise.abs() < 0.03), "{importance:?}");
}

#[test]
fn a_step_is_found_among_more_values_than_there_are_bins() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for ties in [0, 500, 1900] {
        let values: Vec<f32> = (0..2000).map(|row| if row < ties { 0.0 } else { random.random() }).collect();
        let classes: Vec<u32> = values.iter().map(|&value| u32::from(value > 0.7)).collect();
        let growth = ForestParams { trees: 0..20, mixed: true, ..ForestParams::default() };
        let forest = Forest::grow(&Matrix { columns: 1, values }, Target::Classes(&classes, 2), growth);
        let predicted = forest.predict(&Matrix { columns: 1, values: vec![0.0, 0.66, 0.74, 1.0] });
        assert_eq!(Vec::from_iter(predicted.rows().map(argmax)), [0, 0, 1, 1]);
    }
}

#[test]
fn smote_draws_between_neighbours() {
    let line = Matrix::from_rows(2, (0..9).map(|row| [row as f32, 2.0 * row as f32]));
    let drawn = smote(&line, 50, &mut ChaCha8Rng::seed_from_u64(0));
    assert!(drawn.rows().all(|row| (0.0..=8.0).contains(&row[0]) && (row[1] - 2.0 * row[0]).abs() < 1e-5));
    assert!(drawn.rows().filter(|row| row[0].fract() != 0.0).count() > 45);
}
