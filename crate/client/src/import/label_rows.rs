//! Matches a label table's rows to the files that were dropped.

use std::collections::{BTreeMap, HashMap, HashSet};

use emberlens_protocol::{Error, FileFinder, LabelRow, SourceInfo};

use crate::import::label_spans::spans;

/// Counts of rows, and what in them is ambiguous.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowOutcome {
    pub matched: u32,
    pub absent: u32,
    pub problems: Vec<Error>,
}

/// A row names a file by the end of its path, with or without the extension. The table replaces the labels of every
/// file that it labels, unless its rows for that file contradict each other.
pub fn apply_rows<'a>(rows: &[LabelRow], sources: impl Iterator<Item = &'a mut SourceInfo>) -> RowOutcome {
    let mut sources: Vec<_> = sources.collect();
    let finder = FileFinder::new(sources.iter().map(|source| source.name.clone()).collect());
    let mut outcome = RowOutcome::default();
    let (mut cleared, mut groups) = (HashSet::new(), HashMap::new());
    let mut labelling: BTreeMap<usize, Vec<&LabelRow>> = BTreeMap::new();
    for row in rows {
        match finder.find(&row.file)[..] {
            [] => outcome.absent += 1,
            [index] => {
                outcome.matched += 1;
                let labels = &mut sources[index].labels;
                if row.label.is_some() {
                    labelling.entry(index).or_default().push(row);
                }
                if let Some(key) = &row.key {
                    if cleared.insert(index) {
                        labels.keys.clear();
                    }
                    labels.keys.retain(|held| (&held.spot, held.frame) != (&key.spot, key.frame));
                    labels.keys.push(key.clone());
                }
                if let Some(group) = &row.group {
                    labels.group = Some(group.clone());
                    if *groups.entry(index).or_insert(group) != group {
                        outcome.problems.push(Error::ConflictingGroups { file: row.file.clone() });
                    }
                }
            }
            _ => outcome.problems.push(Error::AmbiguousFile { name: row.file.clone() }),
        }
    }
    for (index, rows) in labelling {
        match spans(&rows, sources[index]) {
            Ok(spans) => sources[index].labels.spans = spans,
            Err(contradiction) => outcome.problems.push(contradiction),
        }
    }
    outcome.problems.dedup();
    outcome
}

#[cfg(test)]
pub(crate) mod tests {
    use emberlens_protocol::{Labels, example};

    use super::*;

    pub fn source(name: &str) -> SourceInfo {
        SourceInfo {
            name: name.into(),
            digest: 0,
            width: 1,
            height: 1,
            duration: Some(10.0),
            start: 0.0,
            sampling: example::SAMPLING,
            frames: Vec::new(),
            labels: Labels::whole("folder"),
            simulated: false,
        }
    }

    fn row(file: &str, start: Option<f64>) -> LabelRow {
        LabelRow { file: file.into(), label: Some("back".into()), start, ..LabelRow::default() }
    }

    #[test]
    fn rows_find_files_however_the_path_is_written() {
        for written in ["a.mp4", "A.MP4", "a", "day1/a.mp4", "./day1/a.mp4", r"C:\plant\clips\day1\a.mp4"] {
            let mut sources = [source("clips/day1/a.mp4"), source("clips/day1/b.mp4")];
            let outcome = apply_rows(&[row(written, Some(4.0))], sources.iter_mut());
            assert_eq!(outcome.matched, 1, "{written}");
            assert_eq!([sources[0].labels.at(1.0), sources[0].labels.at(5.0)], [None, Some("back")]);
            assert_eq!(sources[1].labels.at(5.0), Some("folder"));
        }
    }

    #[test]
    fn a_row_finds_a_file_that_macos_named() {
        assert_eq!(apply_rows(&[row("écran.mp4", None)], [source("e\u{301}cran.mp4")].iter_mut()).matched, 1);
    }

    #[test]
    fn a_file_in_two_groups_is_a_problem() {
        let rows = ["one", "two"].map(|group| LabelRow { group: Some(group.into()), ..row("a.mp4", None) });
        let outcome = apply_rows(&rows, [source("a.mp4")].iter_mut());
        assert_eq!(outcome.problems, [Error::ConflictingGroups { file: "a.mp4".into() }]);
    }

    #[test]
    fn absent_and_ambiguous_rows_change_nothing() {
        let mut sources = [source("day1/a.mp4"), source("day2/a.mp4")];
        let outcome = apply_rows(&[row("a.mp4", None), row("day3/a.mp4", None)], sources.iter_mut());
        let problems = vec![Error::AmbiguousFile { name: "a.mp4".into() }];
        assert_eq!(outcome, RowOutcome { matched: 0, absent: 1, problems });
        assert!(sources.iter().all(|source| source.labels.at(0.0) == Some("folder")));
    }
}
