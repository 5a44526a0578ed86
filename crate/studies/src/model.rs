//! What every study's model can do, and how a model file reaches its study.

use emberlens_onnx::Graph;
use emberlens_protocol::{Error, Report, Result, StudyId, TrainedModel, live, spot};

use crate::live::LiveModel;
use crate::model_file::ModelFile;
use crate::study::{Study, with_study};

pub trait StudyModel: Sized {
    const STUDY: StudyId;

    /// Checks the whole of the file.
    fn from_file(file: &ModelFile) -> Result<Self>;
    fn into_trained(self) -> TrainedModel;
    fn into_report(self) -> Report;
    /// `mobilenet` is timm's file, which only models of sampled frames read.
    fn export<'g>(&'g self, graph: &'g Graph, mobilenet: &[u8]) -> Result<()>;

    /// `marked` is what the user has marked on the camera's picture.
    fn into_live(self, _marked: spot::Settings) -> Result<Box<dyn LiveModel>> {
        Err(Error::Live(live::Error::UnsuitedModel))
    }

    fn read(bytes: &[u8]) -> Result<Self> {
        let file = ModelFile::open(bytes)?;
        if file.study == Self::STUDY { Self::from_file(&file) } else { Err(Error::NotAModel) }
    }
}

/// Checks the whole of a model file.
pub fn read_report(bytes: &[u8]) -> Result<Report> {
    let file = ModelFile::open(bytes)?;
    Ok(with_study!(file.study, S => <S as Study>::Model::from_file(&file)?.into_report()))
}

/// `mobilenet` is as for [`StudyModel::export`].
pub fn export_onnx(bytes: &[u8], mobilenet: &[u8]) -> Result<Vec<u8>> {
    let (graph, file) = (Graph::default(), ModelFile::open(bytes)?);
    crate::onnx::note(&graph, "study", &file.study);
    with_study!(file.study, S => <S as Study>::Model::from_file(&file)?.export(&graph, mobilenet)?);
    Ok(graph.finish("emberlens"))
}
