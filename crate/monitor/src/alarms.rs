//! From readings to alarms, and their acknowledgement.

use emberlens_protocol::live::{Fault, Finding};

use crate::latch::Debouncer;
use crate::{Cause, LogEvent, Rules};

/// A reading older than this many seconds no longer stands.
const STALE: f64 = 2.0;

/// An alarm that is displayed, because it is active or unacknowledged.
#[derive(Clone, Debug, PartialEq)]
pub struct AlarmStatus {
    pub cause: Cause,
    pub is_active: bool,
    pub is_acknowledged: bool,
}

#[derive(Default)]
struct Alarm {
    latch: Debouncer,
    /// While it is active.
    outstanding: Option<AlarmStatus>,
    /// Counts while the alarm is active for another reason than it was raised for.
    change: Debouncer,
}

impl Alarm {
    /// Ends the alarm if it is active, and returns its cause. Unless it was acknowledged, it joins those in `unacknowledged`.
    fn end(&mut self, unacknowledged: &mut Vec<Cause>) -> Option<Cause> {
        let AlarmStatus { cause, is_acknowledged, .. } = self.outstanding.take()?;
        unacknowledged.extend((!is_acknowledged).then(|| cause.clone()));
        Some(cause)
    }

    /// It takes the place of a like alarm that is over.
    fn raise(&mut self, cause: Cause, unacknowledged: &mut Vec<Cause>) {
        unacknowledged.retain(|earlier| !earlier.is_like(&cause));
        self.outstanding = Some(AlarmStatus { cause, is_active: true, is_acknowledged: false });
    }

    fn advance(
        &mut self,
        seconds: f64,
        cause: Option<Cause>,
        hold: f64,
        unacknowledged: &mut Vec<Cause>,
    ) -> Vec<LogEvent> {
        let differs =
            self.outstanding.as_ref().zip(cause.as_ref()).is_some_and(|(active, cause)| !active.cause.is_like(cause));
        let has_changed = self.change.advance(seconds, differs, hold);
        if !self.latch.advance(seconds, cause.is_some(), hold) && !has_changed {
            return Vec::new();
        }
        self.change = Debouncer::default();
        let cleared = self.end(unacknowledged).map(LogEvent::Cleared);
        let raised = cause.inspect(|cause| self.raise(cause.clone(), unacknowledged)).map(LogEvent::Raised);
        cleared.into_iter().chain(raised).collect()
    }
}

/// A project's monitoring, over any number of sessions. It has an alarm for the process and one for the picture.
#[derive(Default)]
pub struct AlarmManager {
    classes: Vec<String>,
    now: f64,
    /// When the last outcome came.
    last_outcome_time: f64,
    outcome: Option<Result<Finding, Fault>>,
    process: Alarm,
    picture: Alarm,
    /// Alarms that have ended, and that nobody has acknowledged.
    unacknowledged: Vec<Cause>,
}

impl AlarmManager {
    /// With the alarms on show that a stored log leaves unacknowledged.
    pub fn after<'a>(log: impl Iterator<Item = &'a LogEvent>) -> Self {
        let mut unacknowledged: Vec<Cause> = Vec::new();
        for event in log {
            if let LogEvent::Raised(cause) | LogEvent::Acknowledged(cause) = event {
                unacknowledged.retain(|earlier| !earlier.is_like(cause));
                unacknowledged.extend(matches!(event, LogEvent::Raised(_)).then(|| cause.clone()));
            }
        }
        Self { unacknowledged, ..Self::default() }
    }

    /// Begins a session. Unacknowledged alarms of earlier ones stay on show.
    pub fn start(&mut self, classes: Vec<String>, now: f64) {
        self.stop();
        (self.classes, self.now, self.last_outcome_time) = (classes, now, now);
    }

    /// Ends the session, and with it any active alarm. Those that nobody has acknowledged stay on show.
    pub fn stop(&mut self) -> Vec<LogEvent> {
        self.outcome = None;
        let ended =
            [&mut self.process, &mut self.picture].map(|alarm| std::mem::take(alarm).end(&mut self.unacknowledged));
        ended.into_iter().flatten().map(LogEvent::Interrupted).collect()
    }

    /// `None` until the first frame has been judged, or is overdue.
    pub fn outcome(&self) -> Option<&Result<Finding, Fault>> {
        self.outcome.as_ref()
    }

    /// Takes a frame's outcome, or with `None` only the passing of time.
    pub fn advance(&mut self, now: f64, outcome: Option<Result<Finding, Fault>>, rules: &Rules) -> Vec<LogEvent> {
        // After a sleep, one frame must not count for all the time that has passed.
        let seconds = (now - std::mem::replace(&mut self.now, now)).clamp(0.0, STALE / 4.0);
        if outcome.is_some() {
            (self.last_outcome_time, self.outcome) = (now, outcome);
        } else if now - self.last_outcome_time >= STALE {
            self.outcome = Some(Err(Fault::NoPicture));
        }
        let (unacknowledged, hold) = (&mut self.unacknowledged, rules.hold);
        match &self.outcome {
            None | Some(Err(Fault::Reference)) => Vec::new(),
            // Without a reading, the process's alarm stays as it is.
            Some(Err(fault)) => self.picture.advance(seconds, Some(Cause::Unreliable(*fault)), hold, unacknowledged),
            Some(Ok(finding)) => [
                self.process.advance(seconds, rules.cause(finding, &self.classes), hold, unacknowledged),
                self.picture.advance(seconds, None, hold, unacknowledged),
            ]
            .concat(),
        }
    }

    /// After a stop for which the feed or the worker is to blame. That is an alarm, and needs no hold time.
    pub fn lose_picture(&mut self) {
        self.outcome = Some(Err(Fault::NoPicture));
        self.picture.raise(Cause::Unreliable(Fault::NoPicture), &mut self.unacknowledged);
    }

    /// The active alarms come first.
    pub fn outstanding(&self) -> Vec<AlarmStatus> {
        let unacknowledged = self.unacknowledged.iter().map(|cause| AlarmStatus {
            cause: cause.clone(),
            is_active: false,
            is_acknowledged: false,
        });
        [&self.process, &self.picture]
            .into_iter()
            .filter_map(|alarm| alarm.outstanding.clone())
            .chain(unacknowledged)
            .collect()
    }

    /// Acknowledges every alarm on show. Those that are still active stay on show.
    pub fn acknowledge(&mut self) -> Vec<LogEvent> {
        let pending = self.outstanding().into_iter().filter(|outstanding| !outstanding.is_acknowledged);
        self.unacknowledged.clear();
        for outstanding in [&mut self.process, &mut self.picture].into_iter().flat_map(|alarm| &mut alarm.outstanding) {
            outstanding.is_acknowledged = true;
        }
        pending.map(|outstanding| LogEvent::Acknowledged(outstanding.cause)).collect()
    }
}
