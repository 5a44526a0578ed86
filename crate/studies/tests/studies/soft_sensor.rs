//! The soft-sensor study, end to end, on small simulated plants.

use std::cell::RefCell;
use std::io::Cursor;

use emberlens_data::random::stream;
use emberlens_data::still;
use emberlens_examples::{boiler, radicals};
use emberlens_neural::ComputeDevice;
use emberlens_protocol::sensor::{Assessment, Evidence, Method, Oxygen};
use emberlens_protocol::*;
use emberlens_studies::Sample;
use emberlens_studies::StudyModel;
use emberlens_studies::soft_sensor::Model;
use emberlens_studies::{Host, LocalHost, Material, run};
use futures::executor::block_on;
use rand::RngExt;

#[derive(Clone, Default)]
struct Files {
    pictures: Vec<(SourceInfo, Vec<Sample>)>,
    tables: Vec<String>,
}

impl Files {
    fn table(table: String) -> Self {
        Self { pictures: Vec::new(), tables: vec![table] }
    }

    /// One picture is an image, and more are a video of a frame a second.
    fn add(&mut self, name: &str, pictures: Vec<Picture>) {
        let source = SourceInfo {
            name: name.into(),
            digest: 0,
            width: 64,
            height: 64,
            duration: (pictures.len() > 1).then_some(pictures.len() as f64),
            start: 0.0,
            sampling: Sampling { interval: 1.0, crop: Crop::WHOLE, white: 0 },
            frames: pick_frames(&Vec::from_iter((0..pictures.len()).map(|frame| frame as f64)), 1.0),
            labels: Labels::default(),
            simulated: true,
        };
        let sample = |picture| Sample { picture, features: vec![0.0; FeatureNetwork::Mobilenet.width()] };
        self.pictures.push((source, pictures.into_iter().map(sample).collect()));
    }

    fn open(self) -> (Vec<SourceInfo>, Material) {
        let read = |table: String| emberlens_tables::read("a.csv", Cursor::new(table), &Reading::default()).unwrap().0;
        let (sources, samples) = self.pictures.into_iter().unzip();
        (sources, Material { samples, tables: self.tables.into_iter().map(read).collect(), ..Material::default() })
    }
}

fn recipe() -> Recipe {
    Recipe { study: StudyId::SoftSensor, folds: Some(1), steps: Some(8), ..Recipe::default() }
}

fn run_on(
    host: &dyn Host,
    goal: Goal,
    recipe: Recipe,
    files: Files,
    checkpoints: Vec<Checkpoint>,
) -> Result<RunResult> {
    let (sources, material) = files.open();
    let order = RunOrder { goal, recipe, sources, tables: vec![], notes: vec![], checkpoints, step_seconds: None };
    block_on(run(host, order, material))
}

fn train(recipe: Recipe, files: Files) -> Result<Model> {
    let result = run_on(&LocalHost::new(ComputeDevice::cpu(), drop), Goal::Train, recipe, files, vec![])?;
    let RunResult::Model(trained) = result else { panic!() };
    Model::read(&trained.file)
}

fn assess(model: &Model, files: Files, start: Option<f64>) -> Result<Assessment> {
    let (sources, material) = files.open();
    block_on(model.assess(&LocalHost::new(ComputeDevice::cpu(), drop), sources, material, start))
}

/// Rows in no order, of two inputs, an oxygen reading and `y`.
fn laboratory(rows: usize, law: impl Fn(f64, f64, f64) -> f64) -> String {
    let mut random = stream(1, "laboratory");
    let row = |_| {
        let [a, b, oxygen, chance] = [(); 4].map(|()| random.random::<f64>());
        format!("{a:.3},{b:.3},{:.2},{:.4}\n", 3.0 + 9.0 * oxygen, law(a, 3.0 + 9.0 * oxygen, chance))
    };
    ["a,b,O2,y\n".into()].into_iter().chain((0..rows).map(row)).collect()
}

fn burner(seed: u32, moments: u32) -> Files {
    let mut files = Files::default();
    for (name, bytes) in radicals::files(seed, moments) {
        match still::decode(&name, &bytes, 4095) {
            Ok(frame) => files.add(&name, vec![frame.picture(Crop::WHOLE)]),
            Err(_) => files.tables.push(String::from_utf8(bytes).unwrap()),
        }
    }
    files
}

