//! From a target column to classes: its own values, or a concentration cut at limits.

use emberlens_protocol::risk::{self, Levels, Settings};
use emberlens_protocol::{Error, Result, class_key, limits};
use emberlens_tables::{Selection, Values};

/// Whole numbers with no more distinct values than this, each seen twice on average, name classes.
const MAX_NUMBERED_CLASSES: usize = 12;
/// A concentration is cut into fewer than five levels where they would have fewer rows than this.
const ROWS_PER_LEVEL: usize = 6;

/// Names that have an order, from low to high.
const RANKS: [&[&str]; 7] = [
    &["very low", "lowest", "极低", "很低"],
    &["low", "normal", "ok", "safe", "good", "no", "false", "pass", "green", "低", "正常", "低风险"],
    &["lower", "medium low", "较低", "较低风险"],
    &["medium", "moderate", "mid", "warning", "yellow", "amber", "中", "中等", "中风险"],
    &["higher", "medium high", "elevated", "较高", "较高风险"],
    &["high", "alarm", "abnormal", "yes", "true", "fail", "red", "高", "超标", "高风险"],
    &["very high", "highest", "critical", "severe", "极高", "很高"],
];

pub fn sorted_values(selection: &Selection) -> Vec<f64> {
    let Some(numbers) = selection.table.columns[selection.target].numbers() else { return Vec::new() };
    let mut values: Vec<f64> = selection.usable.iter().map(|&row| numbers[row]).collect();
    values.sort_by(f64::total_cmp);
    values
}

/// The roundest number above `low` and not above `high`.
fn round_between(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    let rounded = (0..16).filter_map(|digits| format!("{middle:.digits$e}").parse().ok());
    rounded.into_iter().find(|&limit| low < limit && limit <= high).unwrap_or(high)
}

/// Round values near the quantiles that give `count` levels. One above which there is no value is `None`.
fn quantile_limits(sorted: &[f64], count: usize) -> Vec<Option<f64>> {
    let slack = sorted.len() / (20 * count);
    let limit = |level: usize| {
        let rank = (level * sorted.len() / count).max(1);
        let low = sorted[rank - 1 - slack];
        let high = sorted.get(rank + slack..)?.iter().find(|&&high| high > low);
        high.map(|&high| round_between(low, high))
    };
    (1..count).map(limit).collect()
}

fn usual_count(rows: usize) -> usize {
    (rows / ROWS_PER_LEVEL).clamp(2, 5)
}

fn usual_limits(sorted: &[f64]) -> Vec<f64> {
    quantile_limits(sorted, usual_count(sorted.len())).into_iter().flatten().collect()
}

/// Limits that nobody typed, as quantiles. A fold takes their values from its own training rows.
pub struct Quantiles {
    count: usize,
    /// Which of the quantiles each limit is.
    places: Vec<usize>,
}

impl Quantiles {
    pub fn of(selection: &Selection, levels: &Levels, settings: &Settings) -> Option<Self> {
        (settings.limits.is_none() && !levels.limits.is_empty()).then_some(())?;
        let count = usual_count(selection.usable.len());
        let all = quantile_limits(&sorted_values(selection), count);
        let places = levels.limits.iter().map(|&limit| all.iter().position(|&own| own == Some(limit)));
        Some(Self { count, places: places.collect::<Option<_>>()? })
    }

    /// The level of each value, under the limits that the training values give.
    pub fn levels(&self, values: &[f64], train: &[usize]) -> Vec<u32> {
        let mut sorted = Vec::from_iter(train.iter().map(|&sample| values[sample]));
        sorted.sort_by(f64::total_cmp);
        let limits = quantile_limits(&sorted, self.count);
        let level = |&value: &f64| {
            self.places.iter().filter(|&&place| limits[place].is_some_and(|limit| limit <= value)).count()
        };
        values.iter().map(|value| level(value) as u32).collect()
    }
}

fn level_names(count: usize) -> Vec<String> {
    let names: &[&str] = match count {
        2 => &["low", "high"],
        3 => &["low", "medium", "high"],
        4 => &["low", "medium", "high", "very high"],
        5 => &["very low", "low", "medium", "high", "very high"],
        _ => return (1..=count).map(|level| format!("level {level}")).collect(),
    };
    names.iter().map(|&name| name.into()).collect()
}

