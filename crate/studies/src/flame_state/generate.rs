//! The coarse GAN on every class, then one GAN a class, whose batches go up for selection as it trains.

use emberlens_data::frame::png;
use emberlens_neural::{ImageNetwork, ImageObjective, ImageTraining, PretrainedGan, Trainer, Weights};
use emberlens_protocol::flame::{self, GanId};
use emberlens_protocol::{Event, Picture, Result};
use futures::future::try_join_all;

use super::select::{Batch, FidReference};
use super::{FlameStudy, thinned};
use crate::job::networks::{generate, image_trainer};
use crate::progress::Work;
use crate::training::Training;

/// A short training sees no more frames than this, and the search for copies grows with it.
const MAX_FRAMES: usize = 3000;
const SAMPLE_GRID: u32 = 16;
const STEPS_BETWEEN_SAMPLES: u32 = 50;
/// Points on the coarse GAN's FID curve.
const CURVE_POINTS: u32 = 5;

pub struct Generated {
    /// One a class.
    pub generators: Vec<Weights>,
    pub batches: Vec<Batch>,
}

impl Generated {
    pub fn accepted(&self) -> impl Iterator<Item = (&Picture, u32)> {
        self.batches.iter().flat_map(|batch| batch.pictures.iter().map(|picture| (picture, batch.score.class)))
    }

    pub fn is_empty(&self) -> bool {
        self.accepted().next().is_none()
    }
}

/// A GAN in training.
pub struct Gan<'a> {
    study: &'a FlameStudy<'a>,
    training: Training<'a, ImageObjective<'a>>,
    name: String,
    id: GanId,
    steps: u32,
    is_shown: bool,
}

impl Gan<'_> {
    pub async fn draw(&self, purpose: &str, count: u32) -> Vec<Picture> {
        let run = self.study.run;
        generate(run.host, &self.training.trainer.weights().await, self.id.class, run.seed(purpose), count).await
    }

    fn show(&self, event: Event) {
        if self.is_shown {
            self.study.run.host.emit(event);
        }
    }

    /// Trains up to a step and there works out a result, unless a checkpoint holds it. Either way the network is at
    /// that step or later afterwards.
    async fn at_step<T>(&mut self, step: u32, compute: impl AsyncFnOnce(&Self) -> T) -> Result<T>
    where
        T: serde::Serialize + serde::de::DeserializeOwned,
    {
        self.train_to(step).await?;
        let (run, name) = (self.study.run, format!("{}/at/{step}", self.name));
        if let Some(result) = run.restore(&name) {
            run.skipped(self.study.settings.feature_extraction);
            return Ok(result);
        }
        let result = compute(self).await;
        run.save(&name, &result);
        Ok(result)
    }

    pub async fn fid_at(&mut self, step: u32, fid_reference: &FidReference) -> Result<f64> {
        let measure = async |gan: &Self| {
            gan.study.distances(fid_reference, &gan.draw("curve", fid_reference.count() as u32).await).await.0
        };
        let fid = self.at_step(step, measure).await?;
        self.show(Event::Flame(flame::Event::GanFid { gan: self.id, step, fid, floor: fid_reference.floor }));
        Ok(fid)
    }

    async fn train_to(&mut self, last: u32) -> Result<()> {
        let (host, gan, steps, is_shown) = (self.study.run.host, self.id, self.steps, self.is_shown);
        let show_loss = async |trainer: &Trainer<_>, losses: Option<Vec<f32>>| {
            let step = trainer.state.step();
            if let Some(losses) = losses.filter(|_| is_shown) {
                host.emit(Event::Flame(flame::Event::GanLoss {
                    gan,
                    step,
                    steps,
                    generator: losses[0],
                    discriminator: losses[1],
                }));
            }
        };
        loop {
            let step = (self.training.trainer.state.step() + 1).next_multiple_of(STEPS_BETWEEN_SAMPLES).min(last);
            self.training.train_to(step, &show_loss).await?;
            if is_shown {
                let pictures = self.draw("sample grid", SAMPLE_GRID).await.iter().map(png).collect();
                host.emit(Event::Flame(flame::Event::GanSamples {
                    gan,
                    step: self.training.trainer.state.step(),
                    pictures,
                }));
            }
            if step == last {
                return Ok(());
            }
        }
    }
}

