//! Whole runs of the emission-risk study.

use std::cell::RefCell;
use std::io::Cursor;

use crate::crowd::Crowd;
use emberlens_data::random::stream;
use emberlens_neural::ComputeDevice;
use emberlens_protocol::risk::{ImbalanceStrategy, Review, Reviewer};
use emberlens_protocol::*;
use emberlens_studies::StudyModel;
use emberlens_studies::emission_risk::{Model, plan, review};
use emberlens_studies::{Host, LocalHost, Material};
use emberlens_tables::Table;
use futures::executor::block_on;
use rand::RngExt;
use rand::seq::SliceRandom;

const LEVELS: [&str; 3] = ["low", "medium", "high"];

/// Only `heat` and `fuel` say anything of the level. The rows are sorted by level.
fn plant(seed: u64, counts: [usize; 3]) -> Vec<Vec<String>> {
    let mut random = stream(seed, "plant");
    let levels = (0..3).flat_map(|level| vec![level; counts[level]]);
    let row = |level: usize| {
        vec![
            format!("{:.1}", 900.0 - 40.0 * level as f64 + random.random_range(-25.0..25.0)),
            random.random_range(1..6).to_string(),
            format!("{:.3}", 1e9 + random.random::<f64>()),
            ["wood", "=waste"][usize::from(random.random_bool(0.2 + 0.3 * level as f64))].into(),
            LEVELS[level].into(),
        ]
    };
    levels.map(row).collect()
}

fn read(text: &str) -> Table {
    emberlens_tables::read("plant.csv", Cursor::new(text), &Reading::default()).unwrap().0
}

fn table(rows: &[Vec<String>]) -> Table {
    read(&rows.iter().fold("heat,burners,counter,fuel,risk".to_owned(), |all, row| all + "\n" + &row.join(",")))
}

fn quick(augment: Augment) -> Recipe {
    let risk = risk::Settings { trees: Some(30), ..Default::default() };
    Recipe { study: StudyId::EmissionRisk, augment, steps: Some(40), repeats: Some(1), risk, ..Recipe::default() }
}

fn run(host: &dyn Host, goal: Goal, recipe: Recipe, table: Table, checkpoints: Vec<Checkpoint>) -> Result<RunResult> {
    let order =
        RunOrder { goal, recipe, sources: vec![], tables: vec![], notes: vec![], checkpoints, step_seconds: None };
    block_on(emberlens_studies::run(host, order, Material { tables: vec![table], ..Material::default() }))
}

fn host() -> impl Host {
    LocalHost::new(ComputeDevice::cpu(), drop)
}

fn train(recipe: Recipe, table: Table) -> Result<Model> {
    let RunResult::Model(model) = run(&host(), Goal::Train, recipe, table, vec![])? else { panic!() };
    Model::read(&model.file)
}

#[test]
fn levels_are_learned_scored_and_explained() {
    let model = train(quick(Augment::Auto), table(&plant(0, [30, 20, 10]))).unwrap();
    let report = &model.report;
    assert_eq!((&report.levels.classes, report.levels.highest), (&LEVELS.map(String::from).to_vec(), 2));
    assert_eq!((report.holdout.order, report.holdout.rows, report.test.baseline), (RowOrder::Unordered, 60, 0.5));
    assert!(report.test.accuracy > 0.75 && report.test.beats_baseline, "{:?}", report.test);
    assert!(report.importance[1..].iter().all(|&rise| 3.0 * rise < report.importance[0]), "{:?}", report.importance);
    assert!(report.warned(0.05)[0] >= report.warned(0.6)[0] && report.warned(0.0) == [1.0, 1.0]);

    let new = read("extra,fuel,counter,burners,heat\n1,=waste,1000000000.5,2,815\n2,wood,1000000000.5,9,905");
    let [hot, cool] = &model.predict(vec![new]).unwrap().rows[..] else { panic!() };
    assert_eq!((hot.class, hot.warning, cool.class, cool.warning), (Some(2), true, Some(0), false));
    assert_eq!((hot.drivers[0].input, hot.drivers[0].value.as_deref(), &cool.outside[..]), (0, Some("815"), &[1][..]));
    let lacking = model.predict(vec![read("heat,burners,counter\n815,2,1\n816,3,2")]).unwrap_err();
    assert!(matches!(lacking, Error::Table(TableError::UnknownColumn { column, .. }) if column == "fuel"));
}

