//! A short measurement of how fast a host trains, by which the page chooses a path.

use emberlens_data::random::stream;
use emberlens_neural::{Machine, Plan, Schedule, Trainer, TrainingSet};
use emberlens_protocol::{Backend, Error, Picture, Result, Speed};
use rand::Rng;

use crate::Host;
use crate::host::HostShards;

const BATCH: u32 = 32;
const SECONDS: f64 = 0.6;
/// Rounding differs between the paths by far less, and a faulty driver by far more.
const AGREEMENT: f32 = 0.01;

fn trainer(machine: &Machine, batch: u32) -> Trainer {
    let mut random = stream(0, "speed");
    let mut noise = || {
        let mut rgb = [0; Picture::BYTES];
        random.fill_bytes(&mut rgb);
        Picture::new(&rgb)
    };
    let set = TrainingSet {
        pictures: (0..BATCH).map(|_| noise()).collect(),
        classes: (0..BATCH).map(|index| index % 3).collect(),
        real: BATCH as usize,
    };
    let schedule = Schedule { steps: 1_000_000, batch, seed: 0, paper: true };
    Trainer::new(machine, Plan::Cnn { classes: 3, augment: true }, schedule, set, None)
}

/// The loss after one update, which every kernel of both passes has a part in.
async fn second_loss(machine: &Machine) -> Result<f32> {
    let mut trainer = trainer(machine, 2);
    trainer.step(machine).await?;
    trainer.losses().await?;
    trainer.step(machine).await?;
    Ok(trainer.losses().await?[0])
}

/// Refuses a GPU whose results differ from the CPU's.
pub async fn check_against_cpu(machine: &Machine) -> Result<()> {
    if machine.backend() == Backend::Cpu {
        return Ok(());
    }
    let (theirs, ours) =
        (second_loss(machine).await.map_err(|_| Error::NoWebgpu)?, second_loss(&Machine::cpu()).await?);
    if (theirs - ours).abs() <= AGREEMENT * ours.max(1.0) { Ok(()) } else { Err(Error::NoWebgpu) }
}

pub async fn measure(host: &impl Host) -> Result<Speed> {
    let mut trainer = trainer(host.machine(), BATCH);
    let mut time = async |steps: u32| {
        let start = host.seconds();
        for _ in 0..steps {
            trainer.step(&HostShards(host)).await?;
        }
        trainer.losses().await?;
        Ok((host.seconds() - start) / f64::from(steps))
    };
    // The first step compiles shaders, or runs code that is not yet optimised.
    time(1).await?;
    let rough: f64 = time(1).await?;
    let steps = (SECONDS / rough).min(50.0) as u32;
    Ok(Speed { step_seconds: if steps == 0 { rough } else { time(steps).await? } })
}
