//! Parses one column's cells in an assumed format, and gathers the evidence for a better one.

use std::collections::HashMap;

use emberlens_protocol::{ColumnKind, Decimal};

use super::cell::{CellType, cell_type, is_absent, trimmed, unguarded};
use super::non_detects::{self, Wording};
use super::number::{self, Limit, Mark};
use super::time;
use crate::fault_codes::{self, Known};
use crate::summary::{JUNK_WORDS, most_frequent};
use crate::table::{Column, Dictionary, MISSING, Values};
use crate::units::Conversion;

/// The distinct words that are counted in a column of numbers or times.
const COUNTED_WORDS: usize = 200;
/// How many distinct cells are cached with their code. A column of few categories then needs no string processing.
const SPELLINGS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ColumnFormat {
    pub kind: ColumnKind,
    pub decimal: Decimal,
}

/// A cell to quote when asking the user, with its line.
pub type Example = Option<(u32, String)>;

pub struct Builder {
    pub format: ColumnFormat,
    /// Numbers, or times with the day first.
    pub values: Vec<f64>,
    /// Times with the month first.
    pub month_first: Vec<f64>,
    codes: Vec<u32>,
    dictionary: Dictionary,
    spellings: HashMap<Vec<u8>, (u32, CellType)>,
    junk: HashMap<String, (u32, CellType)>,
    /// Counts of the numbers by [`Mark`], and of the other cells by [`CellType`].
    marks: [usize; 5],
    cell_types: [usize; 5],
    /// The unit in the heading or in the row of units.
    stated_unit: Option<String>,
    /// The unit of cells that state their own. A cell whose unit cannot be converted to it is missing.
    unit: Option<String>,
    /// The rows of results such as `n.d.`.
    non_detects: Vec<usize>,
    has_plain_non_detect: bool,
    /// Half of the lowest limit in cells such as `<0.01`.
    half_limit: Option<f64>,
    /// Each time's seconds ahead of UTC, up to the last time that names its zone.
    pub zones: Vec<f32>,
    pub ambiguous: Example,
    pub has_dates: bool,
    below_limit: usize,
    pub above_limit: usize,
}

impl Builder {
    pub fn new(format: ColumnFormat, rows: usize, stated_unit: Option<String>) -> Builder {
        let room = |is_used: bool| if is_used { rows } else { 0 };
        Builder {
            format,
            values: Vec::with_capacity(room(format.kind != ColumnKind::Text)),
            month_first: Vec::with_capacity(room(format.kind == ColumnKind::Time)),
            codes: Vec::with_capacity(room(format.kind == ColumnKind::Text)),
            dictionary: Dictionary::default(),
            spellings: HashMap::new(),
            junk: HashMap::new(),
            marks: [0; 5],
            cell_types: [0; 5],
            stated_unit,
            unit: None,
            non_detects: Vec::new(),
            has_plain_non_detect: false,
            half_limit: None,
            zones: Vec::new(),
            ambiguous: None,
            has_dates: false,
            below_limit: 0,
            above_limit: 0,
        }
    }

