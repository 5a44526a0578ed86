//! Draws the patches that a network learns from.

use emberlens_data::random::stream;
use emberlens_neural::crnn::{Body, Design, Patch};
use emberlens_protocol::spot::CELL;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::clip::Clip;

/// A spot is young, and hardest to see, for this many seconds.
const YOUNG_SECONDS: f64 = 1.0;
/// Frames that the LSTM needs before it can be expected to know of a spot.
const WARM_UP_FRAMES: f32 = 5.0;

/// A clip, one of its frames, and a cell.
pub type Anchor = [usize; 3];

/// The places that a patch can be drawn around.
#[derive(Clone, Copy)]
pub enum Pool {
    Spots,
    YoungSpots,
    /// Each frame's brightest cell.
    Brightest,
    /// The brightest cells stand in until some have been mined.
    HardNegatives,
    Anywhere,
}

#[derive(Clone, Copy)]
pub struct PatchConfig {
    /// Along a patch's side.
    pub cells: usize,
    /// A batch's samples take these in turn.
    pub pools: &'static [Pool],
    /// Whether the loss counts every frame of a patch, or only the last.
    pub labels_every_frame: bool,
    /// A new spot cannot at once be told from a wisp of mist, so its weight in the loss grows over this time.
    pub onset_seconds: Option<f64>,
}

pub struct Sampler<'a> {
    clips: &'a [Clip],
    /// For each frame of each clip, whether it is on the training side.
    usable: &'a [Vec<bool>],
    design: Design,
    config: PatchConfig,
    young: Vec<Anchor>,
    spots: Vec<Anchor>,
    bright: Vec<Anchor>,
    /// Where the network has raised, or nearly raised, a false alarm.
    pub hard_negatives: Vec<Anchor>,
}

impl<'a> Sampler<'a> {
    pub fn new(clips: &'a [Clip], usable: &'a [Vec<bool>], design: Design, config: PatchConfig) -> Self {
        let [mut young, mut spots, mut bright] = [(); 3].map(|()| Vec::new());
        for (number, clip) in clips.iter().enumerate() {
            for (index, frame) in clip.frames.iter().enumerate().filter(|(index, _)| usable[number][*index]) {
                bright.push([number, index, frame.brightest]);
                for annotation in &frame.annotations {
                    let anchor = [number, index, annotation.cells[index % annotation.cells.len()]];
                    spots.push(anchor);
                    young.extend((annotation.age < YOUNG_SECONDS).then_some(anchor));
                }
            }
        }
        Self { clips, usable, design, config, young, spots, bright, hard_negatives: Vec::new() }
    }

    pub fn side(&self) -> usize {
        self.design.receptive_field() + CELL * (self.config.cells - 1)
    }

    fn timesteps(&self) -> usize {
        match self.design.body {
            Body::CnnAlone if !self.config.labels_every_frame => 1,
            _ => self.design.window().unwrap_or(28),
        }
    }

    fn anchor(&self, sample: u32, random: &mut impl RngExt) -> Anchor {
        let pool: &[Anchor] = match self.config.pools[sample as usize % self.config.pools.len()] {
            Pool::Spots => &self.spots,
            Pool::YoungSpots => &self.young,
            Pool::HardNegatives if !self.hard_negatives.is_empty() => &self.hard_negatives,
            Pool::HardNegatives | Pool::Brightest => &self.bright,
            Pool::Anywhere => &[],
        };
        pool.choose(random).copied().unwrap_or_else(|| {
            let [clip, frame, _] = *self.bright.choose(random).expect("some frame is on the training side");
            let [width, height] = self.clips[clip].size;
            [clip, frame, random.random_range(0..(width * height / CELL / CELL) as u32) as usize]
        })
    }

    /// To ask for an alarm on a spot's first frames would teach the network to guess.
    fn certainty(&self, age: f64) -> f32 {
        self.config.onset_seconds.map_or(1.0, |onset| (age / onset).min(1.0).powi(2) as f32)
    }

