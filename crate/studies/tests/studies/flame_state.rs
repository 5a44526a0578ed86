//! Whole runs on small made-up recordings.

use emberlens_protocol::flame::{self, BatchVerdict, Classifier, Settings};
use std::cell::RefCell;
use std::io::Cursor;

use crate::crowd::Crowd;
use crate::support::*;
use emberlens_data::archive;
use emberlens_neural::ComputeDevice;
use emberlens_protocol::*;
use emberlens_studies::LocalHost;
use emberlens_studies::StudyModel;
use emberlens_studies::flame_state::Model;
use futures::executor::block_on;
use rand::seq::SliceRandom;

fn quick() -> Recipe {
    Recipe { flame: Settings { classifier: Classifier::Pretrained, ..Settings::default() }, ..Recipe::default() }
}

/// Every stage, as short as it can be, with selection made to pass.
fn brief() -> Recipe {
    Recipe {
        steps: Some(3),
        batch: Some(10),
        folds: Some(2),
        flame: Settings { gan_steps: Some(4), fid_threshold: Some(1e9), ..Settings::default() },
        ..Recipe::default()
    }
}

#[test]
fn states_are_learned_from_recordings_that_are_held_out_whole() {
    let report = train(quick(), clips(12, 10)).unwrap().report;
    assert_eq!(
        (report.split.kind, report.split.test_units, report.split.test_frames),
        (SplitKind::Recordings, 12, 120)
    );
    assert!(report.test.accuracy > 0.95 && report.test.beats_baseline, "{:?}", report.test);
    assert_eq!(report.test.baseline, 1.0 / 3.0);
    assert_eq!(report.confusion.iter().flatten().sum::<u32>(), 120);
}

#[test]
fn shuffled_labels_score_at_chance_though_a_random_split_would_flatter_them() {
    let mut clips = clips(60, 8);
    let mut labels: Vec<_> = clips.iter().map(|clip| clip.0.labels.clone()).collect();
    labels.shuffle(&mut emberlens_data::random::stream(3, "labels"));
    clips.iter_mut().zip(labels).for_each(|(clip, labels)| clip.0.labels = labels);
    let honest = train(quick(), clips.clone()).unwrap().report.test;
    assert!(honest.accuracy < 0.45 && !honest.beats_baseline, "{honest:?}");
    let flattered = train(Recipe { split: SplitChoice::Random, ..quick() }, clips).unwrap().report;
    assert!(flattered.test.accuracy > 0.7 && flattered.split.kind == SplitKind::Random, "{:?}", flattered.test);
}

#[test]
fn one_recording_is_split_in_time() {
    let states: Vec<usize> = (0..180).map(|frame| frame / 30 % 3).collect();
    let report = train(quick(), vec![clip(0, &states)]).unwrap().report;
    assert_eq!(report.split.kind, SplitKind::Blocks);
    assert!(report.test.accuracy > 0.9 && report.recall.iter().all(Option::is_some), "{:?}", report.test);
}

#[test]
fn test_frames_have_no_say_in_their_own_fold() {
    let recipe = Recipe { folds: Some(1), ..brief() };
    let plain = train(recipe.clone(), clips(15, 6)).unwrap().report;
    // The mistakes of a model with nothing to go by show which clips are held out.
    let mut blind = clips(15, 6);
    blind.iter_mut().flat_map(|clip| &mut clip.1).for_each(|sample| sample.features.fill(0.0));
    let mistakes = train(Recipe { folds: Some(1), ..quick() }, blind).unwrap().report.mistakes;
    let mut changed = clips(15, 6);
    let held_out = changed.iter_mut().find(|clip| clip.0.name == mistakes[0].frame.source).unwrap();
    held_out.1 = clip(99, &[1; 6]).1;
    let other = train(recipe, changed).unwrap().report;
    assert_eq!((&other.trials, &other.generation), (&plain.trials, &plain.generation));
}

