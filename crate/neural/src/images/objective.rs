//! A training step on pictures: in shards on the CPU, and as one batch on WebGPU.

use burn::tensor::{Int, Tensor, TensorData};
use emberlens_protocol::{Backend, Result};
use futures::future::join_all;

use super::{
    ImageNetwork, ImageTraining, ShardJob, Shards, TrainingSet,
    codes::Encoder,
    config::Task,
    loss::{self, LossGradients, Pass, Samples},
    sampler::Sampler,
    shard,
};
use crate::{
    ComputeDevice, Weights,
    floats::Floats,
    network::{GanArchitecture, Stack, discriminator, generator::Code},
    statistics::Statistics,
    training::{Objective, Snapshot, TrainState, Trainer},
};

/// The most pictures kept on a GPU: as floats they fit WebGPU's least limit of 128 MiB a binding. A larger set sends
/// each batch.
const RESIDENT: usize = 2048;

/// A trained GAN, to be fine-tuned on another set. Cloning shares the values.
#[derive(Clone, Debug)]
pub struct PretrainedGan(Start);

/// Everything that a training begins with.
#[derive(Clone, Debug)]
pub(super) struct Start {
    task: Task,
    snapshot: Snapshot,
    pub statistics: Statistics,
    /// Spectral norm's singular vectors.
    pub singular_vectors: Option<Floats>,
    encoder: Option<Encoder>,
}

impl Start {
    pub fn random(task: Task, set: &TrainingSet, seed: u64) -> Self {
        let networks = task.networks();
        let real = if set.real == 0 { &set.pictures } else { &set.pictures[..set.real] };
        Self {
            task,
            snapshot: Snapshot::initial(networks.iter().map(|network| network.initial(seed).into()).collect()),
            statistics: Statistics::measure(networks[0].scaling(), real, class_shares(task, set)),
            singular_vectors: networks
                .get(1)
                .and_then(|&network| discriminator::initial_singular_vectors(network, seed))
                .map(Floats::from),
            encoder: matches!(task, Task::Generate { architecture: GanArchitecture::Narrow, .. })
                .then(|| Encoder::fit(set, networks[0].classes(), seed)),
        }
    }

    /// The scaling and the encoder stay, since the weights were learned for them.
    fn fine_tuning(PretrainedGan(start): PretrainedGan, set: &TrainingSet) -> Self {
        let statistics = Statistics { shares: class_shares(start.task, set), ..start.statistics };
        Self { snapshot: start.snapshot.for_fine_tuning(), statistics, ..start }
    }
}

fn class_shares(task: Task, set: &TrainingSet) -> Floats {
    let mut counts = vec![0_usize; task.networks()[0].classes()];
    for &class in &set.classes {
        counts[class as usize] += 1;
    }
    counts.iter().map(|&count| count as f32 / set.classes.len() as f32).collect::<Vec<_>>().into()
}

pub struct ImageObjective<'a> {
    device: ComputeDevice,
    shards: Box<dyn Shards + 'a>,
    task: Task,
    steps: u32,
    batch: u32,
    seed: u64,
    set: TrainingSet,
    /// The standardised set, on a GPU.
    resident: Option<Tensor<4>>,
    envelope: Option<Tensor<4>>,
    encoder: Option<Encoder>,
    /// Each picture's, where there is an encoder.
    codes: Vec<Code>,
    sampler: Sampler,
    statistics: Statistics,
    singular_vectors: Option<Tensor<1>>,
}

impl<'a> ImageObjective<'a> {
    /// On the CPU, `shards` computes the gradients. On WebGPU it is not used.
    ///
    /// # Panics
    /// If the set or the batch is empty, a class is out of range, or a pretrained GAN is of another kind.
    pub fn trainer(
        device: &ComputeDevice,
        shards: Box<dyn Shards + 'a>,
        training: ImageTraining,
        set: TrainingSet,
    ) -> Trainer<Self> {
        let (task, (optimisers, ema)) = (training.task(), training.optimisers());
        let ImageTraining { network, steps, batch, seed, .. } = training;
        assert!(batch > 0 && !set.pictures.is_empty(), "there is nothing to train on");
        assert!(set.classes.len() == set.pictures.len() && set.real <= set.pictures.len(), "the set is inconsistent");
        let start = match network {
            ImageNetwork::Gan { pretrained: Some(pretrained), .. } => Start::fine_tuning(pretrained, &set),
            _ => Start::random(task, &set, seed),
        };
        assert_eq!(start.task, task, "the pretrained GAN is of another kind");

        let Start { snapshot, statistics, singular_vectors, encoder, .. } = start;
        let is_resident = device.backend() == Backend::Webgpu && set.pictures.len() <= RESIDENT;
        let codes = encoder.iter().flat_map(|encoder| {
            set.pictures.iter().zip(&set.classes).map(|(picture, &class)| encoder.encode(picture, class))
        });
        let objective = Self {
            device: device.clone(),
            shards,
            task,
            steps,
            batch,
            seed,
            resident: is_resident.then(|| statistics.standardise(&set.pictures, &device.inner)),
            envelope: statistics.upload_envelope(&device.inner),
            codes: codes.collect(),
            encoder,
            sampler: Sampler::new(&set, seed),
            set,
            statistics,
            singular_vectors: singular_vectors.map(|singular_vectors| singular_vectors.upload(&device.inner)),
        };
        Trainer { objective, state: TrainState::new(device, optimisers, ema, &snapshot) }
    }

