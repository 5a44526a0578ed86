//! Hands a run, or a model file, to the study that it belongs to.

use emberlens_onnx::Graph;
use emberlens_protocol::{Error, Recipe, Report, Result, RunOrder, RunResult, Study, spot};
use emberlens_tables::{Choice, Table};

use crate::flame_state::Sample;
use crate::model_file::ModelFile;
use crate::{Host, emission_risk, flame_state, hot_spot, soft_sensor};

/// The content of a run's files, in the order of its sources and its tables.
#[derive(Default)]
pub struct Material {
    pub samples: Vec<Vec<Sample>>,
    pub tables: Vec<Table>,
}

/// What a recipe asks of its tables.
pub fn choice(recipe: &Recipe) -> Choice<'_> {
    Choice {
        target: recipe.target.as_deref(),
        inputs: recipe.inputs.as_deref(),
        settings: &recipe.table,
        numeric_target: recipe.study == Study::SoftSensor,
    }
}

/// The hot-spot study learns from whole videos, which [`hot_spot::run`] takes.
pub async fn run(host: &impl Host, order: RunOrder, material: Material) -> Result<RunResult> {
    order.recipe.check()?;
    match order.recipe.study {
        Study::FlameState => flame_state::run(host, order, material.samples).await,
        Study::EmissionRisk => emission_risk::run(host, order, material.tables).await,
        Study::SoftSensor => soft_sensor::run(host, order, material).await,
        Study::HotSpot => Err(Error::Spot(spot::Error::NoVideo)),
    }
}

/// Checks the whole of a model file.
pub fn read_report(file: &[u8]) -> Result<Report> {
    Ok(match ModelFile::open(file)?.study {
        Study::FlameState => Report::FlameState(Box::new(flame_state::Model::read(file)?.report)),
        Study::EmissionRisk => Report::EmissionRisk(Box::new(emission_risk::Model::read(file)?.report)),
        Study::SoftSensor => Report::SoftSensor(Box::new(soft_sensor::Model::read(file)?.report)),
        Study::HotSpot => Report::HotSpot(Box::new(hot_spot::Model::read(file)?.report)),
    })
}

/// A model file as ONNX. `mobilenet` is timm's file, which only the flame-state and soft-sensor models of pictures read.
pub fn export_onnx(file: &[u8], mobilenet: &[u8]) -> Result<Vec<u8>> {
    let (graph, study) = (Graph::default(), ModelFile::open(file)?.study);
    crate::onnx::note(&graph, "study", &study);
    match study {
        Study::FlameState => flame_state::Model::read(file)?.onnx(&graph, mobilenet)?,
        Study::EmissionRisk => emission_risk::Model::read(file)?.onnx(&graph),
        Study::SoftSensor => soft_sensor::Model::read(file)?.onnx(&graph, mobilenet)?,
        Study::HotSpot => hot_spot::Model::read(file)?.onnx(&graph)?,
    }
    Ok(graph.finish("emberlens"))
}
