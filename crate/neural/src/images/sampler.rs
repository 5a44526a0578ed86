//! Which pictures make up a step's batch.

use std::ops::Range;

use rand::seq::SliceRandom;

use super::TrainingSet;
use crate::random::{Purpose, keyed};

/// Deals pictures in shuffled rounds, so that each is seen equally often. A batch depends only on the seed and step.
pub struct Sampler {
    seed: u64,
    /// The real pictures and the generated ones, where there are any. They take turns.
    decks: Vec<Deck>,
}

struct Deck {
    pictures: Range<usize>,
    round: Option<u64>,
    order: Vec<usize>,
}

impl Sampler {
    pub fn new(set: &TrainingSet, seed: u64) -> Self {
        let ranges = [0..set.real, set.real..set.pictures.len()].into_iter().filter(|range| !range.is_empty());
        Self { seed, decks: ranges.map(|pictures| Deck { pictures, round: None, order: Vec::new() }).collect() }
    }

    pub fn batch(&mut self, step: u32, size: u32) -> Vec<usize> {
        let first = u64::from(step) * u64::from(size);
        (first..first + u64::from(size)).map(|place| self.deal(place)).collect()
    }

    fn deal(&mut self, place: u64) -> usize {
        let decks = self.decks.len() as u64;
        let (which, place) = (place % decks, place / decks);
        let deck = &mut self.decks[which as usize];
        let length = deck.pictures.len() as u64;
        let round = place / length;
        if deck.round.replace(round) != Some(round) {
            deck.order = deck.pictures.clone().collect();
            deck.order.shuffle(&mut keyed(self.seed, Purpose::Order, round, which));
        }
        deck.order[(place % length) as usize]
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
