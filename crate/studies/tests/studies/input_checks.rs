//! What both studies of tables make of failed inputs, stopped plants, other time steps and wide tables.

use std::io::Cursor;

use emberlens_data::random::stream;
use emberlens_neural::ComputeDevice;
use emberlens_protocol::sensor::Estimate;
use emberlens_protocol::*;
use emberlens_studies::StudyModel;
use emberlens_studies::{LocalHost, Material, emission_risk, run, soft_sensor};
use emberlens_tables::Table;
use futures::executor::block_on;
use rand::RngExt;

/// A simulated boiler's log. `Twin` follows `Temp` closely, and `Idle` says nothing of `NOx`.
#[derive(Clone)]
struct Log {
    seconds: Vec<f64>,
    rows: Vec<[f64; 6]>,
}

const NAMES: [&str; 6] = ["Temp", "Twin", "O2", "Load", "Idle", "NOx"];
const TEMP: usize = 0;
const TWIN: usize = 1;
const O2: usize = 2;
const LOAD: usize = 3;
const IDLE: usize = 4;
const NOX: usize = 5;

impl Log {
    /// A row a minute. The temperature acts `delay` rows later, and `noise` gives the deviation at a level.
    fn new(seed: u64, rows: usize, delay: usize, noise: fn(f64) -> f64) -> Self {
        let mut random = stream(seed, "boiler");
        let mut normal = move || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
        let mut state = [0.0; 4];
        let states = Vec::from_iter((0..rows + delay).map(|_| {
            state = state.map(|value| 0.6 * value + 0.8 * normal());
            state
        }));
        let row = |row: usize| {
            let [temp, oxygen, load, idle] = states[row + delay];
            let level = 200.0 + 20.0 * states[row][0] + 10.0 * oxygen + 5.0 * load;
            let twin = 700.0 + 10.0 * temp + normal();
            [
                900.0 + 15.0 * temp,
                twin,
                6.0 + 0.5 * oxygen,
                80.0 + 4.0 * load,
                50.0 + idle,
                level + noise(level) * normal(),
            ]
        };
        Self { seconds: (0..rows).map(|row| 60.0 * row as f64).collect(), rows: (0..rows).map(row).collect() }
    }

    fn plain(seed: u64, rows: usize) -> Self {
        Self::new(seed, rows, 0, |_| 2.0)
    }

    fn with(&self, columns: &[usize], change: impl Fn(f64) -> f64) -> Self {
        let mut changed = self.clone();
        changed.rows.iter_mut().for_each(|row| columns.iter().for_each(|&column| row[column] = change(row[column])));
        changed
    }

    fn shut_down(&self) -> Self {
        self.with(&[TEMP, TWIN], |value| value / 20.0).with(&[LOAD], |_| 0.0).with(&[O2], |_| 20.9)
    }

    fn table_of(&self, columns: usize) -> Table {
        let line = |(seconds, row): (&f64, &[f64; 6])| {
            let cells =
                row[..columns].iter().map(|cell| if cell.is_nan() { "Bad".into() } else { format!("{cell:.4}") });
            format!("{},{}\n", 1_740_787_200.0 + seconds, Vec::from_iter(cells).join(","))
        };
        read(&format!(
            "Timestamp,{}\n{}",
            NAMES[..columns].join(","),
            String::from_iter(self.seconds.iter().zip(&self.rows).map(line))
        ))
    }

    fn table(&self) -> Table {
        self.table_of(NAMES.len())
    }
}

fn read(text: &str) -> Table {
    emberlens_tables::read("log.csv", Cursor::new(text), &Reading::default()).unwrap().0
}

fn model_file(recipe: Recipe, tables: Vec<Table>) -> Vec<u8> {
    let order = RunOrder {
        goal: Goal::Train,
        recipe,
        sources: vec![],
        tables: vec![],
        notes: vec![],
        checkpoints: vec![],
        step_seconds: None,
    };
    let result =
        block_on(run(&LocalHost::new(ComputeDevice::cpu(), drop), order, Material { tables, ..Material::default() }));
    let RunResult::Model(model) = result.unwrap() else { panic!() };
    model.file.into_vec()
}

