//! Work that any worker can do. A [`Task`] names its reply's type; [`Job`] and [`Output`] carry the two between workers.

pub mod networks;

use emberlens_neural::{ComputeDevice, ShardJob};
use emberlens_protocol::FeatureNetwork;
use emberlens_stats::regression::Trial;
use serde::{Deserialize, Serialize};

use crate::{Host, emission_risk, flame_state, hot_spot, soft_sensor};

/// A pure function of its fields, so that its reply does not depend on which worker runs it.
#[allow(async_fn_in_trait, reason = "a run stays on one thread")]
pub trait Task {
    type Reply;

    /// Whether a GPU would do it, where there is one.
    fn is_neural(&self) -> bool {
        false
    }

    /// The pretrained network that the machine must hold.
    fn feature_network(&self) -> Option<FeatureNetwork> {
        None
    }

    async fn run(self, machine: &ComputeDevice) -> Self::Reply;
}

/// A task that is listed in [`Job`].
pub(crate) trait Listed: Task {
    fn into_job(self) -> Job;
    fn reply(output: Output) -> Option<Self::Reply>;
}

/// Has one of the host's workers run a task.
pub(crate) async fn submit<T: Listed>(host: &impl Host, task: T) -> T::Reply {
    T::reply(host.work(task.into_job()).await).expect("a host answers a job with that job's output")
}

/// Gives [`Job`] and [`Output`] a variant for each task, so that a task cannot be paired with another's reply.
macro_rules! jobs {
    ($($name:ident($task:ty),)*) => {
        #[derive(Serialize, Deserialize)]
        pub enum Job {
            $($name(Box<$task>),)*
        }

        #[derive(Serialize, Deserialize)]
        pub enum Output {
            $($name(Box<<$task as Task>::Reply>),)*
        }

        impl Job {
            /// Whether a GPU would do it, where there is one.
            pub fn is_neural(&self) -> bool {
                match self {
                    $(Self::$name(task) => task.is_neural(),)*
                }
            }

            /// The pretrained network that the machine must hold.
            pub fn feature_network(&self) -> Option<FeatureNetwork> {
                match self {
                    $(Self::$name(task) => task.feature_network(),)*
                }
            }

            pub async fn run(self, machine: &ComputeDevice) -> Output {
                match self {
                    $(Self::$name(task) => Output::$name(Box::new(Task::run(*task, machine).await)),)*
                }
            }
        }

        $(impl Listed for $task {
            fn into_job(self) -> Job {
                Job::$name(Box::new(self))
            }

            fn reply(output: Output) -> Option<Self::Reply> {
                if let Output::$name(reply) = output { Some(*reply) } else { None }
            }
        })*
    };
}

jobs! {
    Gradient(ShardJob),
    Classify(networks::Classify),
    Generate(networks::Generate),
    PictureFeatures(networks::PictureFeatures),
    ImageFeatures(networks::ImageFeatures),
    FitPca(flame_state::tasks::FitPca),
    HeadSearch(flame_state::tasks::HeadSearch),
    PrepareVideo(hot_spot::tasks::PrepareVideo),
    PatchGradient(hot_spot::tasks::PatchGradient),
    PredictHeat(hot_spot::tasks::PredictHeat),
    FoldTrial(emission_risk::tasks::FoldTrial),
    GrowClassifier(emission_risk::tasks::GrowClassifier),
    Tsne(emission_risk::tasks::Tsne),
    FitExtractors(soft_sensor::tasks::FitExtractors),
    TuneRidge(soft_sensor::tasks::TuneRidge),
    FitLssvr(Trial),
    GrowRegressor(soft_sensor::tasks::GrowRegressor),
    ValidateForest(soft_sensor::tasks::ValidateForest),
    Predict(soft_sensor::tasks::Predict),
}
