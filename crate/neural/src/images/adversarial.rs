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
    loss::{Outcome, Pass, Samples},
};
use crate::{
    augment,
    floats::upload,
    network::{
        Design, Stack, discriminator,
        generator::{self, Request},
    },
    operations::Operations,
    random::Purpose,
};

/// Stands in for a slope of zero, which could not be divided by. It is too small to move the discriminator.
const LEAST_SLOPE: f32 = 1e-6;
/// The steps in which a narrow generator mostly learns to redraw its pictures.
const WARM_UP: u32 = 100;

impl GanLoss {
    /// What a real image's score costs the discriminator.
    fn real(self, scores: Tensor<1>) -> Tensor<1> {
        match self {
            Self::Hinge => relu(-scores + 1.0),
            Self::CrossEntropy => -log_sigmoid(scores),
            Self::LeastSquares => (scores - 1.0).square() * 0.5,
        }
    }

    /// What a generated image's score costs the discriminator.
    fn fake(self, scores: Tensor<1>) -> Tensor<1> {
        match self {
            Self::Hinge | Self::CrossEntropy => self.real(-scores),
            Self::LeastSquares => scores.square() * 0.5,
        }
    }

    /// What it costs the generator.
    fn generator(self, scores: Tensor<1>) -> Tensor<1> {
        match self {
            Self::Hinge => -scores,
            Self::CrossEntropy | Self::LeastSquares => self.real(scores),
        }
    }
}

/// The sum of the scores' costs, and each cost's slope.
fn differentiate(scores: Tensor<1>, cost: impl Fn(Tensor<1>) -> Tensor<1>) -> (Tensor<1>, Tensor<1>) {
    let scores = scores.autodiff().require_grad();
    let total = cost(scores.clone()).sum();
    let slopes = scores.grad(&total.backward()).expect("the scores reach their cost");
    (total.without_autodiff(), slopes)
}

/// What to draw for each sample, and the weight of half its squared distance from the sample's real picture.
/// Where there are codes, every other image redraws its picture, and at first all do.
fn requests(samples: &Samples) -> (Vec<Request>, Vec<f32>) {
    let Pass { global_step, batch, .. } = samples.pass;
    let warming = global_step < WARM_UP;
    // At a typical error, the pull is this many times as long as the gradient that a spectrally normed score can give.
    let pull = if warming { 3.0 } else { 0.5 } / (Picture::BYTES as f32).sqrt() / batch as f32;
    let request = |(index, random): (usize, _)| {
        let redraws = warming || (global_step + samples.first + index as u32).is_multiple_of(2);
        let code = samples.codes.get(index).copied().filter(|_| redraws);
        (Request { class: samples.classes[index], random, code }, code.map_or(0.0, |_| pull))
    };
    samples.randoms(Purpose::Noise, 0).into_iter().enumerate().map(request).unzip()
}

pub fn evaluate(
    operations: Operations,
    design: Design,
    loss: GanLoss,
    stacks: &[Stack],
    directions: Option<Tensor<1>>,
    samples: Samples,
) -> Outcome {
    let (count, batch) = (samples.classes.len(), samples.pass.batch as f32);
    let trains = [0, 1].map(|network| samples.pass.turn.trains(network));
    let [artist, judge] =
        [0, 1].map(|network| if trains[network] { stacks[network].tracked() } else { stacks[network].clone() });
    let (mut requests, pulls) = requests(&samples);
    let fakes = generator::draw(design, &artist, samples.envelope.clone(), &mut requests, generator::Mode::Train);

    // The discriminator sees the generated images and then, if it is learning, the real ones.
    let groups = 1 + u32::from(trains[1]);
    let randoms = |purpose| (0..groups).flat_map(|group| samples.randoms(purpose, group)).collect::<Vec<_>>();
    let shown = [fakes.clone().without_autodiff(), samples.images.clone()];
    let shifts: Vec<_> = randoms(Purpose::Augment).iter_mut().map(augment::shift).collect();
    let shift = |images: Tensor<4>, sign: f32| {
        if design != Design::Narrow {
            return images;
        }
        let shifts =
            shifts[..images.dims()[0]].iter().map(|shift| augment::translation(shift.map(|pixels| sign * pixels)));
        operations.warp(images, &shifts.collect::<Vec<_>>(), Fill::Zero)
    };
    let shown = shift(Tensor::cat(shown[..groups as usize].to_vec(), 0), 1.0);
    let shown = if trains[0] { shown.autodiff().require_grad() } else { shown };

    let (normalised, directions) =
        directions.map(|directions| discriminator::spectral_norm(&judge, directions)).unzip();
    let classes = samples.classes.repeat(groups as usize);
    let scores = discriminator::scores(
        design,
        normalised.as_ref().unwrap_or(&judge),
        shown.clone(),
        &classes,
        &mut randoms(Purpose::Dropout),
    );
    let group = |index: usize| scores.clone().without_autodiff().narrow(0, index * count, count);

    let (generator_cost, generator_slopes) = differentiate(group(0), |scores| loss.generator(scores));
    let (fake_cost, fake_slopes) = differentiate(group(0), |scores| loss.fake(scores));
    let fake_slopes = fake_slopes.clone().mask_fill(fake_slopes.abs().lower_elem(LEAST_SLOPE), LEAST_SLOPE);
    let nothing = || fake_cost.zeros_like();
    let (judge_cost, slopes) = if trains[1] {
        let (real_cost, real_slopes) = differentiate(group(1), |scores| loss.real(scores));
        (fake_cost.clone() + real_cost, Tensor::cat(vec![fake_slopes.clone(), real_slopes], 0))
    } else {
        (nothing(), fake_slopes.clone())
    };
    let mut through_judge = (scores * (slopes / batch)).sum().backward();

    let mut gradients = Vec::new();
    if trains[0] {
        let at_shown = shown.grad_remove(&mut through_judge).expect("the images reach their scores");
        let at_fakes =
            shift(at_shown.narrow(0, 0, count), -1.0) * (generator_slopes / fake_slopes).reshape([count, 1, 1, 1]);
        let at_fakes = if design == Design::Narrow {
            let errors = fakes.clone().without_autodiff() - samples.images.clone();
            at_fakes + errors * upload(pulls, [count, 1, 1, 1], &artist.device)
        } else {
            at_fakes
        };
        gradients.push(artist.gradient(&mut (fakes * at_fakes).sum().backward()));
    }
    if trains[1] {
        gradients.push(judge.gradient(&mut through_judge));
    }
    let losses = Tensor::cat(vec![if trains[0] { generator_cost } else { nothing() }, judge_cost], 0) / batch;
    Outcome { gradients, losses, directions }
}
