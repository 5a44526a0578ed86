//! The training run. Every fold makes its own choices from its own training side, so no test frame influences them.
//!
//! There is time for one GAN, not one a fold. It is tried on the *lead* side, which decides the final model: all the
//! labelled frames, or the training side where there is a single split. The final model learns from generated images
//! only if the models behind the score could too: with a single split, or where every fold has a GAN of its own.

use emberlens_data::frame::png;
use emberlens_data::split::Fold;
use emberlens_neural::Weights;
use emberlens_protocol::flame::{self, Trial};
use emberlens_protocol::{Augment, Error, Event, Picture, Result, limits};
use emberlens_stats::Matrix;
use futures::{StreamExt, TryStreamExt, stream, try_join};

use super::blend::{Blend, Vote};
use super::classifier::Classifier;
use super::cnn::{AugmentTrial, Reporting};
use super::generate::Generated;
use super::linear::{QUICK_WORK, TrainingSide};
use super::report::{ReportInputs, TestPredictions};
use super::{FlameStudy, Model, thinned};
use crate::StudyModel;
use crate::live::Familiarity;

/// What the networks added to a side.
#[derive(Default)]
pub struct Networks {
    pub trials: Vec<Trial>,
    pub augment: Augment,
    pub cnn: Option<Weights>,
    /// The chosen CNN's, on the side's last validation fold.
    pub votes: Vec<Vote>,
    /// The linear blend against the CNN.
    pub stacking: Option<Blend>,
    pub generated: Option<Generated>,
}

fn without_generated(augment: Augment) -> Augment {
    if augment.is_classic() { Augment::Classic } else { Augment::None }
}

fn with_generated(augment: Augment) -> Augment {
    if augment.is_classic() { Augment::Mixed } else { Augment::Gan }
}

/// The first of the best, so that a tie goes to the simpler augmentation.
fn best(tried: &[AugmentTrial]) -> usize {
    (0..tried.len())
        .min_by(|&a, &b| tried[a].trial.validation_error.total_cmp(&tried[b].trial.validation_error))
        .unwrap_or(0)
}

impl<'a> FlameStudy<'a> {
    pub async fn train(&'a self) -> Result<Model> {
        let Self { run, data, settings } = *self;
        let split = data.test_split(settings.split, settings.scheme, run.seed("test"))?;
        let is_single = split.folds().len() == 1;
        self.check_memory(split.folds().len())?;
        self.plan(split.folds().len());
        run.host
            .emit(Event::Flame(flame::Event::Prepared { classes: data.classes.clone(), split: self.summary(&split) }));
        self.preview_augmentation().await;

        let everything = Fold { train: data.labelled.clone(), test: Vec::new() };
        let folds = split.folds().iter().cloned().chain([everything]).enumerate();
        let sides = stream::iter(folds).map(|(number, fold)| self.fit_side(format!("side{number}"), fold));
        let sides: Vec<TrainingSide> = sides.buffered(run.host.workers()).try_collect().await?;
        let (whole, tested) = sides.split_last().expect("there is the side of all frames");
        let familiarity =
            Familiarity::new(&Vec::from_iter(data.labelled.iter().map(|&frame| &data.frames.samples[frame])));
        let finish = async |networks: &[&Networks], lead: &Networks, cnn: Option<Weights>, provisional: bool| {
            let mut scored = TestPredictions::new(data.classes.len());
            for (side, networks) in tested.iter().zip(networks) {
                scored.add(&side.fold.test, self.test(side, networks).await);
            }
            let inputs = ReportInputs {
                split: &split,
                scored,
                whole,
                lead_side: if is_single { &tested[0] } else { whole },
                lead,
                provisional,
            };
            let classifier = self.classifier(whole, lead, cnn);
            let generators = lead.generated.iter().flat_map(|generated| generated.generators.clone()).collect();
            let report = self.report(inputs, &classifier.blend);
            Model { report, context: data.context, familiarity: Some(familiarity.clone()), classifier, generators }
        };
        if !whole.linear.is_empty() {
            let none = Networks::default();
            run.host.emit(Event::QuickModel(Box::new(
                finish(&vec![&none; tested.len()], &none, None, true).await.into_trained(),
            )));
        }
        if !settings.has_cnn {
            run.host.emit(Event::MainStep { step: 1, steps: 1 });
        }

        let leading = async {
            let lead_side = if is_single { &tested[0] } else { whole };
            let lead = self.fit_networks(lead_side, true, is_single).await?;
            let cnn = self.refit(whole, &lead, is_single).await?;
            Ok((lead, cnn))
        };
        // The lead's GAN is the longest chain of steps, so the folds take only what it leaves of the workers.
        let others =
            stream::iter(if is_single { &[] } else { tested }).map(|side| self.fit_networks(side, false, true));
        let ((lead, cnn), others) =
            try_join!(leading, others.buffered(run.host.workers().div_ceil(2)).try_collect::<Vec<_>>())?;
        let by_fold: Vec<&Networks> = if is_single { vec![&lead] } else { others.iter().collect() };
        Ok(finish(&by_fold, &lead, cnn, false).await)
    }

