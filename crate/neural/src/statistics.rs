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
    pub spread: Floats,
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
    /// The length of a mean or a spread.
    pub fn period(self) -> usize {
        if self == Self::Pixels { Picture::BYTES } else { 3 }
    }
}

impl Statistics {
    pub fn measure(scaling: Scaling, pictures: &[Picture], shares: Floats) -> Self {
        if scaling == Scaling::Fixed {
            let half = Floats::from(vec![127.5; 3]);
            return Self { mean: half.clone(), spread: half, shares };
        }
        let period = scaling.period();
        let mut totals = vec![[0_u64; 2]; period];
        for run in pictures.iter().flat_map(|picture| picture.rgb().chunks_exact(period)) {
            for ([sum, squares], &value) in totals.iter_mut().zip(run) {
                *sum += u64::from(value);
                *squares += u64::from(value).pow(2);
            }
        }
        let count = (pictures.len() * (Picture::BYTES / period)) as f64;
        let moments = |&[sum, squares]: &[u64; 2]| {
            let mean = sum as f64 / count;
            // One grey level is the least spread, so that a constant value divides safely.
            (mean as f32, (squares as f64 / count - mean * mean + 1.0).sqrt() as f32)
        };
        let (mean, spread): (Vec<_>, Vec<_>) = totals.iter().map(moments).unzip();
        Self { mean: mean.into(), spread: spread.into(), shares }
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
            let scales = self.mean.iter().zip(self.spread.iter()).cycle();
            let bytes = values.iter().zip(scales).map(|(value, (mean, spread))| (value * spread + mean + 0.5) as u8);
            Picture::new(&bytes.collect::<Vec<_>>())
        };
        values.chunks_exact(Picture::BYTES).map(restore).collect()
    }
}

/// `(value − mean) / spread` for every byte of the images. `mean` and `spread` repeat.
pub fn standardise<'a>(images: impl Iterator<Item = &'a [u8]> + Clone, mean: &[f32], spread: &[f32]) -> Vec<f32> {
    // Runs of three would not vectorise.
    let repeats = 192_usize.div_ceil(mean.len());
    let (mean, spread) = (mean.repeat(repeats), spread.repeat(repeats));
    let mut values = Vec::with_capacity(images.clone().map(<[u8]>::len).sum());
    for run in images.flat_map(|image| image.chunks(mean.len())) {
        let scales = mean.iter().zip(&spread);
        values.extend(run.iter().zip(scales).map(|(&value, (mean, spread))| (f32::from(value) - mean) / spread));
    }
    values
}
