//! All that a trainer needs to go on from where it was.

use serde::{Deserialize, Serialize};

use super::{codes::Encoder, plan::Task};
use crate::{
    TrainingSet,
    floats::Floats,
    network::{Design, discriminator},
    statistics::Statistics,
};

/// Resuming from it gives the same bits as never having stopped. Cloning shares the values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub(super) task: Task,
    pub(super) step: u32,
    /// The steps taken before step 0, by the GAN that this one retunes.
    pub(super) inherited: u32,
    pub(super) statistics: Statistics,
    /// For each network: its values, and Adam's two moments.
    pub(super) states: Vec<[Floats; 3]>,
    /// A generator's running average.
    pub(super) average: Option<Floats>,
    /// Spectral norm's singular vectors.
    pub(super) directions: Option<Floats>,
    pub(super) encoder: Option<Encoder>,
}

impl Checkpoint {
    /// The steps done.
    pub fn step(&self) -> u32 {
        self.step
    }

    pub(super) fn initial(task: Task, set: &TrainingSet, seed: u64) -> Self {
        let networks = task.networks();
        let real = if set.real == 0 { &set.pictures } else { &set.pictures[..set.real] };
        let states: Vec<_> = networks
            .iter()
            .map(|network| {
                let zeros = Floats::from(vec![0.0; network.size()]);
                [network.initial(seed).into(), zeros.clone(), zeros]
            })
            .collect();
        Self {
            task,
            step: 0,
            inherited: 0,
            statistics: Statistics::measure(networks[0].scaling(), real, shares(task, set)),
            average: matches!(task, Task::Generate { .. }).then(|| states[0][0].clone()),
            directions: networks
                .get(1)
                .and_then(|&network| discriminator::initial_directions(network, seed))
                .map(Floats::from),
            encoder: matches!(task, Task::Generate { design: Design::Narrow, .. })
                .then(|| Encoder::fit(set, networks[0].classes(), seed)),
            states,
        }
    }

    /// The start of further training on another set. The scaling and the codes stay: the weights were learned for them.
    pub(super) fn retuned(mut self, set: &TrainingSet) -> Self {
        self.inherited += std::mem::take(&mut self.step);
        self.statistics.shares = shares(self.task, set);
        self
    }
}

fn shares(task: Task, set: &TrainingSet) -> Floats {
    let mut counts = vec![0_usize; task.networks()[0].classes()];
    for &class in &set.classes {
        counts[class as usize] += 1;
    }
    counts.iter().map(|&count| count as f32 / set.classes.len() as f32).collect::<Vec<_>>().into()
}
