//! A waste incinerator's process tags beside laboratory dioxin results.
//!
//! A few hidden states of the plant drive every tag, so the tags are strongly correlated. Dioxin rises with a cool or
//! starved furnace, a filter in the temperature window of de novo synthesis, chlorine, and too little carbon.

use std::fmt::Write;

use crate::noise::Noise;

/// Load, moisture, air, chlorine, carbon dosing and filter temperature.
const STATES: usize = 6;

/// A family of sensors: its name, unit, count, usual value, spread, and how each state moves it.
type Family = (&'static str, &'static str, u32, f32, f32, [f32; STATES]);

const FAMILIES: [Family; 14] = [
    ("Furnace temperature", "°C", 16, 960.0, 38.0, [0.5, -0.8, -0.2, 0.0, 0.0, 0.0]),
    ("Grate temperature", "°C", 12, 210.0, 22.0, [0.6, -0.5, -0.4, 0.0, 0.0, 0.0]),
    ("Primary air", "km³/h", 10, 8.2, 0.9, [0.6, 0.1, 0.7, 0.0, 0.0, 0.0]),
    ("Secondary air", "km³/h", 4, 3.1, 0.4, [0.3, 0.0, 0.9, 0.0, 0.0, 0.0]),
    ("Grate speed", "%", 8, 42.0, 6.0, [0.8, -0.3, 0.0, 0.0, 0.0, 0.0]),
    ("Steam flow", "t/h", 4, 68.0, 5.0, [0.9, -0.4, 0.0, 0.0, 0.0, 0.0]),
    ("Boiler temperature", "°C", 14, 430.0, 16.0, [0.7, -0.3, 0.1, 0.0, 0.0, 0.4]),
    ("Draught", "Pa", 8, -310.0, 35.0, [-0.6, 0.0, -0.6, 0.0, 0.0, 0.0]),
    ("Filter temperature", "°C", 8, 168.0, 11.0, [0.2, 0.0, 0.0, 0.0, 0.0, 0.95]),
    ("Oxygen", "%", 4, 8.4, 1.1, [-0.4, 0.2, 0.85, 0.0, 0.0, 0.0]),
    ("Carbon monoxide", "mg/m³", 3, 24.0, 5.0, [0.1, 0.7, -0.65, 0.0, 0.0, 0.0]),
    ("Hydrogen chloride", "mg/m³", 3, 14.0, 3.0, [0.1, 0.0, 0.0, 0.95, 0.0, 0.0]),
    ("Lime feed", "kg/h", 3, 260.0, 35.0, [0.4, 0.0, 0.0, 0.7, 0.2, 0.0]),
    ("Carbon feed", "kg/h", 3, 16.0, 2.6, [0.1, 0.0, 0.0, 0.0, 0.95, 0.0]),
];

fn normal(noise: Noise, row: u32, place: u32) -> f32 {
    let sum: f32 = (0..4).map(|part| noise.branch(part).at(row as i32, place as i32)).sum();
    (sum - 2.0) * 3f32.sqrt()
}

/// A CSV of 100 tags and the dioxin result. The seed picks the samples, and the plant stays the same.
pub fn table(seed: u32, rows: u32) -> String {
    let (plant, samples) = (Noise(0), Noise(seed).branch(9));
    let tags = || FAMILIES.iter().flat_map(|family| (1..=family.2).map(move |number| (family, number)));
    let names = tags().map(|(family, number)| format!("{} {number} ({}),", family.0, family.1));
    let mut table = names.collect::<String>() + "Dioxin (ng TEQ/m³)\n";
    for row in 0..rows {
        let states: [f32; STATES] = std::array::from_fn(|state| normal(samples, row, state as u32));
        for (tag, ((.., usual, spread, loadings), _)) in (0..).zip(tags()) {
            let pull = |state: usize| states[state] * (loadings[state] + 0.1 * normal(plant, tag, state as u32));
            let reading = (0..STATES).map(pull).sum::<f32>() + 0.3 * normal(samples, row, 10 + tag);
            let value = usual + spread * (reading + 0.5 * normal(plant, tag, 9));
            write!(table, "{value:.*},", if spread.abs() < 10.0 { 2 } else { 1 }).expect("a String takes any write");
        }
        let [_, moisture, air, chlorine, carbon, filter] = states;
        let burning = 0.75 * moisture - 0.4 * air;
        let risk = burning + 0.15 * burning.max(0.0).powi(2) + 0.45 * filter + 0.15 * chlorine - 0.2 * carbon;
        let dioxin = 0.024 * (risk + 0.1 * normal(samples, row, 8)).exp();
        writeln!(table, "{dioxin:.4}").expect("a String takes any write");
    }
    table
}
