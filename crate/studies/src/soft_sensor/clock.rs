//! When pictures were taken, and which rows of a log go with them.

use emberlens_protocol::{Error, Result, sensor};
use emberlens_tables::{Table, usual_step};
use jiff::civil::{DateTime, date};

use super::frames::Frames;

/// The first run of digits that reads as a date and a time, however they are punctuated: `cam1_20250301_104500.mp4`.
fn stamp(name: &str) -> Option<f64> {
    let runs: Vec<&str> = name.split(|letter: char| !letter.is_ascii_digit()).filter(|run| !run.is_empty()).collect();
    (0..runs.len()).find_map(|first| {
        let digits = runs[first..].concat();
        let time = DateTime::strptime("%Y%m%d%H%M%S", digits.get(..14)?).ok()?;
        let is_date = (1990..2100).contains(&time.year()) && runs[first].len() >= 4;
        is_date.then(|| time.duration_since(date(1970, 1, 1).into()).as_secs_f64())
    })
}

/// Each frame's time.
pub struct Clock {
    pub times: Vec<f64>,
    /// Whether they are dates. If not, they count from the first frame, with one video straight after another.
    pub is_dated: bool,
}

impl Clock {
    /// A capture's time is in the table that names it, or else in its name.
    pub fn of(images: &Frames, table: Option<&Table>) -> Result<Self> {
        let listed = table.and_then(Table::local_times);
        let dates = Vec::from_iter(images.captures.iter().map(|capture| {
            let in_table = capture.rows.iter().find_map(|&row| Some(listed?[row]).filter(|time| time.is_finite()));
            in_table.or_else(|| stamp(&images.sources[capture.sources[0]].name))
        }));
        let (is_dated, mut starts, mut end) = (dates.iter().all(Option::is_some), Vec::new(), 0.0);
        for (capture, date) in images.captures.iter().zip(dates) {
            let source = &images.sources[capture.sources[0]];
            if date.is_none() && source.duration.is_none() {
                return Err(Error::Sensor(sensor::Error::NoClock { file: source.name.clone() }));
            }
            starts.push(date.filter(|_| is_dated).unwrap_or(end));
            end += source.duration.unwrap_or(0.0);
        }
        Ok(Self {
            times: images.list.iter().map(|&image| starts[image.capture] + images.seconds(image)).collect(),
            is_dated,
        })
    }

    pub fn first(&self) -> f64 {
        self.times.iter().copied().fold(f64::INFINITY, f64::min)
    }
}

/// Some rows of a log, by time.
pub struct Timeline {
    pub times: Vec<f64>,
    pub rows: Vec<usize>,
    pub step: f64,
}

impl Timeline {
    /// `None` for a table without times.
    pub fn new(table: &Table, rows: impl Iterator<Item = usize>) -> Option<Self> {
        let all = table.local_times()?;
        let (times, rows): (Vec<f64>, _) = rows.map(|row| (all[row], row)).filter(|(time, _)| time.is_finite()).unzip();
        Some(Self { step: usual_step(times.iter().copied())?, times, rows })
    }

    /// The last row that had been written by then, unless it is stale.
    pub fn latest(&self, time: f64) -> Option<usize> {
        let index = self.times.partition_point(|&own| own <= time + 1e-3).checked_sub(1)?;
        (time - self.times[index] <= 6.0 * self.step).then(|| self.rows[index])
    }

    pub fn nearest(&self, time: f64) -> Option<usize> {
        let after = self.times.partition_point(|&own| own < time);
        let distance = |index: &usize| (self.times[*index] - time).abs();
        let beside = after.saturating_sub(1)..self.times.len().min(after + 1);
        let index = beside.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        (distance(&index) <= 3.0 * self.step).then(|| self.rows[index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_from_a_name() {
        assert_eq!(stamp("cam 12/ch01_20240229_104500.mp4"), Some(1_709_203_500.0));
        assert_eq!(stamp("2025-03-01 00.00.07.png"), Some(1_740_787_207.0));
        assert_eq!(stamp("20250230_104500.mp4"), None);
        assert_eq!(stamp("flame-2025-0001.mp4"), None);
    }
}