fn sensor(table: Table) -> soft_sensor::Model {
    let recipe = Recipe { study: StudyId::SoftSensor, folds: Some(1), ..Recipe::default() };
    soft_sensor::Model::read(&model_file(recipe, vec![table])).unwrap()
}

fn risk(tables: Vec<Table>) -> emission_risk::Model {
    let recipe = Recipe {
        study: StudyId::EmissionRisk,
        augment: Augment::None,
        target: Some("NOx".into()),
        ..Recipe::default()
    };
    emission_risk::Model::read(&model_file(recipe, tables)).unwrap()
}

fn estimates(model: &soft_sensor::Model, log: &Log) -> Vec<Estimate> {
    let material = Material { tables: vec![log.table()], ..Material::default() };
    block_on(model.assess(&LocalHost::new(ComputeDevice::cpu(), drop), vec![], material, None)).unwrap().estimates
}

/// The RMSE, the share of readings inside their intervals, and the intervals' mean half-width.
fn scores(estimates: &[Estimate]) -> [f64; 3] {
    let mean = |of: fn(f64, f64) -> f64| {
        let each = estimates.iter().map(|one| of(one.value.unwrap().0 - one.measured.unwrap(), one.value.unwrap().1));
        each.sum::<f64>() / estimates.len() as f64
    };
    [
        mean(|error, _| error * error).sqrt(),
        mean(|error, half_width| f64::from(error.abs() <= half_width)),
        mean(|_, half_width| half_width),
    ]
}

fn health(status: Status, faults: &[(usize, Cause)]) -> Health {
    Health { status, faults: faults.iter().map(|&(input, cause)| InputFault { input: input as u32, cause }).collect() }
}

#[test]
fn a_soft_sensor_names_a_failed_input_and_its_interval_still_holds() {
    use {Cause::*, Status::*};
    let (model, later) = (sensor(Log::plain(0, 500).table()), Log::plain(1, 400));
    let healthy = scores(&estimates(&model, &later));
    let cases = [
        (later.clone(), health(Valid, &[])),
        (later.with(&[IDLE], |_| f64::NAN), health(Valid, &[(IDLE, Missing)])),
        (later.with(&[TEMP], |_| f64::NAN), health(Substituted, &[(TEMP, Missing)])),
        (later.with(&[O2], |_| f64::NAN), health(Substituted, &[(O2, Missing)])),
        (later.with(&[TEMP], |_| 902.5), health(Substituted, &[(TEMP, Frozen)])),
        (later.with(&[LOAD], |load| load + 4000.0), health(Substituted, &[(LOAD, OutOfRange)])),
        // It may be true, and nothing else tells.
        (later.with(&[O2], |oxygen| oxygen + 7.5), health(Invalid, &[(O2, OutOfRange)])),
        // Either of the two may be the one that is wrong.
        (later.with(&[TEMP], |temp| temp + 45.0), health(Invalid, &[(TEMP, Inconsistent), (TWIN, Inconsistent)])),
        (later.with(&[TEMP, TWIN], |_| f64::NAN), health(Invalid, &[(TEMP, Missing), (TWIN, Missing)])),
        (later.with(&[0, 1, 2, 3, 4], |_| f64::NAN), health(Invalid, &[0, 1, 2, 3, 4].map(|input| (input, Missing)))),
        (later.shut_down(), health(Stopped, &[0, 1, 2, 3].map(|input| (input, OutOfRange)))),
    ];
    for (log, expected) in cases {
        let found = estimates(&model, &log);
        let agreeing = found.iter().filter(|one| one.health == expected).count();
        assert!(agreeing >= 392, "{agreeing} rows are {expected:?}; the first is {:?}", found[0].health);
        assert!(found.iter().all(|one| one.value.is_some() == one.health.status.has_answer()));
        if expected.status.has_answer() {
            let [rmse, coverage, half_width] = scores(&found);
            assert!((0.84..0.98).contains(&coverage), "{expected:?}: RMSE {rmse}, ±{half_width} holds {coverage}");
            assert_eq!(half_width > 1.1 * healthy[2], expected.status == Substituted, "{expected:?}: ±{half_width}");
        }
    }
    let [from_twin, ..] = scores(&estimates(&model, &later.with(&[TEMP], |_| f64::NAN)));
    assert!(healthy[0] < 2.3 && from_twin < 3.3, "{healthy:?} {from_twin}");
}

