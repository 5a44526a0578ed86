//! The hot-spot study from end to end, on simulated shells.

use emberlens_studies::Material;
use std::cell::RefCell;

use emberlens_data::frame::Frame;
use emberlens_data::shell::excerpt;
use emberlens_examples::shell::{Recording, Script};
use emberlens_neural::ComputeDevice;
use emberlens_ordering::median;
use emberlens_protocol::spot::{self, FrameVerdict, KeyFrame, Rectangle, Settings, State, Survey, boxes_at};
use emberlens_protocol::{
    Checkpoint, Crop, Error, Event, Findings, Goal, Preset, Recipe, Result, RunOrder, RunResult, StudyId,
};
use emberlens_studies::StudyModel;
use emberlens_studies::hot_spot::{Model, Monitor, Video};
use emberlens_studies::{Host, LocalHost};
use futures::executor::block_on;

use crate::crowd::Crowd;
use crate::shell;

fn ready_made() -> Model {
    Model::read(include_bytes!("../../../../models/hot-spot.emberlens-model")).unwrap()
}

/// Eight seconds at 15 frames a second.
fn script(onsets: &[f32]) -> Script {
    Script { size: [56, 64], zoom: 1, rate: 15.0, frames: 120, onsets: onsets.to_vec(), mist: 1.0, swings: 1.0 }
}

fn watch_frames(
    model: Model,
    recording: &Recording,
    frame: impl Fn(u32) -> Frame,
) -> (Vec<FrameVerdict>, Result<Survey>) {
    let (frames, mut source) = (0..recording.script.frames, recording.source(1));
    source.labels.keys.clear();
    let mut monitor = Monitor::new(
        &ComputeDevice::cpu(),
        model,
        &source,
        frames.clone().map(|number| recording.time(number)).collect(),
    );
    (frames.map(|number| block_on(monitor.watch(&frame(number)))).collect(), monitor.finish())
}

fn watch(recording: &Recording) -> Vec<FrameVerdict> {
    watch_frames(ready_made(), recording, |number| recording.frame(number)).0
}

fn count(verdicts: &[FrameVerdict], state: State) -> usize {
    verdicts.iter().filter(|verdict| verdict.state == state).count()
}

fn videos(onsets: &[&[f32]]) -> Vec<Video> {
    let video =
        |(seed, onsets): (u32, &&[f32])| shell::video(&Recording::new(seed, script(onsets)), 0..120, usize::MAX);
    (0..).zip(onsets).map(video).collect()
}

fn recipe(steps: u32) -> Recipe {
    Recipe { study: StudyId::HotSpot, steps: Some(steps), batch: Some(8), ..Recipe::default() }
}

fn run(
    host: &dyn Host,
    goal: Goal,
    recipe: Recipe,
    videos: Vec<Video>,
    checkpoints: Vec<Checkpoint>,
) -> Result<RunResult> {
    let sources = videos.iter().map(|video| video.source.clone()).collect();
    let order =
        RunOrder { goal, recipe, sources, tables: Vec::new(), notes: Vec::new(), checkpoints, step_seconds: None };
    let videos = videos.iter().map(|video| postcard::to_stdvec(&video.video_excerpt).unwrap()).collect();
    let initial_model = ready_made().into_trained().file.into_vec();
    block_on(emberlens_studies::run(host, order, Material { videos, initial_model, ..Material::default() }))
}

fn train(recipe: Recipe, videos: Vec<Video>) -> Result<Model> {
    let RunResult::Model(model) =
        run(&LocalHost::new(ComputeDevice::cpu(), drop), Goal::Train, recipe, videos, Vec::new())?
    else {
        panic!()
    };
    Model::read(&model.file)
}

#[test]
fn exposure_swings_alone_and_mist_alone_raise_no_alarm() {
    for (seed, [mist, swings]) in (0..6).zip([[0.0, 1.5], [1.0, 0.0]].into_iter().cycle()) {
        let verdicts = watch(&Recording::new(seed, Script { mist, swings, ..script(&[]) }));
        assert_eq!([State::HotSpot, State::Reference].map(|state| count(&verdicts, state)), [0, 45], "seed {seed}");
    }
}

