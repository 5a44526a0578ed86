//! Which pictures make up a step's batch.

use std::ops::Range;

use rand::seq::SliceRandom;

use super::TrainingSet;
use crate::random::{Purpose, keyed};

/// Shuffles the pictures each epoch, so that each is seen equally often. A batch depends only on the seed and step.
pub struct Sampler {
    seed: u64,
    /// The real pictures and the generated ones, where there are any. They take turns.
    pools: Vec<Pool>,
}

struct Pool {
    pictures: Range<usize>,
    epoch: Option<u64>,
    order: Vec<usize>,
}

impl Sampler {
    pub fn new(set: &TrainingSet, seed: u64) -> Self {
        let ranges = [0..set.real, set.real..set.pictures.len()].into_iter().filter(|range| !range.is_empty());
        Self { seed, pools: ranges.map(|pictures| Pool { pictures, epoch: None, order: Vec::new() }).collect() }
    }

    pub fn batch(&mut self, step: u32, size: u32) -> Vec<usize> {
        let first = u64::from(step) * u64::from(size);
        (first..first + u64::from(size)).map(|place| self.sample_at(place)).collect()
    }

    fn sample_at(&mut self, place: u64) -> usize {
        let pools = self.pools.len() as u64;
        let (which, place) = (place % pools, place / pools);
        let pool = &mut self.pools[which as usize];
        let length = pool.pictures.len() as u64;
        let epoch = place / length;
        if pool.epoch.replace(epoch) != Some(epoch) {
            pool.order = pool.pictures.clone().collect();
            pool.order.shuffle(&mut keyed(self.seed, Purpose::Order, epoch, which));
        }
        pool.order[(place % length) as usize]
    }
}

#[cfg(test)]
mod tests {
    use emberlens_protocol::Picture;

    use super::*;

    #[test]
    fn generated_pictures_fill_half_of_each_batch_and_real_ones_come_equally_often() {
        let set = TrainingSet { pictures: vec![Picture::new(&[0; Picture::BYTES]); 50], classes: vec![0; 50], real: 6 };
        let (mut sampler, mut counts) = (Sampler::new(&set, 1), [0; 6]);
        for step in 0..9 {
            let real: Vec<_> = sampler.batch(step, 8).into_iter().filter(|&index| index < set.real).collect();
            assert_eq!(real.len(), 4);
            real.into_iter().for_each(|index| counts[index] += 1);
        }
        assert_eq!(counts, [6; 6]);
    }
}
