//! From readings to alarms, and their acknowledgement.

use emberlens_protocol::live::{Fault, Finding};

use crate::latch::Latch;
use crate::{Cause, Happening, Rules};

/// A reading older than this many seconds no longer stands.
const STALE: f64 = 2.0;

/// An alarm that is on show: it is active, or nobody has acknowledged it, or both.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub cause: Cause,
    pub is_active: bool,
    pub is_acknowledged: bool,
}

#[derive(Default)]
struct Alarm {
    latch: Latch,
    standing: Option<Standing>,
    /// Counts while the alarm is active for another reason than it was raised for.
    change: Latch,
}

impl Alarm {
    fn advance(&mut self, seconds: f64, cause: Option<Cause>, hold: f64) -> Option<Happening> {
        let active = self.standing.as_ref().filter(|standing| standing.is_active);
        let differs = active.zip(cause.as_ref()).is_some_and(|(standing, cause)| !standing.cause.is_like(cause));
        let has_changed = self.change.advance(seconds, differs, hold);
        if !self.latch.advance(seconds, cause.is_some(), hold) && !has_changed {
            return None;
        }
        self.change = Latch::default();
        if let Some(cause) = cause {
            self.standing = Some(Standing { cause: cause.clone(), is_active: true, is_acknowledged: false });
            return Some(Happening::Raised(cause));
        }
        let standing = self.standing.take()?;
        self.standing = (!standing.is_acknowledged).then(|| Standing { is_active: false, ..standing.clone() });
        Some(Happening::Cleared(standing.cause))
    }
}

/// One session of monitoring. It has an alarm for the process and one for the picture.
pub struct Watch {
    classes: Vec<String>,
    now: f64,
    /// When the last outcome came.
    heard: f64,
    outcome: Option<Result<Finding, Fault>>,
    process: Alarm,
    picture: Alarm,
}

impl Watch {
    pub fn new(classes: Vec<String>, now: f64) -> Self {
        Self { classes, now, heard: now, outcome: None, process: Alarm::default(), picture: Alarm::default() }
    }

    /// `None` until the first frame has been judged, or is overdue.
    pub fn outcome(&self) -> Option<&Result<Finding, Fault>> {
        self.outcome.as_ref()
    }

    /// Takes a frame's outcome, or with `None` only the passing of time.
    pub fn advance(&mut self, now: f64, outcome: Option<Result<Finding, Fault>>, rules: &Rules) -> Vec<Happening> {
        // After a sleep, one frame must not count for all the time that has passed.
        let seconds = (now - std::mem::replace(&mut self.now, now)).clamp(0.0, STALE / 4.0);
        if outcome.is_some() {
            (self.heard, self.outcome) = (now, outcome);
        } else if now - self.heard >= STALE {
            self.outcome = Some(Err(Fault::NoPicture));
        }
        let happenings = match &self.outcome {
            None | Some(Err(Fault::Reference)) => [None, None],
            // Without a reading, the process's alarm stays as it is.
            Some(Err(fault)) => [None, self.picture.advance(seconds, Some(Cause::Unreliable(*fault)), rules.hold)],
            Some(Ok(finding)) => [
                self.process.advance(seconds, rules.cause(finding, &self.classes), rules.hold),
                self.picture.advance(seconds, None, rules.hold),
            ],
        };
        happenings.into_iter().flatten().collect()
    }

    /// The feed or the worker has failed, which needs no hold time.
    pub fn lose_picture(&mut self) {
        self.outcome = Some(Err(Fault::NoPicture));
        let cause = Cause::Unreliable(Fault::NoPicture);
        self.picture.standing = Some(Standing { cause, is_active: true, is_acknowledged: false });
    }

    pub fn standing(&self) -> Vec<Standing> {
        [&self.process, &self.picture].into_iter().filter_map(|alarm| alarm.standing.clone()).collect()
    }

    /// Acknowledges every alarm on show. Those that are still active stay on show.
    pub fn acknowledge(&mut self) -> Vec<Happening> {
        let acknowledge = |alarm: &mut Alarm| {
            let standing = alarm.standing.take_if(|standing| !standing.is_acknowledged)?;
            alarm.standing = standing.is_active.then(|| Standing { is_acknowledged: true, ..standing.clone() });
            Some(Happening::Acknowledged(standing.cause))
        };
        [&mut self.process, &mut self.picture].into_iter().filter_map(acknowledge).collect()
    }
}
