//! Which frames of a video are sampled.

use crate::FrameInfo;

/// Takes one frame of a stream in each interval.
pub struct Sampler {
    interval: f64,
    first: Option<f64>,
    due: f64,
}

impl Sampler {
    pub fn new(interval: f64) -> Self {
        Self { interval, first: None, due: 0.0 }
    }

    /// The seconds from the first frame, if the frame shown at `time` is taken.
    pub fn is_valid_for(&mut self, time: f64) -> Option<f64> {
        // Containers round their times; without slack a frame due on the second would be passed over.
        const SLACK: f64 = 1e-3;
        let time = Some(time - *self.first.get_or_insert(time)).filter(|time| time + SLACK >= self.due)?;
        self.due = (((time + SLACK) / self.interval).floor() + 1.0) * self.interval;
        Some(time)
    }
}

/// The frames that a sampling takes from a video whose frames are shown at `times`.
pub fn pick_frames(times: &[f64], interval: f64) -> Vec<FrameInfo> {
    let mut sampler = Sampler::new(interval);
    let take = |(number, &time)| Some(FrameInfo { time: sampler.is_valid_for(time)?, number, thumbnail_end: 0 });
    (0..).zip(times).filter_map(take).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_picked_once_across_gaps_and_from_a_late_start() {
        let times = [10.0, 10.4, 10.9996, 11.5, 15.2, 15.3, 16.0];
        let numbers: Vec<u32> = pick_frames(&times, 1.0).iter().map(|frame| frame.number).collect();
        assert_eq!(numbers, [0, 2, 4, 6]);
    }
}