#[test]
fn a_shutdown_and_a_dead_sensor_in_training_harm_neither_the_model_nor_its_interval() {
    let mut log = Log::plain(2, 700);
    // Only the load falls. The historian stops logging two tags, and the target shows nothing.
    let stopped = log.with(&[LOAD], |_| 0.0).with(&[O2, IDLE], |_| f64::NAN);
    log.rows[100..180].copy_from_slice(&stopped.rows[100..180]);
    log.rows[300..380].iter_mut().for_each(|row| row[O2] = f64::NAN);
    log.rows[450..462].iter_mut().for_each(|row| row[TEMP] = 0.0);
    let model = sensor(log.table());
    let dead = estimates(&model, &Log::plain(3, 50).with(&[TEMP], |_| 0.0));
    // The twin stands in, so the row may be valid or substituted.
    assert!(dead.iter().all(|one| one.health == health(one.health.status, &[(TEMP, Cause::OutOfRange)])));
    assert!(scores(&dead)[0] < 3.5, "{:?}", scores(&dead));
    assert!(
        model.report.notes.contains(&Note::Sensor(sensor::Note::Stretches { rows: 80 })),
        "{:?}",
        model.report.notes
    );
    assert!(estimates(&model, &stopped).iter().all(|one| one.health.status == Status::Stopped));
    let [rmse, coverage, half_width] = scores(&estimates(&model, &Log::plain(3, 400)));
    assert!(rmse < 2.3 && coverage > 0.85 && half_width < 4.2, "{rmse} {coverage} {half_width}");
}

#[test]
fn lags_are_in_seconds_and_a_fault_spoils_the_rows_that_it_acts_on() {
    let (model, later) = (sensor(Log::new(4, 600, 5, |_| 2.0).table()), Log::new(5, 600, 5, |_| 2.0));
    let own = estimates(&model, &later);
    assert!(scores(&own[10..])[0] < 2.5 && own.iter().all(|one| one.health.status == Status::Valid));
    assert!(own[0].value.unwrap().1 > 5.0 * own[50].value.unwrap().1, "the first row has no past");

    let resampled = |seconds: Vec<usize>| Log {
        rows: seconds.iter().map(|second| later.rows[second / 60]).collect(),
        seconds: seconds.into_iter().map(|second| second as f64).collect(),
    };
    let fine = estimates(&model, &resampled((0..36_000).step_by(10).collect()));
    let gap = |(fine, own): (&Estimate, &Estimate)| (fine.value.unwrap().0 - own.value.unwrap().0).abs();
    assert!(fine.iter().step_by(6).zip(&own).map(gap).all(|gap| gap < 1e-3));
    for seconds in
        [Vec::from_iter((0..36_000).step_by(120)), (0..36_000).step_by(60).filter(|second| second % 420 > 0).collect()]
    {
        let [rmse, coverage, _] = scores(&estimates(&model, &resampled(seconds)));
        assert!(rmse < 17.0 && (0.84..0.98).contains(&coverage), "{rmse} {coverage}");
    }

    let mut blanked = later.clone();
    blanked.rows[100][..2].fill(f64::NAN);
    let found = estimates(&model, &blanked);
    let Health { status, faults } = &found[105].health;
    assert_eq!((*status, faults[0]), (Status::Invalid, InputFault { input: TEMP as u32, cause: Cause::Missing }));
    assert_eq!(found[90..140].iter().filter(|one| one.value.is_none()).count(), 1);
}

