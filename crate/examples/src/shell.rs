//! A simulated furnace shell. Its texture, colour and stains differ from seed to seed. Flames at the mouth swing the
//! light and the exposure, mist comes and goes, and hot spots stay in place and grow, with dips.
//!
//! Lengths are in units of about a hundredth of the shell's side.

use std::f32::consts::PI;

use emberlens_data::frame::Frame;
use emberlens_data::shell::pixels_in;
use emberlens_protocol::spot::{KeyFrame, Rectangle};
use emberlens_protocol::{Labels, Sampling, SourceInfo, example};

use crate::noise::{Noise, smooth_step};

type Colour = [f32; 3];

/// What happens in a recording.
#[derive(Clone, Debug)]
pub struct Script {
    /// In units.
    pub size: [usize; 2],
    /// Pixels for each unit.
    pub zoom: usize,
    /// Frames a second.
    pub rate: f64,
    pub frames: u32,
    /// The seconds at which spots begin to glow. They may be before the start.
    pub onsets: Vec<f32>,
    /// How much mist, and how much change of light: 0 for none and 1 for the usual.
    pub mist: f32,
    pub swings: f32,
}

pub struct Recording {
    seed: u32,
    pub script: Script,
    noise: Noise,
    surface: Vec<Colour>,
}

/// Draws a sequence of random numbers from one noise source.
struct Sampler(Noise, i32);

impl Sampler {
    fn uniform(&mut self, low: f32, high: f32) -> f32 {
        self.1 += 1;
        low + (high - low) * self.0.at(self.1, 0)
    }

    /// For sizes and speeds.
    fn log_uniform(&mut self, low: f32, high: f32) -> f32 {
        self.uniform(low.ln(), high.ln()).exp()
    }
}

/// An ellipse with a ragged edge.
#[derive(Clone, Copy)]
struct Blob {
    centre: [f32; 2],
    radii: [f32; 2],
    noise: Noise,
    raggedness: f32,
}

impl Recording {
    pub fn new(seed: u32, script: Script) -> Self {
        let mut recording = Self { seed, script, noise: Noise(seed).branch(77), surface: Vec::new() };
        recording.surface = recording.paint_surface();
        recording
    }

    /// One of the example's. Every fourth is healthy, and the one before it has two spots.
    pub fn example(seed: u32) -> Self {
        let onset = 5.0 + 3.0 * Noise(seed).at(0, 0);
        let onsets = [onset, onset + 3.0][..[1, 1, 2, 0][seed as usize % 4]].to_vec();
        Self::new(seed, Script { size: [90, 120], zoom: 2, rate: 25.0, frames: 350, onsets, mist: 1.0, swings: 1.0 })
    }

    /// With a box on the first and the last frame of each spot, and on every `spacing`th between them.
    pub fn source(&self, spacing: usize) -> SourceInfo {
        let (&Script { rate, frames, zoom, .. }, [width, height]) = (&self.script, self.pixels());
        let keys = self.script.onsets.iter().enumerate().flat_map(|(spot, &onset)| {
            let first = (f64::from(onset) * rate).ceil() as u32;
            (first..frames - 1).step_by(spacing).chain((first < frames).then_some(frames - 1)).map(move |frame| {
                let Blob { centre, radii, .. } = self.spot(spot, self.time(frame) as f32).0;
                // As a user would draw it, the box ends at the picture's edge.
                let edge = |axis: usize, way: f32| {
                    ((centre[axis] + way * (radii[axis] + 0.5)) * zoom as f32)
                        .round()
                        .clamp(0.0, self.pixels()[axis] as f32)
                };
                let ([x, y], [width, height]) =
                    ([0, 1].map(|axis| edge(axis, -1.0)), [0, 1].map(|axis| edge(axis, 1.0) - edge(axis, -1.0)));
                KeyFrame { spot: (spot + 1).to_string(), frame, bounds: Rectangle { x, y, width, height } }
            })
        });
        SourceInfo {
            name: format!("simulated-shell-{}", self.seed),
            digest: self.seed.into(),
            width: width as u32,
            height: height as u32,
            duration: Some(self.time(frames)),
            start: 0.0,
            sampling: Sampling { interval: Sampling::INTERVALS[9], ..example::SAMPLING },
            frames: Vec::new(),
            labels: Labels { keys: keys.collect(), ..Labels::default() },
            simulated: true,
        }
    }