#[test]
fn a_boiler_log_gives_up_its_delay_its_spikes_and_its_drift() {
    let log = |days| String::from_utf8(boiler::file(0, days).1).unwrap();
    let model = train(recipe(), Files::table(log(0..1).lines().take(700).collect::<Vec<_>>().join("\n"))).unwrap();
    let report = &model.report;
    assert!(report.test.beats_baseline && report.split.kind == SplitKind::Blocks, "{:?}", report.test);
    assert!(report.history.as_ref().unwrap().delays.contains(&("O2".into(), boiler::DELAY)), "{:?}", report.history);
    assert!(report.importance[..3].iter().any(|input| input.0 == "O2"), "{:?}", report.importance);
    assert!(report.notes.iter().any(|note| matches!(note, Note::Sensor(sensor::Note::Spikes { .. }))));

    // A later day, written backwards.
    let later = log(3..4);
    let lines: Vec<&str> = later.lines().collect();
    let backwards = lines[..2].iter().chain(lines[2..].iter().rev()).copied().collect::<Vec<_>>().join("\n");
    let [forwards, backwards] = [later, backwards].map(|log| assess(&model, Files::table(log), None).unwrap());
    assert!(forwards.estimates.iter().map(|one| one.value).eq(backwards.estimates.iter().rev().map(|one| one.value)));
    assert!(forwards.drift.iter().any(|drift| drift.name == "Stack temperature" && drift.shift > 1.0));
    assert!(forwards.estimates[1000].outside.contains(&"Stack temperature".into()));
}

#[test]
fn the_interval_holds_nine_in_ten_new_readings_and_a_spike_bends_nothing() {
    let law = |a: f64, _, chance: f64| (6.0 * a).sin() + 0.3 * chance + if chance > 0.985 { 900.0 } else { 0.0 };
    let rows = laboratory(1300, law);
    let model = train(recipe(), Files::table(rows.lines().take(301).collect::<Vec<_>>().join("\n"))).unwrap();
    let coverage = assess(&model, Files::table(rows), None).unwrap().score.unwrap().coverage;
    assert!(
        (0.85..0.95).contains(&coverage) && model.report.half_width < 0.2,
        "{coverage} {}",
        model.report.half_width
    );
    assert_eq!((model.report.split.kind, &model.report.history), (SplitKind::Images, &None));
}

#[test]
fn a_target_of_pure_noise_does_not_beat_the_mean() {
    let report = train(recipe(), Files::table(laboratory(150, |_, _, chance| chance))).unwrap().report;
    assert!(!report.test.beats_baseline && report.test.rmse < 1.15 * report.test.baseline, "{:?}", report.test);
}

#[test]
fn repeated_rows_give_finite_results_and_a_constant_or_tiny_table_a_cause() {
    let rows = laboratory(20, |a, _, chance| 1e9 + a + chance);
    let thrice = rows.clone() + &rows.split_once('\n').unwrap().1.repeat(2);
    let test = train(Recipe { folds: None, ..recipe() }, Files::table(thrice)).unwrap().report.test;
    // A copy on both sides of a split would give its noise away.
    assert!((0.15..1.0).contains(&test.rmse), "{test:?}");
    let cause = |table| train(Recipe { target: Some("y".into()), ..recipe() }, Files::table(table)).err();
    assert_eq!(
        cause(laboratory(40, |_, _, _| 5.0)),
        Some(Error::Sensor(sensor::Error::ConstantTarget { target: "y".into() }))
    );
    let too_few = sensor::Error::TooFewSamples { samples: 7, least: 12 };
    assert_eq!(cause(laboratory(7, |a, _, chance| a + chance)), Some(Error::Sensor(too_few)));
}

#[test]
fn readings_are_corrected_to_the_reference_oxygen() {
    let files = Files::table(laboratory(60, |a, oxygen, _| (100.0 + 50.0 * a * a) * (21.0 - oxygen) / 15.0));
    let mut recipe = recipe();
    recipe.sensor.oxygen = Some(Oxygen { column: "O2".into(), reference: 6.0 });
    let model = train(recipe, files).unwrap();
    let estimates = assess(&model, Files::table("b,O2,a\n0.5,4,0.6\n0.5,11,0.6\n".into()), None).unwrap().estimates;
    assert!(estimates.iter().all(|one| (one.value.unwrap().0 - 118.0).abs() < 1.0), "{estimates:?}");
    let corrected = Note::Sensor(sensor::Note::Corrected { reference: 6.0 });
    let without_oxygen = Recipe { inputs: Some(vec!["a".into()]), ..model.report.recipe };
    let model = train(without_oxygen, Files::table(laboratory(60, |a, _, chance| a + chance))).unwrap();
    let notes = assess(&model, Files::table("a,y\n0.5,1\n0.6,1\n".into()), None).unwrap().notes;
    assert_eq!(notes, [corrected, Note::Sensor(sensor::Note::NoOxygenColumn { column: "O2".into() })]);
}