    /// Its weights add up to about `weight`.
    pub fn draw(&self, seed: u64, step: u32, sample: u32, weight: f32) -> Patch {
        let mut random = stream(seed, &format!("{step}/{sample}"));
        let [number, anchor, cell] = self.anchor(sample, &mut random);
        let (clip, timesteps, cells, lookback) =
            (&self.clips[number], self.timesteps(), self.config.cells, self.design.depth() - 1);
        let mut below = |limit: usize| random.random_range(0..limit as u32) as usize;
        let follows = |frame: &usize| {
            clip.frames.get(*frame).is_some_and(|frame| !frame.is_first)
                && self.usable[number][*frame - 1..=*frame] == [true; 2]
        };
        let labels_every_frame = self.config.labels_every_frame;
        let beyond = if labels_every_frame { below(timesteps * 2 / 3) } else { 0 };
        let last = anchor + (anchor + 1..).take(beyond).take_while(follows).count();
        let held = 1 + (0..=last).rev().take(timesteps + lookback - 1).take_while(follows).count();
        // A stretch that is too short is led in by copies of its first frame.
        let frames = || (0..timesteps + lookback).rev().map(|back| (&clip.frames[last - back.min(held - 1)], back));
        let grid = clip.size.map(|side| side / CELL);
        let corner = [cell % grid[0], cell / grid[0]].map(|at| at as isize - below(cells) as isize);
        let turn = below(8);
        let (side, channels, margin) = (self.side(), self.design.channels(), self.design.margin() as isize);
        let pixels = places(corner.map(|at| at * CELL as isize - margin), side, clip.size, turn);
        let mut inputs = vec![0; (timesteps + lookback) * pixels.len() * channels];
        for ((frame, _), patch) in frames().zip(inputs.chunks_exact_mut(pixels.len() * channels)) {
            if channels == 1 {
                gather::<1>(&frame.inputs, &pixels, patch)
            } else {
                gather::<8>(&frame.inputs, &pixels, patch)
            }
        }
        let (cells, labelled) = (places(corner, cells, grid, turn), if labels_every_frame { timesteps } else { 1 });
        let targets = frames().skip(lookback).flat_map(|(frame, back)| {
            let warm_up = if labels_every_frame {
                ((timesteps.min(held) as f32 - back as f32) / WARM_UP_FRAMES).min(1.0)
            } else {
                1.0
            };
            let target =
                move |cell: usize| match frame.annotations.iter().find(|annotation| annotation.cells.contains(&cell)) {
                    // Every spot counts alike, or the large and obvious ones would drown the young.
                    Some(annotation) => {
                        warm_up * (2.0 / annotation.cells.len() as f32).min(1.0) * self.certainty(annotation.age)
                    }
                    None if frame.is_clear(cell, clip.size[0]) => -1.0,
                    None => 0.0,
                };
            let counts = back < labelled.min(held) && frame.settled != Some(0.0);
            cells.iter().map(move |cell| cell.filter(|_| counts).map_or(0.0, target) * weight / labelled as f32)
        });
        Patch { inputs, targets: targets.collect() }
    }
}

/// The indexes of a square in a larger grid, where it lies inside, mirrored and turned in one of eight ways.
fn places(corner: [isize; 2], side: usize, [width, height]: [usize; 2], turn: usize) -> Vec<Option<usize>> {
    let place = |index: usize| {
        let offsets = if turn & 4 == 0 { [index % side, index / side] } else { [index / side, index % side] };
        let mirrored = |axis: usize| if turn >> axis & 1 == 0 { offsets[axis] } else { side - 1 - offsets[axis] };
        let [x, y] = [0, 1].map(|axis| mirrored(axis).checked_add_signed(corner[axis]));
        Some(y.filter(|&y| y < height)? * width + x.filter(|&x| x < width)?)
    };
    (0..side * side).map(place).collect()
}

fn gather<const CHANNELS: usize>(source: &[u8], pixels: &[Option<usize>], target: &mut [u8]) {
    let source = source.as_chunks::<CHANNELS>().0;
    for (target, pixel) in target.as_chunks_mut::<CHANNELS>().0.iter_mut().zip(pixels) {
        *target = pixel.map_or([0; CHANNELS], |pixel| source[pixel]);
    }
}
