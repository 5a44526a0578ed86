//! Dates and times of day, in the orders and spellings that control systems export.

use emberlens_protocol::DateOrder;
use jiff::civil::Date;

use crate::statistics::{median, range, steps};
use crate::table::DAY;

const MONTHS: [&str; 12] = [
    "january januar janvier enero",
    "february februar febrero",
    "march mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli julio",
    "august agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember diciembre",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// Seconds since 1970 under each order of day and month; NaN under an order that gives no date.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub day_first: f64,
    pub month_first: f64,
    /// Without one, the seconds are since midnight.
    pub has_date: bool,
    /// The seconds by which the time, which stays as written, is ahead of UTC.
    pub zone: Option<f32>,
}

/// The parts of a date and time, collected from left to right.
#[derive(Default)]
struct Parts {
    /// The numbers of the date, with their counts of digits.
    numbers: [(u32, usize); 3],
    count: usize,
    month: Option<u32>,

    clock: Option<f64>,
    is_afternoon: Option<bool>,
    zone: Option<f64>,
}

fn digits(rest: &mut &[u8]) -> Option<(u32, usize)> {
    let count = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (number, later) = rest.split_at(count);
    *rest = later;
    (count > 0).then(|| (number.iter().take(9).fold(0, |sum, byte| 10 * sum + u32::from(byte - b'0')), count))
}

/// The digits after one of `marks`, if they come next.
fn after(rest: &mut &[u8], marks: &[u8]) -> Option<(u32, usize)> {
    let mut later = rest.split_first().filter(|(mark, _)| marks.contains(mark))?.1;
    digits(&mut later).inspect(|_| *rest = later)
}

fn clock(hour: u32, minute: u32, second: u32) -> Option<f64> {
    (hour <= 24 && minute < 60 && second <= 60).then(|| f64::from(3600 * hour + 60 * minute + second))
}

fn midnight(year: u32, month: u32, day: u32) -> Option<f64> {
    let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    (1800..2300).contains(&year).then(|| date.duration_since(Date::constant(1970, 1, 1)).as_secs() as f64)
}

impl Parts {
    fn number(&mut self, rest: &mut &[u8]) -> Option<()> {
        let (number, length) = digits(rest)?;
        if self.clock.is_none()
            && let Some((minute, _)) = after(rest, b":")
        {
            let second = after(rest, b":").map_or(0, |(second, _)| second);
            let fraction = after(rest, b".,:").map(|(part, length)| f64::from(part) / 10f64.powi(length.min(9) as i32));
            self.clock = Some(clock(number, minute, second)? + fraction.unwrap_or(0.0));
        } else if self.count == 0 && length == 8 {
            (self.numbers, self.count) = ([(number / 10_000, 4), (number / 100 % 100, 2), (number % 100, 2)], 3);
        } else if self.count == 3 && length == 6 && self.clock.is_none() {
            self.clock = Some(clock(number / 10_000, number / 100 % 100, number % 100)?);
        } else {
            *self.numbers.get_mut(self.count)? = (number, length);
            self.count += 1;
        }
        Some(())
    }

    fn word(&mut self, word: &[u8]) -> Option<()> {
        let is = |other: &str| word.eq_ignore_ascii_case(other.as_bytes());
        let abbreviates =
            |names: &str| word.len() >= 3 && names.split(' ').any(|name| name.get(..word.len()).is_some_and(is));
        if ["z", "utc", "gmt"].into_iter().any(is) {
            self.zone.get_or_insert(0.0);
        } else if ["t", "st", "nd", "rd", "th", "年", "月", "日"].into_iter().any(is) {
        } else if ["am", "pm", "上午", "下午"].into_iter().any(is) {
            self.is_afternoon = Some(is("pm") || is("下午"));
        } else if let Some(month) = MONTHS.into_iter().position(abbreviates) {
            self.month = Some(month as u32 + 1);
        } else {
            // A zone's name, such as `CEST`, leaves the time as it is written.
            let is_zone = self.clock.is_some() && (3..=4).contains(&word.len()) && word.ends_with(b"T");
            (is_zone || abbreviates(WEEKDAYS)).then_some(())?;
        }
        Some(())
    }

