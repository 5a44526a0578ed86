//! The study's work that any worker can take.

use emberlens_data::shell::Method;
use emberlens_neural::ComputeDevice;
use emberlens_neural::crnn::{Gradient, Patch, StreamState, StreamingCrnn, Weights};
use emberlens_protocol::Result;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::clip::{Clip, Video};
use super::fit::Heat;
use crate::job::Task;

crate::job::tasks!(HotSpot {
    PrepareVideo(PrepareVideo),
    PatchGradient(PatchGradient),
    PredictHeat(PredictHeat),
});

#[derive(Serialize, Deserialize)]
pub struct PrepareVideo {
    pub video: Video,
    pub method: Method,
}

impl Task for PrepareVideo {
    type Reply = Result<Clip>;

    async fn run(self, _: &ComputeDevice) -> Self::Reply {
        self.video.prepare(self.method)
    }
}

#[derive(Serialize, Deserialize)]
pub struct PatchGradient {
    pub weights: Weights,
    pub patches: Vec<Patch>,
    pub side: usize,
}

impl Task for PatchGradient {
    type Reply = Gradient;

    fn is_neural(&self) -> bool {
        true
    }

    async fn run(self, device: &ComputeDevice) -> Self::Reply {
        self.weights.gradient(device, &self.patches, self.side).await
    }
}

/// Goes on through a stream of frames from `memory`.
#[derive(Serialize, Deserialize)]
pub struct PredictHeat {
    pub weights: Weights,
    pub memory: StreamState,
    pub frames: Vec<ByteBuf>,
    pub width: usize,
}

impl Task for PredictHeat {
    type Reply = (Heat, StreamState);

    fn is_neural(&self) -> bool {
        true
    }

    async fn run(self, device: &ComputeDevice) -> Self::Reply {
        let (mut crnn, mut heat) = (StreamingCrnn::new(device, &self.weights, self.width, self.memory), Vec::new());
        for frame in &self.frames {
            heat.extend(crnn.predict(&[frame]).await);
        }
        (heat, crnn.into_state().await)
    }
}
