//! What one cell looks like, before its column's type is known.

use emberlens_protocol::Decimal;

use super::{non_detects, number, time};

/// Missing in a column of any type.
const ABSENT: [&str; 8] = ["na", "n/a", "n.a.", "nan", "nat", "null", "\\n", "<na>"];
/// Missing among numbers, but perhaps a category elsewhere.
const FAULTS: &str = "bad|bad input|bad data|bad quality|calc failed|calc off|i/o timeout|comm fail|configure|error|err|\
    no data|no result|no sample|not connect|pt created|scan off|shutdown|intf shut|out of serv|over range|under range|\
    arc off-line|failed|invalid|missing|none|nil|inf|-inf|infinity|-infinity";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellType {
    Empty,
    Number,
    Time,
    /// A word that instruments and spreadsheets write in place of a value.
    Fault,
    Word,
}

impl CellType {
    pub fn is_value(self) -> bool {
        matches!(self, CellType::Number | CellType::Time)
    }
}

pub fn cell_type(cell: &str) -> CellType {
    let bare = number::split_unit(cell).map_or(cell, |(number, _)| number);
    if cell.is_empty() {
        CellType::Empty
    } else if number::parse(bare.as_bytes(), Decimal::Point).is_some()
        || number::censored(bare, Decimal::Point).is_some()
    {
        CellType::Number
    } else if time::parse(cell.as_bytes()).is_some() {
        CellType::Time
    } else if is_absent(cell)
        || cell.chars().all(|letter| "-–—.*/?#".contains(letter))
        || FAULTS.split('|').any(|word| cell.eq_ignore_ascii_case(word))
        || non_detects::wording(cell).is_some()
    {
        CellType::Fault
    } else {
        CellType::Word
    }
}

pub fn is_absent(cell: &str) -> bool {
    let is_formula_error = cell.starts_with('#') && (cell.ends_with(['!', '?']) || cell == "#N/A");
    is_formula_error || cell == "?" || ABSENT.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Removes the apostrophe that exports put before text which a spreadsheet would read as a formula.
pub fn unguarded(cell: &str) -> &str {
    let is_guarded = |rest: &&str| rest.trim_start_matches('\'').starts_with(['=', '+', '-', '@']);
    cell.strip_prefix('\'').filter(is_guarded).unwrap_or(cell)
}

/// Without the spaces around it, or the quotes that are left where a space follows the delimiter.
pub fn trimmed(cell: &str) -> &str {
    // Files joined end to end keep their byte-order marks, and old ones end in Ctrl-Z.
    let inner = cell.trim_matches(|letter: char| letter.is_whitespace() || "\u{feff}\u{200b}\u{1a}\0".contains(letter));
    let unquoted = inner.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|_| cell.starts_with(' ')).unwrap_or(inner)
}
