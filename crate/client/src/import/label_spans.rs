//! Turns the label rows of one file into its stretches of time.

use emberlens_protocol::{Error, Extent, FrameInfo, LabelRow, Labels, Result, SourceInfo, Span, class_key};

/// Exported times have three decimals.
const ROUNDING_SECONDS: f64 = 1.5e-3;
/// The frame duration assumed for a video with one sampled frame, whose rate is unknown. It affects only frames that
/// were not sampled.
const DEFAULT_FRAME_SECONDS: f64 = 0.04;

/// Exact for a sampled frame, and in proportion between two.
fn time_of_frame(frames: &[FrameInfo], number: f64) -> f64 {
    let before = frames.partition_point(|frame| f64::from(frame.number) <= number).saturating_sub(1);
    let seconds_each = match frames.get(before.min(frames.len().saturating_sub(2))..) {
        Some([first, next, ..]) => (next.time - first.time) / f64::from(next.number - first.number),
        _ => DEFAULT_FRAME_SECONDS,
    };
    let (time, known) = frames.get(before).map_or((0.0, 0), |frame| (frame.time, frame.number));
    time + (number - f64::from(known)) * seconds_each
}

/// How a row's stretch ends.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Given,
    /// At the end of the file, or where the next such row starts.
    Open,
    /// A single frame's: after one sampling interval, or where the next frame's row starts.
    Frame,
    /// After its last frame, unless the next such row starts on that frame.
    LastFrame,
}

fn interval_of(row: &LabelRow, info: &SourceInfo) -> (f64, f64, End) {
    let (start, frames) = (row.start.unwrap_or(0.0), &info.frames);
    let time = match (row.extent, row.end) {
        (Extent::Seconds | Extent::DistinctSeconds, Some(end)) => return (start, end, End::Given),
        (Extent::Seconds | Extent::DistinctSeconds, None) => return (start, Labels::END, End::Open),
        // An image's frame or time tells where it was taken from.
        _ if info.duration.is_none() => return (0.0, Labels::END, End::Given),
        (Extent::Frames, Some(last)) => {
            return (time_of_frame(frames, start), time_of_frame(frames, last + 1.0), End::LastFrame);
        }
        (Extent::Frames, None) => return (time_of_frame(frames, start), Labels::END, End::Open),
        (Extent::FrameAtTime, _) => start,
        (Extent::FrameByNumber, _) => time_of_frame(frames, start),
    };
    let next = frames.partition_point(|frame| frame.time < time - ROUNDING_SECONDS);
    match frames.get(next).filter(|frame| frame.time <= time + ROUNDING_SECONDS) {
        Some(sampled) => (sampled.time, frames.get(next + 1).map_or(Labels::END, |frame| frame.time), End::Frame),
        // Such as the time of day at which it was recorded.
        None if Some(time) > info.duration => (0.0, Labels::END, End::Given),
        None => (time, time + info.sampling.interval, End::Frame),
    }
}

/// Rows that contradict each other are an error.
pub fn spans(rows: &[&LabelRow], info: &SourceInfo) -> Result<Vec<Span>> {
    if rows.iter().all(|row| row.extent == Extent::Seconds) { layered(rows, info) } else { distinct(rows, info) }
}

/// Later rows win where they overlap earlier ones, but none may be overruled whole.
fn layered(rows: &[&LabelRow], info: &SourceInfo) -> Result<Vec<Span>> {
    let intervals = || rows.iter().filter_map(|&row| Some((interval_of(row, info), row.label.as_ref()?, row)));
    let mut labels = Labels::default();
    intervals().for_each(|((start, end, _), label, _)| labels.paint(start, end, Some(label)));
    for ((start, end, _), label, row) in intervals() {
        let later = &labels.spans[labels.spans.partition_point(|span| span.end <= start)..];
        let is_kept =
            later.iter().take_while(|span| span.start < end).any(|span| class_key(&span.label) == class_key(label));
        if let Some(winner) = later.first().filter(|_| !is_kept) {
            let labels = [label.clone(), winner.label.clone()];
            return Err(Error::ConflictingLabels { file: row.file.clone(), labels, seconds: start });
        }
    }
    Ok(labels.spans)
}

/// No moment may have two classes.
fn distinct(rows: &[&LabelRow], info: &SourceInfo) -> Result<Vec<Span>> {
    let mut intervals =
        Vec::from_iter(rows.iter().filter_map(|&row| Some((interval_of(row, info), row.label.as_ref()?, row))));
    intervals.sort_by(|first, second| first.0.0.total_cmp(&second.0.0));
    let mut spans: Vec<Span> = Vec::new();
    for &((start, end, kind), label, row) in &intervals {
        let later = &intervals[intervals.partition_point(|other| other.0.0 <= start)..];
        let gives_way = |other: &LabelRow| kind != End::LastFrame || other.start == row.end;
        let next =
            later.iter().take_while(|other| kind != End::Given && other.0.0 < end).find(|other| other.0.2 == kind);
        let end = next.filter(|next| gives_way(next.2)).map_or(end, |next| next.0.0);
        match spans.last_mut() {
            Some(last) if start <= last.end && class_key(&last.label) == class_key(label) => {
                last.end = last.end.max(end)
            }
            Some(last) if start < last.end => {
                let labels = [last.label.clone(), label.clone()];
                return Err(Error::ConflictingLabels { file: row.file.clone(), labels, seconds: start });
            }
            _ => spans.push(Span { start, end, label: label.clone() }),
        }
    }
    Ok(spans)
}