    pub fn time(&self, frame: u32) -> f64 {
        f64::from(frame) / self.script.rate
    }

    fn pixels(&self) -> [usize; 2] {
        self.script.size.map(|side| side * self.script.zoom)
    }

    fn place(&self, pixel: usize) -> [f32; 2] {
        let width = self.pixels()[0];
        [pixel % width, pixel / width].map(|at| (at as f32 + 0.5) / self.script.zoom as f32)
    }

    fn sampler(&self, purpose: u32) -> Sampler {
        Sampler(self.noise.branch(purpose), 0)
    }

    fn blob(&self, sampler: &mut Sampler, radii: [f32; 2], raggedness: f32) -> Blob {
        let centre = self.script.size.map(|side| sampler.uniform(2.0, side as f32 - 2.0));
        Blob { centre, radii, noise: sampler.0.branch(1), raggedness }
    }

    /// Gives each pixel near a blot how far out it lies, where the edge is at 1.
    fn within(&self, blob: Blob, mut paint: impl FnMut(usize, f32)) {
        let (Blob { centre, radii, noise, raggedness }, zoom) = (blob, self.script.zoom as f32);
        let [width, height] = radii.map(|radius| 2.0 * zoom * (1.5 * radius + 1.0));
        let bounds = Rectangle { x: zoom * centre[0] - width / 2.0, y: zoom * centre[1] - height / 2.0, width, height };
        for pixel in pixels_in(bounds, self.pixels()) {
            let [x, y] = [0, 1].map(|axis| self.place(pixel)[axis] - centre[axis]);
            let fractal = 1.0 + raggedness * (2.0 * noise.fractal(x / 3.0, y / 3.0) - 1.0);
            paint(pixel, (x / radii[0]).hypot(y / radii[1]) * fractal);
        }
    }

    fn stain(&self, stain: u32) -> (Blob, Sampler) {
        let mut sampler = self.sampler(100 + stain);
        let radii = [sampler.log_uniform(0.7, 5.0), sampler.log_uniform(0.7, 5.0)];
        (self.blob(&mut sampler, radii, 0.5), sampler)
    }

    fn paint_surface(&self) -> Vec<Colour> {
        let (mut sampler, noise) = (self.sampler(0), self.noise.branch(1));
        let grey = sampler.uniform(0.2, 0.55);
        let base = [sampler.uniform(0.85, 1.3), sampler.uniform(0.85, 1.1), sampler.uniform(0.45, 1.2)]
            .map(|tint| grey * tint);
        let (streaks, blotches, grain) =
            (sampler.uniform(0.0, 0.4), sampler.uniform(0.1, 0.8), sampler.uniform(0.03, 0.2));
        let (stretch, tinge) = (sampler.log_uniform(3.0, 40.0), sampler.uniform(0.0, 0.2));
        let shade = |pixel| {
            let [x, y] = self.place(pixel);
            let texture = streaks * (noise.fractal(x / 2.0, y / stretch) - 0.5)
                + blotches * (noise.fractal(x / 30.0 + 50.0, y / 30.0) - 0.5)
                + grain * (noise.smooth(x, y + 500.0) - 0.5);
            let warmth = tinge * (noise.fractal(x / 14.0, y / 14.0 + 90.0) - 0.5);
            [0, 1, 2].map(|channel| base[channel] * (1.0 + texture + warmth * (1.0 - channel as f32)))
        };
        let mut surface: Vec<Colour> = (0..self.pixels().iter().product()).map(shade).collect();
        for stain in 0..sampler.uniform(2.0, 16.0) as u32 {
            let (blob, mut sampler) = self.stain(stain);
            let strength = sampler.uniform(0.4, 1.0);
            let (pale, white) = (sampler.uniform(1.4, 2.3), sampler.uniform(0.0, 1.0));
            // Rust, or a deposit somewhere between the shell's own colour and white.
            let is_rust = sampler.uniform(0.0, 1.0) < 0.15;
            let colour = [0, 1, 2].map(|channel| match is_rust {
                true => base[channel] * [0.9, 0.6, 0.5][channel],
                false => pale * (base[channel] + white * (grey - base[channel])),
            });
            self.within(blob, |pixel, out| mix(&mut surface[pixel], colour, strength * smooth_step(1.4, 0.3, out)));
        }
        surface
    }