#[test]
fn shuffled_labels_score_at_chance_with_the_gan_on() {
    let accuracies = (0..4).map(|seed| {
        let mut rows = plant(seed, [20, 20, 20]);
        let mut levels: Vec<_> = rows.iter().map(|row| row[4].clone()).collect();
        levels.shuffle(&mut stream(seed, "shuffle"));
        rows.iter_mut().zip(levels).for_each(|(row, level)| row[4] = level);
        train(Recipe { steps: Some(120), ..quick(Augment::Gan) }, table(&rows)).unwrap().report.test.accuracy
    });
    let mean = accuracies.sum::<f64>() / 4.0;
    assert!((0.22..0.43).contains(&mean), "{mean}");
}

#[test]
fn a_log_whose_inputs_wander_apart_from_its_target_is_not_called_better_than_guessing() {
    let beats = (0..8).filter(|&seed| {
        let (mut random, mut levels) = (stream(seed, "walk"), [0.0; 7]);
        let row = |minute: u32| {
            levels.iter_mut().for_each(|level| *level += random.random_range(-1.0..1.0));
            format!(
                "2025-03-01 {:02}:{:02},{}\n",
                minute / 60,
                minute % 60,
                levels.map(|level| format!("{level:.3}")).join(",")
            )
        };
        let log = (0..300).map(row).fold("time,a,b,c,d,e,f,dioxin\n".to_owned(), |all, row| all + &row);
        train(quick(Augment::None), read(&log)).unwrap().report.test.beats_baseline
    });
    assert!(beats.count() <= 2);
}

#[test]
fn virtual_rows_keep_bounds_and_types_and_follow_their_level() {
    let real = plant(1, [24, 12, 8]);
    let model = train(Recipe { steps: None, folds: Some(1), ..quick(Augment::Gan) }, table(&real)).unwrap();
    let screening = model.report.screening.as_ref().unwrap();
    assert!(screening.candidates.is_sorted_by_key(|candidate| candidate.mmd) && screening.candidates.len() == 12);
    assert!(screening.candidates[0].mmd < screening.curve[0].1, "{:?}", screening.curve);
    let cells = |table: String| {
        Vec::from_iter(table.lines().skip(1).map(|line| Vec::from_iter(line.split(',').map(String::from))))
    };
    let number = |row: &Vec<String>, column: usize| row[column].parse::<f64>().unwrap();
    let generated = cells(model.reviewed_rows().unwrap());
    assert_eq!(generated.len(), 3 * 2 * 24 - 44);
    for row in &generated {
        for column in 0..3 {
            let value = number(row, column);
            assert!(
                real.iter().any(|row| number(row, column) <= value)
                    && real.iter().any(|row| number(row, column) >= value)
            );
        }
        assert!(
            row[1].parse::<u32>().is_ok() && ["wood", "'=waste"].contains(&&*row[3]) && row[5] == "true",
            "{row:?}"
        );
    }
    let heat = |level| {
        cells(block_on(model.generate(level, 100)).unwrap()).iter().map(|row| number(row, 0) / 100.0).sum::<f64>()
    };
    assert!((heat("low") - 900.0).abs() < 15.0 && (heat("HIGH") - 820.0).abs() < 15.0);
}