    #[inline]
    pub fn push(&mut self, cell: &[u8], line: u32) {
        match self.format.kind {
            ColumnKind::Number => {
                let value = match number::plain(cell, self.format.decimal) {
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
        if self.ambiguous.is_none() && matches!(mark, Mark::AmbiguousPoint | Mark::AmbiguousComma) {
            self.ambiguous = example(cell, line);
        }
        value
    }

    fn unusual_number(&mut self, cell: &[u8], line: u32) -> f64 {
        if cell.is_empty() {
            return f64::NAN;
        }
        if let Some(number) = number::parse(cell, self.format.decimal).filter(|_| !cell.ends_with(b"%")) {
            return self.counted(number, cell, line);
        }
        let whole = String::from_utf8_lossy(cell);
        let whole = trimmed(&whole);
        let converted = number::split_unit(whole).and_then(|(number, unit)| Some((number, self.conversion(unit)?)));
        let (text, conversion) = converted.unwrap_or((whole, Conversion::NONE));
        if let Some((value, mark)) = number::parse(text.as_bytes(), self.format.decimal) {
            return self.counted((conversion.apply(value), mark), cell, line);
        }
        let Some((value, mark, limit)) = number::censored(text, self.format.decimal) else {
            let wording = non_detects::wording(whole);
            self.non_detects.extend(wording.map(|_| self.values.len()));
            self.has_plain_non_detect |= wording == Some(Wording::Plain);
            return self.reject(whole);
        };
        let value = conversion.apply(value);
        if limit == Limit::Below {
            self.below_limit += 1;
            self.half_limit = Some(self.half_limit.map_or(value, |lowest| lowest.min(value)));
        } else {
            self.above_limit += 1;
        }
        self.counted((value, mark), cell, line)
    }

    /// From a cell's unit to the column's: the stated one if the first cell's converts to it, else the first cell's.
    fn conversion(&mut self, unit: &str) -> Option<Conversion> {
        let stated = self.stated_unit.as_deref();
        let own = self.unit.get_or_insert_with(|| {
            stated.filter(|stated| Conversion::between(unit, stated, "").is_some()).unwrap_or(unit).into()
        });
        if own == unit { Some(Conversion::NONE) } else { Conversion::between(unit, own, "") }
    }

    fn push_time(&mut self, cell: &[u8], line: u32) {
        let stamp = time::parse(cell).or_else(|| time::parse(trimmed(&String::from_utf8_lossy(cell)).as_bytes()));
        let (day_first, month_first) = match stamp {
            Some(stamp) => {
                self.cell_types[CellType::Time as usize] += 1;
                self.has_dates |= stamp.has_date;
                if let Some(zone) = stamp.zone {
                    self.zones.resize(self.values.len(), f32::NAN);
                    self.zones.push(zone);
                }
                if self.ambiguous.is_none() && stamp.day_first != stamp.month_first {
                    self.ambiguous = example(cell, line);
                }
                (stamp.day_first, stamp.month_first)
            }
            None => (self.reject(trimmed(&String::from_utf8_lossy(cell))), f64::NAN),
        };
        grow(&mut self.values, day_first);
        grow(&mut self.month_first, month_first);
    }

    fn push_text(&mut self, cell: &[u8]) {
        let (code, cell_type) = self.spellings.get(cell).copied().unwrap_or_else(|| {
            let text = String::from_utf8_lossy(cell);
            let text = trimmed(&text);
            let code = if text.is_empty() || is_absent(text) { MISSING } else { self.dictionary.code(unguarded(text)) };
            let found = (code, cell_type(text));
            if self.spellings.len() < SPELLINGS {
                self.spellings.insert(cell.into(), found);
            }
            found
        });
        self.cell_types[cell_type as usize] += 1;
        grow(&mut self.codes, code);
    }

    /// Counts a cell that does not fit the format, and returns the missing value.
    fn reject(&mut self, text: &str) -> f64 {
        let cell_type = match self.junk.get_mut(text) {
            Some((count, cell_type)) => {
                *count += 1;
                *cell_type
            }
            None => {
                let cell_type = cell_type(text);
                if cell_type != CellType::Empty && self.junk.len() < COUNTED_WORDS {
                    self.junk.insert(text.into(), (1, cell_type));
                }
                cell_type
            }
        };
        self.cell_types[cell_type as usize] += 1;
        f64::NAN
    }

    pub fn marks(&self, mark: Mark) -> usize {
        self.marks[mark as usize]
    }

    /// The type that fits the cells seen.
    pub fn kind(&self) -> ColumnKind {
        let numbers = self.marks.iter().sum::<usize>() + self.cell_types[CellType::Number as usize];
        let (times, words) = (self.cell_types[CellType::Time as usize], self.cell_types[CellType::Word as usize]);
        // A tag that was down for most of the log repeats a few words, among numbers that no category resembles.
        let has_decimals = self.marks[Mark::Point as usize..].iter().sum::<usize>() > 0;
        let is_mostly_down = match self.format.kind {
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
        self.spellings.values().filter(|(_, cell_type)| *cell_type == CellType::Word).count()
    }

    pub fn finish(self, name: String, unit: Option<String>) -> Column {
        let mut junk: Vec<(String, u32)> = self.junk.into_iter().map(|(word, (count, _))| (word, count)).collect();
        junk.sort_unstable();
        let values = match self.format.kind {
            ColumnKind::Number => Values::Numbers(self.values),
            ColumnKind::Time => Values::Times(self.values),
            ColumnKind::Text => Values::Text { names: self.dictionary.names, codes: self.codes },
        };
        // A unit that only the heading states stays part of the name.
        let unit = self.unit.filter(|own| Some(own) != self.stated_unit.as_ref()).or(unit);
        let mut column = Column { below_limit: self.below_limit, zones: self.zones, ..Column::new(name, unit, values) };
        column.resize(column.rows());
        fault_codes::remove(&mut column, Known::default());
        if non_detects::substitute(&mut column, &self.non_detects, self.has_plain_non_detect, self.half_limit) {
            junk.retain(|(word, _)| non_detects::wording(word).is_none());
        }
        Column { junk: most_frequent(junk, JUNK_WORDS), ..column }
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
