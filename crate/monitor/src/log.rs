//! The event log. Its entries are stored, so their names and fields are part of the project's format.

use std::collections::VecDeque;

use emberlens_protocol::Error;
use emberlens_protocol::live::Fault;
use serde::{Deserialize, Serialize};

/// What an alarm is for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    State(String),
    HotSpot,
    Above { value: f64, limit: f64 },
    Below { value: f64, limit: f64 },
    Unreliable(Fault),
}

impl Cause {
    /// Whether one alarm covers both. A picture that fails in one way and then another is one failure.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        match self {
            Self::State(_) => self == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LogEvent {
    /// With the name of the camera, window or file.
    Started(String),
    Stopped,
    Failed(Error),
    Raised(Cause),
    Cleared(Cause),
    /// An alarm that was still active when monitoring stopped.
    Interrupted(Cause),
    Acknowledged(Cause),
    /// The user called the shell healthy, and a new reference was taken.
    #[serde(rename = "vouched")]
    ConfirmedHealthy,
    /// With the name that the frame or clip has in the project.
    Sent(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry<Snapshot> {
    /// Rises by one with each entry.
    pub number: u32,
    /// Milliseconds since 1970.
    pub time: f64,
    #[serde(rename = "happening")]
    pub event: LogEvent,
    pub snapshot: Option<Snapshot>,
}

/// The oldest entry first.
#[derive(Clone)]
pub struct Log<Snapshot>(VecDeque<Entry<Snapshot>>);

impl<Snapshot> Log<Snapshot> {
    /// Older entries are dropped, so that a monitor left running cannot fill the disk.
    pub const MOST_ENTRIES: usize = 2000;

    pub fn new(mut entries: Vec<Entry<Snapshot>>) -> Self {
        entries.sort_by_key(|entry| entry.number);
        Self(entries.into())
    }

    pub fn entries(&self) -> &VecDeque<Entry<Snapshot>> {
        &self.0
    }

    fn place(&self, number: u32) -> Option<usize> {
        self.0.binary_search_by_key(&number, |entry| entry.number).ok()
    }

    pub fn entry(&self, number: u32) -> Option<&Entry<Snapshot>> {
        self.0.get(self.place(number)?)
    }

    /// Returns the new entry's number, and that of any entry that was dropped.
    pub fn add(&mut self, time: f64, event: LogEvent) -> (u32, Option<u32>) {
        let number = self.0.back().map_or(1, |last| last.number.saturating_add(1));
        self.0.push_back(Entry { number, time, event, snapshot: None });
        let dropped = (self.0.len() > Self::MOST_ENTRIES).then(|| self.0.pop_front()).flatten();
        (number, dropped.map(|entry| entry.number))
    }

    /// A snapshot comes a moment after its entry, which may be gone by then.
    pub fn illustrate(&mut self, number: u32, snapshot: Snapshot) {
        if let Some(place) = self.place(number) {
            self.0[place].snapshot = Some(snapshot);
        }
    }

    /// Returns the numbers of the entries that it had.
    pub fn clear(&mut self) -> Vec<u32> {
        self.0.drain(..).map(|entry| entry.number).collect()
    }
}
