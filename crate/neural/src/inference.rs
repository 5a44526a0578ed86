//! Using networks. Work goes in small batches, which bounds memory and keeps GPU submissions short.

use std::ops::Range;

use burn::tensor::activation::softmax;
use emberlens_kernels::Fill;
use emberlens_protocol::{Backend, FeatureNetwork, Picture};

use crate::{
    ComputeDevice, Weights, augment,
    floats::{Floats, download},
    network::{Network, classifier, generator},
    random::{Purpose, keyed},
    statistics::{Scaling, Statistics},
};

impl ComputeDevice {
    /// Describes images of `network.side()` × `network.side()` RGB pixels by `network.width()` values each.
    ///
    /// # Panics
    /// If the network is not loaded, or `rgb` is not whole images.
    pub async fn features(&self, network: FeatureNetwork, rgb: &[u8]) -> Vec<f32> {
        let pretrained = self.pretrained(network);
        let image = network.side() * network.side() * 3;
        assert!(rgb.len().is_multiple_of(image), "{} bytes are not whole images", rgb.len());
        let mut features = Vec::new();
        for rgb in rgb.chunks(image * self.at_once(1, 8)) {
            features.extend(download(pretrained.features(rgb, &self.inner)).await);
        }
        features
    }

    /// Each picture's probability of each class.
    ///
    /// # Panics
    /// If the weights are a generator's.
    pub async fn classify(&self, weights: &Weights, pictures: &[Picture]) -> Vec<f32> {
        assert!(matches!(weights.network, Network::Classifier { .. }), "a generator cannot classify");
        let stack = self.stack(weights.network, &weights.values);
        let mut probabilities = Vec::new();
        for pictures in pictures.chunks(self.at_once(16, 64)) {
            let images = weights.statistics.standardise(pictures, &self.inner);
            probabilities.extend(download(softmax(classifier::logits(&stack, images, None), 1)).await);
        }
        probabilities
    }

    /// Draws the pictures numbered `range`; each depends only on the weights, the class, the seed and its number.
    /// Without a class, classes come as often as they did in training. Only the default convolutional generators
    /// know classes; the others draw what they were last trained on.
    ///
    /// # Panics
    /// If the weights are a classifier's.
    pub async fn generate(&self, weights: &Weights, class: Option<u32>, seed: u64, range: Range<u32>) -> Vec<Picture> {
        let Network::Generator { architecture, .. } = weights.network else { panic!("a classifier cannot generate") };
        let stack = self.stack(weights.network, &weights.values);
        let envelope = weights.statistics.upload_envelope(&self.inner);
        let request = |&number: &u64| generator::GeneratorInput {
            class: class.unwrap_or_else(|| weights.statistics.draw_class(&mut keyed(seed, Purpose::Class, 0, number))),
            random: keyed(seed, Purpose::Generate, 0, number),
            code: None,
        };
        let mut pictures = Vec::new();
        for numbers in range.map(u64::from).collect::<Vec<_>>().chunks(self.at_once(8, 32)) {
            let mut requests: Vec<_> = numbers.iter().map(request).collect();
            let images =
                generator::generate(architecture, &stack, envelope.clone(), &mut requests, generator::Mode::Eval);
            pictures.extend(weights.statistics.restore(&download(images).await));
        }
        pictures
    }

    /// One classic augmentation of each picture, as training would make it.
    pub async fn augment(&self, pictures: &[Picture], seed: u64) -> Vec<Picture> {
        let statistics = Statistics::measure(Scaling::Fixed, pictures, Floats::default());
        let mut augmented = Vec::new();
        for pictures in pictures.chunks(64) {
            let numbers = (augmented.len() as u64..).take(pictures.len());
            let transforms: Vec<_> =
                numbers.map(|number| augment::classic(&mut keyed(seed, Purpose::Augment, 0, number))).collect();
            let images = statistics.standardise(pictures, &self.inner);
            let warped = self.operations.warp(images, &transforms, Fill::Reflect);
            augmented.extend(statistics.restore(&download(warped).await));
        }
        augmented
    }

    /// A CPU wants batches that stay in its cache, and a GPU few dispatches.
    fn at_once(&self, on_cpu: usize, on_gpu: usize) -> usize {
        match self.backend() {
            Backend::Cpu => on_cpu,
            Backend::Webgpu => on_gpu,
        }
    }
}
