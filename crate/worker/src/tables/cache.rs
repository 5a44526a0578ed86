//! The tables that this worker has parsed lately. They go with the worker, which the page ends once it is idle.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use emberlens_protocol::request::TableSource;
use emberlens_protocol::{Result, TableFile, TableSummary};
use emberlens_tables::Table;

use crate::file::File;

/// About 200 MB. A request works on its own copy of a table, so keeping a larger one could exhaust the memory.
const MAX_CELLS: usize = 25_000_000;
/// What a column's name and summary take, in cells.
const COLUMN_OVERHEAD: usize = 128;

type Parsed = Rc<(Table, TableSummary)>;

struct Entry {
    content_id: u64,
    /// Its name and its reading both shape the parsed table.
    info: TableFile,
    parsed: Parsed,
}

impl Entry {
    fn cells(&self) -> usize {
        let (table, _) = &*self.parsed;
        (table.rows() + COLUMN_OVERHEAD).saturating_mul(table.columns.len())
    }
}

thread_local! {
    /// The least recently used first.
    static ENTRIES: RefCell<VecDeque<Entry>> = RefCell::default();
}

pub fn get_or_parse(source: &TableSource) -> Result<Parsed> {
    let (file, content_id) = (File::from(source), source.content_id());
    let known = ENTRIES
        .with_borrow_mut(|entries| entries.remove(entries.iter().position(|entry| entry.content_id == content_id)?));
    // A table that was too large to copy is still on its drive, and stops being readable once it is changed there.
    let entry = match known.filter(|entry| entry.info == source.info && file.check_present().is_ok()) {
        Some(entry) => entry,
        None => {
            Entry { content_id, info: source.info.clone(), parsed: Rc::new(super::parse(&file, &source.info.reading)?) }
        }
    };
    let parsed = entry.parsed.clone();
    keep(entry);
    Ok(parsed)
}

fn keep(entry: Entry) {
    let Some(room) = MAX_CELLS.checked_sub(entry.cells()) else { return };
    ENTRIES.with_borrow_mut(|entries| {
        while entries.iter().map(Entry::cells).sum::<usize>() > room {
            entries.pop_front();
        }
        entries.push_back(entry);
    });
}