    /// A spot's shape, colour and strength.
    fn spot(&self, spot: usize, time: f32) -> (Blob, Colour, f32) {
        let (mut sampler, age) = (self.sampler(200 + spot as u32), (time - self.script.onsets[spot]).max(0.0));
        let grown = 1.0 - (-age / sampler.log_uniform(4.0, 25.0)).exp();
        let radius = sampler.uniform(0.7, 1.7) + grown * sampler.uniform(3.0, 10.0);
        let (aspect, raggedness) = (sampler.log_uniform(0.9, 1.5), sampler.uniform(0.1, 0.7));
        let mut blob = self.blob(&mut sampler, [radius * aspect, radius / aspect], raggedness);
        if sampler.uniform(0.0, 1.0) < 0.15 {
            blob.centre = self.stain(spot as u32 % 2).0.centre.map(|at| at + sampler.uniform(-1.5, 1.5));
        }
        let green = sampler.uniform(0.3, 0.65) + grown * sampler.uniform(0.0, 0.2);
        let colour = [sampler.uniform(0.85, 1.15), green, green * sampler.uniform(0.35, 0.95)];
        let faint = sampler.log_uniform(0.08, 0.5);
        let dip = sampler.uniform(0.1, 0.5) * sampler.0.smooth(age / sampler.log_uniform(0.3, 1.5), 9.0);
        (blob, colour, (faint + (1.0 - faint) * (1.0 - (-age / sampler.log_uniform(1.0, 8.0)).exp())) * (1.0 - dip))
    }

    fn add_mist(&self, picture: &mut [Colour], time: f32) {
        const LONGEST: f32 = 2.2;
        let mut constants = self.sampler(2);
        let (pace, warmth) = (self.script.mist * constants.log_uniform(1.5, 7.0), constants.uniform(-0.05, 0.3));
        // How far the mist takes on the colour of the light that the shell is seen in.
        let sheen = constants.uniform(0.0, 1.3).min(1.0);
        let starts = ((time - LONGEST) * pace).floor() as i32..(time * pace).ceil() as i32;
        for puff in starts {
            let mut sampler = Sampler(self.noise.branch(3).branch(puff as u32), 0);
            let (start, life) = ((puff as f32 + sampler.uniform(0.0, 1.0)) / pace, sampler.log_uniform(0.25, LONGEST));
            let age = time - start;
            if !(0.0..life).contains(&age) {
                continue;
            }
            let radius = sampler.log_uniform(1.3, 22.0) * (1.0 + sampler.uniform(0.0, 0.5) * age / life);
            let radii = [radius, radius * sampler.uniform(0.7, 1.7)];
            let mut blob = self.blob(&mut sampler, radii, 0.0);
            let speed = sampler.log_uniform(2.0, 35.0);
            blob.centre = blob.centre.map(|at| at + speed * age * sampler.uniform(-1.0, 1.0));
            let (bright, warmth) = (sampler.uniform(0.6, 1.1), warmth * sampler.uniform(0.3, 1.3));
            let colour = [bright, bright * (1.0 - 0.35 * warmth), bright * (1.0 - warmth)];
            let colour = with_hue(colour, self.surface[self.surface.len() / 2], sheen);
            let thickness = sampler.uniform(0.3, 1.3) * (PI * age / life).sin().powf(sampler.uniform(0.5, 1.5));
            let (grain, wisps) = (sampler.log_uniform(2.5, 9.0), sampler.uniform(0.3, 2.2));
            self.within(blob, |pixel, out| {
                let [x, y] = [0, 1].map(|axis| (self.place(pixel)[axis] - blob.centre[axis]) / grain);
                let density = 1.0 + wisps * (2.0 * blob.noise.fractal(x + age, y) - 1.0);
                mix(
                    &mut picture[pixel],
                    colour,
                    (0.7 * thickness * density * smooth_step(1.5, 0.0, out)).clamp(0.0, 0.95),
                );
            });
        }
    }

