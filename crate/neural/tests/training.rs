//! Every network trains, saves and reloads, with the same result however its work is shared out.

use std::{cell::Cell, future::poll_fn, task::Poll};

use emberlens_neural::row_gan::{RowGan, RowGanConfig};
use emberlens_neural::{
    AdamConfig, ComputeDevice, Ema, GanConfig, GanLoss, ImageNetwork, ImageObjective, ImageTraining, Schedule,
    ShardGradient, ShardJob, Shards, Trainer, TrainingSet, Weights,
};
use emberlens_protocol::{Error, Picture, SIDE};
use futures::{executor::block_on, future::LocalBoxFuture};
use serde::{Serialize, de::DeserializeOwned};

/// A dark, noisy picture with a faint band whose height is its class.
fn picture(class: u32, number: u32) -> Picture {
    let value = |index: u32| {
        let noise =
            (index + 1).wrapping_mul(2_654_435_761).wrapping_mul(2 * number + 1).rotate_left(9).wrapping_mul(40_503)
                >> 30;
        let row = index / (3 * SIDE as u32);
        (6 + noise + 5 * u32::from(row.abs_diff(14 + 16 * class + number % 5) < 5)) as u8
    };
    Picture::new(&(0..Picture::BYTES as u32).map(value).collect::<Vec<_>>())
}

fn set(numbers: std::ops::Range<u32>) -> TrainingSet {
    let (pictures, classes): (Vec<_>, _) = numbers.map(|number| (picture(number % 3, number), number % 3)).unzip();
    TrainingSet { real: pictures.len(), pictures, classes }
}

const CNN: ImageNetwork =
    ImageNetwork::Cnn { augment: true, optimiser: AdamConfig::new(0.002, Schedule::WarmUpAndDecay(0.1), [0.9, 0.99]) };

fn gan(config: GanConfig) -> ImageNetwork {
    ImageNetwork::Gan { config, pretrained: None }
}

fn training(network: ImageNetwork, steps: u32, batch: u32) -> ImageTraining {
    ImageTraining { network, classes: 3, steps, batch, seed: 7 }
}

fn start(shards: impl Shards + 'static, training: ImageTraining, set: TrainingSet) -> Trainer<ImageObjective<'static>> {
    ImageObjective::trainer(&ComputeDevice::cpu(), Box::new(shards), training, set)
}

fn train(training: ImageTraining, set: TrainingSet) -> Trainer<ImageObjective<'static>> {
    let (steps, mut trainer) = (training.steps, start(ComputeDevice::cpu(), training, set));
    block_on(trainer.train_to(steps)).unwrap();
    trainer
}

fn posted<T: Serialize + DeserializeOwned>(message: &T) -> T {
    postcard::from_bytes(&postcard::to_stdvec(message).unwrap()).unwrap()
}

/// Fresh workers behind a message channel, of which the later ones answer first.
#[derive(Default)]
struct Pool {
    asked: Cell<u32>,
}

impl Shards for Pool {
    fn gradient(&self, job: ShardJob) -> LocalBoxFuture<'_, ShardGradient> {
        let mut delay = 2 - self.asked.replace(self.asked.get() + 1) % 3;
        let wait = poll_fn(move |context| {
            context.waker().wake_by_ref();
            delay.checked_sub(1).map_or(Poll::Ready(()), |less| {
                delay = less;
                Poll::Pending
            })
        });
        Box::pin(async move {
            wait.await;
            posted(&ComputeDevice::cpu().gradient(posted(&job)).await)
        })
    }

    fn workers(&self) -> usize {
        8
    }
}