#[test]
fn a_spot_is_found_in_its_place_at_any_frame_rate() {
    for rate in [10.0, 25.0, 50.0] {
        let delay = |seed| {
            let recording = Recording::new(seed, Script { rate, frames: 9 * rate as u32, ..script(&[4.0]) });
            let (verdicts, truth) = (watch(&recording), recording.source(1).labels.keys.last().unwrap().bounds);
            let finds = |verdict: &&FrameVerdict| verdict.spots.iter().any(|spot| truth.holds(spot.bounds.centre()));
            verdicts.iter().find(finds).map_or(f64::INFINITY, |verdict| verdict.time - 4.0)
        };
        let delays: Vec<f64> = (0..5).map(delay).collect();
        assert!(
            delays.iter().all(|delay| (0.0..5.0).contains(delay)) && median(delays.clone()) < 2.0,
            "{delays:?} at {rate}"
        );
    }
}

#[test]
fn a_verdict_does_not_depend_on_later_frames() {
    let [short, long] = [80, 120].map(|frames| watch(&Recording::new(2, Script { frames, ..script(&[4.0]) })));
    assert_eq!(short, long[..80]);
}

#[test]
fn a_spot_that_glows_from_the_start_is_never_normal() {
    for seed in 0..24 {
        let recording = Recording::new(seed, script(&[-20.0]));
        let (verdicts, survey) = watch_frames(ready_made(), &recording, |number| recording.frame(number));
        let survey = survey.unwrap();
        assert_eq!(count(&verdicts, State::Normal), 0, "seed {seed}");
        assert!(survey.glows && !verdicts[119].spots.is_empty() || !survey.doubted.is_empty(), "seed {seed}");
    }
}

#[test]
fn the_stains_of_a_healthy_shell_are_seldom_taken_for_glow() {
    let survey = |seed| {
        let recording = Recording::new(seed, Script { frames: 48, ..script(&[]) });
        watch_frames(ready_made(), &recording, |number| recording.frame(number)).1.unwrap()
    };
    let surveys: Vec<_> = (100..150).map(survey).collect();
    assert!(surveys.iter().filter(|survey| survey.glows).count() <= 1);
    assert!(surveys.iter().filter(|survey| !survey.doubted.is_empty()).count() <= 6);
}

#[test]
fn a_healthy_reference_from_training_stands_in_for_a_glowing_one() {
    let model = train(recipe(1), videos(&[&[], &[5.0], &[5.0]])).unwrap();
    let recording = Recording::new(0, script(&[-20.0]));
    let (verdicts, survey) = watch_frames(model, &recording, |number| recording.frame(number));
    assert!(!survey.unwrap().glows && count(&verdicts, State::HotSpot) > 60);
    assert_eq!(count(&verdicts, State::Normal), 0);
}

#[test]
fn a_cut_or_a_moved_camera_brings_a_new_reference_and_no_alarm() {
    let [first, other] = [3, 4].map(|seed| Recording::new(seed, Script { frames: 150, mist: 0.3, ..script(&[]) }));
    let moved = |number| {
        let rgb = first.frame(number).resized(Crop { x: 0.04, y: 0.04, width: 0.96, height: 0.96 }, 56, 64);
        Frame::from_rgba(56, 64, rgb.chunks(3).flat_map(|rgb| [rgb[0], rgb[1], rgb[2], 255]).collect())
    };
    for later in [&moved as &dyn Fn(u32) -> Frame, &|number| other.frame(number)] {
        let (verdicts, survey) =
            watch_frames(ready_made(), &first, |number| if number < 60 { first.frame(number) } else { later(number) });
        assert_eq!(survey.unwrap().moves, [4.0]);
        assert_eq!((count(&verdicts, State::HotSpot), verdicts[149].state), (0, State::Normal));
    }
}

#[test]
fn training_holds_out_whole_videos_and_beats_the_baselines() {
    let report = train(recipe(20), videos(&[&[5.0], &[4.0, 6.0], &[], &[5.5]])).unwrap().report;
    assert!(report.whole_videos && !report.ready_made && report.videos.len() == 4 && report.scores.frames == 300);
    assert!(
        report.scores.right > 0.85 && report.scores.right > report.rule.right.max(report.test.baseline),
        "{:?}",
        report.scores
    );
    assert!(report.overlap.unwrap() > 0.3);
}

#[test]
fn one_video_is_held_out_in_blocks_and_a_lower_threshold_misses_less() {
    let model = train(recipe(2), videos(&[&[5.0]])).unwrap();
    let [eager, wary] = [0.01, 0.99].map(|threshold| model.clone().with_threshold(threshold).report.scores);
    assert!(!model.report.whole_videos && eager.missed < wary.missed && eager.false_alarms >= wary.false_alarms);
}