    async fn evaluate_shards(&self, state: &TrainState, pass: Pass, chosen: &[usize]) -> Result<LossGradients> {
        let networks = 0..self.task.networks().len();
        let values = join_all(networks.map(|network| Floats::download(state.parameters(network)))).await;
        let singular_vectors = Floats::download_some(self.singular_vectors.clone()).await;
        let size = shard::job_size(chosen.len(), self.shards.workers());
        let jobs = (0..).step_by(size).zip(chosen.chunks(size)).map(|(first, chosen)| ShardJob {
            pass,
            first,
            pictures: pick(&self.set.pictures, chosen),
            classes: pick(&self.set.classes, chosen),
            codes: pick(&self.codes, chosen),
            statistics: self.statistics.clone(),
            values: values.clone(),
            singular_vectors: singular_vectors.clone(),
        });
        shard::sum(join_all(jobs.map(|job| self.shards.gradient(job))).await, &self.device.inner)
    }

    fn evaluate_whole(&self, state: &TrainState, pass: Pass, chosen: &[usize]) -> LossGradients {
        let ComputeDevice { inner: device, operations, .. } = &self.device;
        let images = match &self.resident {
            Some(resident) => {
                let indices = TensorData::new(chosen.iter().map(|&index| index as i32).collect(), [chosen.len()]);
                resident.clone().select(0, Tensor::<1, Int>::from_data(indices, device))
            }
            None => self.statistics.standardise(&pick(&self.set.pictures, chosen), device),
        };
        let networks = self.task.networks().into_iter().enumerate();
        let stacks: Vec<_> =
            networks.map(|(index, network)| Stack::new(network, state.parameters(index), *operations)).collect();
        let (classes, codes) = (&pick(&self.set.classes, chosen), &pick(&self.codes, chosen));
        let samples = Samples { pass, first: 0, images, classes, codes, envelope: self.envelope.clone() };
        loss::evaluate(*operations, &stacks, self.singular_vectors.clone(), samples)
    }
}

impl Objective for ImageObjective<'_> {
    /// Spectral norm's singular vectors.
    type Saved = Option<Floats>;

    async fn train_step(&mut self, state: &mut TrainState) -> Result<()> {
        let Self { task, steps, batch, seed, .. } = *self;
        let (step, chosen) = (state.step(), self.sampler.batch(state.step(), batch));
        for &phase in task.phases() {
            let pass = Pass { task, phase, seed, step, global_step: state.global_step(), batch };
            let result = match self.device.backend() {
                Backend::Cpu => self.evaluate_shards(state, pass, &chosen).await?,
                Backend::Webgpu => self.evaluate_whole(state, pass, &chosen),
            };
            let trained = (0..task.networks().len()).filter(|&network| phase.trains(network));
            for (network, gradient) in trained.zip(result.gradients) {
                state.apply_gradient(network, gradient, state.progress(steps));
            }
            state.record_losses(result.losses);
            self.singular_vectors = result.singular_vectors;
        }
        Ok(())
    }

    async fn save(&self) -> Self::Saved {
        Floats::download_some(self.singular_vectors.clone()).await
    }

    fn restore(&mut self, singular_vectors: Self::Saved) {
        self.singular_vectors = singular_vectors.map(|singular_vectors| singular_vectors.upload(&self.device.inner));
    }
}

impl Trainer<ImageObjective<'_>> {
    /// What to use: the CNN, or the averaged generator.
    pub async fn weights(&self) -> Weights {
        let ImageObjective { task, statistics, .. } = &self.objective;
        let values = self.state.trained_parameters().await;
        Weights { network: task.networks()[0], statistics: statistics.clone(), values }
    }

    pub async fn pretrained_gan(&self) -> PretrainedGan {
        let (ImageObjective { task, statistics, encoder, .. }, checkpoint) = (&self.objective, self.checkpoint().await);
        PretrainedGan(Start {
            task: *task,
            snapshot: checkpoint.state,
            statistics: statistics.clone(),
            singular_vectors: checkpoint.objective,
            encoder: encoder.clone(),
        })
    }
}

/// The chosen items, or none from an empty list.
fn pick<T: Clone>(items: &[T], chosen: &[usize]) -> Vec<T> {
    chosen.iter().filter_map(|&index| items.get(index).cloned()).collect()
}