#[test]
fn the_cnn_learns_dark_pictures() {
    let (device, unseen) = (ComputeDevice::cpu(), set(100..130));
    let weights = block_on(train(training(CNN, 40, 8), set(0..30)).weights());
    let probabilities = block_on(device.classify(&weights, &unseen.pictures));
    for (probabilities, &class) in probabilities.chunks(3).zip(&unseen.classes) {
        assert!(probabilities[class as usize] > 0.5, "{probabilities:?} for class {class}");
        assert!((probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-5);
    }
}

#[test]
fn the_default_gan_learns_each_class() {
    let device = ComputeDevice::cpu();
    let weights = block_on(train(training(gan(GanConfig::NARROW), 80, 4), set(0..30)).weights());
    for class in 0..3 {
        for drawn in block_on(device.generate(&weights, Some(class), 1, 0..4)) {
            let distance = |&other: &u32| {
                let real = picture(other, 2);
                drawn
                    .rgb()
                    .iter()
                    .zip(real.rgb())
                    .map(|(drawn, &real)| u32::from(drawn.abs_diff(real)).pow(2))
                    .sum::<u32>()
            };
            assert_eq!((0..3).min_by_key(distance), Some(class));
        }
    }
}

#[test]
fn one_blank_picture_trains_without_diverging() {
    let (device, blank) = (ComputeDevice::cpu(), Picture::new(&[0; Picture::BYTES]));
    let set = TrainingSet { pictures: vec![blank.clone()], classes: vec![1], real: 1 };
    let classifier = block_on(train(training(CNN, 3, 1), set.clone()).weights());
    assert!(block_on(device.classify(&classifier, &set.pictures))[1] > 1.0 / 3.0);
    let generator = block_on(train(training(gan(GanConfig::NARROW), 3, 1), set).weights());
    assert_eq!(block_on(device.generate(&generator, None, 1, 0..1)), [blank]);
}

#[test]
fn every_network_trains_saves_and_reloads() {
    let device = ComputeDevice::cpu();
    let least_squares = |config| GanConfig { loss: GanLoss::LeastSquares, ..config };
    let gans = [GanConfig::NARROW, GanConfig::DCGAN].into_iter().flat_map(|config| [config, least_squares(config)]);
    for plan in gans.chain([GanConfig::DENSE]).map(gan).chain([CNN]) {
        let mut trainer = start(device.clone(), training(plan.clone(), 2, 2), set(0..6));
        let before = block_on(trainer.weights());
        block_on(trainer.train_to(2)).unwrap();
        let (weights, losses) = (block_on(trainer.weights()), block_on(trainer.state.take_losses()).unwrap());
        assert_ne!(weights, before, "{plan:?}");
        assert_eq!(losses.len(), if weights.is_generator() { 2 } else { 1 });
        assert!(losses.iter().all(|&loss| loss != 0.0), "{plan:?}");
        assert_eq!(Weights::from_safetensors(&weights.to_safetensors()).as_ref(), Ok(&weights));
        assert_eq!(posted(&weights), weights);
        if weights.is_generator() {
            let pictures = block_on(device.generate(&weights, None, 1, 0..3));
            assert_ne!(pictures[0], pictures[1], "{plan:?}");
            assert_eq!(block_on(ComputeDevice::cpu().generate(&weights, None, 1, 2..3)), pictures[2..], "{plan:?}");
        }
    }
}

#[test]
fn workers_and_resuming_change_no_bit() {
    for plan in [CNN, gan(GanConfig::NARROW), gan(GanConfig::DENSE)] {
        // Five shards, the last one short, from fewer pictures than a batch. Alone they make two jobs.
        let training = training(plan.clone(), 3, 35);
        let alone = train(training.clone(), set(0..11));
        let [mut first, mut second] = [(); 2].map(|()| start(Pool::default(), training.clone(), set(0..11)));
        block_on(first.train_to(1)).unwrap();
        second.restore(posted(&block_on(first.checkpoint())));
        assert_eq!(second.state.step(), 1);
        block_on(second.train_to(3)).unwrap();
        assert_eq!(block_on(second.checkpoint()), block_on(alone.checkpoint()), "{plan:?}");
    }
}

#[test]
fn a_row_gan_resumes_with_no_bit_changed() {
    let (device, rows) = (ComputeDevice::cpu(), Vec::from_iter((0..40).map(|index| (index as f32).sin())));
    let ema = Some(Ema { warm_up: 5.0 });
    let config = RowGanConfig { batch: 4, learning_rate: 0.01, instance_noise: 0.3, starts_at_class_means: true, ema };
    let trainer = || RowGan::trainer(&device, &rows, &[0, 1].repeat(5), 2, config, 7);
    let [mut whole, mut stopped, mut resumed] = [(); 3].map(|()| trainer());
    block_on(whole.train_to(9)).unwrap();
    block_on(stopped.train_to(4)).unwrap();
    resumed.restore(posted(&block_on(stopped.checkpoint())));
    block_on(resumed.train_to(9)).unwrap();
    assert_eq!(block_on(resumed.checkpoint()), block_on(whole.checkpoint()));
    let generator = |trainer: &Trainer<RowGan>| block_on(trainer.objective.generator(&trainer.state)).unwrap();
    assert_ne!(generator(&stopped), generator(&whole));
}

#[test]
fn a_fine_tuned_gan_starts_from_the_coarse_one_and_draws_its_class() {
    let device = ComputeDevice::cpu();
    let coarse = train(training(gan(GanConfig::NARROW), 2, 4), set(0..9));
    let network = ImageNetwork::Gan { config: GanConfig::NARROW, pretrained: Some(block_on(coarse.pretrained_gan())) };
    let one_class = TrainingSet { pictures: vec![picture(2, 0), picture(2, 1)], classes: vec![2, 2], real: 2 };
    let fine = start(device.clone(), training(network, 2, 1), one_class);
    let draw = |trainer: &Trainer<ImageObjective>, class| {
        block_on(device.generate(&block_on(trainer.weights()), class, 3, 0..4))
    };
    assert_eq!(fine.state.step(), 0);
    assert_eq!(draw(&fine, None), draw(&coarse, Some(2)));
    assert_ne!(draw(&fine, None), draw(&coarse, Some(0)));
}

#[test]
fn a_gradient_that_is_not_a_number_is_divergence() {
    struct Broken;

    impl Shards for Broken {
        fn gradient(&self, job: ShardJob) -> LocalBoxFuture<'_, ShardGradient> {
            Box::pin(async {
                let mut bytes = postcard::to_stdvec(&ComputeDevice::cpu().gradient(job).await).unwrap();
                bytes[1000..1008].fill(0xff);
                postcard::from_bytes(&bytes).unwrap()
            })
        }
    }

    let mut trainer = start(Broken, training(CNN, 1, 1), set(0..3));
    assert_eq!(block_on(trainer.train_to(1)), Err(Error::Diverged));
}

