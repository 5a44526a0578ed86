//! Finds an LSSVR's kernel: first one width for all columns, then a width for each, from the slopes of the last fit.
//! The search runs on a sample of the rows with a small basis, and only its result is fitted at full size.

use super::{Lssvr, Problem, Trial, Validated, spread};

/// The mean squared distance, in the kernel's units, of a row from the centre.
const FIRST_SHARPNESS: [f64; 5] = [0.004, 0.016, 0.064, 0.25, 1.0];
/// Widths for each column are fitted to the validation rows too, so they must lower the error by this share.
const WORTH_WIDTHS: f64 = 0.04;
/// A column whose scale falls below this share of the largest is dropped.
const NEGLIGIBLE: f64 = 0.01;
const SLOPE_ROWS: usize = 500;

/// What a search may cost.
#[derive(Clone, Copy)]
pub struct Effort {
    pub search_rows: usize,
    pub search_basis: usize,
    /// Rounds of widths for each column.
    pub rounds: usize,
    pub basis: usize,
    /// As in a [`Trial`].
    pub knots: usize,
}

impl Effort {
    pub const TABLE: Self = Self { search_rows: 3000, search_basis: 200, rounds: 3, basis: 700, knots: 0 };
}

/// Whoever runs trials, perhaps several at once.
#[allow(async_fn_in_trait, reason = "a search stays on one thread")]
pub trait Bench {
    async fn run(&self, trials: Vec<Trial>) -> Vec<Validated<Lssvr>>;
}

async fn best_of(
    bench: &impl Bench,
    problem: &Problem,
    kernels: impl Iterator<Item = Vec<f32>>,
    Effort { basis, knots, .. }: Effort,
    penalties: &[f64],
) -> Validated<Lssvr> {
    let trials =
        kernels.map(|scales| Trial { problem: problem.clone(), scales, basis, penalties: penalties.to_vec(), knots });
    let outcomes = bench.run(trials.collect()).await;
    outcomes.into_iter().min_by(|a, b| a.error.total_cmp(&b.error)).expect("there is a kernel")
}

fn sharpness(scales: impl Iterator<Item = f64>, variances: &[f64]) -> f64 {
    scales.zip(variances).map(|(scale, variance)| scale * scale * variance).sum()
}

/// Scales in the proportions of `shape`.
fn kernel(shape: &[f64], variances: &[f64], wanted: f64) -> Vec<f32> {
    let factor = (wanted / sharpness(shape.iter().copied(), variances).max(1e-30)).sqrt().min(1e15);
    let least = NEGLIGIBLE * shape.iter().copied().fold(0.0, f64::max);
    shape.iter().map(|&scale| if scale < least { 0.0 } else { (scale * factor) as f32 }).collect()
}

fn every_penalty() -> Vec<f64> {
    (-7..=3).map(|power| 4.5f64.powi(power)).collect()
}

/// One middling kernel, for a first look at the errors.
pub fn first_look(problem: Problem, basis: usize) -> Trial {
    let scales = kernel(&vec![1.0; problem.rows.columns], &problem.rows.column_variances(), FIRST_SHARPNESS[2]);
    Trial { problem, scales, basis, penalties: every_penalty(), knots: 0 }
}

/// The best kernel on a sample of the rows, which [`finish`] takes to the rest.
pub async fn search(bench: &impl Bench, problem: &Problem, effort: Effort) -> Validated<Lssvr> {
    let sample = problem.thinned(effort.search_rows);
    let variances = sample.rows.column_variances();
    let probes = sample.rows.select(spread(sample.target.len(), SLOPE_ROWS));
    let attempt = async |shape: &[f64], sharpnesses: &[f64]| {
        let kernels = sharpnesses.iter().map(|&wanted| kernel(shape, &variances, wanted));
        best_of(bench, &sample, kernels, Effort { basis: effort.search_basis, ..effort }, &every_penalty()).await
    };
    let mut best = attempt(&vec![1.0; variances.len()], &FIRST_SHARPNESS).await;
    let mut latest = best.model.clone();
    for _ in 0..if variances.len() > 1 { effort.rounds } else { 0 } {
        let held = sharpness(latest.scales.iter().copied().map(f64::from), &variances).max(FIRST_SHARPNESS[0]);
        let next = attempt(&latest.slopes(&probes), &[held / 3.0, held, held * 3.0]).await;
        latest = next.model.clone();
        if next.error > best.error {
            break;
        } else if next.error < best.error * (1.0 - WORTH_WIDTHS) {
            best = next;
        }
    }
    best
}

/// More rows and a larger basis can carry a sharper kernel, so that is tried too.
pub async fn finish(
    bench: &impl Bench,
    problem: &Problem,
    found: Validated<Lssvr>,
    effort: Effort,
) -> Validated<Lssvr> {
    let rows = problem.target.len();
    if rows <= effort.search_rows && rows.min(effort.basis) <= effort.search_basis {
        return found;
    }
    let kernels = [1.0, 1.6].map(|factor| found.model.scales.iter().map(|scale| scale * factor).collect());
    let penalties = Vec::from_iter((-2..=3).map(|power| found.penalty * 3f64.powi(power)));
    best_of(bench, problem, kernels.into_iter(), effort, &penalties).await
}
