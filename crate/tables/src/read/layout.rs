//! Finds the header, the units and the start of the data among a file's first rows.

use std::collections::HashSet;

use super::cell::{CellType, cell_type, unguarded};
use super::number::number;
use super::source::{Row, mode};
use crate::names::UniqueNames;
use crate::statistics::range;
use crate::units;

const UNITS: &str = "- s h min c k f degc degf deg g kg t mg ng l m mm cm m3 nm3 pa kpa mpa hpa bar barg mbar psi psig \
    psia mmh2o mmhg inh2o ppm ppmv ppb w kw mw kwh mwh j kj mj gj v kv a ma hz rpm tph gpm scfm \
    pct percent inhg kpph klb lb amps volts sec unit units";

pub struct Layout {
    pub header: Option<Row>,
    pub units: Option<Row>,
    /// The data lies below this line.
    pub top: u32,
    /// The lines of titles and descriptions above the data.
    pub skipped: Vec<u32>,
    pub width: usize,
    /// In a workbook no cell can have slipped into the next column.
    pub is_grid: bool,
    /// What most cells of each column look like.
    pub cell_types: Vec<CellType>,
}

impl Layout {
    /// `chosen` is the header's line, or 0 for none.
    pub fn of(rows: &[Row], chosen: Option<u32>, is_grid: bool) -> Layout {
        let cell_types = column_types(rows);
        let first_data = first_data(rows, &cell_types);
        let index = match chosen {
            Some(0) => None,
            Some(line) => rows.iter().position(|row| row.line >= line),
            None => header_index(&rows[..first_data], mode(rows[first_data..].iter().map(|row| row.filled().count()))),
        };
        let mut start = index.map_or(if chosen.is_some() { 0 } else { first_data }, |index| index + 1);
        let is_words = |row: &Row| {
            row.filled().any(|cell| cell_type(cell) == CellType::Word)
                && !row.filled().any(|cell| cell_type(cell).is_value())
        };
        // Under the names, one known unit among short cells is enough.
        let has_units = |row: &Row| is_units(row) || (row.filled().any(is_unit) && row.filled().all(is_short));
        let mut units = None;
        while index.is_some() && start < first_data && (is_units(&rows[start]) || is_words(&rows[start])) {
            units = units.or(Some(start).filter(|&row| has_units(&rows[row])));
            start += 1;
        }
        let (body, mut header) = (&rows[start..], index.map(|index| rows[index].clone()));
        let width = match is_grid {
            true => body.iter().map(Row::used_width).max().unwrap_or(0),
            false => mode(body.iter().map(|row| row.cells.len())),
        };
        // R writes no heading above its row numbers.
        if let Some(header) = header.as_mut().filter(|header| !is_grid && header.cells.len() + 1 == width)
            && body.iter().all(|row| row.used_width() == width)
            && counts_up(body.iter().map(|row| row.cell(0).unwrap_or_default()))
        {
            header.cells.insert(0, String::new());
        }
        Layout {
            width: width.max(header.as_ref().map_or(0, |header| header.cells.len())),
            header,
            units: units.map(|index| rows[index].clone()),
            top: start.checked_sub(1).map_or(0, |last| rows[last].line),
            skipped: (0..start).filter(|&row| ![index, units].contains(&Some(row))).map(|row| rows[row].line).collect(),
            is_grid,
            cell_types,
        }
    }

    pub fn heading(&self, column: usize) -> Option<&str> {
        self.header.as_ref()?.cell(column)
    }

    /// Each differs from the others. A column with no heading is named by its place.
    pub fn names(&self) -> Vec<String> {
        let mut names = UniqueNames::default();
        let name = |column: usize| {
            let name = match self.heading(column) {
                Some(heading) => unguarded(heading).replace('\n', " "),
                None if self.header.is_some() => format!("Column {}", column + 1),
                None => (column + 1).to_string(),
            };
            names.take(&name)
        };
        (0..self.width).map(name).collect()
    }

