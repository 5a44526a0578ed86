//! Times the networks on a host: to choose a path, to estimate a run, and to stand beside other libraries.

use emberlens_neural::{
    AdamConfig, ComputeDevice, GanConfig, ImageNetwork, ImageObjective, ImageTraining, Schedule, TrainingSet,
};
use emberlens_ordering::median;
use emberlens_protocol::{Backend, Error, Picture, Result, SpeedTest, Timing, Workload};
use futures::future::join_all;

use crate::job::networks::{ImageFeatures, classify, image_trainer};
use crate::job::submit;
use crate::{Host, LocalHost};

const SECONDS: f64 = 1.0;
const CLASSES: u32 = 3;
/// A GPU is only waited for after this many steps, as in a run.
const STEPS_PER_READING: u32 = 8;
/// Rounding differs between the paths by far less, and a faulty driver by far more.
const AGREEMENT: f32 = 0.01;

/// A formula, so that the peers' benchmark can make the same images.
fn image(number: u32, bytes: usize) -> Vec<u8> {
    (0..bytes as u32).map(|byte| (byte * (7 + 2 * number) + byte / 192 * 13 + 31 * number) as u8).collect()
}

fn pictures(count: u32) -> Vec<Picture> {
    (0..count).map(|number| Picture::new(&image(number, Picture::BYTES))).collect()
}

fn workload_training(workload: Workload, batch: u32) -> (ImageTraining, TrainingSet) {
    let network = match workload {
        Workload::GanStep => ImageNetwork::Gan { config: GanConfig::NARROW, pretrained: None },
        Workload::PaperGanStep => ImageNetwork::Gan { config: GanConfig::DCGAN, pretrained: None },
        _ => ImageNetwork::Cnn { augment: true, optimiser: AdamConfig::new(0.001, Schedule::Constant, [0.9, 0.999]) },
    };
    let count = batch.max(32);
    let set = TrainingSet {
        pictures: pictures(count),
        classes: (0..count).map(|number| number % CLASSES).collect(),
        real: count as usize,
    };
    (ImageTraining { network, classes: CLASSES, steps: 1000, batch, seed: 0 }, set)
}

/// Refuses a GPU whose results differ from the CPU's.
pub async fn check_against_cpu(device: &ComputeDevice) -> Result<()> {
    // The loss after one update, which every kernel of both passes has a part in.
    let second_loss = async |device: &ComputeDevice| {
        let (training, set) = workload_training(Workload::CnnStep, 2);
        let mut trainer = ImageObjective::trainer(device, Box::new(device.clone()), training, set);
        trainer.train_to(1).await?;
        trainer.state.take_losses().await?;
        trainer.train_to(2).await?;
        Ok::<_, Error>(trainer.state.take_losses().await?[0])
    };
    if device.backend() == Backend::Cpu {
        return Ok(());
    }
    let expected = second_loss(&ComputeDevice::cpu()).await?;
    match second_loss(device).await {
        Ok(found) if (found - expected).abs() <= AGREEMENT * expected.max(1.0) => Ok(()),
        _ => Err(Error::NoWebgpu),
    }
}

/// The host must hold any feature network that the workload names.
pub async fn time(host: &dyn Host, test: SpeedTest) -> Result<Timing> {
    match test.kernels {
        true => time_on(host, test).await,
        false => time_on(&LocalHost::new(host.device().clone().without_kernels(), drop), test).await,
    }
}

async fn time_on(host: &dyn Host, SpeedTest { workload, batch, repeats, .. }: SpeedTest) -> Result<Timing> {
    let (training, set) = workload_training(workload, batch);
    let mut trainer = image_trainer(host, training, set);
    let (weights, pictures) = (trainer.weights().await, pictures(batch));
    let images = workload
        .feature_network()
        .map(|network| (network, Vec::from_iter((0..batch).map(|number| image(number, 3 * network.side().pow(2))))));
    let is_step = images.is_none() && workload != Workload::CnnForward;
    let mut timed = async |steps: u32| {
        let start = host.seconds();
        let outputs = if let Some((network, images)) = &images {
            let jobs =
                images.iter().map(|rgb| submit(host, ImageFeatures { network: *network, rgb: rgb.clone().into() }));
            join_all(jobs).await.concat()
        } else if is_step {
            trainer.train_to(trainer.state.step() + steps).await?;
            trainer.state.take_losses().await?
        } else {
            classify(host, &weights, CLASSES as usize, &pictures).await.values
        };
        Ok::<_, Error>(((host.seconds() - start) / f64::from(steps), outputs))
    };
    // The first compiles shaders, or runs code that is not yet optimised.
    let (_, outputs) = timed(1).await?;
    let start = host.seconds();
    let (mut times, mut done) = (vec![timed(1).await?.0], 1);
    let steps = if is_step && times[0] * f64::from(STEPS_PER_READING) < SECONDS / 4.0 { STEPS_PER_READING } else { 1 };
    while repeats.map_or(host.seconds() - start < SECONDS, |repeats| done < repeats) {
        times.push(timed(steps).await?.0);
        done += steps;
    }
    Ok(Timing { seconds: median(times), outputs, weights: weights.to_safetensors().into() })
}
