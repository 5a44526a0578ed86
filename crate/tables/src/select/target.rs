//! Picks a target where the user has named none.

use std::cmp::Reverse;
use std::collections::HashSet;

use emberlens_protocol::Unfit;

use super::{Choice, unfit};
use crate::names::{name_key, name_words};
use crate::table::{Column, Table};
use crate::totaliser::is_totaliser;

/// The spellings of each emission, with the likeliest targets first.
const EMISSIONS: [&[&str]; 7] = [
    &["dioxin", "dxn", "pcdd", "teq", "二噁英", "二恶英"],
    &["nox", "氮氧化物"],
    &["so2", "sox"],
    &["co"],
    &["hcl"],
    &["dust"],
    &["nh3"],
];

/// Which emission a column's name speaks of.
pub fn emission(name: &str) -> Option<usize> {
    let words = name_words(name);
    let names =
        |spelling: &&str| words.iter().any(|word| word == spelling || (spelling.len() > 2 && word.contains(spelling)));
    EMISSIONS.iter().position(|spellings| spellings.iter().any(names))
}

/// How strongly a name suggests that its column is the target.
fn name_score(name: &str) -> usize {
    let words = name_words(name);
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    // A drum's level is no risk level.
    if has(&["target", "label", "class", "risk"])
        || ["level", "y", "等级", "类别", "风险等级"].contains(&name_key(name).as_str())
    {
        return 6;
    }
    let is_stack = usize::from(!has(&["in", "inlet", "raw", "sp", "setpoint", "limit"]));
    match emission(name) {
        Some(0) => 4 + is_stack,
        Some(1) => 2 + is_stack,
        _ => 0,
    }
}

/// By its name, else the last fitting column of the table that is likeliest to hold laboratory results.
pub fn pick(tables: &[Table], choice: &Choice) -> Option<String> {
    let taken = choice.inputs.unwrap_or_default().iter().chain(&choice.settings.group);
    let taken: HashSet<String> = taken.map(|name| name_key(name)).collect();
    let is_taken = |column: &Column| taken.contains(&name_key(&column.name));
    let mut candidates = Vec::new();
    for table in tables {
        let is_timed = table.times().is_some();
        for (place, column) in table.columns.iter().enumerate() {
            // A log of many files is still denser than the results.
            let alike = tables.iter().filter(|other| other.find(&column.name).is_some());
            let rows: usize = alike.map(Table::rows).sum();
            let rank = (name_score(&column.name), table.columns.len() > 1, is_timed, Reverse(rows), place);
            candidates.push((rank, column));
        }
    }
    candidates.sort_by_key(|(rank, _)| Reverse(*rank));
    let fits = |name_score: usize, is_timed: bool, column: &Column| {
        let rows: Vec<usize> = (0..column.rows()).filter(|&row| column.has(row)).collect();
        let is_usable = match unfit::reason(column, &rows) {
            None => name_score > 0 || !is_totaliser(column, std::slice::from_ref(&(0..column.rows())), is_timed),
            Some(Unfit::Time) => false,
            Some(_) => name_score > 0 && !rows.is_empty(),
        };
        is_usable && !is_taken(column) && (column.numbers().is_some() || !choice.numeric_target)
    };
    candidates.into_iter().find(|(rank, column)| fits(rank.0, rank.2, column)).map(|(_, column)| column.name.clone())
}
