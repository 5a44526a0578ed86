//! The one splitter. Neighbouring frames are near-copies, so it holds out the largest units that the data allows:
//! groups or recordings, else blocks of time with gaps, else single samples.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use emberlens_protocol::{SplitChoice, SplitKind};
use rand::seq::SliceRandom;

use crate::random::stream;

/// Each fold's share of a class is this many blocks, which the interval counts as separate draws.
const BLOCKS_A_FOLD: usize = 2;
const NEARLY_ALL: f64 = 0.8;
/// A gap never leaves a class fewer samples than it takes to split it again.
const MIN_KEPT: usize = 3;

/// A labelled sample. Those of one sequence are given in time order.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub class: usize,
    pub origin: Origin,
    /// The sequence that it lies in, and its place there, counting unlabelled samples too.
    pub place: Option<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Group(usize),
    Recording(usize),
    /// An image that belongs to no group.
    Loose,
}

/// Indexes into the items.
#[derive(Clone, Debug, PartialEq)]
pub struct Fold {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

impl Fold {
    /// The training sample that lies closest to this one in their order. There must be one.
    pub fn nearest_in_training(&self, sample: usize) -> usize {
        let after = self.train.partition_point(|&other| other < sample);
        let beside = &self.train[after.saturating_sub(1)..self.train.len().min(after + 1)];
        *beside.iter().min_by_key(|other| other.abs_diff(sample)).expect("a fold has training samples")
    }
}

#[derive(Clone, Debug)]
pub struct Split {
    pub kind: SplitKind,
    /// None is empty. The last is the one to use alone: the latest stretch of time, or else the most typical.
    pub folds: Vec<Fold>,
    /// For each item, the number of the unit that it is held out with.
    pub units: Vec<usize>,
    /// Classes that lie nearly all in one recording, which was therefore cut, or all in one group, which never is.
    pub cut_classes: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Splitter<'a> {
    pub items: &'a [Item],
    pub choice: SplitChoice,
    /// The fewest samples left out between a training and a test block.
    pub least_gap: usize,
    pub seed: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unit {
    Whole(Origin),
    Block { class: usize, number: usize },
    Single(usize),
}

impl Splitter<'_> {
    /// Deals `chosen`, which is in rising order, into `parts` folds.
    pub fn split(&self, chosen: &[usize], parts: usize) -> Split {
        let (cut_origins, cut_classes) = self.origins_to_cut(chosen);
        let mut members: BTreeMap<Unit, Vec<usize>> = BTreeMap::new();
        let mut in_time: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &index in chosen {
            let Item { class, origin, place } = self.items[index];
            let is_whole = origin != Origin::Loose && !cut_origins.contains(&origin);
            let unit = match self.choice {
                SplitChoice::Auto | SplitChoice::Time if matches!(origin, Origin::Group(_)) => Unit::Whole(origin),
                SplitChoice::Auto if is_whole => Unit::Whole(origin),
                SplitChoice::Auto if place.is_none() => Unit::Single(index),
                SplitChoice::Random => Unit::Single(index),
                _ => {
                    in_time.entry(class).or_default().push(index);
                    continue;
                }
            };
            members.entry(unit).or_default().push(index);
        }
        for (class, run) in in_time {
            for (rank, &index) in run.iter().enumerate() {
                // Counted from the end, so that the last block is never empty.
                let number = parts * BLOCKS_A_FOLD - 1 - (run.len() - 1 - rank) * parts * BLOCKS_A_FOLD / run.len();
                members.entry(Unit::Block { class, number }).or_default().push(index);
            }
        }
        let mut units = vec![0; self.items.len()];
        for (number, indexes) in members.values().enumerate() {
            indexes.iter().for_each(|&index| units[index] = number);
        }
        let mut tests = self.deal(&members, parts);
        tests.retain(|test| !test.is_empty());
        let kind = self.kind(&members);
        if kind != SplitKind::Blocks {
            let classes =
                |test: &[usize]| test.iter().map(|&index| self.items[index].class).collect::<BTreeSet<_>>().len();
            tests.sort_by_key(|test| (classes(test), Reverse(test.len().abs_diff(chosen.len() / parts))));
        }
        let folds = tests.into_iter().map(|test| Fold { train: self.training_side(chosen, &test), test }).collect();
        Split { kind, folds, units, cut_classes }
    }

    /// A split for each seed, less those that deal the same folds as an earlier one. Blocks of time always do, and
    /// scoring them again would only look like more evidence.
    pub fn repeated(&self, chosen: &[usize], parts: usize, seeds: impl Iterator<Item = u64>) -> Vec<Split> {
        let mut seen = BTreeSet::new();
        let splits = seeds.map(|seed| Self { seed, ..*self }.split(chosen, parts));
        splits
            .filter(|split| seen.insert(BTreeSet::from_iter(split.folds.iter().map(|fold| fold.test.clone()))))
            .collect()
    }

