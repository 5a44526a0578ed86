//! Model files of any study, and the pretrained feature networks.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use web_sys::Blob;

use super::{NamedBlob, OutputFile, attachment};
use crate::{FeatureNetwork, Report};

requests!(Route::Models {
    ReadReport -> Report,
    ExportOnnx -> OutputFile,
    ProvideWeights -> (),
    ExtractFeatures -> ByteBuf,
    MeasureDistance -> Distance,
});

/// Checks the whole of a model file.
#[derive(Serialize, Deserialize)]
pub struct ReadReport {
    #[serde(with = "attachment")]
    pub model: Blob,
}

#[derive(Serialize, Deserialize)]
pub struct ExportOnnx {
    #[serde(with = "attachment")]
    pub model: Blob,
    /// MobileNet's weights, if the model reads its features.
    #[serde(with = "attachment")]
    pub mobilenet: Option<Blob>,
}

#[derive(Serialize, Deserialize)]
pub struct ProvideWeights {
    pub network: FeatureNetwork,
    #[serde(with = "attachment")]
    pub weights: Blob,
}

/// The reply is the image's features as little-endian `f32`.
#[derive(Serialize, Deserialize)]
pub struct ExtractFeatures {
    pub image: NamedBlob,
    pub network: FeatureNetwork,
}

/// Each set is the replies to [`ExtractFeatures`], end to end.
#[derive(Serialize, Deserialize)]
pub struct MeasureDistance {
    pub network: FeatureNetwork,
    pub first: ByteBuf,
    pub second: ByteBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Distance {
    pub fid: f64,
    pub kid: f64,
}
