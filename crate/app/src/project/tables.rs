//! The project's table files.

use emberlens_client::{TableSource, tr};
use emberlens_ordering::natural_order;
use emberlens_protocol::{Error, Reading};
use leptos::prelude::*;

use super::{Part, Project};
use crate::{browser, text};

impl Project {
    /// The same file dropped again changes nothing. Another of the same name replaces it if the user agrees, and is
    /// otherwise numbered.
    pub fn add_table(self, mut table: TableSource) {
        let dropped = table.info.name.clone();
        let (stem, extension) = text::split_extension(&dropped);
        let mut tables = self.tables.get_untracked();
        let mut namesake = None;
        for number in 2.. {
            match tables.binary_search_by(|known| natural_order(&known.info.name, &table.info.name)) {
                Ok(index) if tables[index].info.digest == table.info.digest => return,
                Ok(index) => {
                    namesake.get_or_insert(index);
                    table.info.name = format!("{stem} ({number}){extension}");
                }
                Err(index) => {
                    match namesake.filter(|_| !table.info.simulated && agrees_to_replace(&dropped)) {
                        Some(old) => {
                            // A corrected file is laid out as the first one was.
                            (table.info.name, table.info.reading) =
                                (tables[old].info.name.clone(), tables[old].info.reading.clone());
                            tables[old] = table.clone();
                        }
                        None => tables.insert(index, table.clone()),
                    }
                    break;
                }
            }
        }
        self.tables.set(tables);
        self.save(Part::Tables);
        self.save(Part::Original(table.info.name));
    }

    /// Adds a table that a worker makes or the site holds.
    pub fn add_example_table(self, table: impl Future<Output = Result<TableSource, Error>> + 'static) {
        self.spawn(self.file_task.run(tr!("Preparing the example"), async move |_| match table.await {
            Ok(table) => self.add_table(table),
            Err(error) => self.show_error(&error),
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

fn agrees_to_replace(name: &str) -> bool {
    browser::confirm(&tr!("The project already has a different “{name}”. Replace it with this one? Cancel keeps both."))
}
