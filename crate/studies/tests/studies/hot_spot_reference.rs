//! The hot-spot study's arithmetic against `tests/reference/spot.json`.

use emberlens_data::shell::InputKind;
use emberlens_data::shell::{Lab, Reference, weighted_median};
use emberlens_neural::ComputeDevice;
use emberlens_neural::crnn::{Architecture, Body, Design, StreamState, StreamingCrnn, Weights};
use emberlens_protocol::spot::Rectangle;
use futures::executor::block_on;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

fn stored<T: DeserializeOwned>(name: &str) -> Vec<T> {
    let all: serde_json::Value = serde_json::from_str(include_str!("../../../../tests/reference/spot.json")).unwrap();
    serde_json::from_value(all[name].clone()).unwrap()
}

fn assert_close(found: &[f32], name: &str, tolerance: f32) {
    let expected: Vec<f32> = stored(name);
    let gap = found.iter().zip(&expected).map(|(found, expected)| (found - expected).abs()).fold(0.0, f32::max);
    assert!(found.len() == expected.len() && gap < tolerance, "{name} is off by {gap}");
}

fn waves(count: usize, scale: f64) -> impl Iterator<Item = f64> {
    (0..count as u64).map(move |index| scale * ((index * index % 1009) as f64).sin())
}

#[test]
fn lab_matches_scikit_image_and_turns_back() {
    let (colours, lab) = (stored::<u8>("colours"), Lab::from_rgb(&stored("colours")));
    assert_close(&lab.0.concat(), "lab", 0.02);
    assert_eq!(lab.to_rgb(), colours);
}

#[test]
fn the_papers_residual_matches_numpy() {
    let frames: Vec<Vec<u8>> = stored::<u8>("frames").chunks(8 * 8 * 3).map(<[u8]>::to_vec).collect();
    let reference = Reference::new(&frames[..4], [8, 8], InputKind::LumaResidual, true);
    assert_close(&reference.residual(&reference.correct(&frames[4])), "residual", 5e-4);
}

#[test]
fn the_weighted_median_matches_numpy() {
    let rough = Rectangle { x: 2.0, y: 3.0, width: 10.0, height: 9.0 };
    assert_eq!(weighted_median(&stored("blob"), [16, 16], rough), stored::<usize>("mask"));
}

#[test]
fn the_lstm_matches_pytorch_with_its_state_carried_or_windowed() {
    for (name, architecture, body, size) in [
        ("compact", Architecture::Compact, Body::Both, 12_589),
        ("windowed", Architecture::Windowed, Body::LstmAlone, 295_745),
    ] {
        let (design, values) =
            (Design { architecture, body }, waves(size, 0.15).flat_map(|value| (value as f32).to_le_bytes()));
        let message = postcard::to_stdvec(&(design, ByteBuf::from(values.collect::<Vec<_>>()))).unwrap();
        let weights: Weights = postcard::from_bytes(&message).unwrap();
        let inputs: Vec<u8> =
            waves(12 * 16 * design.channels(), 100.0).map(|value| (value as i8).cast_unsigned()).collect();
        let frames: Vec<&[u8]> = inputs.chunks(inputs.len() / 12).collect();
        let heat =
            block_on(StreamingCrnn::new(&ComputeDevice::cpu(), &weights, 4, StreamState::default()).predict(&frames));
        assert_close(&heat.concat(), name, 1e-4);
    }
}

#[test]
fn streaming_equals_whole_clip_inference_even_across_workers() {
    let device = ComputeDevice::cpu();
    for (architecture, side) in [(Architecture::Compact, 12), (Architecture::Windowed, 4)] {
        let weights = Weights::random(Design { architecture, body: Body::Both }, 1);
        let length = side * side * weights.design.channels();
        let inputs: Vec<u8> = waves(13 * length, 120.0).map(|value| (value as i8).cast_unsigned()).collect();
        let frames: Vec<&[u8]> = inputs.chunks(length).collect();
        let whole = block_on(StreamingCrnn::new(&device, &weights, side, StreamState::default()).predict(&frames));
        let (mut streamed, mut memory) = (Vec::new(), StreamState::default());
        for frame in &frames {
            let mut crnn = StreamingCrnn::new(&device, &weights, side, memory);
            streamed.extend(block_on(crnn.predict(&[frame])));
            memory = postcard::from_bytes(&postcard::to_stdvec(&block_on(crnn.into_state())).unwrap()).unwrap();
        }
        assert_ne!(whole[11], whole[12]);
        assert_eq!(streamed, whole);
    }
}