    /// From the row of units, or else the heading.
    pub fn stated_unit(&self, column: usize) -> Option<String> {
        self.unit(column).or_else(|| Some(units::split_heading(self.heading(column)?)?.1.to_owned()))
    }

    pub fn unit(&self, column: usize) -> Option<String> {
        let cell = self.units.as_ref()?.cell(column)?;
        let bare =
            [('(', ')'), ('[', ']')].into_iter().find_map(|(open, close)| cell.strip_prefix(open)?.strip_suffix(close));
        Some(bare.unwrap_or(cell).trim().to_owned()).filter(|unit| !unit.is_empty() && unit != "-")
    }
}

/// Judged from the later rows, which lie below any titles.
fn column_types(rows: &[Row]) -> Vec<CellType> {
    let later = &rows[rows.len() / 3 + usize::from(rows.len() == 2)..];
    let has_values = |row: &&Row| row.filled().any(|cell| cell_type(cell).is_value());
    // In a short table the later rows may still be headings and remarks, unless it is words throughout.
    let is_words = 4 * later.iter().filter(has_values).count() < later.len();
    let body: Vec<&Row> = later.iter().filter(|row| is_words || has_values(row)).collect();
    let of_column = |column| {
        let cell_types: Vec<CellType> =
            body.iter().map(|row| cell_type(row.cell(column).unwrap_or_default())).collect();
        let counts = [CellType::Word, CellType::Time, CellType::Number]
            .map(|own| (own, cell_types.iter().filter(|&&cell_type| cell_type == own).count()));
        counts
            .into_iter()
            .filter(|(_, count)| *count > 0)
            .max_by_key(|(_, count)| *count)
            .map_or(CellType::Empty, |(cell_type, _)| cell_type)
    };
    (0..body.iter().map(|row| row.used_width()).max().unwrap_or(0)).map(of_column).collect()
}

fn first_data(rows: &[Row], cell_types: &[CellType]) -> usize {
    let filled = mode(rows.iter().map(|row| row.filled().count()));
    if !cell_types.iter().any(|cell_type| cell_type.is_value()) {
        // Nothing tells words from their headings, so the first full row is the header.
        return rows.iter().position(|row| row.filled().count() >= filled).map_or(0, |header| header + 1);
    }
    let is_data = |index: usize| {
        let row = &rows[index];
        let cells = cell_types
            .iter()
            .enumerate()
            .map(|(column, &usual)| (usual, cell_type(row.cell(column).unwrap_or_default())));
        let cells: Vec<(CellType, CellType)> = cells.filter(|(usual, _)| usual.is_value()).collect();
        let fitting = cells.iter().filter(|(usual, own)| usual == own).count();
        let words = cells.iter().filter(|(_, own)| *own == CellType::Word).count();
        let is_under_headings = rows[..index].iter().any(|earlier| earlier.used_width() >= row.used_width());
        let is_numbered = !is_under_headings
            && ((has_numbered_headings(row, words)
                && !rows.get(index + 1).is_some_and(|next| has_numbered_headings(next, words)))
                || has_tag_numbers(row, &rows[index + 1..]));
        let is_timed = cells.first() == Some(&(CellType::Time, CellType::Time));
        // A line such as `Interval, 60` above the header is narrower than the data, and a row of words follows it.
        let is_setting = row.used_width() < cell_types.len()
            && rows[index + 1..].iter().take(30).any(|later| {
                later.used_width() > row.used_width()
                    && later.filled().all(|cell| cell_type(cell) == CellType::Word)
                    && !rows[..index].iter().any(|earlier| earlier.used_width() >= later.used_width())
            });
        !is_setting
            && (is_timed || (fitting > words && !cells.contains(&(CellType::Time, CellType::Word)) && !is_numbered))
    };
    (0..rows.len()).find(|&index| is_data(index)).unwrap_or(1).min(rows.len())
}