#[test]
fn the_interval_holds_nine_in_ten_at_every_level() {
    let noise = |level: f64| 3.0 * ((level - 200.0) / 35.0).exp();
    let mut found = estimates(&sensor(Log::new(6, 1000, 0, noise).table()), &Log::new(7, 3000, 0, noise));
    found.sort_by(|first, second| first.value.unwrap().0.total_cmp(&second.value.unwrap().0));
    let coverages = Vec::from_iter(found.chunks(300).map(|tenth| scores(tenth)[1]));
    assert!(coverages.iter().all(|coverage| (0.84..0.97).contains(coverage)), "{coverages:?}");
}

#[test]
fn held_out_readings_choose_no_column_and_a_shifted_level_gets_no_good_verdict() {
    // `Idle` is a copy of the target on the training side, and only the last fifth shows whether it stays one.
    let mut log = Log::plain(8, 400);
    log.rows.iter_mut().for_each(|row| row[IDLE] = row[NOX]);
    let mut changed = log.clone();
    changed.rows[320..].iter_mut().for_each(|row| row[NOX] += 40.0);
    let [first, second] = [log, changed].map(|log| sensor(log.table()).report);
    assert_eq!((&first.trace.predicted, &first.trace.half_width), (&second.trace.predicted, &second.trace.half_width));
    // It beats the training mean, but not the mean of the readings that it is tested on.
    let test = second.test;
    assert!(first.test.beats_baseline && test.rmse < test.baseline && test.r2.unwrap() < 0.0, "{test:?}");
    assert_eq!((test.verdict(), test.beats_baseline), (ScoreVerdict::NoBetter, false));
}

#[test]
fn an_input_that_only_drifts_with_the_target_earns_no_good_verdict() {
    // The analyser was adjusted once, and `Idle` creeps upwards all the while, as a fouling tag does.
    let mut log = Log::plain(14, 200);
    for (number, row) in log.rows.iter_mut().enumerate() {
        row[IDLE] += number as f64;
        row[NOX] = if number < 100 { 100.0 } else { 140.0 } + (number as f64).sin();
    }
    let recipe = Recipe { study: StudyId::SoftSensor, ..Recipe::default() };
    let test = soft_sensor::Model::read(&model_file(recipe, vec![log.table()])).unwrap().report.test;
    assert_eq!((test.verdict_on_mean(), test.beats_baseline), (ScoreVerdict::Better, false), "{test:?}");
}

#[test]
fn emission_risk_gives_no_reassuring_level_when_inputs_fail() {
    let (model, later) = (risk(vec![Log::plain(9, 300).table()]), Log::plain(10, 300));
    let predict = |log: &Log| model.predict(vec![log.table()]).unwrap();
    let healthy = predict(&later);
    assert!(healthy.health.rows[Status::Valid as usize] >= 297 && healthy.warnings > 40, "{:?}", healthy.health);
    for failed in [&[TEMP][..], &[O2], &[TEMP, TWIN]] {
        let found = predict(&later.with(failed, |_| f64::NAN));
        let is_lost = |(healthy, found): &(&risk::Prediction, &risk::Prediction)| {
            healthy.warning && found.class.is_some() && !found.warning
        };
        let lost = healthy.rows.iter().zip(&found.rows).filter(is_lost).count();
        assert!(
            found.health.rows[Status::Valid as usize] == 0 && lost <= 4,
            "{failed:?}: {lost} warnings lost, {:?}",
            found.health
        );
        assert_eq!(
            found.health.rows[Status::Substituted as usize] > 200,
            failed.len() == 1,
            "{failed:?}: {:?}",
            found.health
        );
    }
    assert!(predict(&later.with(&[IDLE], |_| f64::NAN)).health.rows[Status::Valid as usize] >= 297);
    for (log, status) in
        [(later.with(&[0, 1, 2, 3, 4], |_| f64::NAN), Status::Invalid), (later.shut_down(), Status::Stopped)]
    {
        let found = predict(&log);
        assert!(found.rows.iter().all(|row| (row.health.status, row.class, row.warning) == (status, None, false)));
        let line = model.prediction_table(&[TableFile::default()], &found.rows).lines().nth(1).unwrap().to_owned();
        assert!(line.starts_with(",1,,,,,,,,") && line.contains(&format!(",{},Temp: ", status.name())), "{line}");
    }
}

