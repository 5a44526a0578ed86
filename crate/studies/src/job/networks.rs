//! The tasks that run the networks of pictures, and the calls that share such work out.

use std::ops::Range;

use emberlens_data::frame::Frame;
use emberlens_neural::{
    ComputeDevice, ImageObjective, ImageTraining, ShardGradient, ShardJob, Shards, Trainer, TrainingSet, Weights,
};
use emberlens_protocol::{Crop, FeatureNetwork, Picture};
use emberlens_stats::Matrix;
use futures::future::{LocalBoxFuture, join_all};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Task, submit};
use crate::Host;

crate::job::tasks!(Networks {
    Gradient(ShardJob),
    Classify(Classify),
    Generate(Generate),
    PictureFeatures(PictureFeatures),
    ImageFeatures(ImageFeatures),
});

// Pictures in one job. Jobs stay about as short as a training shard, so that none holds up a network behind it.
const FEATURES_AT_ONCE: usize = 4;
const CLASSIFIED_AT_ONCE: usize = 16;
const GENERATED_AT_ONCE: u32 = 64;

impl Task for ShardJob {
    type Reply = ShardGradient;

    fn is_neural(&self) -> bool {
        true
    }

    async fn run(self, device: &ComputeDevice) -> Self::Reply {
        device.gradient(self).await
    }
}

struct HostShards<'a>(&'a dyn Host);

impl Shards for HostShards<'_> {
    fn gradient(&self, job: ShardJob) -> LocalBoxFuture<'_, ShardGradient> {
        Box::pin(submit(self.0, job))
    }

    fn workers(&self) -> usize {
        self.0.workers()
    }
}

/// A trainer whose gradients the host's workers compute.
pub fn image_trainer(host: &dyn Host, training: ImageTraining, set: TrainingSet) -> Trainer<ImageObjective<'_>> {
    ImageObjective::trainer(host.device(), Box::new(HostShards(host)), training, set)
}

#[derive(Serialize, Deserialize)]
pub struct Classify {
    weights: Weights,
    pictures: Vec<Picture>,
}

impl Task for Classify {
    type Reply = Vec<f32>;

    fn is_neural(&self) -> bool {
        true
    }

    async fn run(self, device: &ComputeDevice) -> Self::Reply {
        device.classify(&self.weights, &self.pictures).await
    }
}

pub async fn classify(host: &dyn Host, weights: &Weights, classes: usize, pictures: &[Picture]) -> Matrix {
    let job = |pictures: &[Picture]| submit(host, Classify { weights: weights.clone(), pictures: pictures.to_vec() });
    Matrix { columns: classes, values: join_all(pictures.chunks(CLASSIFIED_AT_ONCE).map(job)).await.concat() }
}

#[derive(Serialize, Deserialize)]
pub struct Generate {
    weights: Weights,
    class: Option<u32>,
    seed: u64,
    range: Range<u32>,
}

impl Task for Generate {
    type Reply = Vec<Picture>;

    fn is_neural(&self) -> bool {
        true
    }

    async fn run(self, device: &ComputeDevice) -> Self::Reply {
        device.generate(&self.weights, self.class, self.seed, self.range).await
    }
}

pub async fn generate(host: &dyn Host, weights: &Weights, class: Option<u32>, seed: u64, count: u32) -> Vec<Picture> {
    let jobs = (0..count).step_by(GENERATED_AT_ONCE as usize).map(|first| {
        let range = first..count.min(first + GENERATED_AT_ONCE);
        submit(host, Generate { weights: weights.clone(), class, seed, range })
    });
    join_all(jobs).await.concat()
}

#[derive(Serialize, Deserialize)]
pub struct PictureFeatures {
    network: FeatureNetwork,
    pictures: Vec<Picture>,
}

impl Task for PictureFeatures {
    type Reply = Vec<f32>;

    fn is_neural(&self) -> bool {
        true
    }

    fn feature_network(&self) -> Option<FeatureNetwork> {
        Some(self.network)
    }

    async fn run(self, device: &ComputeDevice) -> Self::Reply {
        let enlarge = |picture| Frame::from_picture(picture).square(Crop::WHOLE, self.network.side());
        device.features(self.network, &self.pictures.iter().map(enlarge).collect::<Vec<_>>().concat()).await
    }
}

pub async fn features(host: &dyn Host, network: FeatureNetwork, pictures: &[Picture]) -> Matrix {
    let job = |pictures: &[Picture]| submit(host, PictureFeatures { network, pictures: pictures.to_vec() });
    Matrix { columns: network.width(), values: join_all(pictures.chunks(FEATURES_AT_ONCE).map(job)).await.concat() }
}

/// For images that already have the network's size.
#[derive(Serialize, Deserialize)]
pub struct ImageFeatures {
    pub network: FeatureNetwork,
    pub rgb: ByteBuf,
}

impl Task for ImageFeatures {
    type Reply = Vec<f32>;

    fn is_neural(&self) -> bool {
        true
    }

    fn feature_network(&self) -> Option<FeatureNetwork> {
        Some(self.network)
    }

    async fn run(self, device: &ComputeDevice) -> Self::Reply {
        device.features(self.network, &self.rgb).await
    }
}
