//! Notices a picture that no model should judge.

use emberlens_protocol::live::Fault;

/// In levels of 255. Video's black is 16 where its range is misread.
const DARK: u8 = 20;
const MIN_CONTRAST: u8 = 6;
/// One pixel in this many, at each end of the range, may be a stuck pixel or a caption.
const OUTLIERS: usize = 200;
/// A live picture changes in more than one lit pixel in this many. A frozen viewer's clock does not.
const CHANGING: usize = 50;
const FROZEN_SECONDS: f64 = 3.0;

#[derive(Default)]
pub struct PictureCheck {
    /// The last picture that differed from the one kept before it, and its time.
    anchor: Option<(f64, Vec<u8>)>,
}

/// One channel's lowest and highest level, without the outliers.
fn range(pixels: &[[u8; 3]], channel: usize) -> [u8; 2] {
    let mut levels: Vec<u8> = pixels.iter().map(|pixel| pixel[channel]).collect();
    let skipped = levels.len() / OUTLIERS;
    [skipped, levels.len() - 1 - skipped].map(|rank| *levels.select_nth_unstable(rank).1)
}

/// Compression holds a dark background still, so only lit pixels count.
fn has_changed(earlier: &[u8], pixels: &[[u8; 3]]) -> bool {
    let is_lit = |(now, _): &(&[u8; 3], _)| now.iter().any(|&level| level > DARK);
    let lit = pixels.iter().zip(earlier.as_chunks::<3>().0).filter(is_lit);
    earlier.len() != 3 * pixels.len() || CHANGING * lit.clone().filter(|(now, then)| now != then).count() > lit.count()
}

impl PictureCheck {
    /// `rgb` is a small picture of the watched part.
    pub fn check(&mut self, time: f64, rgb: &[u8]) -> Result<(), Fault> {
        let pixels = rgb.as_chunks::<3>().0;
        self.anchor.take_if(|(_, earlier)| has_changed(earlier, pixels));
        let (since, _) = self.anchor.get_or_insert_with(|| (time, rgb.to_vec()));
        let ranges = [0, 1, 2].map(|channel| range(pixels, channel));
        if ranges.iter().all(|&[_, high]| high <= DARK) {
            Err(Fault::Black)
        } else if ranges.iter().all(|[low, high]| high - low < MIN_CONTRAST) {
            Err(Fault::Blank)
        } else if time - *since >= FROZEN_SECONDS {
            Err(Fault::Frozen)
        } else {
            Ok(())
        }
    }
}
