//! A simulated boiler's log, a row a minute. The NOx analyser answers late and now and then spikes, and the furnace
//! fouls from day to day, so that the last rows are unlike the first.

use std::f32::consts::TAU;
use std::ops::Range;

use crate::noise::Noise;

pub const DAYS: u32 = 4;
/// Minutes that the gas takes to reach the analyser.
pub const DELAY: u32 = 7;
const DAY: u32 = 24 * 60;

struct State {
    load: f32,
    oxygen: f32,
    overfire: f32,
    urea: f32,
    ambient: f32,
    furnace: f32,
    stack: f32,
    drum: f32,
}

impl State {
    fn at(noise: Noise, minute: u32) -> Self {
        let days = minute as f32 / DAY as f32;
        let wander = |which: u32, minutes: f32| 2.0 * noise.branch(which).fractal(minute as f32 / minutes, 0.0) - 1.0;
        let load = 225.0 - 45.0 * (TAU * days).cos() + 50.0 * wander(1, 110.0);
        let oxygen = 4.6 - 0.012 * (load - 225.0) + 1.6 * wander(2, 9.0);
        Self {
            load,
            oxygen,
            overfire: 45.0 + 30.0 * wander(3, 70.0),
            urea: 60.0 + 40.0 * wander(4, 25.0),
            ambient: 12.0 - 6.0 * (TAU * (days - 0.1)).cos() + 3.0 * wander(5, 400.0),
            furnace: 1090.0 + 1.1 * (load - 225.0) - 9.0 * (oxygen - 4.6) + 7.0 * days + 22.0 * wander(6, 30.0),
            stack: 128.0 + 0.06 * (load - 225.0) + 3.5 * days + 2.0 * wander(7, 50.0),
            drum: 30.0 * wander(8, 5.0),
        }
    }

    fn nox(&self) -> f32 {
        let formed = 250.0 * ((self.furnace - 1090.0) / 420.0).exp() * (self.oxygen.max(0.5) / 4.6).powf(0.45);
        // Urea works only in a window of temperature.
        let caught = 0.004 * self.urea * (-((self.furnace - 1070.0) / 130.0).powi(2)).exp();
        formed * (1.0 - 0.003 * (self.overfire - 45.0)) * (1.0 - caught)
    }
}

/// The name and content of a CSV file of some days, counted from 0. There are at most 30.
pub fn file(seed: u32, days: Range<u32>) -> (String, Vec<u8>) {
    let noise = Noise(seed);
    let mut log = String::from(
        "Time,Load,O2,Overfire damper,Urea flow,Ambient temperature,Furnace temperature,Stack temperature,Drum level,NOx\n\
         ,MW,%,%,L/h,°C,°C,°C,mm,mg/m³\n",
    );
    for minute in days.start * DAY..days.end * DAY {
        let uniform = |which: i32| noise.at(minute as i32, which);
        let State { load, oxygen, overfire, urea, ambient, furnace, stack, drum } = State::at(noise, minute + DELAY);
        let spike = if uniform(1) < 0.002 { 120.0 + 150.0 * uniform(2) } else { 0.0 };
        let nox = State::at(noise, minute).nox() + 9.0 * (uniform(3) + uniform(4) - 1.0) + spike;
        let ambient = if uniform(5) < 0.004 { "Bad".into() } else { format!("{ambient:.1}") };
        let time = format!("2025-03-{:02} {:02}:{:02}", 1 + minute / DAY, minute % DAY / 60, minute % 60);
        log += &format!(
            "{time},{load:.1},{oxygen:.2},{overfire:.1},{urea:.1},{ambient},{furnace:.0},{stack:.1},{drum:.0},{nox:.1}\n"
        );
    }
    (format!("simulated-boiler-days-{}-to-{}.csv", days.start + 1, days.end), log.into_bytes())
}