#[test]
fn any_number_of_workers_and_a_resumed_run_give_the_same_model() {
    let (files, saved) = (Files::table(laboratory(80, |a, _, chance| a * a + 0.1 * chance)), RefCell::new(Vec::new()));
    let recipe = Recipe { regressor: Regressor::DbmLssvr, folds: Some(2), repeats: Some(1), ..recipe() };
    let keep = |event| saved.borrow_mut().extend(if let Event::Checkpoint(saved) = event { Some(saved) } else { None });
    let alone = run_on(&LocalHost::new(ComputeDevice::cpu(), keep), Goal::Train, recipe.clone(), files.clone(), vec![])
        .unwrap();
    assert_eq!(saved.borrow().len(), 2);
    for checkpoints in [vec![], saved.take()] {
        let crowd = crate::crowd::Crowd::new(ComputeDevice::cpu(), 7);
        assert!(run_on(&crowd, Goal::Train, recipe.clone(), files.clone(), checkpoints).unwrap() == alone);
    }
}

#[test]
fn four_bands_predict_unseen_fuel_rates_and_a_missing_band_or_reading_names_its_sample() {
    let mut files = burner(0, 8);
    files.pictures.retain(|(source, _)| source.name != "simulated-0-2-003-CN.png");
    let blank = |line: &str| {
        if line.contains("0-5-001") { line.rsplit_once(',').unwrap().0.to_owned() + "," } else { line.into() }
    };
    files.tables[0] = files.tables[0].lines().map(blank).collect::<Vec<_>>().join("\n");
    let model = train(Recipe { folds: Some(2), repeats: Some(1), ..recipe() }, files).unwrap();
    let report = &model.report;
    assert_eq!(
        (report.split.kind, report.split.samples, &report.bands[..]),
        (SplitKind::Groups, 54, &radicals::BANDS.map(String::from)[..])
    );
    let ensemble = report.candidates.iter().find(|candidate| candidate.method == Method::Boltzmann).unwrap();
    assert!(report.test.rmse.max(ensemble.rmse) < 0.6 * report.test.baseline, "{:?}", report.candidates);
    let missing_band = sensor::Error::MissingBand { sample: "simulated-0-2-003".into(), band: "CN".into() };
    for cause in [missing_band, sensor::Error::MissingReading { sample: "simulated-0-5-001".into() }] {
        assert!(report.notes.contains(&Note::Sensor(sensor::Note::LeftOut(cause))), "{:?}", report.notes);
    }

    let mut later = burner(1, 2);
    let listed = assess(&model, later.clone(), None).unwrap();
    assert!(listed.score.unwrap().rmse < 4.0 && listed.estimates.len() == 56, "{:?}", listed.score);
    later.tables.clear();
    let by_name = assess(&model, later.clone(), None).unwrap();
    assert!(by_name.estimates.iter().map(|one| one.value).eq(listed.estimates.iter().map(|one| one.value)));
    later.pictures.truncate(3);
    let missing_band = sensor::Error::MissingBand { sample: "simulated-1-1-001".into(), band: "C2".into() };
    assert_eq!(assess(&model, later, None).err(), Some(Error::Sensor(missing_band)));
}

#[test]
fn the_stability_study_tries_each_length_for_each_seed() {
    let (host, recipe) = (LocalHost::new(ComputeDevice::cpu(), drop), Recipe { repeats: Some(2), ..recipe() });
    let found = run_on(&host, Goal::Compare, recipe, Files::table(laboratory(30, |a, _, _| a * a)), vec![]).unwrap();
    let RunResult::Findings(Findings::SoftSensor(study)) = found else { panic!() };
    assert!(study.seeds.len() == 2 && study.seeds[0] != study.seeds[1]);
    assert!(study.seeds.iter().all(|members| (members[0].epochs, members[7].epochs) == (1, 100)));
}

