//! The one splitter. Neighbouring frames are near-copies, so it holds out the largest units that the data allows:
//! groups or recordings, else blocks of time with gaps, else single samples.

use std::collections::{BTreeMap, BTreeSet};

use emberlens_protocol::{SplitChoice, SplitKind};
use rand::seq::SliceRandom;

use crate::random::stream;

/// Each fold's share of a class is this many blocks, which the interval counts as separate draws.
const BLOCKS_A_FOLD: usize = 2;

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

#[derive(Clone, Debug)]
pub struct Split {
    pub kind: SplitKind,
    /// None is empty. In blocks of time, the last is the latest stretch.
    pub folds: Vec<Fold>,
    /// For each item, the number of the unit that it is held out with.
    pub units: Vec<usize>,
    /// Classes that lie in a single recording or group, which therefore had to be cut.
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
        let folds = self.deal(&members, parts).into_iter().filter(|test| !test.is_empty());
        let folds = folds.map(|test| Fold { train: self.training_side(chosen, &test), test }).collect();
        Split { kind: self.kind(&members), folds, units, cut_classes }
    }

    /// Holding out the only recording of a class would leave nothing to learn it from.
    fn origins_to_cut(&self, chosen: &[usize]) -> (BTreeSet<Origin>, Vec<usize>) {
        let mut origins: BTreeMap<usize, BTreeSet<Origin>> = BTreeMap::new();
        for item in chosen.iter().map(|&index| self.items[index]) {
            origins.entry(item.class).or_default().insert(item.origin);
        }
        origins.retain(|_, origins| {
            self.choice == SplitChoice::Auto && origins.len() == 1 && !origins.contains(&Origin::Loose)
        });
        (origins.values().flatten().copied().collect(), origins.into_keys().collect())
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
        units.sort_by_key(|(unit, indexes)| {
            (!matches!(unit, Unit::Block { .. }), std::cmp::Reverse(indexes.len().ilog2()))
        });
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

    /// The rest, less a gap beside each test block. The gap narrows where it would take over half of a class.
    fn training_side(&self, chosen: &[usize], test: &[usize]) -> Vec<usize> {
        let rest: Vec<usize> = chosen.iter().copied().filter(|index| test.binary_search(index).is_err()).collect();
        if self.choice == SplitChoice::Random {
            return rest;
        }
        let tested: BTreeSet<(usize, usize)> = test.iter().filter_map(|&index| self.items[index].place).collect();
        let class_sizes = |indexes: &[usize]| {
            let mut sizes = BTreeMap::new();
            indexes.iter().for_each(|&index| *sizes.entry(self.items[index].class).or_insert(0) += 1);
            sizes
        };
        let before = class_sizes(&rest);
        let mut gap = self.least_gap.max(test.len() / 20).max(1);
        loop {
            let is_clear = |index: &usize| {
                self.items[*index].place.is_none_or(|(sequence, place)| {
                    tested.range((sequence, place.saturating_sub(gap))..=(sequence, place + gap)).next().is_none()
                })
            };
            let train: Vec<usize> = rest.iter().copied().filter(is_clear).collect();
            let after = class_sizes(&train);
            if gap == 0 || before.iter().all(|(class, size)| 2 * after.get(class).unwrap_or(&0) >= *size) {
                return train;
            }
            gap -= gap.div_ceil(8);
        }
    }
}