#[test]
fn the_model_is_the_same_for_any_workers_and_after_a_resume() {
    let events = RefCell::new(Vec::new());
    let host = LocalHost::new(device(), |event| events.borrow_mut().push(event));
    let alone = train_on(&host, brief(), clips(9, 6), vec![]).unwrap();
    assert_eq!(alone.report.generation.as_ref().unwrap().batches.len(), 3);
    assert!(alone == train_on(&Crowd::new(device(), 5), brief(), clips(9, 6), vec![]).unwrap());

    let events = events.take();
    let fractions = events
        .iter()
        .filter_map(|event| if let Event::Progress { fraction, .. } = event { Some(*fraction) } else { None });
    let fractions: Vec<f64> = fractions.collect();
    assert!(
        fractions.is_sorted() && fractions[fractions.len() - 2] < 1.0 && fractions[fractions.len() - 1] > 0.999_999
    );
    let checkpoints =
        events.into_iter().filter_map(|event| if let Event::Checkpoint(saved) = event { Some(saved) } else { None });
    let checkpoints: Vec<Checkpoint> = checkpoints.collect();
    for kept in [checkpoints.len() / 2, checkpoints.len()] {
        let host = Crowd::new(device(), 2);
        assert!(alone == train_on(&host, brief(), clips(9, 6), checkpoints[..kept].to_vec()).unwrap());
        assert_eq!(host.gradients.get() == 0, kept == checkpoints.len());
    }
}

#[test]
fn generated_images_are_scored_with_and_without() {
    let model = train(
        Recipe {
            augment: Augment::Mixed,
            folds: None,
            flame: Settings { gan_steps: Some(16), ..brief().flame },
            ..brief()
        },
        clips(9, 6),
    )
    .unwrap();
    let is_accepted =
        model.report.generation.unwrap().batches.iter().any(|batch| batch.verdict == BatchVerdict::Accepted);
    let tried: Vec<_> = model.report.trials.iter().map(|trial| trial.augment).collect();
    assert_eq!(tried, [Augment::Classic, Augment::Mixed][..1 + usize::from(is_accepted)]);
    assert_eq!(model.report.notes.contains(&Note::Flame(flame::Note::NoBatchAccepted)), !is_accepted);
    let (model, host) = (Model::read(&model.file).unwrap(), LocalHost::new(ComputeDevice::cpu(), drop));
    assert_eq!(block_on(model.generate(&host, "Back", 70)).unwrap().len(), 70);
    assert!(matches!(block_on(model.generate(&host, "sideways", 1)), Err(Error::UnknownClass { .. })));
}

#[test]
fn the_final_model_learns_from_generated_images_only_if_the_score_did() {
    let cnn = |file: &[u8]| parts(file).into_iter().find(|(name, _)| name == "cnn.safetensors").unwrap();
    let recipe = |seed| Recipe {
        seed,
        flame: Settings { classifier: Classifier::Cnn, gan_steps: Some(16), ..brief().flame },
        ..brief()
    };
    let mut runs = (0..12).map(|seed| (seed, train(recipe(seed), clips(9, 6)).unwrap()));
    let (seed, tempted) = runs
        .find(|(_, run)| run.report.notes.contains(&Note::Flame(flame::Note::GeneratedNotUsed)))
        .expect("for some seed, generated images do best on validation frames");
    assert!(tempted.report.trials.iter().all(|trial| !(trial.chosen && trial.augment.is_generated())));
    let without = train(
        Recipe { flame: Settings { fid_threshold: Some(0.0), ..recipe(seed).flame }, ..recipe(seed) },
        clips(9, 6),
    )
    .unwrap();
    assert!(without.report.notes.contains(&Note::Flame(flame::Note::NoBatchAccepted)));
    assert!(cnn(&tempted.file) == cnn(&without.file) && tempted.report.test == without.report.test);
}