    /// With the CNN alone on real frames and its augmentation given, validation has nothing to decide.
    fn has_choices(&self) -> bool {
        let settings = self.settings;
        !settings.linear_kinds.is_empty()
            || !matches!(settings.augment, Augment::None | Augment::Classic)
            || self.data.context > 0.0
    }

    /// Every side that has a GAN keeps its images until the run ends.
    fn check_memory(&self, folds: usize) -> Result<()> {
        let a_class = u64::from(self.settings.batches * self.settings.preset.batch_images) * Picture::BYTES as u64;
        let (room, classes) = ((limits::GENERATED_BYTES / a_class) as usize, self.data.classes.len());
        let (setting, most) = match () {
            _ if self.has_gan(true) && classes > room => ("classes", room),
            _ if self.has_gan(false) && folds > 1 && classes * (folds + 1) > room => {
                ("folds", (room / classes - 1).max(1))
            }
            _ => return Ok(()),
        };
        Err(Error::TooLargeToFit { setting: setting.into(), most: most as u32 })
    }

    fn has_gan(&self, is_lead: bool) -> bool {
        match self.settings.augment {
            Augment::Auto => is_lead,
            augment => augment.is_generated() && (is_lead || self.settings.has_cnn),
        }
    }

    /// The lead side always shows the score without generated images beside the score with them.
    fn real_augments(&self, is_lead: bool) -> Vec<Augment> {
        match self.settings.augment {
            _ if !self.settings.has_cnn => Vec::new(),
            Augment::Auto => vec![Augment::None, Augment::Classic],
            augment if augment.is_generated() && !is_lead => Vec::new(),
            augment => vec![without_generated(augment)],
        }
    }

    fn plan(&self, folds: usize) {
        let Self { run, settings, .. } = *self;
        run.plan(QUICK_WORK.times(((folds + 1) * settings.linear_kinds.len()) as u32));
        for is_lead in [true].into_iter().chain(std::iter::repeat_n(false, if folds > 1 { folds } else { 0 })) {
            let has_gan = self.has_gan(is_lead);
            if has_gan {
                self.generation_work(is_lead).into_iter().for_each(|work| run.plan(work));
            }
            let others = u32::from(settings.has_cnn) * (u32::from(has_gan) + u32::from(is_lead));
            run.plan(settings.cnn.times(self.real_augments(is_lead).len() as u32 + others));
        }
    }

    async fn preview_augmentation(&self) {
        const FRAMES: usize = 4;
        const VARIANTS: usize = 5;
        let mut rows = Vec::new();
        for frame in thinned(&self.data.labelled, FRAMES) {
            let mut row = self.data.frames.pictures(&[frame; VARIANTS]);
            row.splice(1.., self.run.host.device().augment(&row, frame as u64).await);
            rows.push(row.iter().map(png).collect());
        }
        self.run.host.emit(Event::Flame(flame::Event::AugmentationPreview(rows)));
    }

