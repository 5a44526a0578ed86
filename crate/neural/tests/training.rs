//! Every network trains, saves and reloads, with the same result however its work is shared out.

use std::{cell::Cell, future::poll_fn, task::Poll};

use emberlens_neural::{Machine, Plan, Schedule, ShardGradient, ShardJob, Shards, Trainer, TrainingSet, Weights};
use emberlens_protocol::{Error, GanKind, Picture, SIDE};
use futures::executor::block_on;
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

const CNN: Plan = Plan::Cnn { classes: 3, augment: true };

fn gan(kind: GanKind, paper: bool) -> Plan {
    Plan::Gan { kind, paper, classes: 3, start: None }
}

fn schedule(steps: u32, batch: u32) -> Schedule {
    Schedule { steps, batch, seed: 7, paper: false }
}

fn advance(trainer: &mut Trainer, steps: u32, shards: &impl Shards) {
    for _ in 0..steps {
        block_on(trainer.step(shards)).unwrap();
    }
}

fn train(machine: &Machine, plan: Plan, schedule: Schedule, set: TrainingSet) -> Trainer {
    let mut trainer = Trainer::new(machine, plan, schedule, set, None);
    advance(&mut trainer, schedule.steps, machine);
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
    async fn gradient(&self, job: ShardJob) -> ShardGradient {
        let mut delay = 2 - self.asked.replace(self.asked.get() + 1) % 3;
        poll_fn(|context| {
            context.waker().wake_by_ref();
            delay.checked_sub(1).map_or(Poll::Ready(()), |less| {
                delay = less;
                Poll::Pending
            })
        })
        .await;
        posted(&Machine::cpu().gradient(posted(&job)).await)
    }

    fn workers(&self) -> usize {
        8
    }
}

