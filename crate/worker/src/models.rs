//! Model files of any study, and the pretrained feature networks.

use emberlens_protocol::request::OutputFile;
use emberlens_protocol::request::models::{
    AnyRequest, Distance, ExportOnnx, ExtractFeatures, MeasureDistance, ProvideWeights, ReadReport,
};
use emberlens_protocol::{Crop, Error, Report, Result, limits};
use emberlens_stats::Matrix;
use emberlens_stats::distance::{fid, kid};
use emberlens_studies::{export_onnx, read_report};
use serde_bytes::ByteBuf;
use web_sys::Blob;

use crate::dispatch::{Answer, Caller, Handler};
use crate::file::File;
use crate::{blob, device};

pub fn model_bytes(file: &Blob) -> Result<Vec<u8>> {
    if file.size() as u64 > limits::MODEL_BYTES {
        return Err(Error::FileTooLarge { file: "The model".into(), limit: limits::MODEL_BYTES });
    }
    // Only a file that was picked from a drive has a name, and only such a file can leave.
    let name = || js_sys::Reflect::get(file, &"name".into()).ok()?.as_string();
    blob::read_all(file).map_err(|_| name().map_or(Error::DamagedModel, |file| Error::FileMoved { file }))
}

pub fn dispatch(request: AnyRequest, caller: Caller) -> Answer {
    match request {
        AnyRequest::ReadReport(request) => request.answer(caller),
        AnyRequest::ExportOnnx(request) => request.answer(caller),
        AnyRequest::ProvideWeights(request) => request.answer(caller),
        AnyRequest::ExtractFeatures(request) => request.answer(caller),
        AnyRequest::MeasureDistance(request) => request.answer(caller),
    }
}

impl Handler for ReadReport {
    async fn handle(self, _: Caller) -> Result<Report> {
        read_report(&model_bytes(&self.model)?)
    }
}

impl Handler for ExportOnnx {
    async fn handle(self, _: Caller) -> Result<OutputFile> {
        let mobilenet = self.mobilenet.and_then(|weights| blob::read_all(&weights).ok()).unwrap_or_default();
        Ok(OutputFile(blob::from_bytes(&export_onnx(&model_bytes(&self.model)?, &mobilenet)?)))
    }
}

impl Handler for ProvideWeights {
    async fn handle(self, _: Caller) -> Result<()> {
        device::provide(self.network, self.weights);
        Ok(())
    }
}

impl Handler for ExtractFeatures {
    async fn handle(self, _: Caller) -> Result<ByteBuf> {
        let rgb = File::from(&self.image).image(0)?.square(Crop::WHOLE, self.network.side());
        let features = device::get(Some(self.network)).await?.features(self.network, &rgb).await;
        Ok(bytemuck::cast_slice(&features).to_vec().into())
    }
}

impl Handler for MeasureDistance {
    async fn handle(self, _: Caller) -> Result<Distance> {
        let columns = self.network.width();
        let [first, second] =
            [self.first, self.second].map(|bytes| Matrix { columns, values: bytemuck::pod_collect_to_vec(&bytes) });
        Ok(Distance { fid: fid(&first, &second), kid: kid(&first, &second) })
    }
}