    /// `is_scored` says whether this side's model is tested on held-out frames.
    async fn fit_networks(&'a self, side: &TrainingSide, is_lead: bool, is_scored: bool) -> Result<Networks> {
        let settings = self.settings;
        let reporting = |is_first: bool| match (is_lead, is_first) {
            (false, _) => Reporting::Nothing,
            (true, true) => Reporting::LossAndSteps,
            (true, false) => Reporting::Loss,
        };
        if !self.has_choices() {
            let cnn = self.train_cnn(&side.name, &side.fold.train, settings.augment, None, reporting(true)).await?;
            let stacking = Blend { without_past: vec![1.0], with_past: vec![1.0] };
            return Ok(Networks {
                augment: settings.augment,
                cnn: Some(cnn),
                stacking: Some(stacking),
                ..Networks::default()
            });
        }
        let real_only = async {
            let mut tried = Vec::new();
            for augment in self.real_augments(is_lead) {
                tried.push(self.try_augment(side, augment, None, reporting(tried.is_empty())).await?);
            }
            Ok(tried)
        };
        let generating = async {
            match self.has_gan(is_lead) {
                true => self.generate(&side.name, &side.last_fold().train, is_lead).await.map(Some),
                false => Ok(None),
            }
        };
        let (mut tried, generated) = try_join!(real_only, generating)?;
        if !settings.has_cnn {
            return Ok(Networks { generated, ..Networks::default() });
        }
        match &generated {
            Some(generated) if !generated.is_empty() || tried.is_empty() => {
                let augment =
                    with_generated(tried.get(best(&tried)).map_or(settings.augment, |tried| tried.trial.augment));
                tried.push(self.try_augment(side, augment, Some(generated), reporting(false)).await?);
            }
            Some(_) => self.run.skipped(settings.cnn),
            None => {}
        }
        // Without a GAN, the folds behind the score chose among the real-only trials, so the final model must too.
        let allowed = if is_scored { tried.len() } else { self.real_augments(is_lead).len() };
        let chosen = if settings.augment == Augment::Auto { best(&tried[..allowed]) } else { tried.len() - 1 };
        tried[chosen].trial.chosen = true;
        let trials = tried.iter().map(|tried| tried.trial).collect();
        let AugmentTrial { trial, weights, votes } = tried.swap_remove(chosen);
        let stacking = side.blend.stacking(&side.votes_on_last_fold(), &votes, &self.last_validation_frames(side));
        Ok(Networks { trials, augment: trial.augment, cnn: Some(weights), votes, stacking: Some(stacking), generated })
    }

    /// The final model's CNN, trained on every labelled frame, if the blend has a use for it.
    async fn refit(&self, whole: &TrainingSide, lead: &Networks, is_single: bool) -> Result<Option<Weights>> {
        let Some(stacking) = &lead.stacking else { return Ok(None) };
        let has_seen_everything = !is_single && !self.has_choices();
        if has_seen_everything || !whole.blend.joined(stacking).uses_from(whole.votes.len()) {
            self.run.skipped(self.settings.cnn);
            return Ok(lead.cnn.clone().filter(|_| has_seen_everything));
        }
        self.train_cnn("final", &whole.fold.train, lead.augment, lead.generated.as_ref(), Reporting::Refit)
            .await
            .map(Some)
    }

    fn classifier(&self, side: &TrainingSide, networks: &Networks, cnn: Option<Weights>) -> Classifier {
        let blend =
            networks.stacking.as_ref().map_or_else(|| side.blend.clone(), |stacking| side.blend.joined(stacking));
        Classifier { classes: self.data.classes.len(), linear: side.linear.clone(), cnn, blend }
    }

    async fn test(&self, side: &TrainingSide, networks: &Networks) -> Matrix {
        self.classifier(side, networks, networks.cnn.clone())
            .probabilities(self.run.host, &self.data.frames, &side.fold.test)
            .await
    }
}