#[test]
fn the_cnn_learns_dark_pictures() {
    let (machine, unseen) = (Machine::cpu(), set(100..130));
    let weights = block_on(train(&machine, CNN, schedule(40, 8), set(0..30)).weights());
    let probabilities = block_on(machine.classify(&weights, &unseen.pictures));
    for (probabilities, &class) in probabilities.chunks(3).zip(&unseen.classes) {
        assert!(probabilities[class as usize] > 0.5, "{probabilities:?} for class {class}");
        assert!((probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-5);
    }
}

#[test]
fn the_default_gan_learns_each_class() {
    let machine = Machine::cpu();
    let weights = block_on(train(&machine, gan(GanKind::Dcgan, false), schedule(80, 4), set(0..30)).weights());
    for class in 0..3 {
        for drawn in block_on(machine.generate(&weights, Some(class), 1, 0..4)) {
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
    let (machine, blank) = (Machine::cpu(), Picture::new(&[0; Picture::BYTES]));
    let set = TrainingSet { pictures: vec![blank.clone()], classes: vec![1], real: 1 };
    let classifier = block_on(train(&machine, CNN, schedule(3, 1), set.clone()).weights());
    assert!(block_on(machine.classify(&classifier, &set.pictures))[1] > 1.0 / 3.0);
    let generator = block_on(train(&machine, gan(GanKind::Dcgan, false), schedule(3, 1), set).weights());
    assert_eq!(block_on(machine.generate(&generator, None, 1, 0..1)), [blank]);
}

#[test]
fn every_network_trains_saves_and_reloads() {
    let machine = Machine::cpu();
    let gans = [
        (GanKind::Dcgan, false),
        (GanKind::Dcgan, true),
        (GanKind::Lsgan, false),
        (GanKind::Lsgan, true),
        (GanKind::Plain, false),
    ];
    for plan in gans.map(|(kind, paper)| gan(kind, paper)).into_iter().chain([CNN]) {
        let mut trainer = Trainer::new(&machine, plan.clone(), schedule(2, 2), set(0..6), None);
        let before = block_on(trainer.weights());
        advance(&mut trainer, 2, &machine);
        let (weights, losses) = (block_on(trainer.weights()), block_on(trainer.losses()).unwrap());
        assert_ne!(weights, before, "{plan:?}");
        assert_eq!(losses.len(), if weights.is_generator() { 2 } else { 1 });
        assert!(losses.iter().all(|&loss| loss != 0.0), "{plan:?}");
        assert_eq!(Weights::from_safetensors(&weights.to_safetensors()).as_ref(), Ok(&weights));
        assert_eq!(posted(&weights), weights);
        if weights.is_generator() {
            let pictures = block_on(machine.generate(&weights, None, 1, 0..3));
            assert_ne!(pictures[0], pictures[1], "{plan:?}");
            assert_eq!(block_on(Machine::cpu().generate(&weights, None, 1, 2..3)), pictures[2..], "{plan:?}");
        }
    }
}

#[test]
fn workers_and_resuming_change_no_bit() {
    let machine = Machine::cpu();
    for plan in [CNN, gan(GanKind::Dcgan, false), gan(GanKind::Plain, false)] {
        // Five shards, the last one short, from fewer pictures than a batch. Alone they make two jobs.
        let schedule = schedule(3, 35);
        let alone = train(&machine, plan.clone(), schedule, set(0..11));
        let mut first = Trainer::new(&machine, plan.clone(), schedule, set(0..11), None);
        advance(&mut first, 1, &Pool::default());
        let mut second =
            Trainer::new(&machine, plan.clone(), schedule, set(0..11), Some(posted(&block_on(first.checkpoint()))));
        assert_eq!(second.done(), 1);
        advance(&mut second, 2, &Pool::default());
        assert_eq!(block_on(second.checkpoint()), block_on(alone.checkpoint()), "{plan:?}");
    }
}

#[test]
fn a_retuned_gan_starts_from_the_coarse_one_and_draws_its_class() {
    let machine = Machine::cpu();
    let coarse = train(&machine, gan(GanKind::Dcgan, false), schedule(2, 4), set(0..9));
    let plan = Plan::Gan { kind: GanKind::Dcgan, paper: false, classes: 3, start: Some(block_on(coarse.checkpoint())) };
    let one_class = TrainingSet { pictures: vec![picture(2, 0), picture(2, 1)], classes: vec![2, 2], real: 2 };
    let fine = Trainer::new(&machine, plan, schedule(2, 1), one_class, None);
    let draw = |trainer: &Trainer, class| block_on(machine.generate(&block_on(trainer.weights()), class, 3, 0..4));
    assert_eq!(fine.done(), 0);
    assert_eq!(draw(&fine, None), draw(&coarse, Some(2)));
    assert_ne!(draw(&fine, None), draw(&coarse, Some(0)));
}

#[test]
fn a_gradient_that_is_not_a_number_is_divergence() {
    struct Broken;

    impl Shards for Broken {
        async fn gradient(&self, job: ShardJob) -> ShardGradient {
            let mut bytes = postcard::to_stdvec(&Machine::cpu().gradient(job).await).unwrap();
            bytes[1000..1008].fill(0xff);
            postcard::from_bytes(&bytes).unwrap()
        }
    }

    let mut trainer = Trainer::new(&Machine::cpu(), CNN, schedule(1, 1), set(0..3), None);
    assert_eq!(block_on(trainer.step(&Broken)), Err(Error::Diverged));
}

#[test]
fn damaged_weights_are_an_error() {
    let weights = block_on(Trainer::new(&Machine::cpu(), CNN, schedule(1, 1), set(0..3), None).weights());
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
    let (machine, pictures) = (Machine::cpu(), set(0..6).pictures);
    let augmented = block_on(machine.augment(&pictures, 1));
    assert_eq!(augmented, block_on(machine.augment(&pictures, 1)));
    assert_ne!(augmented, block_on(machine.augment(&pictures, 2)));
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
