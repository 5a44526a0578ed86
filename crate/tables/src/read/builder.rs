//! Gathers one column's cells under a plan, and the evidence for a better one.

use std::collections::HashMap;

use emberlens_protocol::{ColumnKind, Decimal};

use super::cell::{Look, is_absent, look, trimmed, unguarded};
use super::number::{self, Limit, Mark};
use super::time;
use crate::summary::commonest;
use crate::table::{Column, Dictionary, MISSING, Values};

/// The distinct words that are counted in a column of numbers or times, and those of them that are shown.
const JUNK_WORDS: (usize, usize) = (200, 8);
/// The spellings whose code is remembered, which spares a column of few categories all work on strings.
const SPELLINGS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Plan {
    pub kind: ColumnKind,
    pub decimal: Decimal,
}

/// A cell to quote when asking the user, with its line.
pub type Example = Option<(u32, String)>;

pub struct Builder {
    pub plan: Plan,
    /// Numbers, or times with the day first.
    pub values: Vec<f64>,
    /// Times with the month first.
    pub month_first: Vec<f64>,
    codes: Vec<u32>,
    dictionary: Dictionary,
    spellings: HashMap<Vec<u8>, (u32, Look)>,
    junk: HashMap<String, (u32, Look)>,
    /// Counts of the numbers by [`Mark`], and of the other cells by [`Look`].
    marks: [usize; 5],
    looks: [usize; 5],
    /// The first that a cell carried. A cell with another is missing, since it cannot be compared.
    unit: Option<String>,
    pub doubtful: Example,
    pub has_dates: bool,
    pub below_limit: usize,
    pub above_limit: usize,
}

impl Builder {
    pub fn new(plan: Plan, rows: usize) -> Builder {
        let room = |is_used: bool| if is_used { rows } else { 0 };
        Builder {
            plan,
            values: Vec::with_capacity(room(plan.kind != ColumnKind::Text)),
            month_first: Vec::with_capacity(room(plan.kind == ColumnKind::Time)),
            codes: Vec::with_capacity(room(plan.kind == ColumnKind::Text)),
            dictionary: Dictionary::default(),
            spellings: HashMap::new(),
            junk: HashMap::new(),
            marks: [0; 5],
            looks: [0; 5],
            unit: None,
            doubtful: None,
            has_dates: false,
            below_limit: 0,
            above_limit: 0,
        }
    }

    #[inline]
    pub fn push(&mut self, cell: &[u8], line: u32) {
        match self.plan.kind {
            ColumnKind::Number => {
                let value = match number::plain(cell, self.plan.decimal) {
                    Some(number) => self.counted(number, cell, line),
                    None => self.unusual_number(cell, line),
                };
                grow(&mut self.values, value);
            }
            ColumnKind::Time => self.push_time(cell, line),
            ColumnKind::Text => self.push_text(cell),
        }
    }

    #[inline]
    fn counted(&mut self, (value, mark): (f64, Mark), cell: &[u8], line: u32) -> f64 {
        self.marks[mark as usize] += 1;
        if self.doubtful.is_none() && matches!(mark, Mark::DoubtfulPoint | Mark::DoubtfulComma) {
            self.doubtful = example(cell, line);
        }
        value
    }

    fn unusual_number(&mut self, cell: &[u8], line: u32) -> f64 {
        if cell.is_empty() {
            return f64::NAN;
        }
        if let Some(number) = number::parse(cell, self.plan.decimal) {
            return self.counted(number, cell, line);
        }
        let text = String::from_utf8_lossy(cell);
        let text = trimmed(&text);
        let is_own =
            |(_, unit): &(&str, &str)| self.unit.get_or_insert_with(|| (*unit).into()).eq_ignore_ascii_case(unit);
        let text = number::parted(text).filter(is_own).map_or(text, |(number, _)| number);
        if let Some(number) = number::parse(text.as_bytes(), self.plan.decimal) {
            return self.counted(number, cell, line);
        }
        let Some((value, mark, limit)) = number::censored(text, self.plan.decimal) else { return self.reject(text) };
        *if limit == Limit::Below { &mut self.below_limit } else { &mut self.above_limit } += 1;
        self.counted((value, mark), cell, line)
    }