/// The levels, and each usable row's.
pub fn cut(selection: &Selection, settings: &Settings) -> Result<(Levels, Vec<u32>)> {
    let column = &selection.table.columns[selection.target];
    let usable = selection.usable.iter();
    let mut limits = Vec::new();
    let (classes, of, is_ranked): (Vec<String>, Vec<u32>, bool) = match &column.values {
        _ if selection.usable.is_empty() => return Err(Error::Risk(risk::Error::TooFewRows { rows: 0 })),
        Values::Numbers(numbers) => {
            let sorted = sorted_values(selection);
            let mut distinct = sorted.clone();
            distinct.dedup();
            let names_classes = distinct.len() <= MAX_NUMBERED_CLASSES.min(sorted.len() / 2).max(1)
                && distinct.iter().all(|value| value.fract() == 0.0 || distinct.len() <= 2);
            let (classes, cuts) = if names_classes && settings.limits.is_none() {
                (distinct.iter().map(f64::to_string).collect(), distinct[1..].to_vec())
            } else {
                limits = settings.limits.clone().unwrap_or_else(|| usual_limits(&sorted));
                limits.sort_by(f64::total_cmp);
                limits.dedup();
                (level_names(limits.len() + 1), limits.clone())
            };
            (classes, usable.map(|&row| cuts.partition_point(|&cut| cut <= numbers[row]) as u32).collect(), true)
        }
        Values::Text { names, codes } => {
            let mut used: Vec<u32> = usable.clone().map(|&row| codes[row]).collect();
            used.sort_unstable();
            used.dedup();
            if used.len() > limits::CLASSES {
                let (target, classes) = (column.name.clone(), used.len() as u32);
                return Err(Error::Risk(risk::Error::TooManyLevels { target, classes }));
            }
            let key = |code: u32| class_key(&names[code as usize].replace(['_', '-'], " "));
            let rank = |code: u32| RANKS.iter().position(|rank| rank.contains(&key(code).trim_end_matches(" risk")));
            let is_ranked = used.iter().all(|&code| rank(code).is_some());
            used.sort_by_key(|&code| (rank(code).filter(|_| is_ranked), key(code)));
            let class = |&row: &usize| used.iter().position(|&code| code == codes[row]).unwrap_or(0) as u32;
            (used.iter().map(|&code| names[code as usize].clone()).collect(), usable.map(class).collect(), is_ranked)
        }
        Values::Times(_) => return Err(Error::Risk(risk::Error::TooFewLevels { target: column.name.clone() })),
    };
    let mut counts = vec![0; classes.len()];
    of.iter().for_each(|&class| counts[class as usize] += 1);
    // Among classes with no order, the rarest is the likeliest to be the one that matters.
    let seen = (0..classes.len()).rev().filter(|&class| counts[class] > 0);
    let usual = seen.min_by_key(|&class| if is_ranked { 0 } else { counts[class] }).unwrap_or(0);
    let highest = match &settings.highest {
        Some(name) => (classes.iter().position(|class| class_key(class) == class_key(name)))
            .ok_or_else(|| Error::UnknownClass { class: name.clone(), classes: classes.clone() })?,
        None => usual,
    };
    Ok((Levels { classes, counts, limits, highest: highest as u32 }, of))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_are_round_and_leave_no_level_empty() {
        assert_eq!(usual_limits(&Vec::from_iter((1..=100).map(|rank| f64::from(rank) * 0.0101))), [0.2, 0.4, 0.6, 0.8]);
        // Most results lie at the detection limit.
        let mut limits = usual_limits(&[vec![0.005; 24], vec![0.02, 0.03, 0.04, 0.1, 0.2, 0.4]].concat());
        limits.dedup();
        assert_eq!(limits, [0.01]);
    }

    #[test]
    fn held_out_values_do_not_move_the_limits() {
        let (quantiles, train) = (Quantiles { count: 2, places: vec![0] }, [0, 1, 2, 3]);
        assert_eq!(quantiles.levels(&[1.0, 2.0, 3.0, 4.0, 50.0, 60.0, 70.0, 80.0], &train), [0, 0, 1, 1, 1, 1, 1, 1]);
    }
}
