//! What a run has shown so far.

use emberlens_protocol::flame::{BatchScore, Event, GanId, SplitSummary};
use emberlens_protocol::{Augment, FeatureNetwork, FrameRef, Png};
use leptos::prelude::*;
use web_sys::Blob;

use crate::browser;
use crate::project::{Curve, Throttled};

/// A restart from a checkpoint repeats steps, which replace the earlier ones.
fn extend(curve: &mut Curve, step: u32, value: f64) {
    curve.truncate(curve.partition_point(|point| point.0 < f64::from(step)));
    curve.push((step.into(), value));
}

pub struct GanTrace {
    pub id: GanId,
    pub step: u32,
    pub steps: u32,
    pub generator: Curve,
    pub discriminator: Curve,
    pub fid: Curve,
    pub floor: Option<f64>,
    pub samples: Vec<Blob>,
}

pub struct CnnTrace {
    pub augment: Augment,
    pub refit: bool,
    pub steps: u32,
    pub loss: Curve,
}

#[derive(Clone, PartialEq)]
pub struct Batch {
    pub score: BatchScore,
    /// Each generated image, its nearest training frame, and where that frame is from.
    pub pairs: Vec<(Blob, Blob, FrameRef)>,
}

#[derive(Clone, Copy)]
pub struct RunTrace {
    /// The network behind the run's FID.
    pub features: RwSignal<FeatureNetwork>,
    pub prepared: RwSignal<Option<(Vec<String>, SplitSummary)>>,
    pub preview: RwSignal<Vec<Vec<Blob>>>,
    pub gans: Throttled<Vec<GanTrace>>,
    pub batches: Throttled<Vec<Batch>>,
    pub cnns: Throttled<Vec<CnnTrace>>,
}

impl Default for RunTrace {
    fn default() -> Self {
        Self {
            features: RwSignal::default(),
            prepared: RwSignal::default(),
            preview: RwSignal::default(),
            gans: Throttled::new(),
            batches: Throttled::new(),
            cnns: Throttled::new(),
        }
    }
}

impl RunTrace {
    pub fn clear(self, features: FeatureNetwork) {
        self.features.set(features);
        self.prepared.set(None);
        self.preview.write().clear();
        self.gans.signal.write().clear();
        self.batches.signal.write().clear();
        self.cnns.signal.write().clear();
    }

    pub fn receive(self, event: Event) {
        let pictures = |pictures: &[Png]| pictures.iter().map(|picture| browser::png(picture)).collect::<Vec<_>>();
        match event {
            Event::Prepared { classes, split } => self.prepared.set(Some((classes, split))),
            Event::AugmentationPreview(rows) => self.preview.set(rows.iter().map(|row| pictures(row)).collect()),
            Event::GanLoss { gan, step, steps, generator, discriminator } => self.update_gan(gan, |trace| {
                (trace.step, trace.steps) = (step, steps);
                extend(&mut trace.generator, step, generator.into());
                extend(&mut trace.discriminator, step, discriminator.into());
            }),
            Event::GanSamples { gan, pictures: samples, .. } => {
                self.update_gan(gan, |trace| trace.samples = pictures(&samples));
            }
            Event::GanFid { gan, step, fid, floor } => self.update_gan(gan, |trace| {
                extend(&mut trace.fid, step, fid);
                trace.floor = Some(floor);
            }),
            Event::Batch { score, images } => self.batches.update(|batches| {
                let pairs = images
                    .into_iter()
                    .map(|image| (browser::png(&image.picture), browser::png(&image.nearest_picture), image.nearest));
                batches.retain(|batch| batch.score != score);
                batches.push(Batch { score, pairs: pairs.collect() });
            }),
            Event::CnnLoss { augment, refit, step, steps, loss } => self.cnns.update(|traces| {
                let new = || CnnTrace { augment, refit, steps, loss: Curve::new() };
                let trace = find_or_add(traces, |trace| (trace.augment, trace.refit) == (augment, refit), new);
                extend(&mut trace.loss, step, loss.into());
            }),
        }
    }

    fn update_gan(self, id: GanId, change: impl FnOnce(&mut GanTrace)) {
        let new = || {
            let (generator, discriminator, fid, samples) = Default::default();
            GanTrace { id, step: 0, steps: 0, generator, discriminator, fid, floor: None, samples }
        };
        self.gans.update(|traces| change(find_or_add(traces, |trace| trace.id == id, new)));
    }
}

fn find_or_add<T>(items: &mut Vec<T>, wanted: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> &mut T {
    let index = items.iter().position(wanted).unwrap_or_else(|| {
        items.push(new());
        items.len() - 1
    });
    &mut items[index]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeated_steps_replace_the_end_of_a_curve() {
        let mut curve = Curve::new();
        [(1, 9.0), (2, 8.0), (3, 7.0), (2, 6.0)].into_iter().for_each(|(step, loss)| extend(&mut curve, step, loss));
        assert_eq!(curve, [(1.0, 9.0), (2.0, 6.0)]);
    }
}
