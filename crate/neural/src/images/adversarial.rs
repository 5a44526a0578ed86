//! The gradients of a generator and its discriminator.
//!
//! The discriminator scores each image by itself, so the two losses' gradients at a generated image differ only by a
//! factor: the ratio of their slopes at its score. One backward pass through the discriminator therefore serves both.

use burn::tensor::{
    Tensor,
    activation::{log_sigmoid, relu},
};
use emberlens_kernels::Fill;
use emberlens_protocol::Picture;

use super::{
    config::GanLoss,
    loss::{LossGradients, Pass, Samples},
};
use crate::{
    augment,
    floats::upload,
    network::{
        GanArchitecture, Stack, discriminator,
        generator::{self, GeneratorInput},
    },
    operations::Operations,
    random::Purpose,
};

/// Stands in for a slope of zero, which could not be divided by. It is too small to move the discriminator.
const MIN_SLOPE: f32 = 1e-6;
/// The steps in which a narrow generator learns mainly by reconstruction.
const RECONSTRUCTION_STEPS: u32 = 100;

impl GanLoss {
    /// The discriminator's loss on real images.
    fn real(self, scores: Tensor<1>) -> Tensor<1> {
        match self {
            Self::Hinge => relu(-scores + 1.0),
            Self::CrossEntropy => -log_sigmoid(scores),
            Self::LeastSquares => (scores - 1.0).square() * 0.5,
        }
    }

    /// The discriminator's loss on generated images.
    fn fake(self, scores: Tensor<1>) -> Tensor<1> {
        match self {
            Self::Hinge | Self::CrossEntropy => self.real(-scores),
            Self::LeastSquares => scores.square() * 0.5,
        }
    }

    /// The generator's loss.
    fn generator(self, scores: Tensor<1>) -> Tensor<1> {
        match self {
            Self::Hinge => -scores,
            Self::CrossEntropy | Self::LeastSquares => self.real(scores),
        }
    }
}

/// The summed loss, and its derivative by each score.
fn loss_and_slopes(scores: Tensor<1>, loss: impl Fn(Tensor<1>) -> Tensor<1>) -> (Tensor<1>, Tensor<1>) {
    let scores = scores.autodiff().require_grad();
    let total = loss(scores.clone()).sum();
    let slopes = scores.grad(&total.backward()).expect("the scores reach their cost");
    (total.without_autodiff(), slopes)
}

/// The generator's input for each sample, and the weight of its L2 reconstruction loss.
/// Where there are codes, every other image reconstructs its real picture, and at first all do.
fn requests(samples: &Samples) -> (Vec<GeneratorInput>, Vec<f32>) {
    let Pass { global_step, batch, .. } = samples.pass;
    let is_warming_up = global_step < RECONSTRUCTION_STEPS;
    // At a typical error, this loss's gradient is this many times the most that a spectrally normalised score can give.
    let weight = if is_warming_up { 3.0 } else { 0.5 } / (Picture::BYTES as f32).sqrt() / batch as f32;
    let request = |(index, random): (usize, _)| {
        let reconstructs = is_warming_up || (global_step + samples.first + index as u32).is_multiple_of(2);
        let code = samples.codes.get(index).copied().filter(|_| reconstructs);
        (GeneratorInput { class: samples.classes[index], random, code }, code.map_or(0.0, |_| weight))
    };
    samples.randoms(Purpose::Noise, 0).into_iter().enumerate().map(request).unzip()
}

pub fn evaluate(
    operations: Operations,
    architecture: GanArchitecture,
    loss: GanLoss,
    stacks: &[Stack],
    singular_vectors: Option<Tensor<1>>,
    samples: Samples,
) -> LossGradients {
    let (count, batch) = (samples.classes.len(), samples.pass.batch as f32);
    let trains = [0, 1].map(|network| samples.pass.phase.trains(network));
    let [generator, discriminator] =
        [0, 1].map(|network| if trains[network] { stacks[network].requiring_grad() } else { stacks[network].clone() });
    let (mut requests, reconstruction_weights) = requests(&samples);
    let fakes =
        generator::generate(architecture, &generator, samples.envelope.clone(), &mut requests, generator::Mode::Train);

    // The discriminator sees the generated images and then, if it is learning, the real ones.
    let groups = 1 + u32::from(trains[1]);
    let randoms = |purpose| (0..groups).flat_map(|group| samples.randoms(purpose, group)).collect::<Vec<_>>();
    let inputs = [fakes.clone().without_autodiff(), samples.images.clone()];
    let shifts: Vec<_> = randoms(Purpose::Augment).iter_mut().map(augment::shift).collect();
    let shift = |images: Tensor<4>, sign: f32| {
        if architecture != GanArchitecture::Narrow {
            return images;
        }
        let shifts =
            shifts[..images.dims()[0]].iter().map(|shift| augment::translation(shift.map(|pixels| sign * pixels)));
        operations.warp(images, &shifts.collect::<Vec<_>>(), Fill::Zero)
    };
    let inputs = shift(Tensor::cat(inputs[..groups as usize].to_vec(), 0), 1.0);
    let inputs = if trains[0] { inputs.autodiff().require_grad() } else { inputs };

    let (normalised, singular_vectors) =
        singular_vectors.map(|singular_vectors| discriminator::spectral_norm(&discriminator, singular_vectors)).unzip();
    let classes = samples.classes.repeat(groups as usize);
    let scores = discriminator::scores(
        architecture,
        normalised.as_ref().unwrap_or(&discriminator),
        inputs.clone(),
        &classes,
        &mut randoms(Purpose::Dropout),
    );
    let group = |index: usize| scores.clone().without_autodiff().narrow(0, index * count, count);

    let (generator_loss, generator_slopes) = loss_and_slopes(group(0), |scores| loss.generator(scores));
    let (fake_loss, fake_slopes) = loss_and_slopes(group(0), |scores| loss.fake(scores));
    let fake_slopes = fake_slopes.clone().mask_fill(fake_slopes.abs().lower_elem(MIN_SLOPE), MIN_SLOPE);
    let nothing = || fake_loss.zeros_like();
    let (discriminator_loss, slopes) = if trains[1] {
        let (real_loss, real_slopes) = loss_and_slopes(group(1), |scores| loss.real(scores));
        (fake_loss.clone() + real_loss, Tensor::cat(vec![fake_slopes.clone(), real_slopes], 0))
    } else {
        (nothing(), fake_slopes.clone())
    };
    let mut backward = (scores * (slopes / batch)).sum().backward();

    let mut gradients = Vec::new();
    if trains[0] {
        let input_gradients = inputs.grad_remove(&mut backward).expect("the images reach their scores");
        let fake_gradients = shift(input_gradients.narrow(0, 0, count), -1.0)
            * (generator_slopes / fake_slopes).reshape([count, 1, 1, 1]);
        let fake_gradients = if architecture == GanArchitecture::Narrow {
            let errors = fakes.clone().without_autodiff() - samples.images.clone();
            fake_gradients + errors * upload(reconstruction_weights, [count, 1, 1, 1], &generator.device)
        } else {
            fake_gradients
        };
        gradients.push(generator.gradient(&mut (fakes * fake_gradients).sum().backward()));
    }
    if trains[1] {
        gradients.push(discriminator.gradient(&mut backward));
    }
    let losses = Tensor::cat(vec![if trains[0] { generator_loss } else { nothing() }, discriminator_loss], 0) / batch;
    LossGradients { gradients, losses, singular_vectors }
}
