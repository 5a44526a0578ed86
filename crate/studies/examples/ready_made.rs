//! Trains the ready-made hot-spot model on the simulator alone, and writes it to the path given.

#[path = "../tests/studies/shell.rs"]
mod shell;

use emberlens_studies::StudyModel;
use futures::future::LocalBoxFuture;
use std::sync::{Arc, Mutex, mpsc};

use emberlens_data::random::stream;
use emberlens_examples::shell::{Recording, Script};
use emberlens_neural::ComputeDevice;
use emberlens_protocol::{Event, Recipe, StudyId, spot};
use emberlens_studies::hot_spot::{Video, pretrain};
use emberlens_studies::{Host, Job, Output};
use futures::channel::oneshot;
use futures::executor::block_on;
use rand::RngExt;

const FURNACES: u32 = 600;
const HELD_OUT: u32 = 8;
const STEPS: u32 = 4500;
/// Higher than a trained model's, since it meets mist that it has never seen.
const THRESHOLD: f64 = 0.85;
/// Seeds from here on are never the page's examples.
const FIRST_SEED: u32 = 1 << 30;

/// A few reference frames, then a short stretch in which spots begin or are already growing.
fn furnace(seed: u32) -> Video {
    let mut random = stream(seed.into(), "furnace");
    let rate: f64 = [10.0, 15.0, 25.0, 25.0, 30.0, 30.0, 30.0, 50.0][random.random_range(0..8)];
    let start: f64 = random.random_range(8.0..30.0);
    let (first, frames) = ((start * rate) as u32, (start * rate) as u32 + 72);
    let onsets = (0..random.random_range(0..5)).map(|_| match random.random_bool(0.65) {
        true => start + random.random_range(8.0..56.0) / rate,
        false => random.random_range(3.5..start),
    });
    let onsets = onsets.map(|onset| onset as f32).collect();
    let [mist, swings] = [random.random_range(0.5..1.6), random.random_range(0.3..1.3)];
    let recording = Recording::new(seed, Script { size: [72, 72], zoom: 1, rate, frames, onsets, mist, swings });
    let reference = (0..(3.0 * rate) as u32).step_by((rate / 5.0) as usize);
    shell::video(&recording, reference.chain(first..frames), 6)
}

fn whole(seed: u32) -> Video {
    let recording = Recording::example(seed);
    shell::video(&recording, 0..recording.script.frames, 6)
}

/// A thread for each core.
struct Threads {
    device: ComputeDevice,
    count: usize,
    queue: mpsc::Sender<(Job, oneshot::Sender<Output>)>,
}

impl Threads {
    fn new() -> Self {
        let (queue, jobs) = mpsc::channel::<(Job, oneshot::Sender<Output>)>();
        let (jobs, count) = (Arc::new(Mutex::new(jobs)), std::thread::available_parallelism().map_or(1, usize::from));
        for jobs in std::iter::repeat_n(jobs, count) {
            std::thread::spawn(move || {
                let (device, next) = (ComputeDevice::cpu(), || jobs.lock().ok()?.recv().ok());
                while let Some((job, asker)) = next() {
                    let _ = asker.send(block_on(job.execute(&device)));
                }
            });
        }
        Self { device: ComputeDevice::cpu(), count, queue }
    }
}

impl Host for Threads {
    fn device(&self) -> &ComputeDevice {
        &self.device
    }

    fn workers(&self) -> usize {
        self.count
    }

    fn work(&self, job: Job) -> LocalBoxFuture<'_, Output> {
        Box::pin(async move {
            let (asker, answer) = oneshot::channel();
            self.queue.send((job, asker)).expect("the threads are running");
            answer.await.expect("a thread answers every job")
        })
    }

    fn seconds(&self) -> f64 {
        0.0
    }

    fn emit(&self, event: Event) {
        if let Event::Spot(spot::Event::Loss { step, loss }) = event {
            println!("step {step}: loss {loss:.3}");
        }
    }
}

fn main() -> std::io::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().expect("usage: ready_made PATH [STEPS]");
    let steps = arguments.next().map_or(STEPS, |steps| steps.parse().expect("a number of steps"));
    let recipe = Recipe { study: StudyId::HotSpot, steps: Some(steps), ..Recipe::default() };
    let seeds = |from: u32, count: u32| (FIRST_SEED + from..).take(count as usize);
    let videos = seeds(0, FURNACES).map(furnace).chain(seeds(FURNACES, HELD_OUT).map(whole)).collect();
    let model = block_on(pretrain(&Threads::new(), &recipe, videos, HELD_OUT as usize))
        .expect("the simulator gives both states");
    let model = model.with_threshold(THRESHOLD);
    println!("held out: {:?}\nplain rule: {:?}", model.report.scores, model.report.rule);
    std::fs::write(path, model.into_trained().file)
}
