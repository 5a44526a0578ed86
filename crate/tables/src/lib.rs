//! Plant tables: reading them as people save them, combining and joining them, screening their columns and rows, and
//! turning them into features. `docs/tables.md` gives the rules.

mod align;
mod clock;
mod column;
mod combine;
mod fault_codes;
mod frozen;
mod held;
mod join;
mod names;
mod preparation;
mod read;
mod schema;
mod select;
mod shutdown;
mod statistics;
mod summary;
mod table;
mod time_roles;
mod time_steps;
mod totaliser;
mod units;

pub use align::align;
pub use combine::combine;
pub use frozen::HoldLimit;
pub use preparation::{Domain, Preparation};
pub use read::{Row, is_workbook, number, read, read_cells, unguarded};
pub use schema::Schema;
pub use select::{Choice, Selection, select};
pub use shutdown::{Normal, ShutdownRule};
pub use table::{Column, MISSING, Table, Values};
pub use time_steps::{time_steps, usual_step};