#[test]
fn video_is_joined_to_a_log_at_an_estimated_start_and_delay_and_both_beat_either() {
    const TEN_O_CLOCK: f64 = 1_740_823_200.0;
    let (start, delay) = (100, 6);
    let mut random = stream(2, "plant");
    let mut wander = || {
        let next = |level: &f64| Some(0.7 * level + random.random_range(-0.3..0.3));
        Vec::from_iter(std::iter::successors(Some(0.0), next).take(500))
    };
    // The camera sees the load and the swirl, and the log holds the load and the urea.
    let (load, swirl, urea): (Vec<f64>, _, _) = (wander(), wander(), wander());
    let row = |at: usize| {
        let nox = 100.0 + 10.0 * (load[at - delay] + swirl[at - delay] - urea[at - delay]);
        format!("2025-03-01 10:{:02}:{:02},{:.3},{:.3},{nox:.2}\n", at / 60, at % 60, load[at], urea[at])
    };
    let mut files = Files::table(["time,load,urea,NOx\n".into()].into_iter().chain((delay..500).map(row)).collect());
    let picture = |at: usize| {
        let level = |byte: usize| if byte < Picture::BYTES / 2 { load[at] } else { swirl[at] };
        Picture::new(&Vec::from_iter((0..Picture::BYTES).map(|byte| (128.0 + 100.0 * level(byte)) as u8)))
    };
    files.add("camera.mp4", (start..start + 150).map(picture).collect());
    let model = train(Recipe { context: Some(0.0), ..recipe() }, files.clone()).unwrap();
    let timing = model.report.timing.unwrap();
    assert_eq!((timing.start, timing.delay), (TEN_O_CLOCK + start as f64, delay as f64));
    let [(Evidence::Both, both), (_, images), (_, table)] = model.report.alone[..] else { panic!() };
    assert!(both < 0.3 * images.min(table), "{:?}", model.report.alone);

    assert!(assess(&model, files.clone(), Some(timing.start)).unwrap().score.unwrap().rmse < 0.3 * images);
    assert!(
        assess(&model, files.clone(), None)
            .unwrap()
            .notes
            .contains(&Note::Sensor(sensor::Note::Only(Evidence::Images)))
    );
    let readings = files.tables[0].lines().map(|line| Vec::from_iter(line.split(',').step_by(3)).join(",") + "\n");
    let bare = Files { tables: vec![readings.collect()], ..files.clone() };
    let mut given = Recipe { context: Some(0.0), ..recipe() };
    given.sensor.delay = Some(timing.delay);
    let from_pictures = train(given, bare.clone()).unwrap();
    assert_eq!(from_pictures.report.timing.unwrap().start, timing.start);
    assert!(assess(&from_pictures, bare, Some(timing.start)).unwrap().score.unwrap().beats_baseline);
    files.pictures.clear();
    assert!(assess(&model, files, None).unwrap().notes.contains(&Note::Sensor(sensor::Note::Only(Evidence::Table))));
}

/// Six recordings, an hour apart. Each has a look and a level of its own, which say nothing of
/// each other, and a flicker that the reading follows four seconds later. In the first two, whose flicker is far stronger,
/// it follows after `first_delay` seconds.
fn recordings_beside_a_log(first_delay: usize) -> Files {
    let mut random = stream(3, "recordings");
    let (mut files, mut log) = (Files::default(), "time,NOx\n".to_owned());
    for recording in 0..6 {
        let (level, flicker) =
            (100.0 * random.random::<f64>(), Vec::from_iter((0..70).map(|_| random.random::<f64>())));
        let (strength, delay) = if recording < 2 { (200.0, first_delay) } else { (20.0, 4) };
        let picture = |second: usize| {
            let value = |byte: usize| {
                if byte * 7 / Picture::BYTES == recording { 250.0 } else { strength * flicker[second + delay] }
            };
            Picture::new(&Vec::from_iter((0..Picture::BYTES).map(|byte| value(byte) as u8)))
        };
        files.add(&format!("20250301_{recording:02}0000.mp4"), (0..40).map(picture).collect());
        log.extend(
            (0..60).map(|second| {
                format!("2025-03-01 {recording:02}:00:{second:02},{:.2}\n", level + 30.0 * flicker[second])
            }),
        );
    }
    let listing =
        files.pictures.iter().zip(0..).map(|((source, _), number)| format!("{},day {}\n", source.name, number / 2));
    files.tables = vec![log, "file,group\n".to_owned() + &String::from_iter(listing)];
    files
}

