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
mod train;
mod trial;
mod views;

use emberlens_protocol::risk::Plan;
use emberlens_protocol::{Error, Findings, Goal, Recipe, Result, RunOrder, RunResult};
use emberlens_stats::Matrix;
use emberlens_stats::forest::{Forest, Growth};
use emberlens_tables::Table;
use serde::{Deserialize, Serialize};

use self::dataset::Dataset;
pub use self::model::Model;
use self::remedy::Rows;
pub use self::review::review;
use crate::Host;
use crate::run::Run;

/// What every stage of one run reads.
struct Study<'a, H> {
    run: &'a Run<'a, H>,
    data: &'a Dataset,
    recipe: &'a Recipe,
}

pub(crate) async fn run(host: &impl Host, order: RunOrder, tables: Vec<Table>) -> Result<RunResult> {
    let RunOrder { goal, recipe, tables: files, notes, checkpoints, .. } = order;
    let data = Dataset::new(tables, &recipe)?;
    let described = postcard::to_stdvec(&(env!("CARGO_PKG_VERSION"), goal, &recipe, &files)).expect("they serialise");
    let run = Run::new(host, recipe.seed, emberlens_data::random::digest(0, &described), checkpoints, None);
    let study = Study { run: &run, data: &data, recipe: &recipe };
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

#[derive(Serialize, Deserialize)]
pub enum Job {
    Trial(Box<trial::Fold>),
    Trees(Rows, Growth),
    Tsne(Matrix),
}

#[derive(Serialize, Deserialize)]
pub enum Output {
    Trial(Result<Vec<trial::Outcome>>),
    Trees(Forest),
    Tsne(Vec<[f32; 2]>),
}

impl Job {
    pub(crate) async fn run(self) -> Output {
        match self {
            Self::Trial(fold) => Output::Trial(fold.run().await),
            Self::Trees(rows, growth) => Output::Trees(rows.grow(growth)),
            Self::Tsne(rows) => Output::Tsne(emberlens_stats::tsne::embed(&rows)),
        }
    }

    async fn give_to(self, host: &impl Host) -> Output {
        let crate::Output::Risk(output) = host.work(crate::Job::Risk(Box::new(self))).await else { unreachable!() };
        output
    }
}