#[cfg(test)]
mod tests {
    use emberlens_protocol::pick_frames;

    use super::*;
    use crate::import::label_rows::tests::source;

    /// The label of each sampled frame of three seconds at 29.97 frames a second, sampled twice a second.
    fn labelled(extent: Extent, rows: &[(Option<f64>, Option<f64>, &str)]) -> Result<String> {
        let mut info = SourceInfo { duration: Some(3.0), ..source("a.mp4") };
        info.sampling.interval = 0.5;
        info.frames = pick_frames(&Vec::from_iter((0..90).map(|frame| f64::from(frame) / 29.97)), 0.5);
        let row = |&(start, end, label): &(_, _, &str)| LabelRow {
            label: Some(label.into()),
            start,
            end,
            extent,
            ..LabelRow::default()
        };
        let rows = Vec::from_iter(rows.iter().map(row));
        info.labels.spans = spans(&Vec::from_iter(&rows), &info)?;
        Ok((0..info.frames.len()).map(|frame| info.label_of(frame).unwrap_or("-")).collect())
    }

    #[test]
    fn a_row_for_a_frame_labels_that_frame_alone() {
        let exported =
            [(0.0, "a"), (0.501, "b"), (1.502, "a"), (2.503, "b")].map(|(time, label)| (Some(time), None, label));
        assert_eq!(labelled(Extent::FrameAtTime, &exported).unwrap(), "ab-a-b");
        let every_frame =
            Vec::from_iter((0..90).map(|frame| (Some(frame.into()), None, if frame < 31 { "a" } else { "b" })));
        assert_eq!(labelled(Extent::FrameByNumber, &every_frame).unwrap(), "aaabbb");
        assert_eq!(labelled(Extent::FrameAtTime, &[(Some(37_800.0), None, "a")]).unwrap(), "aaaaaa");
    }

    #[test]
    fn stretches_may_touch_come_in_any_order_and_run_until_the_next() {
        assert_eq!(
            labelled(Extent::DistinctSeconds, &[(Some(1.0), Some(2.0), "b"), (None, Some(1.0), "a")]).unwrap(),
            "aabb--"
        );
        assert_eq!(
            labelled(Extent::DistinctSeconds, &[(Some(2.0), None, "b"), (Some(0.0), None, "a")]).unwrap(),
            "aaaabb"
        );
        assert_eq!(
            labelled(Extent::DistinctSeconds, &[(None, None, "a"), (Some(1.0), Some(2.0), "A ")]).unwrap(),
            "aaaaaa"
        );
        let frames = |last: f64| [(Some(0.0), Some(last), "a"), (Some(30.0), Some(45.0), "b")];
        assert_eq!([29.0, 30.0].map(|last| labelled(Extent::Frames, &frames(last)).unwrap()), ["aabb--"; 2]);
    }

    #[test]
    fn under_start_and_end_a_later_row_makes_an_exception_to_an_earlier_one() {
        assert_eq!(labelled(Extent::Seconds, &[(None, None, "a"), (Some(1.0), Some(2.0), "b")]).unwrap(), "aabbaa");
        assert_eq!(labelled(Extent::Seconds, &[(None, Some(2.0), "a"), (Some(1.0), None, "b")]).unwrap(), "aabbbb");
    }

    #[test]
    fn rows_that_contradict_each_other_are_an_error() {
        let contradictions = [
            (Extent::Seconds, [(None, None, "a"), (None, None, "b")], 0.0),
            (Extent::Seconds, [(Some(1.0), Some(2.0), "a"), (Some(0.5), Some(2.0), "b")], 1.0),
            (Extent::DistinctSeconds, [(None, Some(2.0), "a"), (Some(1.0), None, "b")], 1.0),
            (Extent::FrameAtTime, [(Some(0.7), None, "a"), (Some(0.7), None, "b")], 0.7),
            (Extent::Frames, [(Some(0.0), Some(40.0), "a"), (Some(30.0), Some(45.0), "b")], 30.0 / 29.97),
        ];
        for (extent, rows, seconds) in contradictions {
            let labels = ["a".into(), "b".into()];
            assert_eq!(labelled(extent, &rows), Err(Error::ConflictingLabels { file: String::new(), labels, seconds }));
        }
    }
}
