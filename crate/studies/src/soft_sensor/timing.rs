//! Estimates when the camera started and how late the analyser is, by cross-correlating the pictures with the log.

use emberlens_protocol::sensor::{Settings, Timing};
use emberlens_stats::pca::Pca;
use emberlens_stats::regression::spikes::winsorised;
use emberlens_stats::scores::mean;
use emberlens_stats::{Matrix, Scaler};

use super::clock::Timeline;
use super::frames::{Frame, Frames};
use super::inputs::halved;
use crate::thinned;

const MAX_FRAMES: usize = 400;
const COMPONENTS: usize = 8;
const MAX_OFFSETS: f64 = 8000.0;
const LONGEST_DELAY: f64 = 1800.0;
/// Below this share of the target's changes explained, the best offset may be chance.
const LEAST_EXPLAINED: f64 = 0.3;

/// Subtracts a moving mean, since any two slow trends correlate at every lag.
fn changes(values: &[f32]) -> Vec<f32> {
    let radius = values.len() / 20 + 1;
    let mut sums = vec![0.0];
    values.iter().for_each(|&value| sums.push(sums[sums.len() - 1] + f64::from(value)));
    let change = |index: usize| {
        let (first, end) = (index.saturating_sub(radius), values.len().min(index + radius + 1));
        values[index] - ((sums[end] - sums[first]) / (end - first) as f64) as f32
    };
    (0..values.len()).map(change).collect()
}

/// The principal components of the pictures' changes.
pub struct Movement {
    /// From the first frame.
    seconds: Vec<f64>,
    /// Uncorrelated columns of unit variance.
    components: Matrix,
}

/// A column of a log, centred and without its outliers.
struct Signal<'a> {
    timeline: &'a Timeline,
    /// By row.
    values: Vec<f32>,
}

impl<'a> Signal<'a> {
    fn new(timeline: &'a Timeline, column: &[f64]) -> Self {
        let level = column.iter().copied().find(|value| value.is_finite()).unwrap_or(0.0);
        let mut last = 0.0;
        let carried = column.iter().map(|value| {
            last = Some((value - level) as f32).filter(|value| value.is_finite()).unwrap_or(last);
            last
        });
        Self { timeline, values: winsorised(&carried.collect::<Vec<_>>()) }
    }
}

impl Movement {
    /// Of the chosen frames, which are in time order. `seconds` has every frame's, from the first frame.
    pub fn new(images: &Frames, seconds: &[f64], chosen: &[usize]) -> Self {
        let chosen = thinned(chosen, MAX_FRAMES);
        // Averaged with its past, a frame would seem earlier than it is.
        let alone = chosen.iter().map(|&image| Frame { earliest: images.list[image].frame, ..images.list[image] });
        let mut pixels = halved(&images.pixels(&alone.collect::<Vec<_>>()));
        for pixel in 0..pixels.columns {
            let changed = changes(&Vec::from_iter(pixels.rows().map(|row| row[pixel])));
            pixels.rows_mut().zip(changed).for_each(|(row, change)| row[pixel] = change);
        }
        let components = Pca::fit(pixels.clone(), COMPONENTS).project(pixels);
        Self {
            seconds: chosen.iter().map(|&image| seconds[image]).collect(),
            components: Scaler::standardising(&components).apply(components),
        }
    }

    /// The share of a signal's changes that the pictures explain, had they begun at `start`.
    fn explains(&self, signal: &Signal, start: f64) -> f64 {
        let found = Vec::from_iter(self.seconds.iter().map(|seconds| signal.timeline.nearest(start + seconds)));
        let Some(mut row) = found.iter().find_map(|row| *row) else { return 0.0 };
        let changes = changes(&Vec::from_iter(found.iter().map(|found| {
            row = found.unwrap_or(row);
            signal.values[row]
        })));
        let along = |column: usize| {
            mean(self.components.rows().zip(&changes).map(|(row, change)| (row[column] * change).into()))
        };
        let variance = mean(changes.iter().map(|&change| f64::from(change).powi(2)));
        let explained: f64 = (0..self.components.columns).map(|column| along(column).powi(2)).sum();
        explained / variance.max(1e-30) * mean(found.iter().map(|row| f64::from(row.is_some())))
    }

    /// The best start between two times, and how much it explains. A long log is searched coarsely, then closely.
    fn best(&self, signal: &Signal, from: f64, to: f64) -> (f64, f64) {
        // A camera is not in step with the log.
        let fine = signal.timeline.step / 2.0;
        let step = fine * ((to - from) / fine / MAX_OFFSETS).ceil().max(1.0);
        let starts = (0..=((to - from) / step) as u32).rev().map(|number| from + step * f64::from(number));
        let best = starts.map(|start| (start, self.explains(signal, start))).max_by(|a, b| a.1.total_cmp(&b.1));
        let best = best.unwrap_or((from, 0.0));
        if step > 1.5 * fine { self.best(signal, (best.0 - step).max(from), (best.0 + step).min(to)) } else { best }
    }

    /// The pictures move with the log's inputs at once, and with its target after the delay. Also says whether an
    /// estimate is in doubt.
    pub fn timing(
        &self,
        settings: &Settings,
        known_start: Option<f64>,
        (measured, readings): (&Timeline, &[f64]),
        (logged, inputs): (&Timeline, &[&[f64]]),
    ) -> (Timing, bool) {
        let target = Signal::new(measured, readings);
        let span = self.seconds[self.seconds.len() - 1];
        let longest = LONGEST_DELAY.min(span / 4.0);
        let (arrival, explained) = match (known_start, settings.delay) {
            (Some(start), Some(delay)) => (start + delay, 1.0),
            (Some(start), None) => self.best(&target, start, start + longest),
            (None, _) => {
                let before = (span / 2.0 / measured.step).ceil() * measured.step;
                self.best(&target, measured.times[0] - before, measured.times[measured.times.len() - 1])
            }
        };
        let start = known_start.or(settings.delay.map(|delay| arrival - delay)).unwrap_or_else(|| {
            let earliest = arrival - (longest / logged.step).floor() * logged.step;
            let starts = inputs.iter().map(|input| self.best(&Signal::new(logged, input), earliest, arrival));
            starts
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .filter(|best| best.1 > LEAST_EXPLAINED)
                .map_or(arrival, |best| best.0)
        });
        let (start_estimated, delay_estimated) = (known_start.is_none(), settings.delay.is_none());
        (Timing { start, delay: arrival - start, start_estimated, delay_estimated }, explained < LEAST_EXPLAINED)
    }
}
