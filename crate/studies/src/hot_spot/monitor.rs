//! A model at work on a stream. Each verdict uses only its frame and earlier ones.

use emberlens_data::frame::Frame;
use emberlens_data::shell::Step;
use emberlens_neural::Machine;
use emberlens_neural::crnn::{Memory, Watcher};
use emberlens_protocol::spot::{Rectangle, Spot, State, Survey, Verdict};
use emberlens_protocol::{Result, SourceInfo};

use super::alarm::Alarm;
use super::clip::settled_score;
use super::regions::{self, Tracker};
use super::{Model, Surveyor};

/// Cooler cells are left out of the heat map.
const LEAST_HEAT: f32 = 0.1;

pub struct Monitor {
    machine: Machine,
    model: Model,
    surveyor: Surveyor,
    watcher: Option<Watcher>,
    alarm: Alarm,
    tracker: Tracker,
    /// The spots last seen, in working pixels, which stand while mist hides them.
    spots: Vec<Spot>,
}

impl Monitor {
    /// `times` are the player's, one for each frame.
    pub fn new(machine: &Machine, mut model: Model, source: &SourceInfo, times: Vec<f64>) -> Self {
        let surveyor = Surveyor::new(source, &model.report.recipe, times, std::mem::take(&mut model.references));
        let alarm = Alarm::new(model.report.threshold);
        Self {
            machine: machine.clone(),
            model,
            surveyor,
            watcher: None,
            alarm,
            tracker: Tracker::default(),
            spots: Vec::new(),
        }
    }

    pub async fn watch(&mut self, frame: &Frame) -> Verdict {
        let (time, step) = self.surveyor.push(frame);
        let (geometry, method) = (self.surveyor.geometry, self.surveyor.method);
        let (quiet, score, heat, mut found, glowing) = match step {
            Step::Reference(glowing) => {
                (State::Reference, f32::from(!glowing.is_empty()), Vec::new(), Vec::new(), glowing)
            }
            Step::Ready(prepared) => {
                self.watcher.take_if(|_| prepared.is_first);
                let start = || Watcher::new(&self.machine, &self.model.weights, geometry.size[0], Memory::default());
                let heat = self.watcher.get_or_insert_with(start).watch(&[&prepared.inputs]).await.remove(0);
                let heat = regions::doubting_edges(heat, geometry.size);
                let reference = self.surveyor.preparer.reference().expect("a prepared frame has one");
                let (own, settled) = (regions::score(&heat), settled_score(reference, prepared.is_steady));
                let is_seen = prepared.is_steady && self.alarm.is_borne_out(own);
                let found = is_seen.then(|| regions::spots(&heat, &prepared.inputs, geometry.size, method));
                // One spot's alarm does not lower the bar for another.
                let counts = |(score, spot): &(f32, Spot)| {
                    f64::from(*score) >= self.model.report.threshold || self.tracker.knows(spot)
                };
                let found = found.into_iter().flatten().filter(counts).map(|(_, spot)| spot).collect();
                let quiet = if prepared.is_steady { State::Normal } else { State::Unsettled };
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
        if !found.is_empty() || !sounds {
            self.spots = self.tracker.number(time, found);
        }
        let pixel = geometry.to_video(Rectangle { width: 1.0, height: 1.0, ..Rectangle::default() });
        let placed = |spot: &Spot| Spot {
            bounds: geometry.to_video(spot.bounds),
            area: spot.area * pixel.width * pixel.height,
            ..*spot
        };
        let warm = (0..).zip(heat).filter(|(_, heat)| *heat >= LEAST_HEAT);
        Verdict {
            time,
            state: if sounds { State::HotSpot } else { quiet },
            score,
            spots: self.spots.iter().map(placed).collect(),
            heat: warm.map(|(cell, heat)| (cell, (255.0 * heat) as u8)).collect(),
        }
    }

    pub fn finish(self) -> Result<Survey> {
        self.surveyor.finish()
    }
}
