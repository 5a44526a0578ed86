use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::FeatureNetwork;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Workload {
    CnnForward,
    CnnStep,
    GanStep,
    PaperGanStep,
    Mobilenet,
    Inception,
}

impl Workload {
    pub fn feature_network(self) -> Option<FeatureNetwork> {
        match self {
            Self::Mobilenet => Some(FeatureNetwork::Mobilenet),
            Self::Inception => Some(FeatureNetwork::Inception),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpeedTest {
    pub workload: Workload,
    pub batch: u32,
    /// Without them, the networks that train run on burn's plain operations, in one worker.
    pub kernels: bool,
    /// Timed after one to warm up. `None` takes as many as fit in about a second.
    pub repeats: Option<u32>,
}

impl SpeedTest {
    /// The one by which a path is chosen and times are estimated.
    pub const STANDARD: Self = Self { workload: Workload::CnnStep, batch: 32, kernels: true, repeats: None };
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The median for one batch.
    pub seconds: f64,
    /// The probabilities, the features, or the first step's losses, by which a peer's results can be checked.
    pub outputs: Vec<f32>,
    /// A training network's safetensors before its first step.
    pub weights: ByteBuf,
}
