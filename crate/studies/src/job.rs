use std::ops::Range;

use emberlens_data::frame::Frame;
use emberlens_neural::{Machine, ShardGradient, ShardJob, Weights};
use emberlens_protocol::{Crop, FeatureNetwork, Picture};
use emberlens_stats::Matrix;
use emberlens_stats::pca::Pca;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::flame_state::heads::{HeadSearch, ValidatedHead};
use crate::{emission_risk, hot_spot, soft_sensor};

/// Work that any worker can do, since it carries all that it needs.
#[derive(Serialize, Deserialize)]
pub enum Job {
    Gradient(ShardJob),
    Classify {
        weights: Weights,
        pictures: Vec<Picture>,
    },
    Generate {
        weights: Weights,
        class: Option<u32>,
        seed: u64,
        range: Range<u32>,
    },
    Features {
        network: FeatureNetwork,
        pictures: Vec<Picture>,
    },
    /// Images that already have the network's size.
    Describe {
        network: FeatureNetwork,
        rgb: ByteBuf,
    },
    Components {
        rows: Matrix,
        count: usize,
    },
    Heads(Box<HeadSearch>),
    Risk(Box<emission_risk::Job>),
    Sensor(Box<soft_sensor::Job>),
    Spot(Box<hot_spot::Job>),
}

#[derive(Serialize, Deserialize)]
pub enum Output {
    Gradient(ShardGradient),
    Values(Vec<f32>),
    Pictures(Vec<Picture>),
    Components(Pca),
    Heads(Vec<ValidatedHead>),
    Risk(emission_risk::Output),
    Sensor(soft_sensor::Output),
    Spot(hot_spot::Output),
}

impl Output {
    pub(crate) fn into_values(self) -> Vec<f32> {
        let Self::Values(values) = self else { unreachable!("each job has one kind of output") };
        values
    }
}

impl Job {
    /// The pretrained network that the machine must hold.
    pub fn feature_network(&self) -> Option<FeatureNetwork> {
        match self {
            Self::Features { network, .. } | Self::Describe { network, .. } => Some(*network),
            _ => None,
        }
    }

    /// Whether a GPU would do it, where there is one.
    pub fn is_neural(&self) -> bool {
        match self {
            Self::Components { .. } | Self::Heads(_) | Self::Risk(_) => false,
            Self::Sensor(job) => job.is_neural(),
            Self::Spot(job) => job.is_neural(),
            _ => true,
        }
    }

    pub async fn run(self, machine: &Machine) -> Output {
        match self {
            Self::Gradient(shard) => Output::Gradient(machine.gradient(shard).await),
            Self::Classify { weights, pictures } => Output::Values(machine.classify(&weights, &pictures).await),
            Self::Generate { weights, class, seed, range } => {
                Output::Pictures(machine.generate(&weights, class, seed, range).await)
            }
            Self::Features { network, pictures } => {
                let enlarged =
                    pictures.iter().map(|picture| Frame::from_picture(picture).square(Crop::WHOLE, network.side()));
                Output::Values(machine.features(network, &enlarged.collect::<Vec<_>>().concat()).await)
            }
            Self::Describe { network, rgb } => Output::Values(machine.features(network, &rgb).await),
            Self::Components { rows, count } => Output::Components(Pca::fit(rows, count)),
            Self::Heads(search) => Output::Heads(search.run()),
            Self::Risk(job) => Output::Risk(job.run().await),
            Self::Sensor(job) => Output::Sensor(job.run(machine).await),
            Self::Spot(job) => Output::Spot(job.run(machine).await),
        }
    }
}
