//! Value noise, which depends only on its seed and position.

#[derive(Clone, Copy)]
pub struct Noise(pub u32);

pub fn smooth_step(low: f32, high: f32, value: f32) -> f32 {
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

impl Noise {
    /// Independent noise for another purpose.
    pub fn branch(self, purpose: u32) -> Self {
        Self(self.hash(purpose as i32, -1))
    }

    fn hash(self, x: i32, y: i32) -> u32 {
        let mixed = self.0 ^ (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77);
        let mixed = (mixed ^ mixed >> 16).wrapping_mul(0x7feb_352d);
        let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x846c_a68b);
        mixed ^ mixed >> 16
    }

    /// From 0 to 1, unrelated from one point to the next.
    pub fn at(self, x: i32, y: i32) -> f32 {
        self.hash(x, y) as f32 / u32::MAX as f32
    }

    /// From 0 to 1, with features about 1 apart.
    pub fn smooth(self, x: f32, y: f32) -> f32 {
        let (column, row) = (x.floor() as i32, y.floor() as i32);
        let (across, down) = (smooth_step(0.0, 1.0, x - x.floor()), smooth_step(0.0, 1.0, y - y.floor()));
        let along = |row| self.at(column, row) * (1.0 - across) + self.at(column + 1, row) * across;
        along(row) * (1.0 - down) + along(row + 1) * down
    }

    /// Smooth noise with two finer octaves.
    pub fn fractal(self, x: f32, y: f32) -> f32 {
        0.57 * self.smooth(x, y)
            + 0.29 * self.smooth(2.1 * x + 7.0, 2.1 * y)
            + 0.14 * self.smooth(4.3 * x, 4.3 * y + 3.0)
    }
}
