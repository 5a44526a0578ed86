//! The healthy shell, as its reference frames show it.

use emberlens_protocol::spot::Rectangle;
use serde::{Deserialize, Serialize};

use super::InputKind;
use super::glow::Search;
use super::plane::median;
use super::steadiness::Texture;
use super::{Lab, Size};

/// A frame's gains are estimated from one pixel in this many.
pub(super) const GAIN_SPACING: usize = 7;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub size: Size,
    light: Light,
    pub(super) picture: Lab,
    /// The paper's mean luma, in place of the picture's lightness.
    luma: Option<Vec<f32>>,
    /// The median correlation of its texture with that of its own frames.
    pub(super) correlation: f32,
    /// What already glowed, in working pixels.
    pub glowing: Vec<Rectangle>,
    /// What may be a glow or a stain.
    pub doubted: Vec<Rectangle>,
}

/// What grey consistency matches each frame to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Light {
    Unmatched,
    /// The paper's: the mean and deviation of each plane of Lab.
    Moments([[f32; 2]; 3]),
    /// Ours: an RGB picture. Each channel gets the gain that is the median ratio to it. Mist widens a frame's
    /// deviation, and under the paper's rule every stain then shows in the residual; it does not move a median.
    Gains(Vec<u8>),
}

impl Light {
    fn match_gains(template: &[u8], rgb: &[u8]) -> Vec<u8> {
        let tables = [0, 1, 2].map(|channel| {
            let pairs = template[channel..].iter().zip(&rgb[channel..]).step_by(3 * GAIN_SPACING);
            let ratio = |(&usual, &now): (&u8, &u8)| (f32::from(usual) + 0.5) / (f32::from(now) + 0.5);
            let gain = median(&mut pairs.map(ratio).collect::<Vec<_>>());
            std::array::from_fn::<u8, 256, _>(|value| ((value as f32 + 0.5) * gain) as u8)
        });
        let pixel = |colour: &[u8; 3]| [0, 1, 2].map(|channel| tables[channel][usize::from(colour[channel])]);
        rgb.as_chunks().0.iter().map(pixel).collect::<Vec<_>>().into_flattened()
    }

    fn correct(&self, rgb: &[u8]) -> Lab {
        match self {
            Self::Unmatched => Lab::from_rgb(rgb),
            Self::Moments(template) => Lab::from_rgb(rgb).matched(*template),
            Self::Gains(template) => Lab::from_rgb(&Self::match_gains(template, rgb)),
        }
    }
}

/// Each value's summary over some pictures.
fn across<T: Copy>(pictures: &[impl AsRef<[T]>], summary: impl Fn(&mut [T]) -> T) -> Vec<T> {
    let mut values = Vec::new();
    let at = |place: usize| {
        values.clear();
        values.extend(pictures.iter().map(|picture| picture.as_ref()[place]));
        summary(&mut values)
    };
    (0..pictures[0].as_ref().len()).map(at).collect()
}

fn mean(values: &mut [f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

fn mean_picture(frames: &[Lab]) -> Lab {
    Lab([0, 1, 2].map(|plane| across(&Vec::from_iter(frames.iter().map(|frame| &frame.0[plane])), mean)))
}

/// Mist only ever brightens, so this is the shell even where mist lay for over half the time.
fn lower_third(values: &mut [u8]) -> u8 {
    *values.select_nth_unstable(values.len() / 3).1
}

impl Reference {
    /// The paper's is the mean luma of the later half of the frames, matched to the mean of the earlier half.
    pub fn new(frames: &[Vec<u8>], size: Size, input: InputKind, grey_consistency: bool) -> Self {
        let wanted = |light: Light| if grey_consistency { light } else { Light::Unmatched };
        let (light, mut picture, luma) = if input == InputKind::LumaResidual {
            let earlier: Vec<_> = frames[..frames.len().div_ceil(2)].iter().map(|rgb| Lab::from_rgb(rgb)).collect();
            let light = wanted(Light::Moments(mean_picture(&earlier).moments()));
            let later: Vec<_> = frames[frames.len() / 2..].iter().map(|rgb| light.correct(rgb)).collect();
            (light, mean_picture(&later), Some(across(&Vec::from_iter(later.iter().map(Lab::luma)), mean)))
        } else {
            let mut rgb = across(frames, lower_third);
            if grey_consistency {
                rgb = across(&Vec::from_iter(frames.iter().map(|frame| Light::match_gains(&rgb, frame))), lower_third);
            }
            (wanted(Light::Gains(rgb.clone())), Lab::from_rgb(&rgb), None)
        };
        let glowing = Search::new(&mut picture, size).remove_red(frames.len());
        let texture = Texture::new(&picture, size);
        let correlation = |frame: &Vec<u8>| texture.correlation(&Texture::new(&Lab::from_rgb(frame), size));
        let correlation = median(&mut frames.iter().step_by(4).map(correlation).collect::<Vec<_>>());
        Self { size, light, picture, luma, correlation, glowing, doubted: Vec::new() }
    }

    /// Only for a whole reference window: in a few frames, a thick puff of mist looks the same as a pale glow.
    pub(super) fn searched_for_pale_glow(mut self) -> Self {
        let [glowing, doubted] = Search::new(&mut self.picture, self.size).remove_pale();
        self.glowing.extend(glowing);
        Self { doubted, ..self }
    }

    pub fn is_healthy(&self) -> bool {
        self.glowing.is_empty() && self.doubted.is_empty()
    }

    pub fn correct(&self, rgb: &[u8]) -> Lab {
        self.light.correct(rgb)
    }

    /// The brightness of a corrected frame less the reference's, where white is 1.
    pub fn residual(&self, corrected: &Lab) -> Vec<f32> {
        match &self.luma {
            Some(luma) => corrected.luma().iter().zip(luma).map(|(now, usual)| now - usual).collect(),
            None => corrected.0[0].iter().zip(&self.picture.0[0]).map(|(now, usual)| (now - usual) / 100.0).collect(),
        }
    }

    /// With the same mean and no picture, so that subtracting it leaves the frame.
    pub(super) fn flattened(&self) -> Self {
        let flat = |plane: &Vec<f32>| vec![mean(&mut plane.clone()); plane.len()];
        Self { picture: Lab(self.picture.0.each_ref().map(flat)), luma: self.luma.as_ref().map(flat), ..self.clone() }
    }

    /// Whether both are of the same shell from the same place.
    pub(super) fn shows_same(&self, other: &Self) -> bool {
        let texture = |reference: &Self| Texture::new(&reference.picture, self.size);
        self.size == other.size && texture(self).correlation(&texture(other)) > 0.85
    }

    /// Whether its parts fit each other, which a file need not guarantee.
    pub fn is_whole(&self) -> bool {
        let pixels = self.size[0].checked_mul(self.size[1]);
        let has_light = !matches!(&self.light, Light::Gains(rgb) if rgb.len() != 3 * self.picture.0[0].len());
        has_light && self.picture.0.iter().chain(&self.luma).all(|plane| Some(plane.len()) == pixels)
    }
}
