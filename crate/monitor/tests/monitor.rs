use emberlens_monitor::{AlarmManager, Cause, FrameRate, Log, LogEvent, PictureCheck, Rules, Trend};
use emberlens_protocol::live::{Fault, Finding, Value};

const CLASSES: [&str; 3] = ["forward", "Normal", "back"];

fn picture(level: impl Fn(usize) -> [u8; 3]) -> Vec<u8> {
    (0..4096).flat_map(level).collect()
}

/// The guard's answer to each of five seconds of pictures.
fn guarded(level: impl Fn(usize, usize) -> [u8; 3]) -> Vec<Result<(), Fault>> {
    let mut guard = PictureCheck::default();
    (0..5).map(|second| guard.check(second as f64, &picture(|pixel| level(second, pixel)))).collect()
}

#[test]
fn black_and_blank_pictures_are_refused_despite_noise_and_a_caption() {
    let black = |second, pixel| [if pixel < 15 { 255 } else { 14 + ((second + pixel) % 5) as u8 }; 3];
    assert_eq!(guarded(black), [Err(Fault::Black); 5]);
    assert_eq!(guarded(|second, pixel| [0, 0, 200 + ((second + pixel) % 3) as u8]), [Err(Fault::Blank); 5]);
}

#[test]
fn a_picture_is_frozen_though_its_clock_ticks() {
    let frozen = guarded(|second, pixel| [if pixel < 30 { 50 * second } else { pixel % 200 } as u8; 3]);
    assert_eq!(frozen, [Ok(()), Ok(()), Ok(()), Err(Fault::Frozen), Err(Fault::Frozen)]);
}

#[test]
fn faint_noise_or_a_small_flame_on_black_is_alive() {
    assert_eq!(guarded(|second, pixel| [(pixel % 200) as u8 + u8::from(pixel % 20 == second); 3]), [Ok(()); 5]);
    assert_eq!(guarded(|second, pixel| [if pixel < 40 { 200 + second as u8 } else { 0 }, 0, 0]), [Ok(()); 5]);
}

/// A frame every quarter of a second: a class's initial, `#` for a black picture, `r` for a reference, `.` for none.
struct Session(AlarmManager, f64, Rules);

impl Session {
    fn new() -> Self {
        let mut session = Self(AlarmManager::default(), 0.0, Rules::default());
        session.start();
        session
    }

    fn start(&mut self) {
        self.0.start(CLASSES.map(String::from).into(), self.1);
    }

    fn see(&mut self, frames: &str) -> Vec<(usize, LogEvent)> {
        let see = |(number, letter): (usize, char)| {
            let outcome = match letter {
                '.' => None,
                '#' => Some(Err(Fault::Black)),
                'r' => Some(Err(Fault::Reference)),
                _ => Some(Ok(Finding::State(CLASSES.map(|class| class.starts_with(letter).into()).into()))),
            };
            self.1 += 0.25;
            self.0.advance(self.1, outcome, &self.2).into_iter().map(move |event| (number, event))
        };
        frames.chars().enumerate().flat_map(see).collect()
    }

    /// Whether each alarm on show is active, and whether it is acknowledged.
    fn outstanding(&self) -> Vec<[bool; 2]> {
        self.0.outstanding().iter().map(|outstanding| [outstanding.is_active, outstanding.is_acknowledged]).collect()
    }
}

fn state(class: &str) -> Cause {
    Cause::State(class.into())
}

#[test]
fn an_alarm_waits_for_the_hold_time_and_a_stray_frame_does_not_restart_it() {
    let mut session = Session::new();
    assert_eq!(session.see("NNfffNNNN"), []);
    assert_eq!(session.see("fffNfff"), [(5, LogEvent::Raised(state("forward")))]);
    assert_eq!(session.see("NNNfNNN"), [(5, LogEvent::Cleared(state("forward")))]);
    session.2.hold = 0.0;
    assert_eq!(session.see("bbN"), [(0, LogEvent::Raised(state("back"))), (2, LogEvent::Cleared(state("back")))]);
}

#[test]
fn an_alarm_stays_on_show_until_it_is_both_over_and_acknowledged() {
    let mut session = Session::new();
    session.see("ffffNNNN");
    assert_eq!(session.outstanding(), [[false, false]]);
    assert_eq!(session.0.acknowledge(), [LogEvent::Acknowledged(state("forward"))]);
    assert_eq!((session.outstanding().len(), session.0.acknowledge().len()), (0, 0));
    session.see("ffff");
    session.0.acknowledge();
    assert_eq!((session.see("ffff"), session.outstanding()), (vec![], vec![[true, true]]));
    session.see("NNNN");
    assert!(session.outstanding().is_empty());
}

#[test]
fn acknowledging_one_state_does_not_silence_the_next() {
    let mut session = Session::new();
    session.see("ffff");
    session.0.acknowledge();
    assert_eq!(
        session.see("bfbbbbb"),
        [(5, LogEvent::Cleared(state("forward"))), (5, LogEvent::Raised(state("back")))]
    );
    assert_eq!(session.outstanding(), [[true, false]]);
}

