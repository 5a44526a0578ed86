use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::spot::KeyFrame;

/// The labels of one file, as stretches of time, so that they outlast a change of sampling. An image is the instant 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    /// In order, and never overlapping.
    pub spans: Vec<Span>,
    /// Files of one group stay on one side of every split.
    pub group: Option<String>,
    /// The boxes around hot spots.
    pub keys: Vec<KeyFrame>,
    /// The seconds at which the hot-spot study takes a reference, in order. Empty for the start alone.
    pub references: Vec<f64>,
}

/// From `start` up to, but not including, `end`, in seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub start: f64,
    pub end: f64,
    pub label: String,
}

impl Labels {
    /// Later than the end of any recording, yet finite, so that JSON can hold it.
    pub const END: f64 = 1e12;

    pub fn whole(label: &str) -> Self {
        Self { spans: vec![Span { start: 0.0, end: Self::END, label: label.into() }], ..Self::default() }
    }

    pub fn at(&self, time: f64) -> Option<&str> {
        let span = self.spans.get(self.spans.partition_point(|span| span.end <= time))?;
        (span.start <= time).then_some(&span.label)
    }

    /// Labels a stretch, or with `None` clears it, over whatever was there.
    pub fn paint(&mut self, start: f64, end: f64, label: Option<&str>) {
        if start >= end {
            return;
        }
        let before = self.spans.iter().map(|span| Span { end: span.end.min(start), ..span.clone() });
        let painted = label.map(|label| Span { start, end, label: label.into() });
        let after = self.spans.iter().map(|span| Span { start: span.start.max(end), ..span.clone() });
        let mut spans: Vec<Span> = Vec::new();
        for span in before.chain(painted).chain(after).filter(|span| span.start < span.end) {
            match spans.last_mut() {
                Some(last) if last.end == span.start && last.label == span.label => last.end = span.end,
                _ => spans.push(span),
            }
        }
        self.spans = spans;
    }

    /// Labels only those parts of a stretch that have no label.
    pub fn fill(&mut self, start: f64, end: f64, label: &str) {
        let held = Vec::from_iter(self.spans.iter().filter(|span| span.start < end && start < span.end).cloned());
        self.paint(start, end, Some(label));
        held.into_iter().for_each(|span| self.paint(span.start, span.end, Some(&span.label)));
    }
}

/// What two spellings of one class share: `High`, `high ` and `HIGH` have the same key.
pub fn class_key(label: &str) -> String {
    // macOS writes the accents of file names as separate letters, and a table's text does not.
    label.nfc().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// One row of a label table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelRow {
    pub file: String,
    /// `None` where the row only sets a group or a box.
    pub label: Option<String>,
    pub start: Option<f64>,
    pub end: Option<f64>,
    pub group: Option<String>,
    pub key: Option<KeyFrame>,
    pub extent: Extent,
}

/// What a label row's `start` and `end` stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Extent {
    /// A stretch in seconds, under the headings `start` and `end`. It may make an exception to an earlier row's.
    #[default]
    Seconds,
    /// A stretch in seconds under other headings. It may not overlap one of another class.
    DistinctSeconds,
    /// A stretch, as the numbers of its first and last frame.
    Frames,
    /// `start` is the time of one frame.
    FrameAtTime,
    /// `start` is the number of one frame.
    FrameByNumber,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn painting_splits_merges_and_clears() {
        let mut labels = Labels::whole("a");
        labels.paint(2.0, 4.0, Some("b"));
        labels.paint(4.0, 5.0, Some("b"));
        labels.paint(6.0, 7.0, None);
        let seen = [0.0, 2.0, 4.9, 5.0, 6.5, 7.0].map(|time| labels.at(time));
        assert_eq!(seen, [Some("a"), Some("b"), Some("b"), Some("a"), None, Some("a")]);
        assert_eq!(labels.spans.len(), 4);
    }

    #[test]
    fn filling_never_replaces_a_label() {
        let mut labels = Labels::default();
        labels.paint(0.3, 0.4, Some("by hand"));
        labels.paint(0.9, 1.2, Some("by hand"));
        labels.fill(0.0, 1.0, "proposed");
        let seen = [0.0, 0.3, 0.4, 0.9, 1.1, 1.2].map(|time| labels.at(time));
        assert_eq!(seen, [Some("proposed"), Some("by hand"), Some("proposed"), Some("by hand"), Some("by hand"), None]);
    }
}
