use std::path::PathBuf;

use emberlens_data::random::stream;
use emberlens_neural::ComputeDevice;
use emberlens_protocol::*;
use emberlens_studies::Sample;
use emberlens_studies::{Host, LocalHost, Material};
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

pub fn device() -> ComputeDevice {
    let folder =
        std::env::var_os("EMBERLENS_MODELS").expect("`cargo xtask test` fetches the weights and sets EMBERLENS_MODELS");
    let weights = std::fs::read(PathBuf::from(folder).join("mobilenet.safetensors")).unwrap();
    let device = ComputeDevice::cpu();
    device.load_features(FeatureNetwork::Mobilenet, &weights).unwrap();
    device
}

pub fn run(
    host: &dyn Host,
    goal: Goal,
    recipe: Recipe,
    clips: Vec<Clip>,
    checkpoints: Vec<Checkpoint>,
) -> Result<RunResult> {
    let (sources, samples) = clips.into_iter().unzip();
    block_on(emberlens_studies::run(
        host,
        RunOrder { goal, recipe, sources, tables: vec![], notes: vec![], checkpoints, step_seconds: None },
        Material { samples, ..Material::default() },
    ))
}

#[derive(Debug, PartialEq)]
pub struct Trained {
    pub report: flame::Report,
    pub file: Vec<u8>,
}

pub fn train_on(host: &dyn Host, recipe: Recipe, clips: Vec<Clip>, checkpoints: Vec<Checkpoint>) -> Result<Trained> {
    let RunResult::Model(model) = run(host, Goal::Train, recipe, clips, checkpoints)? else { panic!() };
    Ok(Trained { report: model.report.flame_state().unwrap().clone(), file: model.file.into_vec() })
}

pub fn train(recipe: Recipe, clips: Vec<Clip>) -> Result<Trained> {
    train_on(&LocalHost::new(device(), drop), recipe, clips, vec![])
}
