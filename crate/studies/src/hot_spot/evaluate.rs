//! Holds videos out, and scores networks and the plain rule on them.

use emberlens_data::shell::Method;
use emberlens_data::split::{Item, Origin};
use emberlens_neural::crnn::Weights;
use emberlens_protocol::spot::{Scores, Tested, Trace, USUAL_THRESHOLD};
use emberlens_protocol::{Result, SplitChoice, SplitKind};
use futures::future::try_join_all;

use super::clip::{Clip, ClipFrame};
use super::fit::{FitConfig, Heat, frames_to_run};
use super::preset::SpotPreset;
use super::{SpotStudy, regions, scores};
use crate::evaluation::{FoldPlanner, Scheme};

/// Frames left out between a training block and a test block of one video.
const GAP: usize = 15;
/// A single split tests on one of this many parts.
const HOLDOUT_PARTS: usize = 3;

/// For each frame of each clip, whether it belongs.
pub type FrameMask = Vec<Vec<bool>>;

pub struct FoldMasks {
    /// The training side and the test side of each.
    pub sides: Vec<[FrameMask; 2]>,
    pub whole_videos: bool,
}

/// For each frame of each clip, what was found there if it was held out.
pub struct HeldOut<T>(Vec<Vec<Option<T>>>);

pub fn filled<T: Clone>(clips: &[Clip], value: T) -> Vec<Vec<T>> {
    clips.iter().map(|clip| vec![value.clone(); clip.frames.len()]).collect()
}

fn on_side<'a>(clips: &'a [Clip], side: &'a FrameMask) -> impl Iterator<Item = (usize, usize, &'a ClipFrame)> {
    let frames = clips
        .iter()
        .enumerate()
        .flat_map(|(number, clip)| (0..).zip(&clip.frames).map(move |(index, frame)| (number, index, frame)));
    frames.filter(|&(number, index, _)| side[number][index])
}

impl<T> HeldOut<T> {
    fn traces(&self, clips: &[Clip], score: impl Fn(&ClipFrame, &T) -> f32) -> Vec<Trace> {
        let tested = |(frame, found): (&ClipFrame, &Option<T>)| {
            let score = score(frame, found.as_ref()?);
            Some(Tested {
                frame: frame.number,
                time: frame.time as f32,
                score,
                abnormal: !frame.annotations.is_empty(),
            })
        };
        let trace = |(clip, found): (&Clip, &Vec<_>)| Trace {
            file: clip.name.clone(),
            frames: clip.frames.iter().zip(found).filter_map(tested).collect(),
        };
        clips.iter().zip(&self.0).map(trace).filter(|trace| !trace.frames.is_empty()).collect()
    }
}

impl HeldOut<Vec<f32>> {
    pub fn frame_scores(&self, clips: &[Clip]) -> Vec<Trace> {
        self.traces(clips, |frame, heat| frame.settled.unwrap_or_else(|| regions::score(heat)))
    }

    pub fn overlap(&self, clips: &[Clip], method: Method) -> Option<f64> {
        let overlaps = clips.iter().zip(&self.0).flat_map(|(clip, heat)| {
            clip.frames.iter().zip(heat).filter(|(frame, _)| !frame.annotations.is_empty()).filter_map(
                |(frame, heat)| {
                    let heat = heat.as_ref().filter(|heat| f64::from(regions::score(heat)) >= USUAL_THRESHOLD)?;
                    let found = regions::spots(heat, &frame.inputs, clip.size, method)
                        .iter()
                        .map(|(_, spot)| spot.bounds)
                        .collect();
                    Some(regions::overlap(
                        [found, frame.annotations.iter().map(|annotation| annotation.bounds).collect()],
                        clip.size,
                    ))
                },
            )
        });
        let overlaps: Vec<f64> = overlaps.collect();
        (!overlaps.is_empty()).then(|| emberlens_stats::scores::mean(overlaps))
    }
}