    pub fn frame(&self, number: u32) -> Frame {
        let (time, mut constants, [width, height]) = (self.time(number) as f32, self.sampler(4), self.pixels());
        let mut wander = |most: f32, fastest: f32| {
            let (extent, period) = (constants.uniform(0.3, 1.0) * most, constants.log_uniform(fastest, 3.0));
            self.script.swings * extent * (2.0 * constants.0.fractal(time / period, 10.0 * constants.1 as f32) - 1.0)
        };
        let exposure = wander(0.8, 0.4).exp();
        let gains = [wander(0.25, 0.8), wander(0.2, 0.8), wander(0.35, 0.8)].map(|tint| exposure * tint.exp());
        let (flare, glare, shake) = (wander(1.0, 0.2).abs(), wander(0.6, 0.3).abs(), wander(0.25, 0.1).abs());
        let (extent, grain, blocks) =
            (constants.log_uniform(6.0, 30.0), constants.log_uniform(0.004, 0.03), constants.uniform(0.0, 0.04));
        let (chroma_loss, lag) = (constants.log_uniform(0.3, 6.0), constants.log_uniform(0.1, 1.5));
        let mut picture = self.surface.clone();
        (1..picture.len()).for_each(|pixel| mix(&mut picture[pixel - 1], self.surface[pixel], shake));
        for spot in (0..self.script.onsets.len()).filter(|&spot| self.script.onsets[spot] <= time + 1e-4) {
            let (blob, colour, strength) = self.spot(spot, time);
            let edge = (0.8 / blob.radii[1]).clamp(0.15, 0.5);
            self.within(blob, |pixel, out| {
                // Glow only ever adds light.
                let under = picture[pixel];
                let lit = [0, 1, 2].map(|channel| colour[channel].max(under[channel] + 0.45 * colour[channel]));
                // Compression drops the colour of what is small and faint.
                let kept = smooth_step(0.0, chroma_loss, strength * blob.radii[1]);
                let lit = with_hue(lit, under, 1.0 - kept);
                mix(&mut picture[pixel], lit, strength * smooth_step(1.0 + edge, 1.0 - edge, out));
            });
        }
        self.add_mist(&mut picture, time);
        // Compression leaves errors of colour that stay for a while.
        let (sensor, codec) = (self.noise.branch(5).branch(number), self.noise.branch(6).branch((time / lag) as u32));
        let mut rgba = Vec::with_capacity(4 * picture.len());
        for (pixel, colour) in picture.iter().enumerate() {
            let [x, y] = self.place(pixel);
            let lit = flare / (1.0 + y / extent).powi(3) + glare / (1.0 + x / extent).powi(3);
            let (speck, error) = (
                grain * (sensor.at(pixel as i32, 0) - 0.5),
                [0, 1].map(|axis| blocks * (codec.smooth(x / 1.2 + 500.0 * axis as f32, y / 2.0) - 0.5)),
            );
            rgba.extend([0, 1, 2].map(|channel| {
                let value = (colour[channel] + lit * [1.0, 0.8, 0.45][channel]) * gains[channel];
                (255.0 * (value + speck + [error[0], -0.5 * error[0] - 0.2 * error[1], error[1]][channel]) + 0.5) as u8
            }));
            rgba.push(255);
        }
        Frame::from_rgba(width as u32, height as u32, rgba)
    }
}

fn mix(colour: &mut Colour, other: Colour, share: f32) {
    colour.iter_mut().zip(other).for_each(|(own, other)| *own += share * (other - *own));
}

/// A colour moved towards another's hue, at its own brightness.
fn with_hue(mut colour: Colour, other: Colour, share: f32) -> Colour {
    let luma = |[red, green, blue]: Colour| 0.299 * red + 0.587 * green + 0.114 * blue;
    let lift = luma(colour) - luma(other);
    mix(&mut colour, other.map(|channel| channel + lift), share);
    colour
}