fn parts(file: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut parts = Vec::new();
    let damaged = archive::unpack("", Cursor::new(file), |name, entry| {
        parts.push((name.to_owned(), Vec::new()));
        entry.read_to_end(&mut parts.last_mut().unwrap().1).map(drop)
    });
    assert_eq!(damaged, Ok(Vec::new()));
    parts
}

#[test]
fn a_version_1_model_that_was_scored_without_its_generated_images_still_opens() {
    let mut parts = parts(include_bytes!("../fixtures/version-1.emberlens-model"));
    let mut description: serde_json::Value = serde_json::from_slice(&parts[0].1).unwrap();
    description["report"]["notes"] = serde_json::json!(["scoredWithoutGenerated"]);
    parts[0].1 = serde_json::to_vec(&description).unwrap();
    assert_eq!(
        Model::read(&archive::pack(parts)).unwrap().report.notes,
        [Note::Flame(flame::Note::ScoredWithoutGenerated)]
    );
}

#[test]
fn both_comparisons_fill_their_tables() {
    let recipe =
        Recipe { repeats: Some(2), steps: Some(1), flame: Settings { gan_steps: Some(2), ..brief().flame }, ..brief() };
    let host = LocalHost::new(device(), drop);
    let Ok(RunResult::Findings(Findings::Augmentations(comparison))) =
        run(&host, Goal::Compare, recipe.clone(), clips(3, 6), vec![])
    else {
        panic!()
    };
    let cells: Vec<_> = comparison.cells.iter().map(|cell| (cell.random, cell.accuracies.len())).collect();
    assert_eq!(cells, [[(false, 2); 4], [(true, 2); 4]].concat());
    let Ok(RunResult::Findings(Findings::Generators(scores))) =
        run(&host, Goal::CompareGenerators, recipe, clips(3, 6), vec![])
    else {
        panic!()
    };
    assert!(scores.len() == 3 && scores.iter().all(|score| score.floor < score.minimum && score.minimum <= score.mean));
}

#[test]
fn a_prediction_draws_only_on_the_past() {
    let model = Model::read(&train(quick(), clips(9, 10)).unwrap().file).unwrap();
    let predict = |states: &[usize]| {
        let (source, samples) = clip(50, states);
        block_on(model.predict(&LocalHost::new(ComputeDevice::cpu(), drop), &[source], vec![samples])).remove(0)
    };
    let (longer, shorter) = (predict(&[0, 0, 0, 2, 2, 2, 2, 2, 2]), predict(&[0, 0, 0]));
    for (early, same) in longer.iter().zip(&shorter) {
        assert!(early.probabilities.iter().zip(&same.probabilities).all(|(a, b)| (a - b).abs() < 1e-5));
    }
    assert_eq!([0, 8].map(|frame| model.report.classes[longer[frame].class as usize].as_str()), ["forward", "back"]);
}

#[test]
fn too_little_data_names_its_cause() {
    let cause = |clips| train(quick(), clips).unwrap_err();
    assert_eq!(cause(vec![]), Error::NoFrames);
    assert_eq!(cause(vec![clip(0, &[1; 9])]), Error::Flame(flame::Error::OneClass { class: "normal".into() }));
    assert_eq!(
        cause(vec![clip(0, &[1; 9]), clip(1, &[2; 4])]),
        Error::Flame(flame::Error::TooFewFrames { class: "back".into(), frames: 4 })
    );
    let mut grouped = clips(6, 6);
    grouped.iter_mut().for_each(|clip| clip.0.labels.group = clip.0.labels.at(0.0).map(String::from));
    assert_eq!(cause(grouped), Error::Flame(flame::Error::TooFewGroups { class: "back".into() }));
}