impl FoldMasks {
    /// Each fold's threshold is the one that is right most often on its training side.
    pub fn rule(&self, clips: &[Clip]) -> Scores {
        let mut held_out = HeldOut(filled(clips, None));
        for [training, test] in &self.sides {
            let right = |&threshold: &i8| {
                on_side(clips, training)
                    .filter(|(.., frame)| (frame.rule > threshold) != frame.annotations.is_empty())
                    .count()
            };
            let threshold = (0..=i8::MAX).max_by_key(right).expect("there are thresholds");
            on_side(clips, test)
                .for_each(|(number, index, frame)| held_out.0[number][index] = Some(frame.rule > threshold));
        }
        scores::scores(&held_out.traces(clips, |_, &alarm| alarm.into()), USUAL_THRESHOLD)
    }

    pub fn tested(&self, clips: &[Clip]) -> FrameMask {
        let mut tested = filled(clips, false);
        self.sides
            .iter()
            .flat_map(|[_, test]| on_side(clips, test))
            .for_each(|(number, index, _)| tested[number][index] = true);
        tested
    }
}

impl SpotStudy<'_> {
    pub(super) fn folds(&self, clips: &[Clip]) -> FoldMasks {
        // Only a group that the user set is never cut. A video is, where it has nearly all of a class.
        let origin = |number: usize| {
            let first = clips.iter().position(|clip| clip.group.is_some() && clip.group == clips[number].group);
            first.map_or(Origin::Recording(number), Origin::Group)
        };
        let item = |(number, index, frame): (_, _, &ClipFrame)| Item {
            class: usize::from(!frame.annotations.is_empty()),
            origin: origin(number),
            place: Some((number, index)),
        };
        let items: Vec<Item> = on_side(clips, &filled(clips, true)).map(item).collect();
        let choice = if self.recipe.split == SplitChoice::Time { SplitChoice::Time } else { SplitChoice::Auto };
        let wanted = self.recipe.folds.unwrap_or(SpotPreset::of(self.recipe).folds) as usize;
        let planner = FoldPlanner { items: &items, choice, min_gap: GAP, min_train: 1 };
        let (all, scheme) = (Vec::from_iter(0..items.len()), Scheme::of_folds(wanted, HOLDOUT_PARTS));
        let evaluation = planner.plan(&all, scheme, &[self.run.seed("split")]).holdout_first();
        let side = |members: &Vec<usize>| {
            let mut side = filled(clips, false);
            members
                .iter()
                .filter_map(|&member| items[member].place)
                .for_each(|(number, index)| side[number][index] = true);
            side
        };
        FoldMasks {
            sides: evaluation.folds().iter().map(|fold| [&fold.train, &fold.test].map(side)).collect(),
            whole_videos: evaluation.kind() != SplitKind::Blocks,
        }
    }

    pub(super) fn plan_folds(&self, config: &FitConfig, folds: &FoldMasks) {
        for [training, test] in &folds.sides {
            self.plan_fit(config, training);
            self.run.plan(config.inference_work(frames_to_run(test)));
        }
    }

    pub(super) async fn cross_validate(
        &self,
        name: &str,
        config: &FitConfig,
        clips: &[Clip],
        folds: &FoldMasks,
    ) -> Result<HeldOut<Vec<f32>>> {
        let tests = folds.sides.iter().enumerate().map(async |(fold, [training, test])| {
            let weights = self.fit(&format!("{name}/{fold}"), config, clips, training).await?;
            Result::<_>::Ok((test, self.predict(config, &weights, clips, test).await))
        });
        Ok(gathered(clips, try_join_all(tests).await?))
    }

    /// For a network that has seen none of the clips.
    pub(super) async fn test(
        &self,
        config: &FitConfig,
        weights: &Weights,
        clips: &[Clip],
        test: &FrameMask,
    ) -> HeldOut<Vec<f32>> {
        gathered(clips, vec![(test, self.predict(config, weights, clips, test).await)])
    }
}

fn gathered(clips: &[Clip], tests: Vec<(&FrameMask, Vec<Heat>)>) -> HeldOut<Vec<f32>> {
    let mut held_out = HeldOut(filled(clips, None));
    for (test, mut heat) in tests {
        for (number, index, _) in on_side(clips, test) {
            held_out.0[number][index] =
                Some(regions::doubting_edges(std::mem::take(&mut heat[number][index]), clips[number].size));
        }
    }
    held_out
}
