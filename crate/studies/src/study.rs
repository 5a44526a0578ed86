//! What a study is, and how a run reaches the one that its recipe names.

use emberlens_data::random::digest;
use emberlens_protocol::{Findings, Goal, LabelKind, Recipe, Result, RunOrder, RunResult};
use emberlens_tables::{Choice, Table};
use futures::future::LocalBoxFuture;

use crate::run::Run;
use crate::{Host, Sample, StudyModel};

/// A study's folder implements it for a unit struct of the study's name. Its settings, report, events, notes and errors
/// are in its module of `protocol`, since the page needs them too.
pub(crate) trait Study {
    /// What it learns from, once checked.
    type Data;
    type Model: StudyModel;

    fn read_data(order: &RunOrder, material: Material) -> Result<Self::Data>;
    async fn train(run: &Run<'_>, order: RunOrder, data: Self::Data) -> Result<Self::Model>;
    /// The comparison that the order's goal names.
    async fn compare(run: &Run<'_>, order: RunOrder, data: Self::Data) -> Result<Findings>;
}

/// Evaluates an expression in which a given name is the [`Study`] of an id.
macro_rules! with_study {
    ({ $id:expr, $name:ident => $value:expr } $($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        match $id {
            $(emberlens_protocol::StudyId::$Study => {
                type $name = $crate::$folder::$Study;
                $value
            })*
        }
    };
    ($id:expr, $name:ident => $value:expr) => {
        emberlens_protocol::for_each_study!(with_study { $id, $name => $value })
    };
}

pub(crate) use with_study;

/// The content of a run's files. Samples, or else videos, are in the order of its sources.
#[derive(Default)]
pub struct Material {
    pub samples: Vec<Vec<Sample>>,
    /// As the study's own request prepared them.
    pub videos: Vec<Vec<u8>>,
    pub tables: Vec<Table>,
    /// The model file that training starts from.
    pub initial_model: Vec<u8>,
}

/// What a recipe asks of its tables.
pub fn choice(recipe: &Recipe) -> Choice<'_> {
    Choice {
        target: recipe.target.as_deref(),
        inputs: recipe.inputs.as_deref(),
        settings: &recipe.table,
        numeric_target: recipe.study.inputs().labels == LabelKind::TargetColumn { is_numeric: true },
    }
}

/// Boxed, so that the studies are compiled in this crate and not in each that runs them.
pub fn run(host: &dyn Host, order: RunOrder, material: Material) -> LocalBoxFuture<'_, Result<RunResult>> {
    with_study!(order.recipe.study, S => Box::pin(run_study::<S>(host, order, material)))
}

async fn run_study<S: Study>(host: &dyn Host, mut order: RunOrder, material: Material) -> Result<RunResult> {
    order.recipe.check()?;
    let described = (env!("CARGO_PKG_VERSION"), order.goal, &order.recipe, &order.sources, &order.tables);
    let described = postcard::to_stdvec(&described).expect("an order is plain data");
    let fingerprint = digest(digest(0, &described), &material.initial_model);
    let data = S::read_data(&order, material)?;
    let run = Run::new(host, order.recipe.seed, fingerprint, std::mem::take(&mut order.checkpoints));
    Ok(match order.goal {
        Goal::Train => RunResult::Model(Box::new(S::train(&run, order, data).await?.into_trained())),
        _ => RunResult::Findings(S::compare(&run, order, data).await?),
    })
}
