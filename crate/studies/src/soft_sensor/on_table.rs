//! The candidates that read a table: its lags are chosen, then ridge, an LSSVR and a forest are fitted.

use emberlens_ordering::quantile;
use emberlens_protocol::sensor::Method;
use emberlens_stats::forest::{Forest, ForestParams};
use emberlens_stats::regression::tuning::{self, SearchBudget};
use emberlens_stats::regression::{CrossValidated, LogTransform, Lssvr, Problem, spikes, spread};
use emberlens_tables::Preparation;
use futures::future::join_all;
use futures::join;

use super::fitting::{FittedCandidate, Fitting};
use super::lags::{HORIZONS, Lags, Past};
use super::learner::{Learner, Regressor};
use super::tasks::{GrowRegressor, HostTrialRunner, TuneRidge, ValidateForest};
use crate::health::{Cost, Failure, InputChecks, Sensitivity};
use crate::job::submit;

const FIRST_LOOK_BASIS: usize = 100;
const SLOPE_ROWS: usize = 200;
/// A log must be this many times as long as the lookback that is tried.
const MIN_HORIZONS: usize = 12;
/// The shortest lookback whose error is within this share of the least is taken.
const ERROR_TOLERANCE: f64 = 0.04;
/// A model with lags needs its rows in order, so the lags must lower the squared error by this share.
const MIN_GAIN_FROM_LAGS: f64 = 0.06;
/// Knots of the piecewise-linear trend that absorbs slow drift: at most this many, and this many rows apart.
const KNOTS: usize = 21;
const ROWS_PER_KNOT: usize = 30;
const ROWS_PER_TREE: usize = 6000;
const FINAL_FOREST_JOBS: u32 = 3;

