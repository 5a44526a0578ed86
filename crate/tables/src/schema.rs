//! What a model remembers of its training tables, so that it reads new ones in the same way.

use std::cmp::Reverse;

use emberlens_protocol::{Filling, Result, TableError};
use serde::{Deserialize, Serialize};

use crate::combine::restore_header;
use crate::fault_codes::{self, Known};
use crate::join::{JoinSettings, LogChecks};
use crate::names::NameIndex;
use crate::read::number;
use crate::statistics::range;
use crate::table::{Column, Table, Values};

/// Headings of so many inputs are not found in a row of data by chance.
const MIN_NUMBERED_HEADINGS: usize = 5;

/// The default knows nothing of the training tables, and suits a model whose file holds no schema.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Schema {
    /// The columns of the table with the target, and then those of each log that was joined to it.
    pub(crate) tables: Vec<Vec<Field>>,
    /// Whether the columns were named by a header, and not by their places.
    pub(crate) has_header: bool,
    pub(crate) target: Option<String>,
    /// Whether readings that are held or interpolated are reduced to the measured ones, and which the training file had.
    pub(crate) reduces_target: bool,
    pub(crate) filling: Option<Filling>,
    pub(crate) join: JoinSettings,
    /// The share of a window that the log must cover for it to have a mean.
    pub(crate) least_coverage: f64,
    /// Of each log that is averaged.
    pub(crate) checks: Vec<LogChecks>,
}

/// One column of a training table.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Field {
    pub name: String,
    /// Its name in its own file, where a join had to number it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<String>,
    range: Option<(f64, f64)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    codes: Vec<f64>,
}

impl Field {
    /// `name` is the column's in the joined table.
    pub fn of(column: &Column, name: &str) -> Field {
        Field {
            name: name.into(),
            heading: (name != column.name).then(|| column.name.clone()),
            unit: column.known_unit().map(str::to_owned),
            range: column.numbers().and_then(|values| range(values.iter().copied())),
            codes: column.codes.iter().map(|(code, _)| *code).take(8).collect(),
        }
    }

    /// Gives a new file's column this one's name and unit, without its fault codes.
    fn conform(&self, column: &mut Column, file: &str) {
        // A tag that was down for most of a file is read as words.
        if let (Some(_), Values::Text { names, codes }) = (self.range, &column.values) {
            let numbers: Vec<f64> = names.iter().map(|name| number(name).unwrap_or(f64::NAN)).collect();
            if numbers.iter().any(|number| number.is_finite()) {
                let values = codes.iter().map(|&code| numbers.get(code as usize).copied().unwrap_or(f64::NAN));
                column.values = Values::Numbers(values.collect());
            }
        }
        let conversion = column.conversion_to(self.unit.as_deref(), file);
        let range = self.range.map(|(low, high)| (conversion.undo(low), conversion.undo(high)));
        fault_codes::remove(column, Known { range, codes: &self.codes });
        column.convert(conversion);
        column.name.clone_from(&self.name);
        if self.unit.is_some() {
            column.unit.clone_from(&self.unit);
        }
    }
}

impl Schema {
    /// Of a table that is trained on as it stands.
    pub fn of(table: &Table) -> Schema {
        let fields = table.tags().map(|column| Field::of(column, &column.name)).collect();
        Schema { tables: vec![fields], has_header: !table.lacks_header, ..Schema::default() }
    }

    /// Gives a new file's columns the names and units of the training tables, and removes their fault codes.
    /// [`align`](crate::align) does this itself.
    pub fn conform(&self, table: &mut Table, inputs: &[String]) -> Result<()> {
        let names = Vec::from_iter(inputs.iter().map(String::as_str));
        if self.has_header || names.len() >= MIN_NUMBERED_HEADINGS {
            restore_header(table, &names);
        }
        if let Some(input) =
            inputs.first().filter(|_| self.has_header && table.lacks_header && table.tags().next().is_some())
        {
            return Err(TableError::UnknownColumn { file: table.name.clone(), column: input.clone() }.into());
        }
        // Without a schema, the inputs' headings may still hold their units.
        let named = |input: &String| Field::of(&Column::new(input, None, Values::Numbers(Vec::new())), input);
        let by_name = [if self.tables.is_empty() { inputs.iter().map(named).collect() } else { Vec::new() }];
        let mut matches = Vec::from_iter(self.tables.iter().chain(&by_name).map(|fields| matched(fields, table)));
        // A name that two training tables shared belongs to the one that this file is most like.
        matches.sort_by_key(|(similarity, _)| Reverse(*similarity));
        let (file, mut is_done) = (table.name.clone(), vec![false; table.columns.len()]);
        for (field, index) in matches.into_iter().flat_map(|(_, pairs)| pairs) {
            if !std::mem::replace(&mut is_done[index], true) {
                field.conform(&mut table.columns_mut()[index], &file);
            }
        }
        table.check_units(inputs.iter().chain(&self.target).filter_map(|name| table.find(name)))
    }

    /// Whether an input came from the laboratory's own table, and not from a log that was joined to it.
    pub(crate) fn is_of_results(&self, input: &str) -> bool {
        self.tables.len() > 1 && self.tables[0].iter().any(|field| field.name == input)
    }

    /// Whether a conformed table holds columns of a log that training joined to its results.
    pub(crate) fn is_log(&self, table: &Table) -> bool {
        self.tables
            .iter()
            .skip(1)
            .any(|log| 2 * log.iter().filter(|field| table.find(&field.name).is_some()).count() > log.len())
    }
}

/// The Jaccard similarity of the fields and the table's columns, in thousandths, and each field's column.
fn matched<'a>(fields: &'a [Field], table: &Table) -> (usize, Vec<(&'a Field, usize)>) {
    let heading = |field: &'a Field| {
        field.heading.as_deref().filter(|_| table.find(&field.name).is_none()).unwrap_or(&field.name)
    };
    let index: &NameIndex = &table.names();
    let places = index.match_all(&Vec::from_iter(fields.iter().map(heading)));
    let pairs: Vec<_> = fields.iter().zip(places).filter_map(|(field, place)| Some((field, place?))).collect();
    (1000 * pairs.len() / (fields.len() + table.tags().count()).saturating_sub(pairs.len()).max(1), pairs)
}
