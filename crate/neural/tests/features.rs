//! The pretrained networks against timm's values, which `tests/reference/features.py` made.

use std::{env, fs, path::Path};

use emberlens_neural::ComputeDevice;
use emberlens_protocol::{Error, FeatureNetwork};
use futures::executor::block_on;

fn weights(network: FeatureNetwork) -> Vec<u8> {
    let folder = env::var_os("EMBERLENS_MODELS").expect("run by `cargo xtask test`, or set EMBERLENS_MODELS");
    fs::read(Path::new(&folder).join(Path::new(network.asset()).file_name().unwrap())).unwrap()
}

fn image(side: usize, number: usize) -> impl Iterator<Item = u8> {
    (0..side * side * 3).map(move |index| {
        let (y, x, channel) = (index / 3 / side, index / 3 % side, index % 3);
        (x * x / (40 + 30 * number) + y * (channel + 1) + x * y / 64 + 50 * channel) as u8
    })
}

fn check(network: FeatureNetwork, expected: &[u8]) {
    let expected: Vec<f32> = bytemuck::pod_collect_to_vec(expected);
    let rgb: Vec<_> = (0..2).flat_map(|number| image(network.side(), number)).collect();
    for device in [ComputeDevice::cpu(), ComputeDevice::cpu().without_kernels()] {
        assert!(!device.has_features(network));
        device.load_features(network, &weights(network)).unwrap();
        assert!(device.has_features(network));
        let features = block_on(device.features(network, &rgb));
        assert_eq!([features.len(), expected.len()], [2 * network.width(); 2]);
        for (value, expected) in features.iter().zip(&expected) {
            assert!((value - expected).abs() < 1e-3, "{value} against {expected}");
        }
    }
}

#[test]
fn mobilenet_matches_timm() {
    check(FeatureNetwork::Mobilenet, include_bytes!("../../../tests/reference/mobilenet-features.f32"));
}

#[test]
fn inception_matches_timm() {
    check(FeatureNetwork::Inception, include_bytes!("../../../tests/reference/inception-features.f32"));
}

#[test]
fn a_cut_or_wrong_file_is_an_error() {
    let (device, mobilenet) = (ComputeDevice::cpu(), weights(FeatureNetwork::Mobilenet));
    for (network, bytes) in
        [(FeatureNetwork::Mobilenet, &mobilenet[..100_000]), (FeatureNetwork::Inception, &mobilenet)]
    {
        assert_eq!(device.load_features(network, bytes), Err(Error::DamagedFile { file: network.asset().into() }));
        assert!(!device.has_features(network));
    }
}
