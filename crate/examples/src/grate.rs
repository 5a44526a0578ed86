//! A simulated grate furnace, seen from its burn-out end. The combustion line wanders along the grate. Flames flicker,
//! smoke drifts by, and from one recording to the next the lens gets dirtier, the camera creeps sideways and
//! the fire leans to another side.

use std::f32::consts::TAU;

use emberlens_data::frame::Frame;
use emberlens_protocol::Labels;
use emberlens_protocol::example::{GUIDES, RECORDINGS};

use crate::noise::{Noise, smooth_step};

pub const WIDTH: u32 = 192;
pub const HEIGHT: u32 = 144;
pub const SECONDS: f64 = 45.0 * 60.0;

pub struct Recording {
    noise: Noise,
    /// From 0 for the first recording to about 1 for the last.
    age: f32,
}

/// What stays the same over one frame.
struct Scene {
    flames: Noise,
    line: f32,
    flame_height: f32,
    smoke: f32,
    exposure: f32,
    minutes: f32,
}

impl Recording {
    pub fn new(seed: u32, number: u32) -> Self {
        Self { noise: Noise(seed).branch(number), age: number as f32 / (RECORDINGS - 1) as f32 }
    }

    /// A constant of this recording, from -1 to 1.
    fn constant(&self, which: i32) -> f32 {
        2.0 * self.noise.at(which, 0) - 1.0
    }

    /// A slow wander, from -1 to 1.
    fn wander(&self, which: u32, minutes: f32) -> f32 {
        2.0 * self.noise.branch(which).smooth(minutes / 4.0, 0.0) - 1.0
    }

    /// Where the burning bed ends, as a fraction of the height. It lingers in each state and crosses quickly.
    fn line(&self, minutes: f32) -> f32 {
        let phase = minutes / (22.0 + 5.0 * self.constant(1)) + self.constant(2);
        let swing = 0.17 * (TAU * phase).sin().asin() * 4.0 / TAU;
        let dwell = 0.018 * (TAU * swing / 0.14).sin();
        (GUIDES[0] + GUIDES[1]) / 2.0 + 1.2 * swing - dwell + 0.012 * self.wander(1, minutes)
    }