#[test]
fn the_least_data_allowed_gives_a_finite_score() {
    let one_recording = vec![clip(0, &[0, 0, 0, 0, 0, 2, 2, 2, 2, 2])];
    let with_a_still = vec![clip(0, &[0, 0, 0, 0, 2, 2, 2, 2]), clip(1, &[0]), clip(2, &[2])];
    for (clips, folds) in [(one_recording, None), (with_a_still, None), (clips(2, 5), Some(2))] {
        let report = train(Recipe { folds, steps: Some(1), ..brief() }, clips).unwrap().report;
        assert!((report.test.low..=report.test.high).contains(&report.test.accuracy));
    }
}

#[test]
fn the_papers_preset_judges_single_frames_with_the_cnn_alone() {
    let recipe = Recipe { preset: Preset::Paper, augment: Augment::Classic, steps: Some(1), ..Recipe::default() };
    let trained = train(recipe, clips(3, 20)).unwrap();
    assert_eq!((trained.report.split.kind, trained.report.split.test_frames), (SplitKind::Blocks, 6));
    let (model, (source, samples)) = (Model::read(&trained.file).unwrap(), clip(9, &[0, 2]));
    let last = SourceInfo { frames: source.frames[1..].to_vec(), ..source.clone() };
    let found = block_on(model.predict(
        &LocalHost::new(ComputeDevice::cpu(), drop),
        &[source, last],
        vec![samples.clone(), samples[1..].to_vec()],
    ));
    assert!(found[0][1].probabilities.iter().zip(&found[1][0].probabilities).all(|(a, b)| (a - b).abs() < 1e-5));
}

#[test]
fn copies_and_spellings_count_once() {
    let mut clips = clips(6, 6);
    clips.push((SourceInfo { name: "copy".into(), ..clips[0].0.clone() }, clips[0].1.clone()));
    clips[3].0.labels = Labels::whole(" FORWARD ");
    let report = train(quick(), clips).unwrap().report;
    assert_eq!((report.classes.len(), report.split.test_frames), (3, 36));
    assert_eq!(report.notes, [Note::DuplicateFrames { frames: 6 }]);
}

#[test]
fn a_damaged_model_file_gives_an_error_or_the_same_model() {
    let Trained { report, file } = train(quick(), clips(6, 6)).unwrap();
    assert_eq!(Model::read(b"a,b\n1,2\n").err(), Some(Error::NotAModel));
    for place in (50..file.len()).step_by(file.len() / 40) {
        assert_eq!(Model::read(&file[..place]).err(), Some(Error::DamagedModel));
        let mut changed = file.to_vec();
        changed[place] ^= 0x10;
        assert!(
            Model::read(&changed).map_or_else(|error| error == Error::DamagedModel, |model| model.report == report)
        );
    }
}

/// Users hold such files, so never write the fixture again to suit a new release.
#[test]
fn a_version_1_model_still_predicts_and_draws() {
    let model = Model::read(include_bytes!("../fixtures/version-1.emberlens-model")).unwrap();
    let (host, (source, samples)) = (LocalHost::new(ComputeDevice::cpu(), drop), clip(50, &[0, 0, 1]));
    let found = block_on(model.predict(&host, &[source], vec![samples])).remove(0);
    let expected: Vec<f32> = serde_json::from_str(include_str!("../fixtures/version-1.json")).unwrap();
    assert!(found.iter().zip(expected).all(|(found, expected)| (found.probabilities[0] - expected).abs() < 1e-4));
    assert_eq!(block_on(model.generate(&host, "normal", 2)).unwrap().len(), 2);
}

#[test]
fn more_generated_images_than_fit_in_memory_are_refused_before_training() {
    let recipe = Recipe { preset: Preset::Paper, folds: Some(8), ..Recipe::default() };
    let host = LocalHost::new(device(), |event| assert!(matches!(event, Event::Started { .. }), "{event:?}"));
    let refusal = run(&host, Goal::Train, recipe, clips(9, 6), vec![]).err();
    assert_eq!(refusal, Some(Error::TooLargeToFit { setting: "folds".into(), most: 4 }));
}