/// `0, 1, 2, 3`, or rising numbers such as wavelengths beside a word that stands over numbers.
fn has_numbered_headings(row: &Row, words: usize) -> bool {
    let numbers: Vec<&str> = row.filled().filter(|cell| cell_type(cell) == CellType::Number).collect();
    let is_rising = numbers.windows(2).all(|pair| number(pair[0]) < number(pair[1]));
    let is_count = counts_up(numbers.iter().copied()) && matches!(numbers.first(), Some(&("0" | "1")));
    (numbers.len() >= 4 && is_count) || (numbers.len() >= 2 && words > 0 && is_rising)
}

/// Distinct whole numbers in any order, of which most are nothing like the numbers below them.
fn has_tag_numbers(row: &Row, below: &[Row]) -> bool {
    let tags: Option<Vec<u32>> = row.cells.iter().map(|cell| cell.parse().ok()).collect();
    let Some(tags) = tags.filter(|tags| tags.len() >= 4 && below.len() >= 5) else { return false };
    let is_foreign = |&(column, &tag): &(usize, &u32)| {
        let values = || below.iter().take(20).filter_map(|row| number(row.cell(column)?));
        range(values())
            .is_some_and(|(low, high)| (low - f64::from(tag)).max(f64::from(tag) - high) > 2.0 * (high - low))
    };
    tags.iter().collect::<HashSet<_>>().len() == tags.len()
        && 3 * tags.iter().enumerate().filter(is_foreign).count() >= 2 * tags.len()
}

fn counts_up<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let numbers: Option<Vec<u32>> = cells.map(|cell| cell.parse().ok()).collect();
    numbers.is_some_and(|numbers| numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])))
}

/// Of the rows above the data, the one that names the most columns.
fn header_index(above: &[Row], filled: usize) -> Option<usize> {
    let is_name = |cell: &&str| !cell.chars().all(|letter| "-=_:".contains(letter));
    let named = |index: usize| above[index].filled().filter(is_name).count();
    let is_wide = |index: usize| named(index) > 0 && 2 * named(index) >= filled;
    let lies_under_names =
        |index: usize| index > 0 && is_wide(index - 1) && named(index - 1) + 1 >= named(index).max(3);
    let candidates = (0..above.len()).filter(|&index| is_wide(index));
    let candidates = candidates.filter(|&index| {
        !(is_units(&above[index]) && (lies_under_names(index) || index > 0 && named(index - 1) == filled))
    });
    // A blank line ends a title. Tags come above their descriptions, but two cells may be a setting above the header.
    candidates.max_by_key(|&index| {
        let distinct = above[index].filled().collect::<HashSet<_>>().len();
        let words = above[index].filled().filter(|cell| !cell_type(cell).is_value()).count();
        let gaps_above = (above[index].line as usize).saturating_sub(index);
        (named(index), distinct, words, gaps_above, if named(index) > 2 { above.len() - index } else { index })
    })
}

fn is_unit(cell: &str) -> bool {
    let is_bracketed = cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
    let is_compound = cell.contains(['/', '%', '°', '℃', '³', 'µ']) && !cell.contains(['(', '[']) && is_short(cell);
    let word = cell.replace(' ', "");
    is_bracketed
        || (is_compound && (cell == "/" || cell_type(cell) == CellType::Word))
        || UNITS.split(' ').any(|unit| word.eq_ignore_ascii_case(unit))
        || (!cell.is_ascii() && units::is_unit(cell))
}

fn is_short(cell: &str) -> bool {
    cell.chars().count() <= 14
}

/// Whether a row is units even with no names above it. Single letters, as in `a, b, c`, are as often names.
fn is_units(row: &Row) -> bool {
    2 * row.filled().filter(|cell| is_unit(cell)).count() >= row.filled().count()
        && row.filled().any(|cell| is_unit(cell) && !matches!(cell.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z']))
}
