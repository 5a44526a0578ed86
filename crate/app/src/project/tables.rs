//! The project's table files.

use emberlens_client::{TableSource, tr};
use emberlens_protocol::{Error, Reading};
use leptos::prelude::*;

use super::library::natural_order;
use super::{Part, Project};
use crate::text;

impl Project {
    /// The same file dropped again changes nothing. Another of the same name is numbered.
    pub fn add_table(self, mut table: TableSource) {
        let mut tables = self.tables.write();
        let dropped = table.info.name.clone();
        let (stem, extension) = text::split_extension(&dropped);
        for number in 2.. {
            match tables.binary_search_by(|known| natural_order(&known.info.name, &table.info.name)) {
                Ok(place) if tables[place].info.digest == table.info.digest => return,
                Ok(_) => table.info.name = format!("{stem} ({number}){extension}"),
                Err(place) => {
                    self.save(Part::Tables);
                    self.save(Part::Original(table.info.name.clone()));
                    return tables.insert(place, table);
                }
            }
        }
    }

    /// Adds a table that a worker makes or the site holds.
    pub fn add_example_table(self, table: impl Future<Output = Result<TableSource, Error>> + 'static) {
        self.spawn(self.reading.perform(tr!("Preparing the example"), async move |_| match table.await {
            Ok(table) => self.add_table(table),
            Err(error) => self.complain(&error),
        }));
    }

    pub fn remove_table(self, name: &str) {
        self.tables.write().retain(|table| table.info.name != name);
        self.save(Part::Tables);
        self.save(Part::Original(name.into()));
    }

    /// Changes how one table is read, or with `None` all of them.
    pub fn change_reading(self, name: Option<&str>, change: impl Fn(&mut Reading)) {
        for table in self.tables.write().iter_mut().filter(|table| name.is_none_or(|name| table.info.name == name)) {
            change(&mut table.info.reading);
        }
        self.save(Part::Tables);
    }
}
