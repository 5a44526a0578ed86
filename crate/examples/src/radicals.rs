//! A simulated burner, seen at once through four narrow filters by a 12-bit camera. NOx follows the fuel rate and the
//! richness of the mixture. The flame sways and puffs, and the intensifier's gain wanders, neither of which moves NOx.

use emberlens_data::frame::deep_grey_png;

use crate::noise::{Noise, smooth_step};

pub const WIDTH: u32 = 64;
pub const HEIGHT: u32 = 96;
pub const RATES: u32 = 7;
pub const BANDS: [&str; 4] = ["OH", "CN", "CH", "C2"];

/// One moment of the flame.
pub struct Flame {
    noise: Noise,
    /// From 0 for the lowest fuel rate to 1 for the highest.
    fuel: f32,
    /// From -1 for lean to 1 for rich.
    richness: f32,
}

impl Flame {
    pub fn new(seed: u32, rate: u32, moment: u32) -> Self {
        let slow = Noise(seed).branch(rate);
        let richness = 2.0 * slow.fractal(moment as f32 / 5.0, 0.0) - 1.0;
        Self { noise: slow.branch(moment), fuel: rate as f32 / (RATES - 1) as f32, richness }
    }

    /// From -1 to 1.
    fn uniform(&self, which: i32) -> f32 {
        2.0 * self.noise.at(which, -2) - 1.0
    }

    /// In mg/m³, as an analyser reads it.
    pub fn nox(&self) -> f32 {
        118.0 + 62.0 * self.fuel - 14.0 * self.fuel.powi(2) - 11.0 * self.richness + self.uniform(0) + self.uniform(1)
    }

    pub fn image(&self, band: usize) -> Vec<u16> {
        let heat = 0.45 + 0.55 * self.fuel;
        // OH* marks the hot, lean sheath, CN* the nitrogen in the fuel, CH* the front and C2* the rich core.
        let (strength, extent, radius) = [
            (2300.0 * heat * (1.0 - 0.22 * self.richness), 1.0, 1.0),
            (1300.0 * heat.powf(1.5), 0.8, 0.75),
            (2100.0 * heat * (1.0 + 0.1 * self.richness), 0.72, 0.8),
            (1700.0 * heat * (1.0 + 0.45 * self.richness), 0.6, 0.45),
        ][band];
        let gain = strength * (1.0 + 0.05 * self.uniform(2));
        let length = extent * (0.55 + 0.3 * self.fuel + 0.04 * self.richness + 0.04 * self.uniform(3));
        let grain = self.noise.branch(band as u32);
        let pixel = |index: u32| {
            let (column, row) = (index % WIDTH, index / WIDTH);
            let up = 0.96 - row as f32 / HEIGHT as f32;
            let eddies = self.noise.fractal(column as f32 / 11.0, row as f32 / 15.0);
            let across = column as f32 / WIDTH as f32 - 0.5 - up * (0.07 * self.uniform(4) + 0.22 * (eddies - 0.5));
            let along = (up / length).clamp(0.0, 1.0);
            let width = radius * (0.05 + 0.42 * along.sqrt() * (1.0 - along)) * (0.85 + 0.3 * self.fuel);
            let sheath = (-((across.abs() / width - 0.6) / 0.55).powi(2)).exp();
            let light =
                gain * sheath * smooth_step(0.0, 0.12, along) * smooth_step(1.0, 0.5, along) * (0.7 + 0.6 * eddies);
            (60.0 + light + (14.0 + 3.0 * light.sqrt()) * (grain.at(column as i32, row as i32) - 0.5)).min(4095.0)
                as u16
        };
        (0..WIDTH * HEIGHT).map(pixel).collect()
    }
}

/// Names and contents: a 16-bit PNG for each band of `moments` samples at each fuel rate, then their table of readings.
pub fn files(seed: u32, moments: u32) -> Vec<(String, Vec<u8>)> {
    let (mut files, mut table) = (Vec::new(), String::from("file,sample,band,group,NOx\n,,,,mg/m³\n"));
    for (rate, moment) in (0..RATES).flat_map(|rate| (0..moments).map(move |moment| (rate, moment))) {
        let (flame, sample) =
            (Flame::new(seed, rate, moment), format!("simulated-{seed}-{}-{:03}", rate + 1, moment + 1));
        for (number, band) in BANDS.iter().enumerate() {
            let name = format!("{sample}-{band}.png");
            table += &format!("{name},{sample},{band},fuel rate {},{:.1}\n", rate + 1, flame.nox());
            files.push((name, deep_grey_png(&flame.image(number), WIDTH).into_vec()));
        }
    }
    files.push((format!("simulated-{seed}-readings.csv"), table.into_bytes()));
    files
}
