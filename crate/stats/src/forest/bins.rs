//! Histogram binning: each value becomes a one-byte bin, so that finding a split needs no sorting.

pub const BINS: usize = 256;

pub struct Binned {
    /// Each row's bin.
    pub bins: Vec<u8>,
    /// Each bin's lowest and highest value.
    bounds: Vec<(f32, f32)>,
}

impl Binned {
    /// A column of up to [`BINS`] distinct values loses nothing. Any other gets bins of about equal counts.
    pub fn new(values: impl Iterator<Item = f32>) -> Self {
        let mut sorted: Vec<(f32, u32)> = values.zip(0..).collect();
        sorted.sort_unstable_by(|first, second| first.0.total_cmp(&second.0));
        let runs = || sorted.chunk_by(|first, second| first.0 == second.0);
        let (mut bins, mut bounds) = (vec![0; sorted.len()], Vec::<(f32, f32)>::new());
        let (mut runs_left, mut rows_left, mut held) = (runs().count(), sorted.len(), 0);
        for run in runs() {
            let (value, free) = (run[0].0, BINS - bounds.len());
            match bounds.last_mut() {
                Some(last) if free == 0 || runs_left > free && held + run.len() / 2 < rows_left / free => {
                    last.1 = value
                }
                _ => {
                    bounds.push((value, value));
                    held = 0;
                }
            }
            run.iter().for_each(|&(_, row)| bins[row as usize] = (bounds.len() - 1) as u8);
            (runs_left, rows_left, held) = (runs_left - 1, rows_left - run.len(), held + run.len());
        }
        Self { bins, bounds }
    }

    /// A threshold that lies this share of the way from bin `low` to bin `high`. Returns the last bin below it, and the
    /// threshold.
    pub fn cut(&self, low: usize, high: usize, share: f32) -> (usize, f32) {
        let value = self.bounds[low].1 + share * (self.bounds[high].0 - self.bounds[low].1);
        let below = low + self.bounds[low + 1..high].partition_point(|bounds| bounds.1 <= value);
        (below, if value < self.bounds[below + 1].0 { value } else { self.between(below, below + 1) })
    }

    /// Halfway from the top of one bin to the bottom of a higher one.
    pub fn between(&self, below: usize, above: usize) -> f32 {
        let (low, high) = (self.bounds[below].1, self.bounds[above].0);
        Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low)
    }
}
