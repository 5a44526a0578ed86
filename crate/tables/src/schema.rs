//! What a model remembers of its training tables, so that it reads new ones in the same way.

use serde::{Deserialize, Serialize};

/// The default knows nothing of the training tables, and suits a model whose file holds no schema.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Schema {
    /// The name and unit of each column that had a unit.
    pub(crate) units: Vec<(String, String)>,
}

impl Schema {
    pub fn of(table: &crate::Table) -> Schema {
        let units = table.columns.iter().filter_map(|column| Some((column.name.clone(), column.unit.clone()?)));
        Schema { units: units.collect() }
    }
}
