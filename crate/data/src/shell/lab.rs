//! CIE Lab under D65, and the paper's grey consistency.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::plane::moments;

/// From linear sRGB to XYZ as a share of white, and back.
pub(super) const TO_XYZ: [[f32; 3]; 3] =
    [[0.433_946, 0.376_214, 0.189_825], [0.212_671, 0.715_160, 0.072_169], [0.017_757, 0.109_469, 0.872_705]];
const TO_RGB: [[f32; 3]; 3] =
    [[3.079_98, -1.537_152, -0.542_821], [-0.921_248, 1.875_99, 0.045_247], [0.052_890, -0.204_041, 1.151_23]];
const KNEE: f32 = 6.0 / 29.0;
pub(super) const ROOT_STEPS: usize = 4096;

pub(super) static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    let linear = |value: f64| if value > 0.04045 { ((value + 0.055) / 1.055).powf(2.4) } else { value / 12.92 };
    std::array::from_fn(|byte| linear(byte as f64 / 255.0) as f32)
});

/// A cube root for every pixel would take longer than the network, so it is interpolated.
pub(super) static ROOTS: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let root = |share: f32| if share > KNEE.powi(3) { share.cbrt() } else { share / (3.0 * KNEE * KNEE) + 4.0 / 29.0 };
    (0..ROOT_STEPS + 2).map(|step| root(step as f32 / ROOT_STEPS as f32)).collect()
});

fn times(matrix: &[[f32; 3]; 3], vector: [f32; 3]) -> [f32; 3] {
    matrix.map(|row| row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2])
}

/// The planes L*, a* and b*.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lab(pub [Vec<f32>; 3]);

impl Lab {
    pub fn from_rgb(rgb: &[u8]) -> Self {
        let (linear, roots) = (&*LINEAR, ROOTS.as_slice());
        let root = |share: f32| {
            let place = share * ROOT_STEPS as f32;
            let step = place as usize;
            roots[step] + (place - step as f32) * (roots[step + 1] - roots[step])
        };
        let [mut lightness, mut redness, mut yellowness] = [(); 3].map(|()| vec![0.0; rgb.len() / 3]);
        for (pixel, colour) in rgb.as_chunks::<3>().0.iter().enumerate() {
            let [x, y, z] = times(&TO_XYZ, colour.map(|byte| linear[usize::from(byte)])).map(root);
            (lightness[pixel], redness[pixel], yellowness[pixel]) =
                (116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z));
        }
        Self([lightness, redness, yellowness])
    }

    /// sRGB from 0 to 1.
    fn colours(&self) -> impl Iterator<Item = [f32; 3]> {
        let cube = |root: f32| if root > KNEE { root.powi(3) } else { 3.0 * KNEE * KNEE * (root - 4.0 / 29.0) };
        let encode =
            |value: f32| if value > 0.003_130_8 { 1.055 * value.powf(1.0 / 2.4) - 0.055 } else { 12.92 * value };
        let [lightness, redness, yellowness] = &self.0;
        (0..lightness.len()).map(move |pixel| {
            let y = (lightness[pixel] + 16.0) / 116.0;
            let xyz = [y + redness[pixel] / 500.0, y, y - yellowness[pixel] / 200.0].map(cube);
            times(&TO_RGB, xyz).map(|value| encode(value.clamp(0.0, 1.0)))
        })
    }

    pub fn to_rgb(&self) -> Vec<u8> {
        self.colours().flatten().map(|value| (255.0 * value).round() as u8).collect()
    }

    /// From 0 to 1.
    pub fn luma(&self) -> Vec<f32> {
        self.colours().map(|[red, green, blue]| 0.299 * red + 0.587 * green + 0.114 * blue).collect()
    }

    /// Each plane's mean and standard deviation.
    pub fn moments(&self) -> [[f32; 2]; 3] {
        self.0.each_ref().map(|plane| moments(plane))
    }

    /// Grey consistency: each plane takes on the template's mean and deviation.
    pub fn matched(mut self, template: [[f32; 2]; 3]) -> Self {
        for (plane, [wanted_mean, wanted_spread]) in self.0.iter_mut().zip(template) {
            let [mean, spread] = moments(plane);
            // A plane that is all but flat, as the colour of a grey picture is, has only noise to stretch.
            let gain = wanted_spread / spread.max(0.05);
            plane.iter_mut().for_each(|value| *value = (*value - mean) * gain + wanted_mean);
        }
        self
    }
}