#[test]
fn the_next_state_does_not_hide_an_unacknowledged_one() {
    let mut session = Session::new();
    session.see("ffffbbbb");
    assert_eq!(session.outstanding(), [[true, false], [false, false]]);
    session.see("ffff");
    assert_eq!(session.0.acknowledge(), ["forward", "back"].map(|class| LogEvent::Acknowledged(state(class))));
}

#[test]
fn an_unacknowledged_alarm_outlasts_a_stop_and_a_restart_and_its_end_is_logged() {
    let mut session = Session::new();
    session.see("ffff");
    assert_eq!(session.0.stop(), [LogEvent::Interrupted(state("forward"))]);
    assert_eq!((session.outstanding(), session.0.outcome()), (vec![[false, false]], None));
    session.start();
    assert_eq!((session.see("NNNNNNNN"), session.outstanding()), (vec![], vec![[false, false]]));
    assert_eq!(session.0.acknowledge(), [LogEvent::Acknowledged(state("forward"))]);
    session.see("bbbb");
    session.0.acknowledge();
    assert_eq!((session.0.stop(), session.outstanding()), (vec![LogEvent::Interrupted(state("back"))], vec![]));
}

#[test]
fn a_stored_log_brings_back_the_alarms_that_nobody_acknowledged() {
    let [forward, back] = [state("forward"), state("back")];
    let log = [
        LogEvent::Raised(forward.clone()),
        LogEvent::Acknowledged(forward),
        LogEvent::Raised(back.clone()),
        LogEvent::Stopped,
    ];
    assert_eq!(AlarmManager::after(log.iter()).acknowledge(), [LogEvent::Acknowledged(back)]);
}

#[test]
fn a_lost_picture_raises_its_own_alarm_and_clears_no_other() {
    let mut session = Session::new();
    assert_eq!(session.see("rrrrrrrrffff").len(), 1);
    assert_eq!(session.see("########"), [(3, LogEvent::Raised(Cause::Unreliable(Fault::Black)))]);
    assert_eq!(session.outstanding(), [[true, false]; 2]);
}

#[test]
fn an_old_reading_does_not_stand() {
    for frames in ["N", ""] {
        let mut session = Session::new();
        session.see(frames);
        assert_eq!(session.see("............"), [(10, LogEvent::Raised(Cause::Unreliable(Fault::NoPicture)))]);
        assert_eq!(session.0.outcome(), Some(&Err(Fault::NoPicture)));
    }
}

#[test]
fn the_users_choices_decide_what_is_an_alarm() {
    let rules =
        Rules { classes: [("back".into(), false)].into(), low: Some(-5.0), high: Some(80.0), ..Rules::default() };
    let classes = CLASSES.map(String::from);
    assert_eq!(CLASSES.map(|class| rules.alarms_on(class, &classes)), [true, false, false]);
    assert!(!rules.alarms_on("forward", &classes[..1]));
    let cause = |value| rules.cause(&Finding::Value(Value { value, half_width: 9.0, is_outside: false }), &[]);
    let (below, above) = (Cause::Below { value: -6.0, limit: -5.0 }, Cause::Above { value: 81.0, limit: 80.0 });
    assert_eq!([-6.0, 80.0, 81.0].map(cause), [Some(below), None, Some(above)]);
}

#[test]
fn the_log_keeps_its_latest_entries_and_their_numbers() {
    let mut log = Log::new(Vec::new());
    let dropped: Vec<u32> = (0..2002).filter_map(|_| log.add(0.0, LogEvent::Stopped).1).collect();
    [1, 2002].into_iter().for_each(|number| log.illustrate(number, "picture"));
    let mut log = Log::new(log.entries().iter().rev().cloned().collect());
    assert_eq!((dropped, log.entry(1), log.entry(2002).unwrap().snapshot), (vec![1, 2], None, Some("picture")));
    assert_eq!(log.add(0.0, LogEvent::Stopped), (2003, Some(3)));
}

#[test]
fn the_trend_averages_each_second_leaves_gaps_and_forgets() {
    let mut trend = Trend::default();
    for (time, value) in [(10.2, 1.0), (10.7, 3.0), (11.1, 5.0), (20.0, 7.0)] {
        trend.add(time, &Finding::Value(Value { value, half_width: 1.0, is_outside: false }));
    }
    assert_eq!(format!("{:?}", trend.series(2, 20.0)), "[(-10.0, 3.0), (-9.0, 6.0), (0.0, NaN), (0.0, 8.0)]");
    assert_eq!(trend.series(0, 615.0), [(-595.0, 7.0)]);
}

#[test]
fn the_pace_is_of_recent_readings_only() {
    let mut pace = FrameRate::default();
    [(0.0, 3.0), (9.75, 10.0), (10.375, 10.5), (10.875, 11.0)].into_iter().for_each(|(then, now)| pace.add(then, now));
    assert_eq!([pace.figures(11.0), pace.figures(30.0)], [Some((2.0, 0.25)), None]);
}