    fn push_time(&mut self, cell: &[u8], line: u32) {
        let stamp = time::parse(cell).or_else(|| time::parse(trimmed(&String::from_utf8_lossy(cell)).as_bytes()));
        let (day_first, month_first) = match stamp {
            Some(stamp) => {
                self.looks[Look::Time as usize] += 1;
                self.has_dates |= stamp.has_date;
                if self.doubtful.is_none() && stamp.day_first != stamp.month_first {
                    self.doubtful = example(cell, line);
                }
                (stamp.day_first, stamp.month_first)
            }
            None => (self.reject(trimmed(&String::from_utf8_lossy(cell))), f64::NAN),
        };
        grow(&mut self.values, day_first);
        grow(&mut self.month_first, month_first);
    }

    fn push_text(&mut self, cell: &[u8]) {
        let (code, look) = self.spellings.get(cell).copied().unwrap_or_else(|| {
            let text = String::from_utf8_lossy(cell);
            let text = trimmed(&text);
            let code = if text.is_empty() || is_absent(text) { MISSING } else { self.dictionary.code(unguarded(text)) };
            let found = (code, look(text));
            if self.spellings.len() < SPELLINGS {
                self.spellings.insert(cell.into(), found);
            }
            found
        });
        self.looks[look as usize] += 1;
        grow(&mut self.codes, code);
    }

    /// Counts a cell that does not fit the plan, and gives the missing value.
    fn reject(&mut self, text: &str) -> f64 {
        let look = match self.junk.get_mut(text) {
            Some((count, look)) => {
                *count += 1;
                *look
            }
            None => {
                let look = look(text);
                if look != Look::Empty && self.junk.len() < JUNK_WORDS.0 {
                    self.junk.insert(text.into(), (1, look));
                }
                look
            }
        };
        self.looks[look as usize] += 1;
        f64::NAN
    }

    pub fn marks(&self, mark: Mark) -> usize {
        self.marks[mark as usize]
    }

    /// The type that fits the cells seen.
    pub fn kind(&self) -> ColumnKind {
        let numbers = self.marks.iter().sum::<usize>() + self.looks[Look::Number as usize];
        let (times, words) = (self.looks[Look::Time as usize], self.looks[Look::Word as usize]);
        // A tag that was down for most of the log repeats a few words, among numbers that no category resembles.
        let has_decimals = self.marks[Mark::Point as usize..].iter().sum::<usize>() > 0;
        let is_mostly_down = match self.plan.kind {
            ColumnKind::Text => numbers >= 20 && self.dictionary.names.len() >= 20 && self.distinct_words() <= 5,
            _ => has_decimals && self.junk.len() <= 5,
        };
        if times > numbers && times >= words {
            ColumnKind::Time
        } else if (numbers >= words || is_mostly_down) && !self.is_bands() {
            ColumnKind::Number
        } else {
            ColumnKind::Text
        }
    }

    /// Classes such as `<0.01`, `0.01-0.1` and `>0.1`, whose outer two pass for numbers.
    fn is_bands(&self) -> bool {
        let is_number = |text: &str| number::number(text).is_some();
        let is_band = |text: &String| {
            text.split_once(['-', '–', '~']).is_some_and(|(low, high)| is_number(low) && is_number(high))
        };
        self.marks.iter().sum::<usize>() == self.below_limit + self.above_limit
            && !self.dictionary.names.iter().any(|name| is_number(name))
            && self.junk.keys().chain(&self.dictionary.names).any(is_band)
    }

    fn distinct_words(&self) -> usize {
        self.spellings.values().filter(|(_, look)| *look == Look::Word).count()
    }

    pub fn finish(self, name: String, unit: Option<String>) -> Column {
        let mut junk: Vec<(String, u32)> = self.junk.into_iter().map(|(word, (count, _))| (word, count)).collect();
        junk.sort_unstable();
        let values = match self.plan.kind {
            ColumnKind::Number => Values::Numbers(self.values),
            ColumnKind::Time => Values::Times(self.values),
            ColumnKind::Text => Values::Text { names: self.dictionary.names, codes: self.codes },
        };
        Column {
            name,
            unit: unit.or(self.unit),
            values,
            junk: commonest(junk, JUNK_WORDS.1),
            below_limit: self.below_limit,
        }
    }
}

fn example(cell: &[u8], line: u32) -> Example {
    Some((line, String::from_utf8_lossy(cell).trim().into()))
}

/// Grows by a quarter, since doubling would double the memory of a table whose rows were slightly underestimated.
#[inline]
fn grow<T>(values: &mut Vec<T>, value: T) {
    if values.len() == values.capacity() {
        values.reserve_exact(values.len() / 4 + 64);
    }
    values.push(value);
}
