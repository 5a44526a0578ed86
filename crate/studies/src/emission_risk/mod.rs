//! Emission risk: from a few wide rows to a risk level. `docs/methods.md` describes the procedure.

mod compare;
mod dataset;
mod evaluate;
mod levels;
mod model;
mod onnx;
mod predict;
mod preset;
mod remedy;
mod review;
mod scores;
mod screening;
pub(crate) mod tasks;
mod train;
mod trial;
mod views;

use emberlens_protocol::risk::Plan;
use emberlens_protocol::{Error, Findings, Goal, Recipe, Result, RunOrder, RunResult};
use emberlens_tables::Table;

use self::dataset::Dataset;
pub use self::model::Model;
pub use self::review::review;
use crate::Host;
use crate::run::Run;

/// What every stage of one run reads.
struct RiskStudy<'a, H> {
    run: &'a Run<'a, H>,
    data: &'a Dataset,
    recipe: &'a Recipe,
}

pub(crate) async fn run(host: &impl Host, order: RunOrder, tables: Vec<Table>) -> Result<RunResult> {
    let RunOrder { goal, recipe, tables: files, notes, checkpoints, .. } = order;
    let data = Dataset::new(tables, &recipe)?;
    let described = postcard::to_stdvec(&(env!("CARGO_PKG_VERSION"), goal, &recipe, &files)).expect("they serialise");
    let run = Run::new(host, recipe.seed, emberlens_data::random::digest(0, &described), checkpoints, None);
    let study = RiskStudy { run: &run, data: &data, recipe: &recipe };
    let most = data.most_trees;
    if study.trees() > most {
        return Err(Error::TooLargeToFit { setting: "risk.trees".into(), most });
    }
    Ok(match goal {
        Goal::Train => {
            let model = study.train(files.iter().any(|file| file.simulated), notes).await?;
            RunResult::Model(Box::new(model.into_trained()))
        }
        _ => RunResult::Findings(Findings::EmissionRisk(study.compare().await?)),
    })
}

/// The levels that a run would learn, however few their rows.
pub fn plan(tables: Vec<Table>, recipe: &Recipe) -> Result<Plan> {
    let selection = emberlens_tables::select(tables, crate::choice(recipe))?;
    let (levels, _) = levels::cut(&selection, &recipe.risk)?;
    let values = if levels.limits.is_empty() { Vec::new() } else { levels::sorted_values(&selection) };
    Ok(Plan { levels, values: crate::thinned(&values, 2000) })
}