impl Fitting<'_> {
    /// Lowers the weights of spikes, and of rows whose inputs are estimates, as a first fit shows them. `failures` are
    /// each row's. Gives the number of spikes.
    pub async fn weigh(
        &self,
        problem: &mut Problem,
        (preparation, checks): (&Preparation, &InputChecks),
        failures: &[&[Failure]],
    ) -> usize {
        let winsorised = Problem { target: spikes::winsorised(&problem.target), ..problem.clone() };
        let first = submit(self.host(), tuning::initial_trial(winsorised, FIRST_LOOK_BASIS)).await;
        problem.weights = spikes::weights(&problem.target, &first.held_out, self.study.data.is_in_time);

        let slopes = first.model.slopes(&problem.rows.select(spread(failures.len(), SLOPE_ROWS)));
        let slopes =
            preparation.spans().into_iter().map(|span| slopes[span].iter().copied().fold(0.0, f64::max)).collect();
        let squares = first.held_out.iter().zip(&problem.target).map(|(ours, truth)| f64::from(ours - truth).powi(2));
        // A normal distribution's variance is this many times the median of its squares.
        let noise = 2.2 * quantile(squares.collect(), 0.5) + 1e-12;
        let sensitivity = Sensitivity { slopes, noise, signal: 1.0 };
        let variance =
            |failures: &&[Failure]| noise + sensitivity.costs(checks, failures).into_iter().sum::<Cost>().added_error;
        let variances = Vec::from_iter(failures.iter().map(variance));
        let spikes = problem
            .weights
            .iter()
            .zip(&variances)
            .filter(|&(&weight, &variance)| weight < 0.5 && variance < 2.0 * noise)
            .count();
        // The best quarter of the rows keep their weight, however few are whole.
        let good = quantile(variances.clone(), 0.25);
        problem
            .weights
            .iter_mut()
            .zip(variances)
            .for_each(|(weight, variance)| *weight *= (good / variance).clamp(1e-3, 1.0) as f32);
        spikes
    }

    /// The lags to use, and the best kernel for them. `rows` are the log's, one for each of the problem's.
    pub async fn choose_lags(&self, plain: &Problem, past: &Past<'_>, rows: &[usize]) -> (Lags, CrossValidated<Lssvr>) {
        let (bench, budget) = (HostTrialRunner(self.host()), SearchBudget::TABLE);
        let sample = plain.thinned(budget.search_rows);
        let sample_rows = Vec::from_iter(spread(rows.len(), budget.search_rows).map(|index| rows[index]));
        let under = |lags: &Lags| Problem { rows: lags.design(past, &sample_rows).into(), ..sample.clone() };
        let asked = self.study.recipe.sensor.history.map(|rows| rows as usize);
        let mut horizons = asked.map_or(HORIZONS.to_vec(), |rows| vec![rows]);
        let longest = asked.unwrap_or((rows[rows.len() - 1].saturating_sub(rows[0])) / MIN_HORIZONS);
        horizons.retain(|&horizon| self.study.data.has_past && (1..=longest).contains(&horizon));
        let Some(&longest) = horizons.last() else {
            return (Lags::default(), tuning::search(&bench, &sample, budget).await);
        };

        let delays = past.delays(rows, &plain.target, longest);
        let mut pasts = Vec::from_iter(horizons.iter().map(|&rows| Lags::reaching(rows, plain.rows.columns, &delays)));
        let ridges = join_all(pasts.iter().map(|lags| submit(self.host(), TuneRidge(under(lags))))).await;
        let least = ridges.iter().map(|ridge| ridge.error).fold(f64::INFINITY, f64::min);
        let chosen = ridges.iter().position(|ridge| ridge.error <= least * (1.0 + ERROR_TOLERANCE)).unwrap_or(0);
        let lags = pasts.swap_remove(chosen);
        let lagged = under(&lags);
        if asked.is_some() {
            return (lags, tuning::search(&bench, &lagged, budget).await);
        }
        let (ridge, without, with) = join!(
            submit(self.host(), TuneRidge(sample.clone())),
            tuning::search(&bench, &sample, budget),
            tuning::search(&bench, &lagged, budget)
        );
        let is_worth_it =
            with.error.min(ridges[chosen].error) < without.error.min(ridge.error) * (1.0 - MIN_GAIN_FROM_LAGS);
        if is_worth_it { (lags, with) } else { (Lags::default(), without) }
    }

    pub async fn on_table(&self, problem: &Problem, kernel: &CrossValidated<Lssvr>) -> Vec<FittedCandidate> {
        let bench = HostTrialRunner(self.host());
        let tune = async |problem: &Problem, budget: SearchBudget| {
            tuning::finish(&bench, problem, tuning::search(&bench, problem, budget).await, budget).await
        };
        let fit = async |method: Method| {
            let fitted = match method {
                Method::Ridge => submit(self.host(), TuneRidge(problem.clone())).await.map(Regressor::Ridge),
                Method::Lssvr => {
                    tuning::finish(&bench, problem, kernel.clone(), SearchBudget::TABLE).await.map(Regressor::Lssvr)
                }
                Method::LogLssvr => {
                    let logarithm = LogTransform::of(problem);
                    let tuned = tune(&logarithm.warp(problem), SearchBudget::TABLE).await;
                    logarithm.judge(problem, tuned).map(|lssvr| Regressor::LogLssvr(lssvr, logarithm))
                }
                Method::DetrendedLssvr => {
                    let knots = (problem.target.len() / ROWS_PER_KNOT).clamp(2, KNOTS);
                    tune(problem, SearchBudget { knots, ..SearchBudget::TABLE }).await.map(Regressor::Lssvr)
                }
                Method::Forest => self.forest(problem).await.map(Regressor::Forest),
                _ => return None,
            };
            Some(self.candidate(method, fitted.map(Learner::on_table)))
        };
        join_all(self.study.methods().into_iter().map(fit)).await.into_iter().flatten().collect()
    }

    async fn forest(&self, problem: &Problem) -> CrossValidated<Forest> {
        let (host, count) = (self.host(), problem.target.len());
        let trees = (100_000 / count as u32).clamp(20, 60);
        let growth = |part: u32| ForestParams {
            trees: part * trees..(part + 1) * trees,
            seed: self.seed("forest"),
            least_leaf: 3,
            most_rows: ROWS_PER_TREE,
            ..ForestParams::default()
        };
        let validate = |fold: usize| submit(host, ValidateForest { problem: problem.clone(), growth: growth(0), fold });
        let grow = |part: u32| submit(host, GrowRegressor { problem: problem.clone(), growth: growth(part) });
        let (folds, mut parts) =
            join!(join_all((0..problem.folds()).map(validate)), join_all((0..FINAL_FOREST_JOBS).map(grow)));
        let mut folds = Vec::from_iter(folds.into_iter().map(Vec::into_iter));
        let held_out =
            Vec::from_iter(problem.roles.iter().map(|role| folds[usize::from(role.fold)].next().unwrap_or(0.0)));
        let mut model = parts.remove(0);
        parts.into_iter().for_each(|part| model.extend(part));
        CrossValidated { model, error: problem.error(&held_out), held_out, penalty: 0.0 }
    }
}