    fn zone(&mut self, rest: &mut &[u8]) -> Option<()> {
        let sign = if rest.starts_with(b"-") { -1.0 } else { 1.0 };
        let (hours, minutes) = match after(rest, b"+-")? {
            (both, 4) => (both / 100, both % 100),
            (hours, _) => (hours, after(rest, b":").map_or(0, |(minutes, _)| minutes)),
        };
        self.zone = Some(sign * clock(hours, minutes, 0)?);
        Some(())
    }

    fn is_whole(&self) -> bool {
        self.clock.is_some() && self.count + usize::from(self.month.is_some()) == 3
    }

    /// With the day first, and with the month first.
    fn dates(&self) -> Option<(Option<f64>, Option<f64>)> {
        let year = |(year, length)| match length {
            2 => Some(year + if year < 70 { 2000 } else { 1900 }),
            4 => Some(year),
            _ => None,
        };
        let date = match (self.month, &self.numbers[..self.count]) {
            (None, []) => self.clock.map(|_| 0.0),
            (None, &[(year, 4), (month, _), (day, _)]) | (Some(month), &[(year, 4), (day, _)]) => {
                midnight(year, month, day)
            }
            (Some(month), &[(day, _), last]) => midnight(year(last)?, month, day),
            (None, &[(first, _), (second, _), last]) => {
                let year = year(last)?;
                return Some((midnight(year, second, first), midnight(year, first, second)));
            }
            _ => None,
        };
        Some((date, date))
    }
}

pub fn parse(cell: &[u8]) -> Option<Stamp> {
    let (mut parts, mut rest) = (Parts::default(), cell.trim_ascii());
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    while let Some(byte) = rest.first() {
        match byte {
            b'0'..=b'9' => parts.number(&mut rest)?,
            b'+' | b'-' if parts.is_whole() => parts.zone(&mut rest)?,
            b' ' | b'-' | b'/' | b'.' | b',' | b'_' | b'\'' => rest = &rest[1..],
            _ if is_letter(byte) => {
                let (word, later) = rest.split_at(rest.iter().take_while(|byte| is_letter(byte)).count());
                // Newer systems put a space that does not break before AM and PM.
                parts.word(str::from_utf8(word).ok()?.trim().as_bytes())?;
                rest = later;
            }
            _ => return None,
        }
    }
    let clock = parts.clock.unwrap_or(0.0);
    let clock = parts.is_afternoon.map_or(clock, |late| clock % (DAY / 2.0) + if late { DAY / 2.0 } else { 0.0 });
    let (day_first, month_first) = parts.dates().filter(|dates| *dates != (None, None))?;
    let seconds = |date: Option<f64>| date.map_or(f64::NAN, |date| date + clock);
    Some(Stamp {
        day_first: seconds(day_first),
        month_first: seconds(month_first),
        has_date: parts.count > 0,
        zone: parts.zone.map(|zone| zone as f32),
    })
}

/// A time written as one number: Excel's days, `20210131`, `20210131063000`, or seconds or milliseconds since 1970.
pub fn from_number(number: f64) -> Option<f64> {
    let packed = |date: f64| midnight(date as u32 / 10_000, date as u32 / 100 % 100, date as u32 % 100);
    match number {
        25_569.0..73_000.0 => Some(((number - 25_569.0) * DAY).round()),
        19e6..21e6 => packed(number),
        5e8..4e9 => Some(number),
        5e11..4e12 => Some(number / 1000.0),
        19e12..21e12 => {
            let time = (number % 1e6) as u32;
            Some(packed(number / 1e6)? + clock(time / 10_000, time / 100 % 100, time % 100)?)
        }
        _ => None,
    }
}

/// The order under which the steps are regular, if the other breaks them with month-long gaps.
pub fn order_by_steps(day_first: &[f64], month_first: &[f64]) -> Option<DateOrder> {
    let gaps = |times: &[f64]| {
        let steps = steps(times);
        let (longest, usual) = (range(steps.iter().copied())?.1, median(steps.iter().copied())?);
        let is_regular = steps.len() >= 4 && (longest <= 4.0 * usual || (usual < DAY && longest <= 4.0 * DAY));
        Some((longest / usual, is_regular))
    };
    match (gaps(day_first)?, gaps(month_first)?) {
        ((own, true), (other, false)) if other >= 5.0 * own => Some(DateOrder::DayFirst),
        ((other, false), (own, true)) if other >= 5.0 * own => Some(DateOrder::MonthFirst),
        _ => None,
    }
}