    pub fn state(&self, seconds: f64) -> &'static str {
        match self.line(seconds as f32 / 60.0) {
            line if line < GUIDES[0] => "forward",
            line if line > GUIDES[1] => "back",
            _ => "normal",
        }
    }

    pub fn labels(&self) -> Labels {
        let mut labels = Labels::default();
        for second in (0..SECONDS as u32).map(f64::from) {
            labels.paint(second, second + 1.0, Some(self.state(second)));
        }
        labels
    }

    pub fn frame(&self, seconds: f64) -> Frame {
        let minutes = seconds as f32 / 60.0;
        let flames = self.noise.branch(1000 + seconds as u32);
        let scene = Scene {
            flames,
            line: self.line(minutes),
            flame_height: 0.27 + 0.08 * self.constant(3) + 0.08 * self.wander(2, minutes) + 0.08 * flames.at(0, 0),
            smoke: 0.65 + 0.35 * self.wander(3, minutes),
            exposure: (1.0 + 0.25 * self.constant(4) + 0.15 * self.wander(4, minutes)) * (0.9 + 0.2 * flames.at(1, 0)),
            minutes,
        };
        let pixels = (0..HEIGHT).flat_map(|row| (0..WIDTH).map(move |column| (column, row)));
        let rgba = pixels.flat_map(|(column, row)| {
            let grain = 0.03 * (flames.at(column as i32, 10 + row as i32) - 0.5);
            let light = self.through_lens(&scene, column as f32 / WIDTH as f32, row as f32 / HEIGHT as f32);
            let [red, green, blue] = light.map(|light| (255.0 * (1.0 - (-1.5 * light).exp() + grain)) as u8);
            [red, green, blue, 255]
        });
        Frame::from_rgba(WIDTH, HEIGHT, rgba.collect())
    }

    fn through_lens(&self, scene: &Scene, x: f32, y: f32) -> [f32; 3] {
        let across = x - 0.5 + 0.56 * (self.age - 0.5) + 0.03 * self.constant(5);
        let light = self.furnace(scene, across, y + 0.07 * self.constant(6) * across);
        let smoke = scene.smoke
            * smooth_step(
                0.4,
                0.85,
                self.noise.branch(5).fractal(2.5 * x + scene.minutes, 2.5 * y + 1.3 * scene.minutes),
            );
        let dirt =
            (0.35 + 0.55 * self.age).min(0.9) * smooth_step(0.52, 0.75, self.noise.branch(6).fractal(5.0 * x, 4.0 * y));
        let vignette = 1.0 - 0.9 * ((x - 0.5).powi(2) + (y - 0.5).powi(2));
        let haze = [0.42, 0.27 + 0.05 * self.constant(7), 0.17];
        let gain = scene.exposure * vignette * (1.0 - dirt);
        std::array::from_fn(|channel| gain * (light[channel] * (1.0 - smoke) + haze[channel] * smoke))
    }

    /// The light from a point; `across` is 0 in the middle of the grate.
    fn furnace(&self, scene: &Scene, across: f32, y: f32) -> [f32; 3] {
        let inside = 1.0 - smooth_step(-0.04, 0.04, across.abs() - (0.06 + 0.2 * y));
        let ragged = 0.09 * (self.noise.branch(7).smooth(7.0 * across + 9.0, scene.minutes / 2.0) - 0.5);
        let above_line = scene.line + ragged - y;
        let lean = across - 0.07 * self.constant(8);
        let strength = 0.3 + 0.7 * (-(lean / 0.14).powi(2)).exp();
        let tongues = scene.flames.fractal(16.0 * across + 20.0, 4.0 * y);
        let fading = (1.0 - above_line / (scene.flame_height * (0.4 + 1.5 * tongues))).clamp(0.0, 1.0);
        let flame = smooth_step(-0.02, 0.03, above_line) * fading * (0.35 + 1.5 * tongues) * strength;
        let bed = self.noise.branch(8).fractal(22.0 * across + 30.0, 26.0 * y - 0.6 * scene.minutes);
        // Embers glow on past the line, so brightness alone does not give the state away.
        let embers =
            smooth_step(0.02, -0.02, above_line) * smooth_step(0.6 - 0.08 * self.constant(9), 0.85, bed) * 0.75;
        // Slag glows on the side walls, in places that say nothing about the line.
        let lumps = self.noise.branch(9).fractal(7.0 * across + 9.0, 4.0 * y + scene.minutes / 9.0);
        let slag = smooth_step(0.5, 0.8, lumps) * smooth_step(0.95, 0.7, y) * (0.35 + 0.9 * bed);
        let heat = inside * (flame + embers) + (1.0 - inside) * slag;
        let walls = (0.05 + 0.1 * bed) * (1.0 + 0.8 * (1.0 - inside) * (-(above_line - 0.15).powi(2) / 0.06).exp());
        [1.3 * walls + 2.6 * heat, 0.7 * walls + 1.3 * heat.powf(1.6), 0.45 * walls + 0.55 * heat.powi(3)]
    }
}

#[cfg(test)]
mod tests {
    use emberlens_protocol::{Crop, example};

    use super::*;

    #[test]
    fn a_seed_fixes_the_picture() {
        let picture = |seed| Recording::new(seed, 3).frame(60.0).picture(Crop::WHOLE);
        assert!(picture(1) == picture(1) && picture(1) != picture(2));
    }

    #[test]
    fn the_states_are_about_equally_common() {
        let recordings = (0..example::RECORDINGS).map(|number| Recording::new(0, number).labels());
        let labels: Vec<Labels> = recordings.collect();
        for state in ["forward", "normal", "back"] {
            let minutes = labels.iter().flat_map(|labels| (0..45).map(|minute| labels.at(60.0 * f64::from(minute))));
            assert!((65..=115).contains(&minutes.filter(|label| *label == Some(state)).count()), "{state}");
        }
    }
}
