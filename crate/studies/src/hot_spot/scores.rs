//! The paper's scores and ours, from the held-out frames.

use emberlens_protocol::TestScore;
use emberlens_protocol::spot::{Scores, Tested, Trace};

use super::alarm::Alarm;
use crate::evaluation::classification::{self, Prediction};

fn with_alarms(trace: &Trace, threshold: f64) -> Vec<(&Tested, bool)> {
    let mut alarm = Alarm::new(threshold);
    trace.frames.iter().map(|frame| (frame, alarm.sounds(frame.time.into(), frame.score))).collect()
}

pub fn scores(traces: &[Trace], threshold: f64) -> Scores {
    let (mut scores, mut counts) = (Scores::default(), [[0_u32; 2]; 2]);
    let (mut false_starts, mut normal_seconds) = (0.0, 0.0);
    for frames in traces.iter().map(|trace| with_alarms(trace, threshold)) {
        frames.iter().for_each(|(frame, alarm)| counts[usize::from(frame.abnormal)][usize::from(*alarm)] += 1);
        false_starts += f64::from(frames.first().is_some_and(|(frame, alarm)| *alarm && !frame.abnormal));
        for [(earlier, before), (frame, alarm)] in frames.array_windows().filter(|[_, (frame, _)]| !frame.abnormal) {
            false_starts += f64::from(*alarm && !before);
            normal_seconds += f64::from(frame.time - earlier.time) / f64::from(frame.frame - earlier.frame);
        }
        for stretch in
            frames.chunk_by(|first, next| first.0.abnormal == next.0.abnormal).filter(|run| run[0].0.abnormal)
        {
            let Some((first, _)) = stretch.iter().find(|(_, alarm)| *alarm) else {
                scores.unnoticed += 1;
                continue;
            };
            scores.delay_frames = scores.delay_frames.max(Some(first.frame - stretch[0].0.frame));
            scores.delay_seconds =
                Some(f64::from(first.time - stretch[0].0.time).max(scores.delay_seconds.unwrap_or(0.0)));
        }
    }
    let [[quiet, false_alarms], [missed, caught]] = counts.map(|counts| counts.map(f64::from));
    let frames = (quiet + false_alarms + missed + caught).max(1.0);
    Scores {
        frames: frames as u32,
        right: (quiet + caught) / frames,
        missed: missed / frames,
        false_alarms: false_alarms / frames,
        recall: (caught + missed > 0.0).then(|| caught / (caught + missed)),
        false_an_hour: (normal_seconds > 0.0).then(|| 3600.0 * false_starts / normal_seconds),
        ..scores
    }
}

/// Each video counts as one draw.
pub fn test_score(traces: &[Trace], threshold: f64) -> TestScore {
    let videos = traces.iter().enumerate();
    let frames =
        videos.flat_map(|(unit, trace)| with_alarms(trace, threshold).into_iter().map(move |frame| (unit, frame)));
    let predictions = frames.enumerate().map(|(sample, (unit, (frame, alarm)))| Prediction {
        sample,
        unit,
        truth: frame.abnormal.into(),
        predicted: alarm.into(),
        nearest_in_time: None,
    });
    classification::score(&Vec::from_iter(predictions))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_are_shares_of_all_frames() {
        let tested = |frame: u32| {
            let score = f32::from(frame == 2 || frame >= 7);
            Tested { frame, time: frame as f32 / 2.0, score, abnormal: frame >= 5 }
        };
        let found = scores(&[Trace { file: String::new(), frames: (0..10).map(tested).collect() }], 0.5);
        assert_eq!([found.right, found.missed, found.false_alarms], [0.7, 0.2, 0.1]);
        assert_eq!((found.recall, found.delay_frames, found.delay_seconds), (Some(0.6), Some(2), Some(1.0)));
        assert_eq!(found.false_an_hour, Some(1800.0));
    }
}