    /// Holding out the recording that has nearly all of a class would leave nothing to learn it from. A group that
    /// has all of one is listed too, but it is the user's own word, and stays whole.
    fn origins_to_cut(&self, chosen: &[usize]) -> (BTreeSet<Origin>, Vec<usize>) {
        let mut counts: BTreeMap<usize, BTreeMap<Origin, usize>> = BTreeMap::new();
        for item in chosen.iter().map(|&index| self.items[index]) {
            *counts.entry(item.class).or_default().entry(item.origin).or_default() += 1;
        }
        let ruling = counts.iter().filter(|_| self.choice != SplitChoice::Random).filter_map(|(&class, counts)| {
            let total = counts.values().sum::<usize>() as f64;
            let rules = |origin: &&Origin| match origin {
                Origin::Recording(_) => self.choice == SplitChoice::Auto && counts[origin] as f64 >= NEARLY_ALL * total,
                Origin::Group(_) => counts.len() == 1,
                Origin::Loose => false,
            };
            Some((*counts.keys().find(rules)?, class))
        });
        ruling.unzip()
    }

    fn kind(&self, members: &BTreeMap<Unit, Vec<usize>>) -> SplitKind {
        let any = |wanted: fn(&Unit) -> bool| members.keys().any(wanted);
        if self.choice == SplitChoice::Random {
            SplitKind::Random
        } else if any(|unit| matches!(unit, Unit::Block { .. })) {
            SplitKind::Blocks
        } else if any(|unit| matches!(unit, Unit::Single(_))) {
            SplitKind::Images
        } else if any(|unit| matches!(unit, Unit::Whole(Origin::Group(_)))) {
            SplitKind::Groups
        } else {
            SplitKind::Recordings
        }
    }

    /// Blocks go to folds in time order. Every other unit goes to the fold that has the least of its classes.
    fn deal(&self, members: &BTreeMap<Unit, Vec<usize>>, parts: usize) -> Vec<Vec<usize>> {
        let classes = self.items.iter().map(|item| item.class + 1).max().unwrap_or(0);
        let mut totals = vec![0.0; classes];
        members.values().flatten().for_each(|&index| totals[self.items[index].class] += 1.0);
        let mut units: Vec<_> = members.iter().collect();
        units.shuffle(&mut stream(self.seed, "split"));
        units.sort_by_key(|(unit, indexes)| (!matches!(unit, Unit::Block { .. }), Reverse(indexes.len().ilog2())));
        let mut folds = vec![Vec::new(); parts];
        let mut shares = vec![vec![0.0; classes]; parts];
        for (unit, indexes) in units {
            let mut own = vec![0.0; classes];
            indexes.iter().map(|&index| self.items[index].class).for_each(|class| own[class] += 1.0 / totals[class]);
            let overlap = |fold: usize| own.iter().zip(&shares[fold]).map(|(own, held)| own * held).sum::<f64>();
            let emptiest = (0..parts).rev().min_by(|&a, &b| overlap(a).total_cmp(&overlap(b)));
            let fold = match unit {
                Unit::Block { number, .. } => number / BLOCKS_A_FOLD,
                _ => emptiest.unwrap_or(0),
            };
            shares[fold].iter_mut().zip(own).for_each(|(held, own)| *held += own);
            folds[fold].extend(indexes);
        }
        folds.iter_mut().for_each(|fold: &mut Vec<usize>| fold.sort_unstable());
        folds
    }

    /// The rest, less a gap beside each test block. The gap narrows for a class that it would take over half of.
    fn training_side(&self, chosen: &[usize], test: &[usize]) -> Vec<usize> {
        let tested: BTreeSet<(usize, usize)> = test.iter().filter_map(|&index| self.items[index].place).collect();
        let gap = if self.choice == SplitChoice::Random { 0 } else { self.least_gap.max(test.len() / 20).max(1) };
        let mut clearances: BTreeMap<usize, Vec<(usize, usize)>> = BTreeMap::new();
        for &index in chosen.iter().filter(|index| test.binary_search(index).is_err()) {
            let Item { class, place, .. } = self.items[index];
            let nearest = place.and_then(|own| {
                let beside = tested.range(..own).next_back().into_iter().chain(tested.range(own..).next());
                beside.filter(|other| other.0 == own.0).map(|other| other.1.abs_diff(own.1)).min()
            });
            clearances.entry(class).or_default().push((nearest.unwrap_or(usize::MAX), index));
        }
        let mut train = Vec::new();
        for mut samples in clearances.into_values() {
            samples.sort_unstable_by_key(|&sample| Reverse(sample));
            let clear = samples.partition_point(|&(clearance, _)| clearance > gap);
            train
                .extend(samples.iter().take(clear.max(samples.len().div_ceil(2)).max(MIN_KEPT)).map(|sample| sample.1));
        }
        train.sort_unstable();
        train
    }
}
