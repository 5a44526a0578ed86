//! t-SNE in two dimensions.

use crate::Matrix;
use crate::distance::squared_distance;
use crate::pca::Pca;

const PERPLEXITY: f32 = 30.0;

/// The first two principal components of `rows`, fitted on `basis`. One that the basis lacks is 0.
pub fn pca_2d(basis: &Matrix, rows: &Matrix) -> Vec<[f32; 2]> {
    let projected = Pca::fit(basis.clone(), 2).project(rows.clone());
    projected.rows().map(|row| [row[0], row.get(1).copied().unwrap_or(0.0)]).collect()
}

/// Starts from the principal components, so it needs no seed. There must be at least five rows.
pub fn embed(rows: &Matrix) -> Vec<[f32; 2]> {
    // The library's sums differ from run to run on several threads. A browser gives it one.
    match rayon::ThreadPoolBuilder::new().num_threads(1).build() {
        Ok(one_thread) => one_thread.install(|| fit(rows)),
        Err(_) => fit(rows),
    }
}

fn fit(rows: &Matrix) -> Vec<[f32; 2]> {
    let plane = pca_2d(rows, rows);
    let spread = (plane.iter().map(|point| point[0].powi(2)).sum::<f32>() / plane.len() as f32).sqrt().max(1e-12);
    // Equal rows must not start on one point, which the tree could never divide.
    let jittered = plane.as_flattened().iter().zip(0..).map(|(value, place): (_, u32)| {
        1e-4 * value / spread + 1e-6 * (place.wrapping_mul(0x9e37_79b1) >> 8) as f32 / (1 << 24) as f32
    });
    let samples: Vec<&[f32]> = rows.rows().collect();
    let embedding = bhtsne::tSNE::<f32, _, 2>::new(&samples)
        .initial_embedding(jittered.collect::<Vec<_>>())
        .perplexity(PERPLEXITY.min((samples.len() - 2) as f32 / 3.0))
        // The library's gradient leaves out the factor 4, so this is the usual rate of 50.
        .learning_rate(200.0)
        .barnes_hut(0.5, |first, second| squared_distance(first, second).sqrt())
        .embedding();
    embedding.as_chunks().0.to_vec()
}
