//! Against the values that `tests/reference/stats.py` stored.

use emberlens_stats::Matrix;
use emberlens_stats::distance::{fid, kid};
use emberlens_stats::logistic::Logistic;
use emberlens_stats::pca::Pca;
use serde::Deserialize;

#[derive(Deserialize)]
struct Reference {
    distances: Vec<Distances>,
    rows: Matrix,
    truth: Vec<usize>,
    components: Matrix,
    probabilities: Matrix,
}

#[derive(Deserialize)]
struct Distances {
    first: Matrix,
    second: Matrix,
    fid: f64,
    kid: f64,
}

fn reference() -> Reference {
    serde_json::from_str(include_str!("../../../tests/reference/stats.json")).unwrap()
}

fn assert_magnitudes_match(ours: &Matrix, theirs: &Matrix, tolerance: f32) {
    assert!(ours.has_shape(theirs.height(), theirs.columns));
    let worst = ours.values.iter().zip(&theirs.values).map(|(a, b)| (a.abs() - b.abs()).abs()).fold(0.0, f32::max);
    assert!(worst < tolerance, "off by {worst}");
}

#[test]
fn fid_and_kid_match_scipy_with_more_and_fewer_samples_than_features() {
    for case in reference().distances {
        assert!((fid(&case.first, &case.second) / case.fid - 1.0).abs() < 1e-6);
        assert!((kid(&case.first, &case.second) / case.kid - 1.0).abs() < 1e-5);
    }
}

#[test]
fn degenerate_sets_have_finite_distances() {
    let (rows, black) = (reference().rows, Matrix { columns: 24, values: vec![0.0; 48] });
    assert!(fid(&rows, &rows) < 1e-9);
    assert_eq!((fid(&black, &black), kid(&black, &black)), (0.0, 0.0));
    assert!(fid(&black, &rows.select(0..2)).is_finite());
}

#[test]
fn components_match_scikit_learn_up_to_sign() {
    let Reference { rows, components, .. } = reference();
    assert_magnitudes_match(&Pca::fit(rows.clone(), 4).project(rows), &components, 1e-3);
}

#[test]
fn identical_rows_project_to_zero() {
    let rows = Matrix { columns: 30, values: vec![0.5; 150] };
    assert_eq!(Pca::fit(rows.clone(), 20).project(rows).values, [0.0; 20]);
}

#[test]
fn logistic_regression_matches_scikit_learn() {
    let Reference { rows, truth, probabilities, .. } = reference();
    let model = Logistic::fit_path(rows.clone(), &truth, 3, &[1.0, 0.05]).remove(1);
    assert_magnitudes_match(&model.probabilities(rows), &probabilities, 2e-3);
}