#[test]
fn pictures_beside_a_log_keep_their_groups_and_each_fold_finds_its_own_timing() {
    let recipe = Recipe { folds: None, context: Some(0.0), regressor: Regressor::Lssvr, ..recipe() };
    let [report, other] = [4, 8].map(|delay| train(recipe.clone(), recordings_beside_a_log(delay)).unwrap().report);
    assert_eq!((report.split.kind, report.split.test_units), (SplitKind::Groups, 3));
    assert!(!report.test.beats_baseline, "{:?}", report.test);
    // The first group's pictures move the final model's timing, but not that of the fold which tests them.
    assert_eq!([&report, &other].map(|report| report.timing.unwrap().delay), [4.0, 8.0]);
    assert_eq!(report.trace.measured[..80], other.trace.measured[..80]);
}

#[test]
fn one_group_is_refused_and_no_choice_of_split_cuts_a_group() {
    let table = |groups: usize| {
        let rows = laboratory(60, |a, _, _| a * a);
        let lines = rows.lines().enumerate().map(|(row, line)| {
            format!("{},{line}\n", if row == 0 { "day".into() } else { format!("d{}", row * groups / 61) })
        });
        Files::table(lines.collect())
    };
    let mut grouped = Recipe { folds: None, split: SplitChoice::Random, ..recipe() };
    grouped.table.group = Some("day".into());
    let split = train(grouped.clone(), table(3)).unwrap().report.split;
    assert_eq!((split.kind, split.folds), (SplitKind::Groups, 3), "three groups can be dealt in only one way");
    assert_eq!(train(grouped, table(1)).err(), Some(Error::Sensor(sensor::Error::OneGroup)));
}

#[test]
fn awkward_data_gives_a_model_that_loads_and_predicts_finite_numbers() {
    let table = |header: &str, rows: usize, row: &dyn Fn(usize) -> String| {
        Files::table([header.into()].into_iter().chain((0..rows).map(row)).collect::<Vec<_>>().join("\n"))
    };
    let scattered = |number: usize| number * number * 7919 % 101;
    let wide = Vec::from_iter((0..200).map(|column| format!("tag {column}"))).join(",") + ",y";
    let (mut grouped, mut long_past) = (recipe(), recipe());
    (grouped.table.group, grouped.folds) = (Some("day".into()), None);
    (long_past.sensor.history, long_past.table.in_time_order) = (Some(1000), Some(true));
    let mut dark = table("file,y", 12, &|row| format!("{row}.png,{}", scattered(row)));
    for number in 0..12 {
        let rgb = Vec::from_iter((0..Picture::BYTES).map(|byte| u8::from(byte == number)));
        dark.add(&format!("{number}.png"), vec![Picture::new(&rgb)]);
    }
    let cases = [
        (grouped, table("day,a,y", 14, &|row| format!("{},{},{}", row.min(1), scattered(row), scattered(row + 3)))),
        (long_past, table("a,y", 30, &|row| format!("{},{}", scattered(row), scattered(row + 3)))),
        (
            Recipe { folds: Some(20), repeats: Some(1), ..recipe() },
            table("a,y", 12, &|row| format!("{},{}", scattered(row), u8::from(row == 5))),
        ),
        (
            recipe(),
            table("fuel,a,y", 40, &|row| {
                format!(
                    "{},{},{}",
                    ["oil", "gas", ""][row % 3],
                    scattered(row),
                    if row == 9 { 1e15 } else { scattered(row + 3) as f64 }
                )
            }),
        ),
        (
            recipe(),
            table(&wide, 15, &|row| {
                Vec::from_iter((0..201).map(|column| scattered(row * 31 + column).to_string())).join(",")
            }),
        ),
        (Recipe { preset: Preset::Paper, ..recipe() }, dark),
    ];
    for (case, (recipe, files)) in cases.into_iter().enumerate() {
        let model = train(Recipe { target: Some("y".into()), ..recipe }, files.clone())
            .unwrap_or_else(|cause| panic!("{case}: {cause:?}"));
        let found = assess(&model, files, None).unwrap();
        assert!(
            found.estimates.len() >= 12
                && found
                    .estimates
                    .iter()
                    .all(|one| one.value.is_some_and(|(value, half_width)| (value + half_width).is_finite())),
            "{case}"
        );
    }
}
