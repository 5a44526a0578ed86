//! A plot's axis: its range and its ticks.

use crate::text;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Scale {
    #[default]
    Linear,
    /// Ticks at whole numbers only.
    Count,
    /// For values above 0.
    Log,
    /// Seconds since 1970.
    Time,
}

#[derive(Clone, Default)]
pub struct Axis {
    pub title: String,
    pub scale: Scale,
    /// Values that it spans whatever the data.
    pub spanning: Vec<f64>,
}

impl Axis {
    pub fn new(title: impl Into<String>, scale: Scale) -> Self {
        Self { title: title.into(), scale, spanning: Vec::new() }
    }

    pub fn spanning(self, values: impl IntoIterator<Item = f64>) -> Self {
        Self { spanning: values.into_iter().collect(), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AxisRange {
    scale: Scale,
    low: f64,
    high: f64,
}

impl AxisRange {
    pub(super) fn new(axis: &Axis, values: impl Iterator<Item = f64>) -> Self {
        let scale = axis.scale;
        let values = values.chain(axis.spanning.iter().copied()).map(|value| warp(scale, value));
        let bounds = (f64::MAX, f64::MIN);
        match values
            .filter(|value| value.is_finite())
            .fold(bounds, |(low, high), value| (value.min(low), value.max(high)))
        {
            (low, high) if low < high => Self { scale, low, high },
            (low, high) if low == high => Self { scale, low, high: low + f64::max(1.0, 1e-6 * low.abs()) },
            _ => Self { scale, low: 0.0, high: 1.0 },
        }
    }

    /// Widened to the ticks on either side.
    pub(super) fn rounded(self, ticks: f64) -> Self {
        let step = self.step(ticks);
        Self { low: (self.low / step + 1e-9).floor() * step, high: (self.high / step - 1e-9).ceil() * step, ..self }
    }

    /// From 0 at its low end to 1 at its high end.
    pub fn share(self, value: f64) -> f64 {
        (warp(self.scale, value) - self.low) / (self.high - self.low)
    }

    pub fn value(self, share: f64) -> f64 {
        let warped = self.low + share * (self.high - self.low);
        if self.scale == Scale::Log { 10f64.powf(warped) } else { warped }
    }

    fn step(self, ticks: f64) -> f64 {
        const SECONDS: [f64; 12] = [1., 5., 15., 60., 300., 900., 3600., 10_800., 21_600., 43_200., DAY, 2. * DAY];
        const DAY: f64 = 86_400.0;
        let round = |rough: f64| {
            let power = 10f64.powf(rough.log10().floor());
            power * [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= rough * (1.0 - 1e-9)).unwrap_or(10.0)
        };
        let rough = (self.high - self.low) / ticks;
        match self.scale {
            Scale::Time => SECONDS.into_iter().find(|&step| step >= rough).unwrap_or_else(|| DAY * round(rough / DAY)),
            Scale::Count | Scale::Log => round(rough).max(1.0),
            Scale::Linear => round(rough),
        }
    }

    /// About `count` values inside it, each with its label.
    pub(super) fn ticks(self, count: f64) -> Vec<(f64, String)> {
        let step = self.step(count);
        let slack = if self.scale == Scale::Log { 1.0 } else { 1e-9 };
        let multiples = (self.low / step - slack).ceil() as i64..=(self.high / step + 1e-9).floor() as i64;
        let values = multiples.map(|multiple| multiple as f64 * step);
        let decimals = |step: f64| (-step.log10() - 1e-9).ceil().max(0.0) as usize;
        match self.scale {
            Scale::Linear => values.map(|value| (value, format!("{value:.*}", decimals(step)))).collect(),
            Scale::Count => values.map(|value| (value, text::number(value as usize))).collect(),
            Scale::Time => values.map(|value| (value, text::moment(value, step, self.high - self.low))).collect(),
            Scale::Log => {
                let factors: &[f64] = if self.high - self.low < count / 3.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
                let values = values.flat_map(|power| factors.iter().map(move |factor| factor * 10f64.powf(power)));
                let inside = values.filter(|&value| (-1e-9..=1.0 + 1e-9).contains(&self.share(value)));
                inside.map(|value| (value, format!("{value:.*}", decimals(value)))).collect()
            }
        }
    }
}

fn warp(scale: Scale, value: f64) -> f64 {
    if scale == Scale::Log { value.log10() } else { value }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, values: [f64; 2], count: f64) -> Vec<String> {
        let extent = AxisRange::new(&Axis::new("", scale), values.into_iter());
        let extent = if scale == Scale::Linear { extent.rounded(count) } else { extent };
        extent.ticks(count).into_iter().map(|mark| mark.1).collect()
    }

    #[test]
    fn marks_are_round_and_inside() {
        assert_eq!(labels(Scale::Linear, [-0.13, 0.55], 4.0), ["-0.2", "0.0", "0.2", "0.4", "0.6"]);
        assert_eq!(labels(Scale::Linear, [0.0, 0.0], 2.0), ["0.0", "0.5", "1.0"]);
        assert_eq!(labels(Scale::Log, [0.004, 0.3], 7.0), ["0.005", "0.01", "0.02", "0.05", "0.1", "0.2"]);
        assert_eq!(labels(Scale::Count, [0.0, 2.0], 5.0), ["0", "1", "2"]);
    }
}
