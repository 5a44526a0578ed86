//! Plans the folds of every test and validation.

use std::collections::BTreeSet;

use emberlens_data::split::{Fold, Item, Split, Splitter};
use emberlens_protocol::{Recipe, SplitChoice, SplitKind};

/// A test share is a whole number of this many parts.
const SHARE_PARTS: usize = 20;
/// The gap beside a test share is at least its size divided by this.
const SHARE_TO_GAP: usize = 20;

/// A group column keeps its groups whole, whatever else the recipe asks of the split.
pub fn split_choice(recipe: &Recipe) -> SplitChoice {
    if recipe.table.group.is_some() { SplitChoice::Auto } else { recipe.split }
}

#[derive(Clone, Copy, Debug)]
pub enum Scheme {
    KFold(usize),
    /// One of this many folds: the latest in time, or else the most typical.
    Holdout(usize),
    /// One fold that tests on about this share of the samples.
    TestShare(f64),
}

impl Scheme {
    /// For a recipe's `folds`, where 1 means holding out one of `holdout_parts`.
    pub fn of_folds(folds: usize, holdout_parts: usize) -> Self {
        if folds == 1 { Self::Holdout(holdout_parts) } else { Self::KFold(folds) }
    }
}

#[derive(Clone, Copy)]
pub struct FoldPlanner<'a> {
    pub items: &'a [Item],
    pub choice: SplitChoice,
    /// The fewest samples left out between a training and a test block.
    pub min_gap: usize,
    /// Folds with fewer training samples are left out.
    pub min_train: usize,
}

/// Folds, repeat after repeat. Only a [`FoldPlanner`] makes one, so no unit lies on both sides of any fold.
pub struct Evaluation {
    kind: SplitKind,
    folds: Vec<Fold>,
    /// For each fold.
    repeat_numbers: Vec<usize>,
    repeats: usize,
    units: Vec<usize>,
    cut_classes: Vec<usize>,
}

impl FoldPlanner<'_> {
    /// Splits `samples`, which are in rising order, once for each seed. A repeat that would deal the same folds as an
    /// earlier one is left out.
    ///
    /// # Panics
    /// Without a seed.
    pub fn plan(&self, samples: &[usize], scheme: Scheme, seeds: &[u64]) -> Evaluation {
        let (parts, least_gap) = match scheme {
            Scheme::KFold(parts) | Scheme::Holdout(parts) => (parts, self.min_gap),
            Scheme::TestShare(share) => {
                (SHARE_PARTS, self.min_gap.max((share * samples.len() as f64) as usize / SHARE_TO_GAP))
            }
        };
        let splitter = Splitter { items: self.items, choice: self.choice, least_gap, seed: 0 };
        let mut splits = splitter.repeated(samples, parts, seeds.iter().copied());
        let (repeats, mut folds, mut repeat_numbers) = (splits.len(), Vec::new(), Vec::new());
        for (repeat, split) in splits.iter_mut().enumerate() {
            folds.extend(self.chosen_folds(std::mem::take(&mut split.folds), scheme));
            repeat_numbers.resize(folds.len(), repeat);
        }
        // Only the folds depend on the seed.
        let Split { kind, units, cut_classes, .. } = splits.swap_remove(0);
        for Fold { train, test } in &folds {
            let tested = BTreeSet::from_iter(test.iter().map(|&sample| units[sample]));
            assert!(
                train.iter().all(|&sample| !tested.contains(&units[sample])),
                "a unit lies on both sides of a fold"
            );
        }
        Evaluation { kind, folds, repeat_numbers, repeats, units, cut_classes }
    }

    fn chosen_folds(&self, mut folds: Vec<Fold>, scheme: Scheme) -> Vec<Fold> {
        if let Scheme::TestShare(share) = scheme {
            let held = ((share * folds.len() as f64).round() as usize).min(folds.len() - 1).max(1);
            folds = vec![merged(&folds[folds.len() - held..])];
        }
        folds.retain(|fold| fold.train.len() >= self.min_train);
        if let Scheme::Holdout(_) = scheme {
            folds.drain(..folds.len().saturating_sub(1));
        }
        folds
    }
}

/// Tests on what any of the folds does, and trains on what all of them do.
fn merged(folds: &[Fold]) -> Fold {
    let test = BTreeSet::from_iter(folds.iter().flat_map(|fold| fold.test.iter().copied()));
    let is_in_all = |sample: &usize| folds.iter().all(|fold| fold.train.binary_search(sample).is_ok());
    Fold { train: folds[0].train.iter().copied().filter(is_in_all).collect(), test: test.into_iter().collect() }
}

impl Evaluation {
    /// Reverses each repeat's folds, so that the one that a holdout would use comes first.
    pub fn holdout_first(mut self) -> Self {
        let mut rest = &mut self.folds[..];
        for repeat in self.repeat_numbers.chunk_by(usize::eq) {
            rest.split_off_mut(..repeat.len()).expect("each fold has a repeat").reverse();
        }
        self
    }

    pub fn kind(&self) -> SplitKind {
        self.kind
    }

    pub fn folds(&self) -> &[Fold] {
        &self.folds
    }

    pub fn repeats(&self) -> usize {
        self.repeats
    }

    /// The repeat of each fold, counted from 0.
    pub fn repeat_numbers(&self) -> &[usize] {
        &self.repeat_numbers
    }

    /// Each sample's unit.
    pub fn units(&self) -> &[usize] {
        &self.units
    }

    /// Classes that lie nearly all in one recording, which was therefore cut, or all in one group, which never is.
    pub fn cut_classes(&self) -> &[usize] {
        &self.cut_classes
    }

    fn tested(&self) -> impl Iterator<Item = usize> {
        self.folds.iter().flat_map(|fold| fold.test.iter().copied())
    }

    /// How many different samples are held out.
    pub fn test_samples(&self) -> u32 {
        BTreeSet::from_iter(self.tested()).len() as u32
    }

    /// How many different units are held out.
    pub fn test_units(&self) -> u32 {
        BTreeSet::from_iter(self.tested().map(|sample| self.units[sample])).len() as u32
    }

    /// Where blocks of time are held out, the training sample whose target is the persistence baseline for this one.
    pub fn nearest_in_time(&self, fold: &Fold, sample: usize) -> Option<usize> {
        (self.kind == SplitKind::Blocks).then(|| fold.nearest_in_training(sample))
    }
}