/// `count` steps up to `last`, evenly spread after `first`.
pub fn spread_steps(first: u32, last: u32, count: u32) -> Vec<u32> {
    let mut steps: Vec<u32> = (1..=count).map(|point| first + ((last - first) * point).div_ceil(count)).collect();
    steps.dedup();
    steps
}

impl<'a> FlameStudy<'a> {
    pub fn start_gan(
        &'a self,
        family: &str,
        id: GanId,
        frames: &[usize],
        pretrained: Option<PretrainedGan>,
        is_shown: bool,
    ) -> Gan<'a> {
        let Self { run, data, settings } = *self;
        let name = format!("{family}/{:?}/{:?}", id.kind, id.class);
        let work: Work = if id.class.is_some() { settings.fine } else { settings.coarse };
        let training = ImageTraining {
            network: ImageNetwork::Gan { config: settings.preset.gan(id.kind), pretrained },
            classes: data.classes.len() as u32,
            steps: work.count,
            batch: settings.gan_batch,
            seed: run.seed(&name),
        };
        let trainer = image_trainer(run.host, training, self.training_set(frames));
        let training = Training::start(run, name.clone(), trainer, work);
        Gan { study: self, training, name, id, steps: work.count, is_shown }
    }

    fn curve_steps(&self, is_shown: bool) -> Vec<u32> {
        spread_steps(0, self.settings.coarse.count, if is_shown { CURVE_POINTS } else { 0 })
    }

    pub fn generation_work(&self, is_shown: bool) -> [Work; 3] {
        let Self { data, settings, .. } = *self;
        let classes = data.classes.len() as u32;
        let curve = if is_shown { 2 + self.curve_steps(true).len() as u32 } else { 0 };
        [
            settings.coarse,
            settings.fine.times(classes),
            settings.feature_extraction.times(curve + classes * (2 + settings.batches)),
        ]
    }

    pub async fn generate(&'a self, family: &str, frames: &[usize], is_shown: bool) -> Result<Generated> {
        let classes = self.data.classes.len();
        let by_class: Vec<Vec<usize>> =
            (0..classes).map(|class| thinned(&self.data.of_class(frames, class), MAX_FRAMES / classes)).collect();
        let frames = by_class.concat();
        let id = GanId { kind: self.settings.recipe.flame.gan, class: None };
        let mut coarse = self.start_gan(family, id, &frames, None, is_shown);
        if is_shown && let Some(fid_reference) = self.fid_reference(family, &frames).await {
            for step in self.curve_steps(is_shown) {
                coarse.fid_at(step, &fid_reference).await?;
            }
        }
        coarse.train_to(coarse.steps).await?;
        let start = coarse.training.trainer.pretrained_gan().await;
        let fine = by_class.iter().zip(0..).map(|(own, class)| {
            let id = GanId { class: Some(class), ..id };
            // A rare class may lie wholly in the validation frames.
            let own = if own.is_empty() { &frames } else { own };
            self.fine_tune(
                self.start_gan(family, id, own, Some(start.clone()), is_shown),
                class,
                &by_class[class as usize],
                &frames,
            )
        });
        let (generators, batches): (Vec<_>, Vec<_>) = try_join_all(fine).await?.into_iter().unzip();
        Ok(Generated { generators, batches: batches.into_iter().flatten().collect() })
    }

    async fn fine_tune(
        &self,
        mut gan: Gan<'_>,
        class: u32,
        own: &[usize],
        seen: &[usize],
    ) -> Result<(Weights, Vec<Batch>)> {
        let mut batches = Vec::new();
        if let Some(fid_reference) = self.fid_reference(&gan.name, own).await {
            for step in spread_steps(0, gan.steps, self.settings.batches) {
                let score_batch = async |gan: &Gan| {
                    let pictures =
                        gan.draw(&format!("{}/batch/{step}", gan.name), self.settings.preset.batch_images).await;
                    self.score_batch(&fid_reference, seen, class, step, pictures).await
                };
                let batch = gan.at_step(step, score_batch).await?;
                gan.show(Event::Flame(flame::Event::GanFid {
                    gan: gan.id,
                    step,
                    fid: batch.score.fid,
                    floor: fid_reference.floor,
                }));
                gan.show(Event::Flame(flame::Event::Batch { score: batch.score, images: batch.shown.clone() }));
                batches.push(batch);
            }
        }
        gan.train_to(gan.steps).await?;
        Ok((gan.training.trainer.weights().await, batches))
    }
}
