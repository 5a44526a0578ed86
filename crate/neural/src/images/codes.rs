//! A latent code for each training picture, by whitened PCA.
//!
//! A picture's code is how its thumbnail differs from its class's mean, in the leading principal components, scaled to
//! look like normal noise. Reconstructing pictures from their codes, a generator learns the layout and the whole variety
//! of the set within hundreds of steps, and its discriminator is left to teach texture.

use emberlens_protocol::{Picture, SIDE};
use serde::{Deserialize, Serialize};

use super::TrainingSet;
use crate::{
    floats::Floats,
    network::generator::{CODE, Code},
    random::{Purpose, keyed, normals},
};

/// A thumbnail's pixel is the mean of this many rows and columns.
const BLOCK: usize = 4;
const THUMBNAIL: usize = Picture::BYTES / (BLOCK * BLOCK);
/// The most pictures that the components are found from.
const SAMPLES: usize = 512;
/// Any basis of the leading subspace serves, so the power iteration need not converge further.
const ITERATIONS: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoder {
    /// A thumbnail for each class.
    means: Floats,
    /// A thumbnail for each value of a code.
    components: Floats,
}

impl Encoder {
    pub fn fit(set: &TrainingSet, classes: usize, seed: u64) -> Self {
        let labelled = || set.pictures.iter().zip(set.classes.iter().map(|&class| class as usize));
        let (mut counts, mut means) = (vec![0.0; classes], vec![vec![0.0; THUMBNAIL]; classes]);
        for (picture, class) in labelled() {
            counts[class] += 1.0;
            let change = add(thumbnail(picture), &means[class], -1.0);
            means[class] = add(std::mem::take(&mut means[class]), &change, 1.0 / counts[class]);
        }
        let samples = labelled().step_by(set.pictures.len().div_ceil(SAMPLES));
        let rows: Vec<_> = samples.map(|(picture, class)| add(thumbnail(picture), &means[class], -1.0)).collect();

        let random = &mut keyed(seed, Purpose::Components, 0, 0);
        let mut components: Vec<Vec<f32>> = (0..CODE).map(|_| normals(random, THUMBNAIL).collect()).collect();
        for index in (0..ITERATIONS).flat_map(|_| 0..CODE) {
            let product =
                rows.iter().fold(vec![0.0; THUMBNAIL], |sum, row| add(sum, row, dot(row, &components[index])));
            // Twice, since the first component can dwarf the others beyond what one subtraction leaves exact.
            let earlier = components[..index].iter().chain(&components[..index]);
            let orthogonal = earlier.fold(product, |rest, earlier| {
                let share = dot(&rest, earlier);
                add(rest, earlier, -share)
            });
            components[index] = scaled(&orthogonal, dot(&orthogonal, &orthogonal) + 1e-12);
        }
        let whitened = components.iter().flat_map(|component| {
            let variance =
                rows.iter().map(|row| dot(row, component)).map(|score| score * score).sum::<f32>() / rows.len() as f32;
            // Where the pictures hardly differ, the code stays near zero.
            scaled(component, variance + 1.0)
        });
        Self { means: means.concat().into(), components: whitened.collect::<Vec<_>>().into() }
    }

    pub fn encode(&self, picture: &Picture, class: u32) -> Code {
        let row = add(thumbnail(picture), &self.means[class as usize * THUMBNAIL..], -1.0);
        std::array::from_fn(|index| dot(&row, &self.components[index * THUMBNAIL..]))
    }
}

fn thumbnail(picture: &Picture) -> Vec<f32> {
    let mut sums = vec![0_u16; THUMBNAIL];
    for (pixel, rgb) in picture.rgb().chunks_exact(3).enumerate() {
        let block = pixel / SIDE / BLOCK * (SIDE / BLOCK) + pixel % SIDE / BLOCK;
        sums[3 * block..].iter_mut().zip(rgb).for_each(|(sum, &value)| *sum += u16::from(value));
    }
    sums.into_iter().map(|sum| f32::from(sum) / (BLOCK * BLOCK) as f32).collect()
}

fn add(mut sum: Vec<f32>, other: &[f32], factor: f32) -> Vec<f32> {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += other * factor);
    sum
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// Divides by the root of `square`.
fn scaled(vector: &[f32], square: f32) -> Vec<f32> {
    vector.iter().map(|value| value / square.sqrt()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn codes(pictures: Vec<Picture>) -> Vec<Code> {
        let set = TrainingSet {
            classes: (0..pictures.len() as u32).map(|index| index % 2).collect(),
            real: pictures.len(),
            pictures,
        };
        let encoder = Encoder::fit(&set, 3, 0);
        set.pictures.iter().zip(&set.classes).map(|(picture, &class)| encoder.encode(picture, class)).collect()
    }

    #[test]
    fn codes_are_centred_and_uncorrelated_with_unit_variance() {
        let picture = |number: u64| {
            let rows: Vec<_> = normals(&mut keyed(0, Purpose::Noise, 0, number), SIDE).collect();
            let value =
                |index: usize| 60.0 + 80.0 * (number % 2) as f32 + rows[index / (3 * SIDE)] * (30 - index / 512) as f32;
            Picture::new(&(0..Picture::BYTES).map(|index| value(index) as u8).collect::<Vec<_>>())
        };
        let codes = codes((0..100).map(picture).collect());
        let mean = |value: &dyn Fn(&Code) -> f32| codes.iter().map(value).sum::<f32>() / 100.0;
        for first in 0..CODE {
            assert!(mean(&|code| code[first]).abs() < 1e-3);
            for second in 0..CODE {
                assert!((mean(&|code| code[first] * code[second]) - f32::from(first == second)).abs() < 0.15);
            }
        }
    }

    #[test]
    fn identical_pictures_have_the_zero_code() {
        assert_eq!(codes(vec![Picture::new(&[9; Picture::BYTES]); 4]), [[0.0; CODE]; 4]);
    }
}