#[test]
fn a_freeze_a_dropout_and_a_shutdown_are_found_before_a_log_is_averaged() {
    let log = Log::plain(11, 4000);
    let mean = |rows: &[[f64; 6]]| rows.iter().map(|row| row[NOX]).sum::<f64>() / rows.len() as f64;
    let result = |end: usize| format!("{},{:.2}\n", 1_740_787_200 + 60 * end, mean(&log.rows[end - 39..=end]));
    let results = read(&format!("Timestamp,NOx\n{}", String::from_iter((40..4000).step_by(40).map(result))));
    let model = risk(vec![results, log.table_of(NOX)]);
    assert_eq!(model.report.join.as_ref().unwrap().seconds, 2400.0);
    let mut later = Log::plain(12, 300);
    later.rows[200..].iter_mut().for_each(|row| row[..2].copy_from_slice(&[901.0, 700.5]));
    let found = model.predict(vec![later.table_of(NOX)]).unwrap().rows;
    assert!(found[40..200].iter().all(|row| row.health.status == Status::Valid) && found[0].class.is_some());
    let expected = health(Status::Invalid, &[(TEMP, Cause::Frozen), (TWIN, Cause::Frozen)]);
    assert!(found[225..].iter().all(|row| row.health == expected), "{:?}", found[225]);

    let mut later = Log::plain(12, 300);
    later.rows[100][..2].fill(0.0);
    later.rows[200..].copy_from_slice(&Log::plain(12, 100).shut_down().rows);
    let found = model.predict(vec![later.table_of(NOX)]).unwrap().rows;
    let statuses = [99, 100, 139, 140, 200, 250].map(|row| found[row].health.status.name());
    assert_eq!(statuses, ["valid", "invalid", "invalid", "valid", "invalid", "stopped"]);
    assert_eq!(model.predict(vec![Log::plain(12, 1).table_of(NOX)]).unwrap().rows[0].class, None, "one row is no mean");
}

#[test]
fn a_wide_table_is_narrowed_inside_each_fold() {
    let table = |weight: f64| {
        let mut random = stream(13, "wide");
        let header = String::from_iter((0..1500).map(|column| format!("tag {column},"))) + "NOx\n";
        let row = |_| {
            let cells = Vec::from_iter((0..1501).map(|_| random.random::<f64>()));
            let target = weight * (2.0 * cells[700] - cells[1200]) + 0.1 * cells[1500];
            String::from_iter(cells[..1500].iter().map(|cell| format!("{cell:.3},"))) + &format!("{target:.4}\n")
        };
        read(&(header + &String::from_iter((0..100).map(row))))
    };
    let model = sensor(table(1.0));
    let is_kept = |name: &str| model.report.inputs.contains(&name.into());
    assert!(model.report.inputs.len() < 40 && is_kept("tag 700") && is_kept("tag 1200"), "{:?}", model.report.inputs);
    assert!(model.report.test.r2.unwrap() > 0.9 && risk(vec![table(1.0)]).report.test.beats_baseline);
    // Among so many columns, some always go with a target of pure noise.
    assert!(!sensor(table(0.0)).report.test.beats_baseline && !risk(vec![table(0.0)]).report.test.beats_baseline);
}
