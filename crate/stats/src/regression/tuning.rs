//! Tunes an LSSVR's kernel: first one length scale for all columns, then one for each column (automatic relevance
//! determination, ARD), from the gradients of the last fit. The search runs on a sample of the rows with a small basis,
//! and only its result is fitted at full size.

use super::{CrossValidated, Lssvr, Problem, Trial, spread};

/// Candidates for the RBF kernel's gamma, each multiplied by the total variance of the rows.
const INITIAL_GAMMAS: [f64; 5] = [0.004, 0.016, 0.064, 0.25, 1.0];
/// Length scales for each column can overfit the validation rows, so they must lower the error by this share.
const MIN_ARD_GAIN: f64 = 0.04;
/// A column whose scale falls below this share of the largest is dropped.
const NEGLIGIBLE: f64 = 0.01;
const SLOPE_ROWS: usize = 500;

/// What a search may cost.
#[derive(Clone, Copy)]
pub struct SearchBudget {
    pub search_rows: usize,
    pub search_basis: usize,
    /// Rounds of ARD.
    pub rounds: usize,
    pub basis: usize,
    /// As in a [`Trial`].
    pub knots: usize,
}

impl SearchBudget {
    pub const TABLE: Self = Self { search_rows: 3000, search_basis: 200, rounds: 3, basis: 700, knots: 0 };
}

/// Runs trials, perhaps in parallel.
#[allow(async_fn_in_trait, reason = "a search stays on one thread")]
pub trait TrialRunner {
    async fn run(&self, trials: Vec<Trial>) -> Vec<CrossValidated<Lssvr>>;
}

async fn best_of(
    runner: &impl TrialRunner,
    problem: &Problem,
    kernels: impl Iterator<Item = Vec<f32>>,
    SearchBudget { basis, knots, .. }: SearchBudget,
    penalties: &[f64],
) -> CrossValidated<Lssvr> {
    let trials =
        kernels.map(|scales| Trial { problem: problem.clone(), scales, basis, penalties: penalties.to_vec(), knots });
    let outcomes = runner.run(trials.collect()).await;
    outcomes.into_iter().min_by(|a, b| a.error.total_cmp(&b.error)).expect("there is a kernel")
}

fn effective_gamma(scales: impl Iterator<Item = f64>, variances: &[f64]) -> f64 {
    scales.zip(variances).map(|(scale, variance)| scale * scale * variance).sum()
}

/// Scales in the proportions of `shape`.
fn kernel(shape: &[f64], variances: &[f64], wanted: f64) -> Vec<f32> {
    let factor = (wanted / effective_gamma(shape.iter().copied(), variances).max(1e-30)).sqrt().min(1e15);
    let least = NEGLIGIBLE * shape.iter().copied().fold(0.0, f64::max);
    shape.iter().map(|&scale| if scale < least { 0.0 } else { (scale * factor) as f32 }).collect()
}

fn penalty_grid() -> Vec<f64> {
    (-7..=3).map(|power| 4.5f64.powi(power)).collect()
}

/// One kernel of medium width, for a first estimate of the errors.
pub fn initial_trial(problem: Problem, basis: usize) -> Trial {
    let scales = kernel(&vec![1.0; problem.rows.columns], &problem.rows.column_variances(), INITIAL_GAMMAS[2]);
    Trial { problem, scales, basis, penalties: penalty_grid(), knots: 0 }
}

/// The best kernel on a sample of the rows, which [`finish`] takes to the rest.
pub async fn search(runner: &impl TrialRunner, problem: &Problem, budget: SearchBudget) -> CrossValidated<Lssvr> {
    let sample = problem.thinned(budget.search_rows);
    let variances = sample.rows.column_variances();
    let probes = sample.rows.select(spread(sample.target.len(), SLOPE_ROWS));
    let attempt = async |shape: &[f64], gammas: &[f64]| {
        let kernels = gammas.iter().map(|&wanted| kernel(shape, &variances, wanted));
        best_of(runner, &sample, kernels, SearchBudget { basis: budget.search_basis, ..budget }, &penalty_grid()).await
    };
    let mut best = attempt(&vec![1.0; variances.len()], &INITIAL_GAMMAS).await;
    let mut latest = best.model.clone();
    for _ in 0..if variances.len() > 1 { budget.rounds } else { 0 } {
        let current = effective_gamma(latest.scales.iter().copied().map(f64::from), &variances).max(INITIAL_GAMMAS[0]);
        let next = attempt(&latest.slopes(&probes), &[current / 3.0, current, current * 3.0]).await;
        latest = next.model.clone();
        if next.error > best.error {
            break;
        } else if next.error < best.error * (1.0 - MIN_ARD_GAIN) {
            best = next;
        }
    }
    best
}

/// More rows and a larger basis can carry a sharper kernel, so that is tried too.
pub async fn finish(
    runner: &impl TrialRunner,
    problem: &Problem,
    found: CrossValidated<Lssvr>,
    budget: SearchBudget,
) -> CrossValidated<Lssvr> {
    let rows = problem.target.len();
    if rows <= budget.search_rows && rows.min(budget.basis) <= budget.search_basis {
        return found;
    }
    let kernels = [1.0, 1.6].map(|factor| found.model.scales.iter().map(|scale| scale * factor).collect());
    let penalties = Vec::from_iter((-2..=3).map(|power| found.penalty * 3f64.powi(power)));
    best_of(runner, problem, kernels.into_iter(), budget, &penalties).await
}
