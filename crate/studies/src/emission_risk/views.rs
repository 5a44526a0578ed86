//! What reviewers see of a set of virtual rows beside the real ones.

use emberlens_protocol::risk::{Overlay, Point};
use emberlens_stats::tsne::pca_2d;
use emberlens_tables::Preparation;

use super::strategy::Rows;
use super::tasks::Tsne;
use crate::job::submit;
use crate::{Host, thinned};

/// Of each kind.
const MAX_POINTS: usize = 250;
const BINS: usize = 12;

pub async fn points(host: &dyn Host, real: &Rows, generated: &Rows) -> Vec<Point> {
    let [real, generated] =
        [real, generated].map(|rows| rows.select(&thinned(&Vec::from_iter(0..rows.classes.len()), MAX_POINTS)));
    let both = real.clone().joined(&generated);
    let pca = pca_2d(&real.features, &both.features);
    let tsne = submit(host, Tsne(both.features)).await;
    let point =
        |row: usize| Point { class: both.classes[row], real: row < real.classes.len(), pca: pca[row], tsne: tsne[row] };
    (0..both.classes.len()).map(point).collect()
}

/// Virtual rows are weighted to the real levels' proportions, or a balanced set would look wrong for being balanced.
pub fn overlays(preparation: &Preparation, real: &Rows, generated: &Rows) -> Vec<Overlay> {
    let real_counts = real.counts();
    let overlay = |(input, columns): (usize, std::ops::Range<usize>)| {
        let values = real.features.rows().map(|row| row[columns.start]);
        let (low, high) = values.fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let shares = |rows: &Rows| {
            let (mut shares, counts) = (vec![0.0; BINS], rows.counts());
            for (row, &class) in rows.features.rows().zip(&rows.classes) {
                let bin = ((row[columns.start] - low) / (high - low) * BINS as f32) as usize;
                shares[bin.min(BINS - 1)] +=
                    real_counts[class as usize] as f32 / (counts[class as usize] * real.classes.len()) as f32;
            }
            shares
        };
        Some(Overlay {
            input: input as u32,
            low: preparation.value(input, low)?,
            high: preparation.value(input, high).filter(|_| high > low)?,
            real: shares(real),
            generated: shares(generated),
        })
    };
    preparation.spans().into_iter().enumerate().filter_map(overlay).collect()
}
