//! Against the values that `tests/reference/regression.py` stored, and on made-up plants.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use emberlens_stats::Matrix;
use emberlens_stats::regression::tuning::{self, SearchBudget, TrialRunner};
use emberlens_stats::regression::{
    CrossValidated, Lssvr, Nmf, Problem, Ridge, Role, Trial, blend_weights, errors, spikes,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

#[derive(Deserialize)]
struct Reference {
    problem: Problem,
    scales: Vec<f32>,
    basis: usize,
    exact: Vec<Case>,
    nystrom: Vec<Case>,
    ridge: Vec<Case>,
    blend: Vec<f32>,
}

#[derive(Deserialize)]
struct Case {
    penalty: f64,
    fitted: Vec<f32>,
    held_out: Vec<f32>,
}

fn reference() -> Reference {
    serde_json::from_str(include_str!("../../../tests/reference/regression.json")).unwrap()
}

#[track_caller]
fn assert_close(ours: &[f32], theirs: &[f32]) {
    assert_eq!(ours.len(), theirs.len());
    assert!(ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-4), "{ours:?}\n{theirs:?}");
}

struct InTurn;

impl TrialRunner for InTurn {
    async fn run(&self, trials: Vec<Trial>) -> Vec<CrossValidated<Lssvr>> {
        trials.into_iter().map(Trial::run).collect()
    }
}

fn tune(problem: &Problem) -> CrossValidated<Lssvr> {
    let budget = SearchBudget { search_rows: 300, search_basis: 50, rounds: 3, basis: 80, knots: 0 };
    let tuning =
        async { tuning::finish(&InTurn, problem, tuning::search(&InTurn, problem, budget).await, budget).await };
    let Poll::Ready(tuned) = pin!(tuning).poll(&mut Context::from_waker(Waker::noop())) else { panic!() };
    tuned
}

fn plant(count: usize, columns: usize, law: impl Fn(&[f32]) -> f32) -> Problem {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let rows = Matrix { columns, values: (0..count * columns).map(|_| random.random_range(-1.7..1.7)).collect() };
    let roles = (0..count).map(|row| (row * 5 / count) as u8).map(|fold| Role { fold, hidden: 1 << fold }).collect();
    Problem { target: rows.rows().map(law).collect(), rows: rows.into(), weights: vec![1.0; count], roles }
}

#[test]
fn lssvr_and_its_fast_cross_validation_match_direct_solves() {
    let Reference { problem, scales, basis, exact, nystrom, .. } = reference();
    for (basis, cases) in [(usize::MAX, exact), (basis, nystrom)] {
        let run =
            |penalties| Trial { problem: problem.clone(), scales: scales.clone(), basis, penalties, knots: 0 }.run();
        for case in &cases {
            let validated = run(vec![case.penalty]);
            assert_close(&validated.model.predict(&problem.rows), &case.fitted);
            assert_close(&validated.held_out, &case.held_out);
        }
        let best = cases.iter().min_by(|a, b| problem.error(&a.held_out).total_cmp(&problem.error(&b.held_out)));
        assert_eq!(run(cases.iter().map(|case| case.penalty).collect()).penalty, best.unwrap().penalty);
    }
}

#[test]
fn ridge_and_its_cross_validation_match_direct_solves() {
    let Reference { problem, ridge, .. } = reference();
    for case in ridge {
        let validated = Ridge::validate(&problem, &[case.penalty]);
        assert_close(&validated.model.predict(&problem.rows), &case.fitted);
        assert_close(&validated.held_out, &case.held_out);
    }
}

#[test]
fn blend_weights_match_scipy() {
    let Reference { problem, exact, nystrom, blend, .. } = reference();
    let weights = blend_weights(&problem, &[&exact[2].held_out, &nystrom[0].held_out, &nystrom[2].held_out]);
    assert_close(&Vec::from_iter(weights.into_iter().map(|weight| weight as f32)), &blend);
}

#[test]
fn tuning_finds_the_columns_that_matter() {
    let tuned = tune(&plant(500, 10, |row| row[0] + (2.0 * row[0]).sin() + row[1] * row[0]));
    let (used, idle) = tuned.model.scales.split_at(2);
    assert!(tuned.error.sqrt() < 0.1 && idle.iter().all(|idle| *idle < 0.2 * used[1]), "{} {idle:?}", tuned.error);
}

#[test]
fn knots_keep_a_drift_from_being_laid_at_an_inputs_door() {
    // The target ages, and so does the second column, which has no effect.
    let mut problem = plant(400, 2, |row| row[0]);
    for (index, (row, target)) in Arc::make_mut(&mut problem.rows).rows_mut().zip(&mut problem.target).enumerate() {
        let age = index as f32 / 200.0 - 1.0;
        (row[1], *target) = (0.3 * row[1] + age, *target + age);
    }
    let slope = |knots| {
        let trial = Trial { problem: problem.clone(), scales: vec![0.1; 2], basis: 20, penalties: vec![1e-3], knots };
        trial.run().model.slopes(&problem.rows)[1]
    };
    assert!(slope(0) > 0.6 && slope(6) < 0.1, "{} {}", slope(0), slope(6));
}

#[test]
fn repeated_rows_and_a_constant_target_give_finite_fits() {
    for count in [10, 200] {
        let mut alike = plant(count, 2, |row| row[0]);
        Arc::make_mut(&mut alike.rows).values.fill(1.0);
        for problem in [alike, plant(count, 2, |_| 5.0)] {
            let (lssvr, ridge, mean) = (tune(&problem).model, Ridge::tune(&problem).model, problem.mean().model);
            assert_close(&lssvr.predict(&problem.rows), &vec![mean; count]);
            assert_close(&ridge.predict(&problem.rows), &vec![mean; count]);
        }
    }
}

#[test]
fn a_spike_loses_its_weight_and_a_lasting_change_keeps_it() {
    let predicted: Vec<f32> = (0..200).map(|row| (row as f32 / 9.0).sin()).collect();
    let mut target = predicted.clone();
    target[50] += 40.0;
    target[120..130].iter_mut().for_each(|value| *value += 10.0);
    let weights = spikes::weights(&target, &predicted, true);
    assert!(weights[50] < 1e-4 && weights.iter().filter(|&&weight| weight < 1.0).count() == 1);
    assert!(spikes::weights(&target, &predicted, false)[125] < 0.01);
}

#[test]
fn an_interval_holds_nine_in_ten_new_errors() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let mut draw = || Vec::from_iter((0..4000).map(|_| random.random_range(-1.0..1.0f64).powi(3)));
    let margin = errors::conformal_half_width(&draw(), &Vec::from_iter(0..4000));
    assert!((3520..3680).contains(&draw().iter().filter(|error| error.abs() <= margin).count()));
}

#[test]
fn parts_separate_two_lamps() {
    let lamps = |left: f32, right: f32| [left, left, left, right, right, right];
    let rows = Matrix::from_rows(6, (0..36).map(|index| lamps((index % 6) as f32, (index / 6) as f32)));
    let amounts = Nmf::fit(&rows, 2, 1).amounts(&Matrix::from_rows(6, [lamps(1.0, 0.0), lamps(0.0, 1.0)]));
    let [a, b, c, d] = amounts.values[..] else { panic!() };
    assert!((a * d).min(b * c) < 0.02 * (a * d).max(b * c), "{amounts:?}");
}
