//! What every study of tables asks about them.

use serde::{Deserialize, Serialize};

use super::{Dropped, TableSource};
use crate::{Recipe, Study, TableSummary};

requests!(Route::Tables {
    Suggest -> Study,
    Summarise -> TableSummary,
    Survey -> crate::Survey,
});

/// Which study a dropped table is most likely for.
#[derive(Serialize, Deserialize)]
pub struct Suggest {
    pub table: Dropped,
    pub with_pictures: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Summarise {
    pub table: TableSource,
}

/// Which rows and columns a run would train on.
#[derive(Serialize, Deserialize)]
pub struct Survey {
    pub tables: Vec<TableSource>,
    pub recipe: Recipe,
}
