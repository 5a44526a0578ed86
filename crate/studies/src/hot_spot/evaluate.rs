//! Holds videos out, and scores networks and the plain rule on them.

use emberlens_data::shell::Method;
use emberlens_data::split::{Item, Origin};
use emberlens_neural::crnn::Weights;
use emberlens_protocol::spot::{Scores, Tested, Trace, USUAL_THRESHOLD};
use emberlens_protocol::{Result, SplitChoice, SplitKind};
use futures::future::try_join_all;

use super::clip::{Clip, Shot};
use super::fit::{Heat, Plan, reaches};
use super::preset::SpotPreset;
use super::{Study, regions, scores};
use crate::Host;
use crate::evaluation::{FoldPlanner, Scheme};

/// Frames left out between a training block and a test block of one video.
const GAP: usize = 15;
/// A single split tests on one of this many parts.
const HOLDOUT_PARTS: usize = 3;

/// For each shot of each clip, whether it belongs.
pub type Side = Vec<Vec<bool>>;

pub struct Folds {
    /// The training side and the test side of each.
    pub sides: Vec<[Side; 2]>,
    pub whole_videos: bool,
}

/// For each shot of each clip, what was found there if it was held out.
pub struct HeldOut<T>(Vec<Vec<Option<T>>>);

pub fn filled<T: Clone>(clips: &[Clip], value: T) -> Vec<Vec<T>> {
    clips.iter().map(|clip| vec![value.clone(); clip.shots.len()]).collect()
}

fn on_side<'a>(clips: &'a [Clip], side: &'a Side) -> impl Iterator<Item = (usize, usize, &'a Shot)> {
    let shots = clips
        .iter()
        .enumerate()
        .flat_map(|(number, clip)| (0..).zip(&clip.shots).map(move |(index, shot)| (number, index, shot)));
    shots.filter(|&(number, index, _)| side[number][index])
}

impl<T> HeldOut<T> {
    fn traces(&self, clips: &[Clip], score: impl Fn(&Shot, &T) -> f32) -> Vec<Trace> {
        let tested = |(shot, found): (&Shot, &Option<T>)| {
            let score = score(shot, found.as_ref()?);
            Some(Tested { frame: shot.number, time: shot.time as f32, score, abnormal: !shot.marks.is_empty() })
        };
        let trace = |(clip, found): (&Clip, &Vec<_>)| Trace {
            file: clip.name.clone(),
            frames: clip.shots.iter().zip(found).filter_map(tested).collect(),
        };
        clips.iter().zip(&self.0).map(trace).filter(|trace| !trace.frames.is_empty()).collect()
    }
}

impl HeldOut<Vec<f32>> {
    pub fn frame_scores(&self, clips: &[Clip]) -> Vec<Trace> {
        self.traces(clips, |shot, heat| shot.settled.unwrap_or_else(|| regions::score(heat)))
    }

    pub fn overlap(&self, clips: &[Clip], method: Method) -> Option<f64> {
        let overlaps = clips.iter().zip(&self.0).flat_map(|(clip, heat)| {
            clip.shots.iter().zip(heat).filter(|(shot, _)| !shot.marks.is_empty()).filter_map(|(shot, heat)| {
                let heat = heat.as_ref().filter(|heat| f64::from(regions::score(heat)) >= USUAL_THRESHOLD)?;
                let found =
                    regions::spots(heat, &shot.inputs, clip.size, method).iter().map(|(_, spot)| spot.bounds).collect();
                Some(regions::overlap([found, shot.marks.iter().map(|mark| mark.bounds).collect()], clip.size))
            })
        });
        let overlaps: Vec<f64> = overlaps.collect();
        (!overlaps.is_empty()).then(|| emberlens_stats::scores::mean(overlaps))
    }
}

impl Folds {
    /// Each fold's threshold is the one that is right most often on its training side.
    pub fn rule(&self, clips: &[Clip]) -> Scores {
        let mut held_out = HeldOut(filled(clips, None));
        for [training, test] in &self.sides {
            let right = |&threshold: &i8| {
                on_side(clips, training).filter(|(.., shot)| (shot.rule > threshold) != shot.marks.is_empty()).count()
            };
            let threshold = (0..=i8::MAX).max_by_key(right).expect("there are thresholds");
            on_side(clips, test)
                .for_each(|(number, index, shot)| held_out.0[number][index] = Some(shot.rule > threshold));
        }
        scores::scores(&held_out.traces(clips, |_, &alarm| alarm.into()), USUAL_THRESHOLD)
    }

    pub fn tested(&self, clips: &[Clip]) -> Side {
        let mut tested = filled(clips, false);
        self.sides
            .iter()
            .flat_map(|[_, test]| on_side(clips, test))
            .for_each(|(number, index, _)| tested[number][index] = true);
        tested
    }
}

impl<H: Host> Study<'_, H> {
    pub(super) fn folds(&self, clips: &[Clip]) -> Folds {
        let group = |number: usize| {
            let first = clips.iter().position(|clip| clip.group.is_some() && clip.group == clips[number].group);
            Origin::Group(first.unwrap_or(number))
        };
        let item = |(number, index, shot): (_, _, &Shot)| Item {
            class: usize::from(!shot.marks.is_empty()),
            origin: group(number),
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
        Folds {
            sides: evaluation.folds().iter().map(|fold| [&fold.train, &fold.test].map(side)).collect(),
            whole_videos: evaluation.kind() != SplitKind::Blocks,
        }
    }

    pub(super) fn plan_folds(&self, plan: &Plan, folds: &Folds) {
        for [training, test] in &folds.sides {
            self.plan_fit(plan, training);
            self.run.plan(plan.watching(reaches(test)));
        }
    }

    pub(super) async fn cross_validate(
        &self,
        name: &str,
        plan: &Plan,
        clips: &[Clip],
        folds: &Folds,
    ) -> Result<HeldOut<Vec<f32>>> {
        let tests = folds.sides.iter().enumerate().map(async |(fold, [training, test])| {
            let weights = self.fit(&format!("{name}/{fold}"), plan, clips, training).await?;
            Result::<_>::Ok((test, self.predict(plan, &weights, clips, test).await))
        });
        Ok(gathered(clips, try_join_all(tests).await?))
    }

    /// For a network that has seen none of the clips.
    pub(super) async fn test(&self, plan: &Plan, weights: &Weights, clips: &[Clip], test: &Side) -> HeldOut<Vec<f32>> {
        gathered(clips, vec![(test, self.predict(plan, weights, clips, test).await)])
    }
}

fn gathered(clips: &[Clip], tests: Vec<(&Side, Vec<Heat>)>) -> HeldOut<Vec<f32>> {
    let mut held_out = HeldOut(filled(clips, None));
    for (test, mut heat) in tests {
        for (number, index, _) in on_side(clips, test) {
            held_out.0[number][index] =
                Some(regions::doubting_edges(std::mem::take(&mut heat[number][index]), clips[number].size));
        }
    }
    held_out
}
