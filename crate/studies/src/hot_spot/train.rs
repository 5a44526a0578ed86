//! The runs: a model from the user's videos, the paper's comparisons, and the ready-made model.

use emberlens_data::shell::Method;
use emberlens_neural::AdamConfig;
use emberlens_neural::crnn::{Body, Design, Weights};
use emberlens_protocol::spot::{self, Comparison, Report, USUAL_THRESHOLD, Variant};
use emberlens_protocol::{Error, Event, Note, Recipe, Result, Stage};
use futures::{StreamExt, stream};

use super::clip::{Clip, Video};
use super::evaluate::{FoldMasks, HeldOut, filled};
use super::fit::{FitConfig, frames_to_run};
use super::preset::SpotPreset;
use super::preset::preprocessing;
use super::tasks::PrepareVideo;
use super::{Model, SpotStudy, pictures, scores};
use crate::Host;
use crate::job::submit;
use crate::progress::Work;
use crate::run::Run;

/// The healthy references that a model keeps.
const MAX_REFERENCES: usize = 8;
const VARIANTS: [Variant; 6] = [
    Variant::Crnn,
    Variant::CnnAlone,
    Variant::LstmAlone,
    Variant::NoPreprocessing,
    Variant::NoGreyConsistency,
    Variant::NoResidual,
];

fn preparing(video: &Video) -> Work {
    Work { stage: Stage::Prepare, count: video.video_excerpt.reduced_frames.len() as u32, cost: 1.0 }
}

