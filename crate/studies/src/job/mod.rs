//! Work that any worker can do. A [`Task`] names its reply's type; [`Job`] and [`Output`] carry the two between workers.

pub mod networks;

use emberlens_neural::ComputeDevice;
use emberlens_protocol::{FeatureNetwork, for_each_study};
use futures::future::LocalBoxFuture;

use crate::Host;

/// A pure function of its fields, so that its reply does not depend on which worker runs it.
#[allow(async_fn_in_trait, reason = "a run stays on one thread")]
pub trait Task {
    type Reply;

    /// Whether a GPU would do it, where there is one.
    fn is_neural(&self) -> bool {
        false
    }

    /// The pretrained network that the device must hold.
    fn feature_network(&self) -> Option<FeatureNetwork> {
        None
    }

    async fn run(self, device: &ComputeDevice) -> Self::Reply;
}

/// A task that is listed in [`Job`].
pub(crate) trait Listed: Task {
    fn into_job(self) -> Job;
    fn reply(output: Output) -> Option<Self::Reply>;
}

/// Has one of the host's workers run a task.
pub(crate) async fn submit<T: Listed>(host: &dyn Host, task: T) -> T::Reply {
    T::reply(host.work(task.into_job()).await).expect("a host answers a job with that job's output")
}

/// Declares a `Job` and an `Output` with a variant for each of a module's tasks, so that a task cannot be paired with
/// another's reply. `$group` is the module's variant of the [`Job`] that workers exchange.
macro_rules! tasks {
    ($group:ident { $($name:ident($task:ty),)* }) => {
        $crate::job::task_enums! { $($name($task),)* }

        $(impl $crate::job::Listed for $task {
            fn into_job(self) -> $crate::Job {
                $crate::Job::$group(Box::new(Job::$name(Box::new(self))))
            }

            fn reply(output: $crate::Output) -> Option<Self::Reply> {
                let $crate::Output::$group(output) = output else { return None };
                match *output {
                    Output::$name(reply) => Some(*reply),
                    #[allow(unreachable_patterns, reason = "a module may have only one task")]
                    _ => None,
                }
            }
        })*
    };
}

/// The two enums. `Job` is itself a task, whose reply is `Output`.
macro_rules! task_enums {
    ($($name:ident($task:ty),)*) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum Job {
            $($name(Box<$task>),)*
        }

        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum Output {
            $($name(Box<<$task as $crate::Task>::Reply>),)*
        }

        impl $crate::Task for Job {
            type Reply = Output;

            fn is_neural(&self) -> bool {
                match *self {
                    $(Self::$name(ref task) => task.is_neural(),)*
                }
            }

            fn feature_network(&self) -> Option<emberlens_protocol::FeatureNetwork> {
                match *self {
                    $(Self::$name(ref task) => task.feature_network(),)*
                }
            }

            async fn run(self, _device: &emberlens_neural::ComputeDevice) -> Output {
                match self {
                    $(Self::$name(task) => Output::$name(Box::new($crate::Task::run(*task, _device).await)),)*
                }
            }
        }
    };
}

pub(crate) use {task_enums, tasks};

macro_rules! all_tasks {
    ($($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        task_enums! { Networks(networks::Job), $($Study(crate::$folder::tasks::Job),)* }
    };
}

for_each_study!(all_tasks);

impl Job {
    /// Boxed, so that the tasks are compiled in this crate and not in each that runs them.
    pub fn execute(self, device: &ComputeDevice) -> LocalBoxFuture<'_, Output> {
        Box::pin(self.run(device))
    }
}
