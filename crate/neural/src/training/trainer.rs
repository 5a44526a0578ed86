//! The training loop, a step at a time.

use burn::tensor::{Int, Tensor, TensorData};
use emberlens_protocol::{Backend, Error};
use futures::future::join_all;

use super::{
    Checkpoint, Plan, Schedule, ShardJob, Shards, TrainingSet,
    codes::Encoder,
    objective::{self, Outcome, Pass, Samples},
    optimiser,
    plan::Task,
    sampler::Sampler,
    shard,
};
use crate::{
    Machine, Weights,
    floats::{Floats, all_finite, download},
    network::{Stack, generator::Code},
    statistics::Statistics,
};

/// The most pictures kept on a GPU: as floats they fit WebGPU's least limit of 128 MiB a binding. A larger set sends
/// each batch.
const RESIDENT: usize = 2048;
/// How many steps may be queued on a GPU before the trainer waits for it.
const QUEUED: u32 = 8;

/// Trains any network. On the CPU the result depends on neither the workers nor where it was resumed.
pub struct Trainer {
    machine: Machine,
    task: Task,
    schedule: Schedule,
    set: TrainingSet,
    /// The standardised set, on a GPU.
    resident: Option<Tensor<4>>,
    envelope: Option<Tensor<4>>,
    encoder: Option<Encoder>,
    /// Each picture's, where there is an encoder.
    codes: Vec<Code>,
    sampler: Sampler,
    step: u32,
    inherited: u32,
    statistics: Statistics,
    states: Vec<[Tensor<1>; 3]>,
    average: Option<Tensor<1>>,
    directions: Option<Tensor<1>>,
    /// The sum of the losses since they were last asked for, and the steps in it.
    losses: Tensor<1>,
    summed: u32,
}

impl Trainer {
    /// # Panics
    /// If the set or the batch is empty, a class is out of range, or a checkpoint is from another kind of plan.
    pub fn new(
        machine: &Machine,
        plan: Plan,
        schedule: Schedule,
        set: TrainingSet,
        resume: Option<Checkpoint>,
    ) -> Self {
        assert!(schedule.batch > 0 && !set.pictures.is_empty(), "there is nothing to train on");
        assert!(set.classes.len() == set.pictures.len() && set.real <= set.pictures.len(), "the set is inconsistent");
        let (task, start) = plan.split();
        let checkpoint = resume
            .or_else(|| Some(start?.retuned(&set)))
            .unwrap_or_else(|| Checkpoint::initial(task, &set, schedule.seed));
        assert_eq!(checkpoint.task, task, "the checkpoint is from another plan");

        let upload = |floats: &Floats| floats.upload(&machine.device);
        let resident = machine.backend() == Backend::Webgpu && set.pictures.len() <= RESIDENT;
        Self {
            machine: machine.clone(),
            task,
            schedule,
            resident: resident.then(|| checkpoint.statistics.standardise(&set.pictures, &machine.device)),
            envelope: checkpoint.statistics.upload_envelope(&machine.device),
            codes: checkpoint
                .encoder
                .iter()
                .flat_map(|encoder| {
                    set.pictures.iter().zip(&set.classes).map(|(picture, &class)| encoder.encode(picture, class))
                })
                .collect(),
            encoder: checkpoint.encoder,
            sampler: Sampler::new(&set, schedule.seed),
            set,
            step: checkpoint.step,
            inherited: checkpoint.inherited,
            states: checkpoint.states.iter().map(|state| state.each_ref().map(upload)).collect(),
            average: checkpoint.average.as_ref().map(upload),
            directions: checkpoint.directions.as_ref().map(upload),
            statistics: checkpoint.statistics,
            losses: Tensor::zeros([checkpoint.states.len()], &machine.device),
            summed: 0,
        }
    }

    /// The steps taken.
    pub fn done(&self) -> u32 {
        self.step
    }

    /// On the CPU, `shards` computes the gradient. On WebGPU it is not used, and divergence shows some steps late.
    pub async fn step(&mut self, shards: &impl Shards) -> Result<(), Error> {
        let Schedule { seed, batch, .. } = self.schedule;
        let (chosen, age) = (self.sampler.batch(self.step, batch), self.inherited + self.step);
        for &turn in self.task.turns() {
            let pass = Pass { task: self.task, turn, seed, step: self.step, age, batch };
            let outcome = match self.machine.backend() {
                Backend::Cpu => self.evaluate_shards(pass, &chosen, shards).await?,
                Backend::Webgpu => self.evaluate_whole(pass, &chosen),
            };
            self.update(pass, outcome);
        }
        if let Some(average) = self.average.take() {
            let change = (self.states[0][0].clone() - average.clone()) * optimiser::averaging(age);
            self.average = Some(change + average);
        }
        self.step += 1;
        self.summed += 1;
        if self.machine.backend() == Backend::Webgpu && self.step.is_multiple_of(QUEUED) {
            read_finite(self.losses.clone()).await?;
        }
        Ok(())
    }

