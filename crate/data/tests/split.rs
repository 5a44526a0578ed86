use std::collections::BTreeSet;

use emberlens_data::split::{Item, Origin, Split, Splitter};
use emberlens_protocol::{SplitChoice, SplitKind};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn recording(number: usize, classes: impl IntoIterator<Item = usize>) -> impl Iterator<Item = Item> {
    let item = move |(place, class)| Item { class, origin: Origin::Recording(number), place: Some((number, place)) };
    classes.into_iter().enumerate().map(item)
}

fn split(items: &[Item], choice: SplitChoice, seed: u64) -> Split {
    Splitter { items, choice, least_gap: 4, seed }.split(&Vec::from_iter(0..items.len()), 5)
}

fn classes(items: &[Item], indexes: &[usize]) -> BTreeSet<usize> {
    indexes.iter().map(|&index| items[index].class).collect()
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn recordings_stay_whole_and_every_class_can_be_learned(lengths in prop::collection::vec(11..40usize, 6..30), seed: u64) {
        let items: Vec<_> = lengths.iter().enumerate().flat_map(|(number, &length)| recording(number, vec![number % 3; length])).collect();
        let split = split(&items, SplitChoice::Auto, seed);
        prop_assert_eq!(split.kind, SplitKind::Recordings);
        let mut tested: Vec<_> = split.folds.iter().flat_map(|fold| fold.test.clone()).collect();
        tested.sort();
        prop_assert_eq!(tested, Vec::from_iter(0..items.len()));
        for fold in &split.folds {
            let held: BTreeSet<_> = fold.test.iter().map(|&index| items[index].origin).collect();
            prop_assert!(fold.train.iter().all(|&index| !held.contains(&items[index].origin)));
            prop_assert_eq!(classes(&items, &fold.train).len(), 3);
        }
    }

    #[test]
    fn no_group_lies_on_both_sides(groups in prop::collection::vec((0..4usize, 1..30usize), 2..12), in_time: bool, seed: u64) {
        let items = groups.iter().enumerate().flat_map(|(group, &(class, length))| {
            recording(group, vec![class; length]).map(move |item| Item { origin: Origin::Group(group), ..item })
        });
        let items: Vec<_> = items.collect();
        for fold in split(&items, if in_time { SplitChoice::Time } else { SplitChoice::Auto }, seed).folds {
            let held: BTreeSet<_> = fold.test.iter().map(|&index| items[index].origin).collect();
            prop_assert!(fold.train.iter().all(|&index| !held.contains(&items[index].origin)));
        }
    }

    #[test]
    fn one_recording_is_cut_into_blocks_with_gaps(lengths in prop::collection::vec(40..200usize, 3..8)) {
        let items: Vec<_> = recording(0, lengths.iter().enumerate().flat_map(|(episode, &length)| vec![episode % 3; length])).collect();
        let split = split(&items, SplitChoice::Auto, 0);
        prop_assert_eq!((split.kind, split.folds.len()), (SplitKind::Blocks, 5));
        for fold in &split.folds {
            prop_assert_eq!((classes(&items, &fold.train).len(), classes(&items, &fold.test).len()), (3, 3));
            prop_assert!(fold.train.iter().all(|train| fold.test.iter().all(|test| train.abs_diff(*test) > 4)));
        }
        prop_assert_eq!(split.folds[4].test.last(), Some(&(items.len() - 1)));
    }
}

#[test]
fn only_the_recording_of_a_rare_class_is_cut() {
    let items: Vec<_> =
        (0..7).flat_map(|number| recording(number, [if number == 6 { 2 } else { number % 2 }; 50])).collect();
    let split = split(&items, SplitChoice::Auto, 0);
    assert_eq!(split.cut_classes, [2]);
    assert_eq!(split.units[..300].iter().collect::<BTreeSet<_>>().len(), 6);
    assert!(split.folds.iter().all(|fold| classes(&items, &fold.train).len() == 3));
}

#[test]
fn a_random_split_is_named_and_follows_its_seed() {
    let items: Vec<_> = recording(0, (0..100).map(|place| place / 50)).collect();
    let [first, again, other] = [1, 1, 2].map(|seed| split(&items, SplitChoice::Random, seed));
    assert_eq!(first.kind, SplitKind::Random);
    assert!(first.folds.iter().all(|fold| (fold.train.len(), fold.test.len()) == (80, 20)));
    assert!(first.folds == again.folds && first.folds != other.folds);
}

#[test]
fn a_short_clip_beside_a_long_recording_does_not_keep_it_whole() {
    let items: Vec<_> =
        recording(0, (0..900).map(|place| place / 300)).chain(recording(1, (0..9).map(|place| place / 3))).collect();
    assert!(split(&items, SplitChoice::Auto, 0).folds.iter().all(|fold| fold.train.len() > 600));
}

#[test]
fn a_rare_class_narrows_only_its_own_gap() {
    let items: Vec<_> = recording(0, [vec![0; 700], vec![1; 8], vec![2; 792]].concat()).collect();
    for fold in split(&items, SplitChoice::Auto, 0).folds {
        let (rare, common): (Vec<usize>, Vec<usize>) = fold.train.iter().partition(|&&index| items[index].class == 1);
        assert!(rare.len() >= 3 && common.iter().all(|train| fold.test.iter().all(|test| train.abs_diff(*test) > 14)));
    }
}
