//! What a network remembers of its training set, and the scaling of pictures that follows from it.

use burn::tensor::{Device, Tensor};
use emberlens_protocol::{Picture, SIDE};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::{
    floats::{Floats, upload},
    random::Random,
};

/// A network sees `(value − mean) / spread`, with values from 0 to 255.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statistics {
    /// One for each channel, or for each value of a picture.
    pub mean: Floats,
    /// One for each channel.
    pub spread: Floats,
    /// With [`Scaling::Pixels`], three standardised pictures: how much each value varies, its least and its most.
    pub envelope: Floats,
    /// Each class's share of the pictures.
    pub shares: Floats,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaling {
    /// From −1 to 1, whatever the pictures.
    Fixed,
    /// Each channel to zero mean and unit variance, so that dark and flat pictures train like any others.
    Channels,
    /// Each pixel around its own mean. What a fixed camera always sees then needs no learning.
    Pixels,
}

impl Scaling {
    /// The lengths of the mean, the spread and the envelope.
    pub fn lengths(self) -> [usize; 3] {
        if self == Self::Pixels { [Picture::BYTES, 3, 3 * Picture::BYTES] } else { [3, 3, 0] }
    }
}

/// One channel, or one value of a picture, over a whole set.
#[derive(Clone, Copy)]
struct Summary {
    mean: f32,
    variance: f32,
    least: f32,
    most: f32,
}

fn summarise(pictures: &[Picture], period: usize) -> Vec<Summary> {
    let mut totals = vec![(0_u64, 0_u64, u8::MAX, 0_u8); period];
    for run in pictures.iter().flat_map(|picture| picture.rgb().chunks_exact(period)) {
        for ((sum, squares, least, most), &value) in totals.iter_mut().zip(run) {
            *sum += u64::from(value);
            *squares += u64::from(value).pow(2);
            (*least, *most) = (value.min(*least), value.max(*most));
        }
    }
    let count = (pictures.len() * (Picture::BYTES / period)) as f64;
    let summary = |(sum, squares, least, most): (u64, u64, u8, u8)| {
        let mean = sum as f64 / count;
        // One grey level is added, so that a constant value divides safely.
        let variance = (squares as f64 / count - mean * mean + 1.0) as f32;
        Summary { mean: mean as f32, variance, least: least.into(), most: most.into() }
    };
    totals.into_iter().map(summary).collect()
}

impl Statistics {
    pub fn measure(scaling: Scaling, pictures: &[Picture], shares: Floats) -> Self {
        if scaling == Scaling::Fixed {
            let half = Floats::from(vec![127.5; 3]);
            return Self { mean: half.clone(), spread: half, envelope: Floats::default(), shares };
        }
        let summaries = summarise(pictures, scaling.lengths()[0]);
        let each = |value: &dyn Fn(&Summary) -> f32| summaries.iter().map(value).collect::<Vec<_>>();
        let (spread, envelope) = if scaling == Scaling::Pixels {
            let variance = each(&|value| value.variance).iter().sum::<f32>() / summaries.len() as f32;
            // Larger inputs let the discriminator outrun the generator on textured pictures.
            let spread = 1.4 * variance.sqrt();
            let envelope = [
                // A small set measures each value's variance roughly, so it is blended with the typical one.
                each(&|value| (value.variance / variance + 0.25).sqrt()),
                each(&|value| (value.least - value.mean) / spread),
                each(&|value| (value.most - value.mean) / spread),
            ];
            (vec![spread; 3], envelope.concat())
        } else {
            (each(&|channel| channel.variance.sqrt()), Vec::new())
        };
        Self { mean: each(&|value| value.mean).into(), spread: spread.into(), envelope: envelope.into(), shares }
    }

    /// The envelope as three images, where there is one.
    pub fn upload_envelope(&self, device: &Device) -> Option<Tensor<4>> {
        (!self.envelope.is_empty()).then(|| self.envelope.upload(device).reshape([3, SIDE, SIDE, 3]))
    }

    /// A class, each as likely as it was common.
    pub fn draw_class(&self, random: &mut Random) -> u32 {
        let mut rest: f32 = random.random();
        let reached = self.shares.iter().position(|share| {
            rest -= share;
            rest < 0.0
        });
        reached.or_else(|| self.shares.iter().rposition(|&share| share > 0.0)).unwrap_or(0) as u32
    }

    pub fn standardise(&self, pictures: &[Picture], device: &Device) -> Tensor<4> {
        let images = pictures.iter().map(Picture::rgb);
        upload(standardise(images, &self.mean, &self.spread), [pictures.len(), SIDE, SIDE, 3], device)
    }

    pub fn restore(&self, values: &[f32]) -> Vec<Picture> {
        let restore = |values: &[f32]| {
            let scales = self.mean.iter().cycle().zip(self.spread.iter().cycle());
            let bytes = values.iter().zip(scales).map(|(value, (mean, spread))| (value * spread + mean + 0.5) as u8);
            Picture::new(&bytes.collect::<Vec<_>>())
        };
        values.chunks_exact(Picture::BYTES).map(restore).collect()
    }
}

/// `(value − mean) / spread` for every byte of the images. `mean` and `spread` repeat.
pub fn standardise<'a>(images: impl Iterator<Item = &'a [u8]> + Clone, mean: &[f32], spread: &[f32]) -> Vec<f32> {
    // Runs of three would not vectorise.
    let mean = mean.repeat(192_usize.div_ceil(mean.len()));
    let spread = spread.repeat(mean.len() / spread.len());
    let mut values = Vec::with_capacity(images.clone().map(<[u8]>::len).sum());
    for run in images.flat_map(|image| image.chunks(mean.len())) {
        let scales = mean.iter().zip(&spread);
        values.extend(run.iter().zip(scales).map(|(&value, (mean, spread))| (f32::from(value) - mean) / spread));
    }
    values
}
