//! The work that any worker can take.

use emberlens_data::shell::Method;
use emberlens_neural::Machine;
use emberlens_neural::crnn::{Gradient, Memory, Patch, Watcher, Weights};
use emberlens_protocol::Result;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::clip::{Clip, Video};
use crate::Host;

#[derive(Serialize, Deserialize)]
pub enum Job {
    Prepare(Box<Video>, Method),
    Gradient { weights: Weights, patches: Vec<Patch>, side: usize },
    Watch { weights: Weights, memory: Memory, frames: Vec<ByteBuf>, width: usize },
}

#[derive(Serialize, Deserialize)]
pub enum Output {
    Clip(Box<Result<Clip>>),
    Gradient(Gradient),
    Heat(Vec<Vec<f32>>, Memory),
}

impl Job {
    pub(crate) fn is_neural(&self) -> bool {
        !matches!(self, Self::Prepare(..))
    }

    pub(crate) async fn run(self, machine: &Machine) -> Output {
        match self {
            Self::Prepare(video, method) => Output::Clip(Box::new(video.prepare(method))),
            Self::Gradient { weights, patches, side } => {
                Output::Gradient(weights.gradient(machine, &patches, side).await)
            }
            Self::Watch { weights, memory, frames, width } => {
                let (mut watcher, mut heat) = (Watcher::new(machine, &weights, width, memory), Vec::new());
                for frame in &frames {
                    heat.extend(watcher.watch(&[frame]).await);
                }
                Output::Heat(heat, watcher.into_memory().await)
            }
        }
    }

    pub(super) async fn give_to(self, host: &impl Host) -> Output {
        let crate::Output::Spot(output) = host.work(crate::Job::Spot(Box::new(self))).await else { unreachable!() };
        output
    }
}
