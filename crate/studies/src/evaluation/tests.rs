use std::collections::BTreeSet;

use emberlens_data::random::stream;
use emberlens_data::split::{Fold, Item, Origin};
use emberlens_protocol::{SplitChoice, SplitKind};
use rand::RngExt;

use super::classification::{self, Prediction};
use super::{FoldPlanner, Scheme};

/// Stretches of random lengths and classes: of groups, which recur, of recordings, and of loose samples.
fn random_items(random: &mut impl RngExt) -> Vec<Item> {
    let mut items = Vec::new();
    for number in 0..random.random_range(1..12) {
        let origins = [Origin::Group(random.random_range(0..4)), Origin::Recording(number), Origin::Loose];
        let origin = origins[random.random_range(0..3)];
        let (is_ordered, mut class) = (origin != Origin::Loose || random.random(), random.random_range(0..3));
        for place in 0..random.random_range(1..60) {
            class = if random.random_bool(0.05) { random.random_range(0..3) } else { class };
            items.push(Item { class, origin, place: is_ordered.then_some((number, place)) });
        }
    }
    items
}

#[test]
fn no_unit_lies_on_both_sides_of_any_fold() {
    let mut folds_checked = 0;
    for case in 0..600 {
        let mut random = stream(case, "evaluation");
        let items = random_items(&mut random);
        let choice = [SplitChoice::Auto, SplitChoice::Time, SplitChoice::Random][random.random_range(0..3)];
        let (min_gap, min_train) = (random.random_range(0..6), random.random_range(0..3));
        let planner = FoldPlanner { items: &items, choice, min_gap, min_train };
        let parts = random.random_range(2..8);
        let schemes = [Scheme::KFold(parts), Scheme::Holdout(parts), Scheme::TestShare(random.random_range(0.05..0.9))];
        // As in validation, the samples to split are only some of the items.
        let samples = Vec::from_iter((0..items.len()).filter(|&sample| sample == 0 || random.random_bool(0.9)));
        let evaluation = planner.plan(&samples, schemes[case as usize % 3], &[case, case + 1, case + 2]);

        let mut tested = BTreeSet::new();
        for (Fold { train, test }, repeat) in evaluation.folds().iter().zip(evaluation.repeat_numbers()) {
            let units = |side: &[usize]| BTreeSet::from_iter(side.iter().map(|&sample| evaluation.units()[sample]));
            assert!(units(train).is_disjoint(&units(test)), "case {case}");
            let origins = |side: &[usize]| BTreeSet::from_iter(side.iter().map(|&sample| items[sample].origin));
            for shared in origins(train).intersection(&origins(test)) {
                let may_be_cut = match shared {
                    Origin::Group(_) => choice == SplitChoice::Random,
                    Origin::Recording(_) => matches!(evaluation.kind(), SplitKind::Blocks | SplitKind::Random),
                    Origin::Loose => true,
                };
                assert!(may_be_cut, "case {case}: {shared:?}");
            }
            assert!(train.len() >= min_train && !test.is_empty(), "case {case}");
            assert!(train.iter().chain(test).all(|sample| samples.contains(sample)), "case {case}");
            assert!(test.iter().all(|&sample| tested.insert((repeat, sample))), "case {case}: tested twice");
            folds_checked += 1;
        }
    }
    assert!(folds_checked > 2000, "{folds_checked}");
}

#[test]
fn a_log_holds_out_its_end_and_is_scored_only_once() {
    let items = Vec::from_iter((0..200).map(|row| Item { class: 0, origin: Origin::Loose, place: Some((0, row)) }));
    let planner = FoldPlanner { items: &items, choice: SplitChoice::Auto, min_gap: 5, min_train: 1 };
    let plan = |scheme| planner.plan(&Vec::from_iter(0..200), scheme, &[1, 2, 3]);
    let last_quarter = [Fold { train: (0..145).collect(), test: (150..200).collect() }];
    assert_eq!(plan(Scheme::Holdout(4)).folds(), last_quarter);
    assert_eq!(plan(Scheme::TestShare(0.25)).folds(), last_quarter);
    let crossed = plan(Scheme::KFold(4)).holdout_first();
    assert_eq!((crossed.repeats(), crossed.test_samples(), crossed.test_units()), (1, 200, 8));
    assert_eq!(crossed.folds()[..1], last_quarter);
    assert_eq!(crossed.nearest_in_time(&last_quarter[0], 170), Some(144));
}

#[test]
fn repeats_do_not_narrow_an_interval_and_every_baseline_must_be_beaten() {
    let predict = |sample: usize| {
        let truth = usize::from(sample.is_multiple_of(4));
        let predicted = if sample < 10 { 1 - truth } else { truth };
        Prediction { sample, unit: sample, truth, predicted, nearest_in_time: None }
    };
    let predictions = Vec::from_iter((0..100).map(predict));
    let score = classification::score(&predictions);
    assert_eq!((score.accuracy, score.baseline, score.beats_baseline), (0.9, 0.75, true));
    assert_eq!(classification::score(&predictions.repeat(3)), score);
    let lasting = predictions.iter().map(|one| Prediction { nearest_in_time: Some(one.truth), ..*one });
    let score = classification::score(&Vec::from_iter(lasting));
    assert_eq!((score.nearest_in_time, score.beats_baseline), (Some(1.0), false));
}