    /// The mean losses since they were last asked for: a CNN's, or a generator's and its discriminator's. They are
    /// zero if no step was taken.
    pub async fn losses(&mut self) -> Result<Vec<f32>, Error> {
        let (zeros, steps) = (self.losses.zeros_like(), std::mem::take(&mut self.summed).max(1));
        let means = std::mem::replace(&mut self.losses, zeros) / steps as f32;
        // The sums of the weights come along, to show whether any has stopped being a number.
        let sums = self.states.iter().map(|[values, ..]| values.clone().sum());
        let mut losses = read_finite(Tensor::cat([means].into_iter().chain(sums).collect(), 0)).await?;
        losses.truncate(self.states.len());
        Ok(losses)
    }

    /// What to use: the CNN, or the averaged generator.
    pub async fn weights(&self) -> Weights {
        let values = Floats::download(self.average.as_ref().unwrap_or(&self.states[0][0]).clone()).await;
        Weights { network: self.task.networks()[0], statistics: self.statistics.clone(), values }
    }

    pub async fn checkpoint(&self) -> Checkpoint {
        let mut states = Vec::new();
        for [values, first, second] in self.states.iter().cloned() {
            states.push([
                Floats::download(values).await,
                Floats::download(first).await,
                Floats::download(second).await,
            ]);
        }
        Checkpoint {
            task: self.task,
            step: self.step,
            inherited: self.inherited,
            statistics: self.statistics.clone(),
            states,
            average: Floats::download_some(self.average.clone()).await,
            directions: Floats::download_some(self.directions.clone()).await,
            encoder: self.encoder.clone(),
        }
    }

    async fn evaluate_shards(&self, pass: Pass, chosen: &[usize], shards: &impl Shards) -> Result<Outcome, Error> {
        let values = join_all(self.states.iter().map(|[values, ..]| Floats::download(values.clone()))).await;
        let directions = Floats::download_some(self.directions.clone()).await;
        let size = shard::job_size(chosen.len(), shards.workers());
        let jobs = (0..).step_by(size).zip(chosen.chunks(size)).map(|(first, chosen)| ShardJob {
            pass,
            first,
            pictures: pick(&self.set.pictures, chosen),
            classes: pick(&self.set.classes, chosen),
            codes: pick(&self.codes, chosen),
            statistics: self.statistics.clone(),
            values: values.clone(),
            directions: directions.clone(),
        });
        shard::sum(join_all(jobs.map(|job| shards.gradient(job))).await, &self.machine.device)
    }

    fn evaluate_whole(&self, pass: Pass, chosen: &[usize]) -> Outcome {
        let Machine { device, operations, .. } = &self.machine;
        let images = match &self.resident {
            Some(resident) => {
                let indices = TensorData::new(chosen.iter().map(|&index| index as i32).collect(), [chosen.len()]);
                resident.clone().select(0, Tensor::<1, Int>::from_data(indices, device))
            }
            None => self.statistics.standardise(&pick(&self.set.pictures, chosen), device),
        };
        let networks = self.task.networks().into_iter().zip(&self.states);
        let stacks: Vec<_> =
            networks.map(|(network, [values, ..])| Stack::new(network, values.clone(), *operations)).collect();
        let (classes, codes) = (&pick(&self.set.classes, chosen), &pick(&self.codes, chosen));
        let samples = Samples { pass, first: 0, images, classes, codes, envelope: self.envelope.clone() };
        objective::evaluate(*operations, &stacks, self.directions.clone(), samples)
    }

    fn update(&mut self, pass: Pass, outcome: Outcome) {
        let trained = (0..self.states.len()).filter(|&network| pass.turn.trains(network));
        for (network, gradient) in trained.zip(outcome.gradients) {
            let adam = optimiser::adam(self.task, network, self.schedule, pass.step, pass.age);
            // Taken out of the list, the state has one owner and is updated in place.
            let state = self.states.remove(network);
            self.states.insert(network, self.machine.operations.adam(state, gradient, adam));
        }
        self.losses = outcome.losses + self.losses.clone();
        self.directions = outcome.directions;
    }
}

/// The chosen items, or none from an empty list.
fn pick<T: Clone>(items: &[T], chosen: &[usize]) -> Vec<T> {
    chosen.iter().filter_map(|&index| items.get(index).cloned()).collect()
}

async fn read_finite(tensor: Tensor<1>) -> Result<Vec<f32>, Error> {
    Some(download(tensor).await).filter(|values| all_finite(values)).ok_or(Error::Diverged)
}