#[test]
fn the_model_is_the_same_for_any_workers_and_after_a_resume() {
    let (videos, saved) = (videos(&[&[5.0], &[4.0]]), RefCell::new(Vec::new()));
    let recipe = Recipe { folds: Some(1), ..recipe(20) };
    let keep = |event| {
        if let Event::Checkpoint(checkpoint) = event {
            saved.borrow_mut().push(checkpoint)
        }
    };
    let alone =
        run(&LocalHost::new(ComputeDevice::cpu(), keep), Goal::Train, recipe.clone(), videos.clone(), Vec::new())
            .unwrap();
    let crowd = Crowd::new(ComputeDevice::cpu(), 3);
    for checkpoints in [Vec::new(), saved.take()[..1].to_vec()] {
        assert!(run(&crowd, Goal::Train, recipe.clone(), videos.clone(), checkpoints).unwrap() == alone);
    }
}

#[test]
fn the_comparisons_cover_the_papers_variants() {
    let (host, recipe) = (LocalHost::new(ComputeDevice::cpu(), drop), Recipe { folds: Some(1), ..recipe(3) });
    let found = run(&host, Goal::Compare, recipe, videos(&[&[5.0], &[4.0]]), Vec::new()).unwrap();
    let RunResult::Findings(Findings::HotSpot(found)) = found else { panic!() };
    assert_eq!(found.variants.len(), 6);
    assert!(found.variants.iter().all(|(_, scores)| scores.frames == 75 && scores.frames == found.rule.frames));
}

#[test]
fn the_papers_network_trains_and_reloads() {
    let video = |seed| {
        let script = Script { size: [8, 8], rate: 2.0, frames: 12, ..script(&[4.5]) };
        shell::video(&Recording::new(seed, script), 0..12, 1)
    };
    let model = train(Recipe { preset: Preset::Paper, batch: Some(2), ..recipe(1) }, vec![video(0), video(1)]).unwrap();
    assert_eq!((model.report.scores.frames, model.report.untrained), (6, None));
}

#[test]
fn faults_in_the_labels_or_the_length_are_named() {
    let cause = |videos| train(recipe(1), videos).err().unwrap();
    let with_key = |frame, x| {
        let mut videos = videos(&[&[]]);
        let bounds = Rectangle { x, y: 5.0, width: 8.0, height: 8.0 };
        videos[0].source.labels.keys.push(KeyFrame { spot: "a".into(), frame, bounds });
        videos
    };
    let file = String::from("simulated-shell-0");
    let short = shell::video(&Recording::new(0, Script { frames: 30, ..script(&[1.0]) }), 0..30, 1);
    let expected = [
        (videos(&[&[]]), spot::Error::NoAbnormalFrame),
        (with_key(10, 5.0), spot::Error::NoAbnormalFrame),
        (videos(&[&[1.0]]), spot::Error::NoNormalFrame),
        (with_key(90, 54.0), spot::Error::BoxOutsideFrame { file: file.clone(), frame: 90, width: 56, height: 64 }),
        (with_key(120, 5.0), spot::Error::KeyFrameBeyondEnd { file: file.clone(), frame: 120, frames: 120 }),
        (vec![short], spot::Error::ClipTooShort { file, seconds: 2.0, needed: 3.0 }),
    ];
    expected.into_iter().for_each(|(videos, error)| assert_eq!(cause(videos), Error::Spot(error)));
}

#[test]
fn boxes_are_interpolated_between_key_frames_and_end_with_them() {
    let table = "File,Spot,Frame,X,Y,Width,Height\na,1,20,10,0,30,4\na,1,10,0,0,10,4\nb,,,,,,\n";
    let keys: Vec<_> = emberlens_data::label_table::read("", table.as_bytes())
        .unwrap()
        .into_iter()
        .filter_map(|row| row.key)
        .collect();
    assert_eq!(boxes_at(&keys, 15), [("1", Rectangle { x: 5.0, y: 0.0, width: 20.0, height: 4.0 })]);
    assert_eq!([9, 10, 20, 21].map(|frame| boxes_at(&keys, frame).len()), [0, 1, 1, 0]);
}

#[test]
fn an_hour_is_cut_down_to_its_reference_and_stretches_that_hold_the_onset() {
    let recording = Recording::new(0, Script { size: [90, 120], rate: 30.0, frames: 108_000, ..script(&[1000.0]) });
    let times: Vec<f64> = (0..108_000).map(|frame| recording.time(frame)).collect();
    let kept = excerpt(&times, &recording.source(usize::MAX), &Settings::default(), 1);
    assert!(kept.len() < 3500 && [0, 89, 29_990, 30_030, 107_999].iter().all(|frame| kept.contains(frame)));
}
