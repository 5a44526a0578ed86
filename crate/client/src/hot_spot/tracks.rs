//! Each spot's history in a video, and its trend.

use emberlens_ordering::nearest_quantile;
use std::collections::BTreeMap;

use emberlens_protocol::spot::{FrameVerdict, Spot};

/// A trend is drawn from at most, and at least, this many seconds.
const TREND_SECONDS: [f64; 2] = [20.0, 1.5];

/// One spot, from its first alarm to its last.
#[derive(Clone, Debug, PartialEq)]
pub struct SpotTrack {
    /// Each frame that it was seen on, with that frame's time.
    pub detections: Vec<(u32, f64, Spot)>,
}

/// In the order in which they began.
pub fn spot_tracks(verdicts: &[FrameVerdict]) -> Vec<SpotTrack> {
    let mut spots: BTreeMap<u32, Vec<_>> = BTreeMap::new();
    for (frame, verdict) in (0..).zip(verdicts) {
        verdict.spots.iter().for_each(|&spot| spots.entry(spot.number).or_default().push((frame, verdict.time, spot)));
    }
    spots.into_values().map(|detections| SpotTrack { detections }).collect()
}

impl SpotTrack {
    pub fn first(&self) -> (u32, f64, Spot) {
        self.detections[0]
    }

    pub fn last(&self) -> (u32, f64, Spot) {
        self.detections[self.detections.len() - 1]
    }
}

/// A straight line through a spot's recent area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trend {
    pub time: f64,
    /// The area at that time in pixels, and its growth in pixels a second.
    pub area: f64,
    pub growth: f64,
}

impl Trend {
    /// 0 once it is that large, and `None` if it is not growing.
    pub fn seconds_to(self, area: f64) -> Option<f64> {
        if self.area >= area { Some(0.0) } else { (self.growth > 0.0).then(|| (area - self.area) / self.growth) }
    }
}

/// Uses only detections up to `now`. The line joins the medians of two halves, so that a puff of mist does not move it.
pub fn trend(spot_track: &SpotTrack, now: f64) -> Option<Trend> {
    let past = &spot_track.detections[..spot_track.detections.partition_point(|detection| detection.1 <= now)];
    let time = past.last()?.1;
    let recent = &past[past.partition_point(|detection| detection.1 < time - TREND_SECONDS[0])..];
    if time - recent[0].1 < TREND_SECONDS[1] {
        return None;
    }
    let [earlier, later] = <[_; 2]>::from(recent.split_at(recent.len() / 2)).map(|half| {
        let mut areas: Vec<f32> = half.iter().map(|detection| detection.2.area).collect();
        (half[half.len() / 2].1, f64::from(nearest_quantile(&mut areas, 0.5).expect("each half has a frame")))
    });
    let growth = (later.1 - earlier.1) / (later.0 - earlier.0).max(1e-9);
    Some(Trend { time, area: later.1 + growth * (time - later.0), growth })
}

#[cfg(test)]
mod tests {
    use emberlens_protocol::spot::Rectangle;

    use super::*;

    #[test]
    fn a_trend_ignores_a_puff_and_the_future() {
        let detection = |frame: u32| {
            let area = if frame == 12 || frame > 40 { 5000.0 } else { 100.0 + 2.0 * frame as f32 };
            (frame, f64::from(frame) / 10.0, Spot { number: 1, bounds: Rectangle::default(), area, brightness: 1.0 })
        };
        let spot_track = SpotTrack { detections: (0..60).map(detection).collect() };
        assert_eq!(trend(&spot_track, 1.0), None);
        let found = trend(&spot_track, 4.0).unwrap();
        assert!((found.seconds_to(380.0).unwrap() - 10.0).abs() < 0.1);
        assert_eq!(found.seconds_to(100.0), Some(0.0));
    }
}