#[test]
fn the_result_depends_neither_on_the_workers_nor_on_an_interruption() {
    let (rows, checkpoints) = (plant(2, [12, 8, 6]), RefCell::new(Vec::new()));
    let recipe = Recipe { steps: Some(10), folds: Some(2), ..quick(Augment::Auto) };
    let keeping = LocalHost::new(ComputeDevice::cpu(), |event| {
        if let Event::Checkpoint(checkpoint) = event {
            checkpoints.borrow_mut().push(checkpoint);
        }
    });
    let alone = run(&keeping, Goal::Train, recipe.clone(), table(&rows), vec![]).unwrap();
    let some = checkpoints.take()[..5].to_vec();
    assert_eq!(alone, run(&Crowd::new(ComputeDevice::cpu(), 3), Goal::Train, recipe, table(&rows), some).unwrap());
}

#[test]
fn rejected_rows_leave_the_forest_until_a_set_is_accepted() {
    let rows = plant(3, [12, 8, 6]);
    let verdict = |score: f64, accepted| {
        let reviewer = |name: &str, weight, score| Reviewer { name: name.into(), weight, scores: [score; 3] };
        Review { reviewers: vec![reviewer("A", 3.0, score), reviewer("B", 1.0, 40.0)], threshold: 70.0, accepted }
    };
    let judge = |model, verdict| block_on(review(&host(), model, vec![table(&rows)], verdict));
    let predictions = |model: &Model| model.predict(vec![table(&plant(4, [3, 3, 3]))]).unwrap();
    let trained = || train(Recipe { folds: Some(1), ..quick(Augment::Gan) }, table(&rows)).unwrap();
    assert_eq!(judge(trained(), verdict(79.0, true)).err(), Some(Error::Risk(risk::Error::ReviewBelowThreshold)));

    let scores = |Model { report, .. }: &Model| (report.test, report.confusion.clone(), report.warning_counts.clone());
    let real_only = train(Recipe { folds: Some(1), ..quick(Augment::None) }, table(&rows)).unwrap();
    let plain = predictions(&real_only);
    let rejected = judge(trained(), verdict(50.0, false)).unwrap();
    let second_set = rejected.reviewed_rows().unwrap();
    assert!(second_set != trained().reviewed_rows().unwrap() && predictions(&rejected) == plain);
    assert!(scores(&rejected) == scores(&real_only) && scores(&rejected) != scores(&trained()));
    let rejected = Model::read(&rejected.into_trained().file).unwrap();
    let accepted = Model::read(&judge(rejected, verdict(80.0, true)).unwrap().into_trained().file).unwrap();
    assert!(accepted.reviewed_rows().unwrap() == second_set && predictions(&accepted) != plain);
    assert_eq!(accepted.report.reviews, [verdict(50.0, false), verdict(80.0, true)]);
    assert_eq!(scores(&accepted), scores(&trained()));
}

#[test]
fn a_group_that_holds_all_of_a_level_is_never_cut() {
    // The input tells the campaign, and nothing else.
    let campaigns = |levels: &[usize]| {
        let mut random = stream(0, "campaigns");
        let rows = levels.iter().enumerate().flat_map(|row| [row; 12]);
        let line = |(campaign, &level): (usize, &usize)| {
            format!("c{campaign},{:.3},{}\n", campaign as f64 + 0.5 * random.random::<f64>(), LEVELS[level])
        };
        read(&("campaign,tag,risk\n".to_owned() + &String::from_iter(rows.map(line))))
    };
    let mut recipe = quick(Augment::None);
    recipe.table.group = Some("campaign".into());
    let refusal = Error::Risk(risk::Error::TooFewRowGroups { column: "campaign".into() });
    assert_eq!(train(recipe.clone(), campaigns(&[0, 1, 2])).err(), Some(refusal));
    for split in [SplitChoice::Auto, SplitChoice::Time, SplitChoice::Random] {
        let report = train(Recipe { split, ..recipe.clone() }, campaigns(&[0, 1, 0, 1, 2])).unwrap().report;
        assert!(report.notes.contains(&Note::Risk(risk::Note::Untestable { class: "high".into() })));
        assert_eq!(
            (report.holdout.kind, report.confusion[2][2], report.test.beats_baseline),
            (SplitKind::Groups, 0, false)
        );
    }
}

