//! Emission risk: from a few wide rows to a risk level. `docs/methods.md` describes the procedure.

mod compare;
mod dataset;
mod evaluate;
mod levels;
mod model;
mod onnx;
mod predict;
mod preset;
mod review;
mod scores;
mod screening;
mod strategy;
pub(crate) mod tasks;
mod train;
mod trial;
mod views;

use emberlens_protocol::risk::LevelPreview;
use emberlens_protocol::{Error, Findings, Recipe, Result, RunOrder};
use emberlens_tables::Table;

use self::dataset::Dataset;
pub use self::model::Model;
pub use self::review::review;
use crate::Material;
use crate::run::Run;
use crate::study::Study;

/// What every stage of one run reads.
struct RiskStudy<'a> {
    run: &'a Run<'a>,
    data: &'a Dataset,
    recipe: &'a Recipe,
}

impl<'a> RiskStudy<'a> {
    fn new(run: &'a Run<'a>, data: &'a Dataset, recipe: &'a Recipe) -> Result<Self> {
        let (study, most) = (Self { run, data, recipe }, data.most_trees);
        if study.trees() > most { Err(Error::TooLargeToFit { setting: "risk.trees".into(), most }) } else { Ok(study) }
    }
}

pub(crate) struct EmissionRisk;

impl Study for EmissionRisk {
    type Data = Dataset;
    type Model = Model;

    fn read_data(order: &RunOrder, material: Material) -> Result<Dataset> {
        Dataset::new(material.tables, &order.recipe)
    }

    async fn train(run: &Run<'_>, order: RunOrder, data: Dataset) -> Result<Model> {
        RiskStudy::new(run, &data, &order.recipe)?.train(order.is_simulated(), order.notes).await
    }

    async fn compare(run: &Run<'_>, order: RunOrder, data: Dataset) -> Result<Findings> {
        Ok(Findings::EmissionRisk(RiskStudy::new(run, &data, &order.recipe)?.compare().await?))
    }
}

/// The levels that a run would learn, however few their rows.
pub fn plan(tables: Vec<Table>, recipe: &Recipe) -> Result<LevelPreview> {
    let selection = emberlens_tables::select(tables, crate::choice(recipe))?;
    let (levels, _) = levels::cut(&selection, &recipe.risk)?;
    let values = if levels.limits.is_empty() { Vec::new() } else { levels::sorted_values(&selection) };
    Ok(LevelPreview { levels, values: crate::thinned(&values, 2000) })
}
