//! Trains the CNN, and tries augmentations on a side's validation frames.

use emberlens_neural::{ImageNetwork, ImageTraining, Trainer, TrainingSet, Weights};
use emberlens_protocol::flame::{self, Trial};
use emberlens_protocol::{Augment, Event, Result};
use emberlens_stats::scores::mean;

use super::FlameStudy;
use super::blend::{LabelledFrames, Vote};
use super::classifier::cnn_votes;
use super::generate::Generated;
use super::linear::TrainingSide;
use crate::job::networks::image_trainer;
use crate::training::Training;

/// How much of a network's training the page is told.
#[derive(Clone, Copy, PartialEq)]
pub enum Reporting {
    Nothing,
    Loss,
    LossAndSteps,
    Refit,
}

pub struct AugmentTrial {
    pub trial: Trial,
    pub weights: Weights,
    pub votes: Vec<Vote>,
}

impl FlameStudy<'_> {
    pub fn training_set(&self, frames: &[usize]) -> TrainingSet {
        let classes = frames.iter().map(|&frame| self.data.class(frame) as u32).collect();
        TrainingSet { pictures: self.data.frames.pictures(frames), classes, real: frames.len() }
    }

    /// Networks of one `family` share their seed, so that only the augmentation sets them apart.
    pub async fn train_cnn(
        &self,
        family: &str,
        frames: &[usize],
        augment: Augment,
        generated: Option<&Generated>,
        reporting: Reporting,
    ) -> Result<Weights> {
        let Self { run, data, settings } = *self;
        let mut set = self.training_set(frames);
        for (picture, class) in generated.filter(|_| augment.is_generated()).into_iter().flat_map(Generated::accepted) {
            set.pictures.push(picture.clone());
            set.classes.push(class);
        }
        let steps = settings.cnn.count;
        let training = ImageTraining {
            network: ImageNetwork::Cnn { augment: augment.is_classic(), optimiser: settings.preset.cnn_optimiser },
            classes: data.classes.len() as u32,
            steps,
            batch: settings.batch,
            seed: run.seed(&format!("{family}/cnn")),
        };
        let trainer = image_trainer(run.host, training, set);
        let mut training = Training::start(run, format!("{family}/cnn/{augment:?}"), trainer, settings.cnn);
        let show = async |trainer: &Trainer<_>, losses: Option<Vec<f32>>| {
            let step = trainer.state.step();
            if reporting == Reporting::LossAndSteps {
                run.host.emit(Event::MainStep { step, steps });
            }
            if let Some(losses) = losses.filter(|_| reporting != Reporting::Nothing) {
                run.host.emit(Event::Flame(flame::Event::CnnLoss {
                    augment,
                    refit: reporting == Reporting::Refit,
                    step,
                    steps,
                    loss: losses[0],
                }));
            }
        };
        training.train_to(steps, show).await?;
        Ok(training.trainer.weights().await)
    }

    pub fn last_validation_frames<'a>(&'a self, side: &'a TrainingSide) -> LabelledFrames<'a> {
        LabelledFrames { data: self.data, frames: &side.last_fold().test, units: side.inner.units() }
    }

    pub async fn try_augment(
        &self,
        side: &TrainingSide,
        augment: Augment,
        generated: Option<&Generated>,
        reporting: Reporting,
    ) -> Result<AugmentTrial> {
        let (data, validation) = (self.data, self.last_validation_frames(side));
        let weights = self.train_cnn(&side.name, &side.last_fold().train, augment, generated, reporting).await?;
        let votes =
            cnn_votes(self.run.host, &weights, data.classes.len(), &data.frames, validation.frames, &side.fold.test)
                .await;
        let alone = &votes[0].probabilities;
        let trial = Trial {
            augment,
            validation_accuracy: validation.accuracy(alone),
            validation_error: mean(validation.errors(alone)),
            chosen: false,
        };
        Ok(AugmentTrial { trial, weights, votes })
    }
}
