//! What every study of tables asks about them.

use serde::{Deserialize, Serialize};

use super::{NamedBlob, TableSource};
use crate::{DataKind, Recipe, TableSummary};

requests!(Route::Tables {
    Classify -> DataKind,
    Summarise -> TableSummary,
    Survey -> crate::Survey,
});

/// What a dropped table appears to hold, by which a study is suggested.
#[derive(Serialize, Deserialize)]
pub struct Classify {
    pub table: NamedBlob,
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