impl SpotStudy<'_> {
    fn config(&self, variant: Variant, start: Option<Weights>) -> FitConfig {
        let body = match variant {
            Variant::CnnAlone => Body::CnnAlone,
            Variant::LstmAlone => Body::LstmAlone,
            _ => Body::Both,
        };
        let preset = SpotPreset::of(self.recipe);
        let design = Design { architecture: preset.architecture, body };
        let start = start.filter(|start| start.design == design && !self.recipe.spot.from_scratch);
        let regime = if start.is_some() { preset.fine_tuning } else { preset.from_scratch };
        FitConfig {
            preset,
            design,
            start,
            steps: self.recipe.steps.unwrap_or(regime.steps),
            batch: self.recipe.batch.unwrap_or(preset.batch),
            optimiser: AdamConfig::new(regime.learning_rate, preset.schedule, [0.9, 0.99]),
        }
    }

    /// Videos that are too short are passed over, and listed in `notes`.
    async fn prepare(&self, videos: &[Video], method: Method, notes: &mut Vec<Note>) -> Result<Vec<Clip>> {
        videos.iter().try_for_each(Video::check)?;
        videos.iter().for_each(|video| self.run.plan(preparing(video)));
        let prepare = async |video: &Video| {
            let clip = submit(self.run.host, PrepareVideo { video: video.clone(), method }).await;
            self.run.completed(preparing(video));
            clip
        };
        let (mut clips, mut skipped) = (Vec::new(), Vec::new());
        for clip in stream::iter(videos).map(prepare).buffered(self.run.host.workers()).collect::<Vec<_>>().await {
            clip.map_or_else(|error| skipped.push(error), |clip| clips.push(clip));
        }
        let all = || clips.iter().flat_map(|clip: &Clip| &clip.frames);
        let (frames, abnormal) =
            (all().count() as u32, all().filter(|frame| !frame.annotations.is_empty()).count() as u32);
        let lack = match abnormal {
            _ if videos.is_empty() => spot::Error::NoVideo,
            0 => spot::Error::NoAbnormalFrame,
            _ if abnormal == frames => spot::Error::NoNormalFrame,
            _ => {
                self.run.host.emit(Event::Spot(spot::Event::Prepared { videos: clips.len() as u32, frames, abnormal }));
                notes.extend(skipped.into_iter().map(Note::SkippedFile));
                notes.extend(clips.iter().flat_map(|clip| clip.notes.iter().cloned().map(Note::Spot)));
                return Ok(clips);
            }
        };
        Err(skipped.into_iter().next().unwrap_or(Error::Spot(lack)))
    }

    fn model(&self, weights: Weights, clips: &[Clip], folds: &FoldMasks, held_out: &HeldOut<Vec<f32>>) -> Model {
        let (threshold, videos) = (self.recipe.spot.threshold.unwrap_or(USUAL_THRESHOLD), held_out.frame_scores(clips));
        let report = Report {
            backend: self.run.host.device().backend(),
            recipe: self.recipe.clone(),
            simulated: true,
            ready_made: true,
            whole_videos: folds.whole_videos,
            test: scores::test_score(&videos, threshold),
            threshold,
            scores: scores::scores(&videos, threshold),
            overlap: held_out.overlap(clips, preprocessing(self.recipe, Variant::Crnn)),
            rule: folds.rule(clips),
            untrained: None,
            videos,
            kernels: pictures::kernels(&weights),
            notes: Vec::new(),
        };
        Model { report, weights, references: Vec::new() }
    }

    pub(super) async fn train(&self, videos: Vec<Video>, ready_made: Model, mut notes: Vec<Note>) -> Result<Model> {
        let clips = self.prepare(&videos, preprocessing(self.recipe, Variant::Crnn), &mut notes).await?;
        let simulated = videos.into_iter().any(|video| video.source.simulated);
        let (config, folds) = (self.config(Variant::Crnn, Some(ready_made.weights)), self.folds(&clips));
        let (everything, tested) = (filled(&clips, true), folds.tested(&clips));
        self.plan_folds(&config, &folds);
        self.plan_fit(&config, &everything);
        let mut untrained = None;
        if let Some(start) = &config.start {
            self.run.plan(config.inference_work(frames_to_run(&tested)));
            let traces = self.test(&config, start, &clips, &tested).await.frame_scores(&clips);
            untrained = Some(scores::scores(&traces, ready_made.report.threshold));
        }
        let (weights, held_out) = futures::future::try_join(
            self.fit("final", &config, &clips, &everything),
            self.cross_validate("fold", &config, &clips, &folds),
        )
        .await?;
        let model = self.model(weights, &clips, &folds, &held_out);
        let references = clips.into_iter().filter_map(|clip| clip.healthy).take(MAX_REFERENCES).collect();
        Ok(Model {
            report: Report { simulated, ready_made: false, untrained, notes, ..model.report },
            references,
            ..model
        })
    }

    /// Every variant starts from random weights and gets the same steps and the same folds.
    pub(super) async fn compare(&self, videos: Vec<Video>) -> Result<Comparison> {
        let clips = self.prepare(&videos, preprocessing(self.recipe, Variant::Crnn), &mut Vec::new()).await?;
        let folds = self.folds(&clips);
        let (rule, mut variants, mut clips) = (folds.rule(&clips), Vec::new(), clips);
        VARIANTS.into_iter().for_each(|variant| self.plan_folds(&self.config(variant, None), &folds));
        for variant in VARIANTS {
            if !matches!(variant, Variant::Crnn | Variant::CnnAlone | Variant::LstmAlone) {
                // The labels stay those of the full preprocessing, which is what refines them.
                let mut labelled = std::mem::take(&mut clips);
                labelled.iter_mut().flat_map(|clip| &mut clip.frames).for_each(|frame| frame.inputs = Vec::new());
                let others = self.prepare(&videos, preprocessing(self.recipe, variant), &mut Vec::new()).await?;
                clips = labelled.into_iter().zip(others).map(|(clip, other)| clip.with_inputs_of(other)).collect();
            }
            let held_out =
                self.cross_validate(&format!("{variant:?}"), &self.config(variant, None), &clips, &folds).await?;
            variants.push((variant, scores::scores(&held_out.frame_scores(&clips), USUAL_THRESHOLD)));
        }
        Ok(Comparison { steps: self.config(Variant::Crnn, None).steps, rule, variants })
    }
}

/// Trains the ready-made model on simulated videos, and scores it on the last `held_out` of them.
pub async fn pretrain(host: &dyn Host, recipe: &Recipe, videos: Vec<Video>, held_out: usize) -> Result<Model> {
    let run = Run::new(host, recipe.seed, 0, Vec::new());
    let study = SpotStudy { run: &run, recipe };
    let clips = study.prepare(&videos, preprocessing(recipe, Variant::Crnn), &mut Vec::new()).await?;
    drop(videos);
    let side = |is_test: bool| {
        let belongs = |number: usize| (number + held_out >= clips.len()) == is_test;
        clips.iter().enumerate().map(|(number, clip)| vec![belongs(number); clip.frames.len()]).collect()
    };
    let (config, folds) =
        (study.config(Variant::Crnn, None), FoldMasks { sides: vec![[false, true].map(side)], whole_videos: true });
    study.plan_folds(&config, &folds);
    let weights = study.fit("final", &config, &clips, &folds.sides[0][0]).await?;
    let tested = study.test(&config, &weights, &clips, &folds.sides[0][1]).await;
    Ok(study.model(weights, &clips, &folds, &tested))
}
