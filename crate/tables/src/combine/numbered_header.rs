//! A header of tag numbers looks like a row of data, unless other tables show what the columns are called.

use std::collections::HashSet;

use crate::table::Table;

/// Where a table was read without a header but its first row holds most of `names`, makes that row the header.
pub fn restore_header(table: &mut Table, names: &[&str]) {
    if !table.lacks_header || table.rows() < 2 {
        return;
    }
    let cells: Vec<String> = table.columns.iter().filter_map(|column| column.text(0)).collect();
    let distinct: HashSet<&str> = cells.iter().map(String::as_str).collect();
    if distinct.len() == table.columns.len()
        && 2 * names.iter().filter(|name| distinct.contains(*name)).count() > names.len()
    {
        table.keep(&Vec::from_iter(1..table.rows()));
        table.origins.iter_mut().for_each(|origin| origin.1 -= 1);
        table.columns_mut().iter_mut().zip(cells).for_each(|(column, name)| column.name = name);
        table.lacks_header = false;
    }
}