#[test]
fn blocks_of_time_are_scored_once_and_a_gain_is_judged_by_students_t() {
    let mut rows = plant(9, [20, 20, 20]);
    rows.shuffle(&mut stream(0, "order"));
    let mut recipe = Recipe { repeats: Some(3), steps: Some(5), ..quick(Augment::Gan) };
    assert_eq!(train(recipe.clone(), table(&rows)).unwrap().report.holdout.repeats, 3);
    recipe.table.in_time_order = Some(true);
    let report = train(recipe, table(&rows)).unwrap().report;
    assert_eq!((report.holdout.repeats, report.confusion.concat().iter().sum::<u32>()), (1, 60));
    // Ten blocks give nine degrees of freedom.
    assert!((report.trials[1].gain_quantile - 1.833).abs() < 0.001);
}

#[test]
fn few_rows_give_a_finite_result_or_say_what_is_too_few() {
    let recipe = || Recipe { batch: Some(256), steps: Some(3), ..quick(Augment::Auto) };
    for counts in [[3, 2, 2], [20, 2, 0], [4, 3, 1]] {
        let model = train(recipe(), table(&plant(5, counts))).unwrap();
        assert!((0.0..=1.0).contains(&model.report.test.accuracy));
        let predictions = model.predict(vec![table(&plant(6, [2, 2, 2]))]).unwrap().rows;
        assert!(predictions.iter().all(|row| (row.probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-4));
    }
    let cause = |counts| train(recipe(), table(&plant(5, counts))).err().unwrap();
    assert_eq!(cause([3, 2, 0]), Error::Risk(risk::Error::TooFewRows { rows: 5 }));
    assert_eq!(cause([9, 1, 0]), Error::Risk(risk::Error::TooFewLevels { target: "risk".into() }));
}

#[test]
fn a_concentration_is_cut_at_its_limits() {
    let example = || vec![read(&emberlens_examples::incinerator::table(0, 70))];
    let usual = plan(example(), &quick(Augment::None)).unwrap();
    assert!(usual.levels.counts.len() == 5 && usual.levels.counts.iter().all(|rows| (12..=16).contains(rows)));
    let mut recipe = quick(Augment::None);
    recipe.risk.limits = Some(vec![usual.values[60], usual.values[19]]);
    let levels = plan(example(), &recipe).unwrap().levels;
    assert_eq!((levels.counts, levels.classes[levels.highest as usize].as_str()), (vec![19, 41, 10], "high"));
}

#[test]
fn the_comparison_tries_every_remedy_on_the_same_real_rows() {
    let recipe = Recipe { steps: Some(5), folds: Some(2), ..quick(Augment::Auto) };
    let result = run(&host(), Goal::Compare, recipe, table(&plant(7, [16, 10, 6])), vec![]).unwrap();
    let RunResult::Findings(Findings::EmissionRisk(found)) = result else { panic!() };
    assert_eq!(
        (found.holdout.rows, found.strategies.len(), found.strategies[0].strategy),
        (32, 7, ImbalanceStrategy::RealOnly)
    );
    let plain = found.strategies[0].balanced_accuracy;
    assert!(found.strategies.iter().all(|trial| (trial.balanced_accuracy - plain - trial.gain).abs() < 1e-9));
    assert_eq!(found.amounts[2], (1.0, found.strategies[6].clone()));
}

#[test]
fn a_changed_model_file_is_refused_or_unharmed() {
    let model = train(Recipe { folds: Some(1), ..quick(Augment::Gan) }, table(&plant(8, [6, 6, 6]))).unwrap();
    let (report, file) = (model.report.clone(), model.into_trained().file);
    let mut random = stream(0, "damage");
    for _ in 0..100 {
        let mut changed = file.to_vec();
        changed[random.random_range(0..file.len())] ^= random.random_range(1..=255);
        assert!(Model::read(&changed).ok().is_none_or(|model| model.report == report));
    }
}