#[test]
fn damaged_weights_are_an_error() {
    let weights = block_on(start(ComputeDevice::cpu(), training(CNN, 1, 1), set(0..3)).weights());
    let file = weights.to_safetensors();
    let replaced = |from: &str, to: &str| {
        let start = file.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
        [&file[..start], to.as_bytes(), &file[start + from.len()..]].concat()
    };
    let damaged = [
        Vec::new(),
        file[..file.len() - 1].to_vec(),
        [&file[..file.len() - 4], &f32::NAN.to_le_bytes()].concat(),
        [&[0xff; 8], &file[8..]].concat(),
        replaced("classifier/3", "classifier/4"),
        replaced("classifier/3", "classifier/0"),
        replaced("classifier/3", "translator/3"),
        replaced("block2.bias", "block9.bias"),
        replaced("F32", "I32"),
    ];
    for (index, bytes) in damaged.iter().enumerate() {
        assert_eq!(Weights::from_safetensors(bytes), Err(Error::DamagedModel), "case {index}");
    }
    let mut message = postcard::to_stdvec(&weights).unwrap();
    message[1] += 1;
    assert!(postcard::from_bytes::<Weights>(&message).is_err(), "the number of classes no longer fits");
}

#[test]
fn augmentation_keeps_heights_and_follows_the_seed() {
    let (device, pictures) = (ComputeDevice::cpu(), set(0..6).pictures);
    let augmented = block_on(device.augment(&pictures, 1));
    assert_eq!(augmented, block_on(device.augment(&pictures, 1)));
    assert_ne!(augmented, block_on(device.augment(&pictures, 2)));
    let band = |picture: &Picture| {
        let rows = (0..).zip(picture.rgb().chunks(3 * SIDE));
        let bright: Vec<u32> =
            rows.flat_map(|(row, values)| values.iter().filter(|&&value| value > 10).map(move |_| row)).collect();
        bright.iter().sum::<u32>() as f32 / bright.len() as f32
    };
    for (before, after) in pictures.iter().zip(&augmented) {
        assert_ne!(before, after);
        assert!((band(before) - band(after)).abs() < 1.0);
    }
}
