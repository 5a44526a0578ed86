use std::cell::Cell;
use std::future::poll_fn;
use std::path::PathBuf;
use std::task::Poll;

use emberlens_data::random::stream;
use emberlens_neural::Machine;
use emberlens_protocol::*;
use emberlens_studies::flame_state::{self, Sample};
use emberlens_studies::{Host, Job, LocalHost, Output};
use futures::executor::block_on;
use rand::RngExt;

pub type Clip = (SourceInfo, Vec<Sample>);

const STATES: [&str; 3] = ["forward", "normal", "back"];

/// Two frames a second of a bright band whose height is the state. The features hold the state too, and a signature
/// of the clip that a model could learn by heart.
pub fn clip(number: u64, states: &[usize]) -> Clip {
    let mut random = stream(number, "clip");
    let signature: Vec<f32> = (0..FeatureNetwork::Mobilenet.width()).map(|_| random.random()).collect();
    let frames = pick_frames(&Vec::from_iter((0..states.len()).map(|frame| frame as f64 / 2.0)), 0.5);
    let mut labels = Labels::default();
    frames.iter().zip(states).for_each(|(frame, &state)| labels.paint(frame.time, Labels::END, Some(STATES[state])));
    let sample = |&state: &usize| {
        let mut value = |is_lit: bool| if is_lit { 200 } else { 0 } + random.random_range(0..50);
        let rgb: Vec<u8> = (0..Picture::BYTES).map(|byte| value(byte * 3 / Picture::BYTES == state)).collect();
        let features = signature
            .iter()
            .enumerate()
            .map(|(index, mark)| mark + 0.1 * random.random::<f32>() + f32::from(index % 3 == state));
        Sample { picture: Picture::new(&rgb), features: features.collect() }
    };
    let source = SourceInfo {
        name: format!("clip{number}"),
        digest: 0,
        width: 64,
        height: 64,
        duration: Some(states.len() as f64 / 2.0),
        start: 0.0,
        sampling: Sampling { interval: 0.5, crop: Crop::WHOLE, white: 0 },
        frames,
        labels,
        simulated: true,
    };
    (source, states.iter().map(sample).collect())
}

pub fn clips(count: u64, frames: usize) -> Vec<Clip> {
    (0..count).map(|number| clip(number, &vec![number as usize % 3; frames])).collect()
}

pub fn machine() -> Machine {
    let folder =
        std::env::var_os("EMBERLENS_MODELS").expect("`cargo xtask test` fetches the weights and sets EMBERLENS_MODELS");
    let weights = std::fs::read(PathBuf::from(folder).join("mobilenet.safetensors")).unwrap();
    let machine = Machine::cpu();
    machine.load_features(FeatureNetwork::Mobilenet, &weights).unwrap();
    machine
}

pub fn run(
    host: &impl Host,
    goal: Goal,
    recipe: Recipe,
    clips: Vec<Clip>,
    checkpoints: Vec<Checkpoint>,
) -> Result<RunResult> {
    let (sources, samples) = clips.into_iter().unzip();
    block_on(flame_state::run(
        host,
        RunOrder { goal, recipe, sources, notes: vec![], checkpoints, step_seconds: None },
        samples,
    ))
}

pub fn train_on(
    host: &impl Host,
    recipe: Recipe,
    clips: Vec<Clip>,
    checkpoints: Vec<Checkpoint>,
) -> Result<TrainedModel> {
    let RunResult::Model(model) = run(host, Goal::Train, recipe, clips, checkpoints)? else { panic!() };
    Ok(*model)
}

pub fn train(recipe: Recipe, clips: Vec<Clip>) -> Result<TrainedModel> {
    train_on(&LocalHost::new(machine(), drop), recipe, clips, vec![])
}

/// Like a pool of workers: jobs cross a wire, and finish out of order.
pub struct Crowd {
    machine: Machine,
    workers: usize,
    jobs: Cell<usize>,
    pub gradients: Cell<usize>,
}

impl Crowd {
    pub fn new(machine: Machine, workers: usize) -> Self {
        Self { machine, workers, jobs: Cell::new(0), gradients: Cell::new(0) }
    }
}

impl Host for Crowd {
    fn machine(&self) -> &Machine {
        &self.machine
    }

    fn workers(&self) -> usize {
        self.workers
    }

    async fn work(&self, job: Job) -> Output {
        self.gradients.set(self.gradients.get() + usize::from(matches!(job, Job::Gradient(_))));
        let mut delay = 7 * self.jobs.replace(self.jobs.get() + 1) % (self.workers + 1);
        poll_fn(|context| {
            context.waker().wake_by_ref();
            delay.checked_sub(1).inspect(|&left| delay = left).map_or(Poll::Ready(()), |_| Poll::Pending)
        })
        .await;
        let job: Job = postcard::from_bytes(&postcard::to_stdvec(&job).unwrap()).unwrap();
        postcard::from_bytes(&postcard::to_stdvec(&job.run(&self.machine).await).unwrap()).unwrap()
    }

    async fn breathe(&self) {}

    fn seconds(&self) -> f64 {
        0.0
    }

    fn emit(&self, _: Event) {}
}
