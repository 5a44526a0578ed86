//! From a stream's prepared frames to verdicts. Each uses only its frame and earlier ones.

use emberlens_data::shell::{Geometry, Method, Reference, Step};
use emberlens_neural::ComputeDevice;
use emberlens_neural::crnn::{StreamState, StreamingCrnn, Weights};
use emberlens_protocol::spot::{FrameVerdict, Rectangle, Spot, State, Variant};

use super::Model;
use super::alarm::Alarm;
use super::clip::settled_score;
use super::preset::preprocessing;
use super::regions::{self, Tracker};

/// Cooler cells are left out of the heat map.
const MIN_HEAT: f32 = 0.1;

pub struct Detector {
    weights: Weights,
    threshold: f64,
    method: Method,
    geometry: Geometry,
    crnn: Option<StreamingCrnn>,
    alarm: Alarm,
    /// Whether every score since the reference has reached the threshold. Such a shell was never seen healthy.
    is_suspect: bool,
    tracker: Tracker,
    /// The spots last seen, in working pixels, which stand while mist hides them.
    spots: Vec<Spot>,
}

impl Detector {
    pub fn new(Model { report, weights, .. }: &Model, geometry: Geometry) -> Self {
        Self {
            weights: weights.clone(),
            threshold: report.threshold,
            method: preprocessing(&report.recipe, Variant::Crnn),
            geometry,
            crnn: None,
            alarm: Alarm::new(report.threshold),
            is_suspect: false,
            tracker: Tracker::default(),
            spots: Vec::new(),
        }
    }

    pub async fn detect(
        &mut self,
        device: &ComputeDevice,
        time: f64,
        step: Step,
        reference: Option<&Reference>,
    ) -> FrameVerdict {
        let (geometry, method) = (self.geometry, self.method);
        let (quiet, score, heat, mut found, glowing) = match step {
            Step::Reference(glowing) => {
                (State::Reference, f32::from(!glowing.is_empty()), Vec::new(), Vec::new(), glowing)
            }
            Step::Ready(prepared) => {
                self.crnn.take_if(|_| prepared.is_first);
                let start = || StreamingCrnn::new(device, &self.weights, geometry.size[0], StreamState::default());
                let heat = self.crnn.get_or_insert_with(start).predict(&[&prepared.inputs]).await.remove(0);
                let heat = regions::doubting_edges(heat, geometry.size);
                let reference = reference.expect("a prepared frame has one");
                let (own, settled) = (regions::score(&heat), settled_score(reference, prepared.is_steady));
                let is_seen = prepared.is_steady && self.alarm.is_confirmed(own);
                let found = is_seen.then(|| regions::spots(&heat, &prepared.inputs, geometry.size, method));
                // One spot's alarm does not lower the bar for another.
                let counts =
                    |(score, spot): &(f32, Spot)| f64::from(*score) >= self.threshold || self.tracker.knows(spot);
                let found = found.into_iter().flatten().filter(counts).map(|(_, spot)| spot).collect();
                self.is_suspect = is_seen && (self.is_suspect || prepared.is_first);
                let quiet = match (prepared.is_steady, reference.is_healthy()) {
                    (false, _) => State::Unsettled,
                    _ if self.is_suspect => State::Reference,
                    (true, false) => State::Doubtful,
                    (true, true) => State::Normal,
                };
                (quiet, settled.unwrap_or(own), heat, found, reference.glowing.clone())
            }
        };
        // What glowed in the reference is shown even where the network does not see it.
        for bounds in glowing {
            if found.iter().all(|spot| spot.bounds.shared_area(bounds) == 0.0) {
                found.push(Spot { number: 0, bounds, area: bounds.width * bounds.height, brightness: 0.0 });
            }
        }
        let sounds = self.alarm.sounds(time, score);
        if !sounds {
            self.spots.clear();
        } else if !found.is_empty() {
            self.spots = self.tracker.number(time, found);
        }
        let pixel = geometry.to_video(Rectangle { width: 1.0, height: 1.0, ..Rectangle::default() });
        let placed = |spot: &Spot| Spot {
            bounds: geometry.to_video(spot.bounds),
            area: spot.area * pixel.width * pixel.height,
            ..*spot
        };
        let warm = (0..).zip(heat).filter(|(_, heat)| *heat >= MIN_HEAT);
        FrameVerdict {
            time,
            state: if sounds { State::HotSpot } else { quiet },
            score,
            spots: self.spots.iter().map(placed).collect(),
            heat: warm.map(|(cell, heat)| (cell, (255.0 * heat) as u8)).collect(),
        }
    }
}
