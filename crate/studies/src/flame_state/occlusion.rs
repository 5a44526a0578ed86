//! Where in the picture a model looked: each patch is covered in turn, and the whole blend is asked again.

use emberlens_data::frame::Frame;
use emberlens_ordering::median;
use emberlens_protocol::flame::MemberKind;
use emberlens_protocol::{FeatureNetwork, Picture, SourceInfo};

use super::frames::Windows;
use super::{Model, thinned};
use crate::Host;
use crate::Sample;

/// Patches a side. Each costs one pass of MobileNet, if that has a share.
const PATCHES: usize = 8;
const PATCHES_WITH_MOBILENET: usize = 6;
/// Of a frame and its past. Each costs one pass of the CNN a patch.
const MAX_FRAMES: usize = 3;
/// A smaller change in log odds is not drawn at full strength, even where it is the largest.
const NOTABLE_CHANGE: f32 = 0.2;

/// The median of each channel. Around a flame that is the background, where the mean would be a faint flame of its own.
fn usual_colour(picture: &Picture) -> [u8; 3] {
    [0, 1, 2].map(|channel| median(picture.rgb()[channel..].iter().step_by(3).map(|&byte| byte.into()).collect()) as u8)
}

/// A square picture with one of `patches` × `patches` painted over.
fn covered(rgb: &[u8], patches: usize, patch: usize, colour: [u8; 3]) -> Vec<u8> {
    let (side, mut rgb) = ((rgb.len() / 3).isqrt(), rgb.to_vec());
    for (pixel, bytes) in rgb.as_chunks_mut().0.iter_mut().enumerate() {
        if pixel / side * patches / side * patches + pixel % side * patches / side == patch {
            *bytes = colour;
        }
    }
    rgb
}

impl Model {
    /// The source with only the frames that [`Self::heat`] reads, and their places in it. The frame itself comes last.
    pub fn frames_behind(&self, source: &SourceInfo, frame: usize) -> (SourceInfo, Vec<usize>) {
        let window = Vec::from_iter(Windows::new(std::slice::from_ref(source), self.context).of(frame, &[]));
        let kept = [thinned(&window[..window.len() - 1], MAX_FRAMES - 1), vec![frame]].concat();
        (SourceInfo { frames: kept.iter().map(|&frame| source.frames[frame]).collect(), ..source.clone() }, kept)
    }

    fn reads_mobilenet(&self, has_past: bool) -> bool {
        let (linear, blend) = (&self.classifier.linear, &self.classifier.blend);
        let kinds = linear.iter().flat_map(|linear| linear.heads.iter().map(|_| linear.kind));
        let shares = if has_past { &blend.with_past } else { &blend.without_past };
        kinds.zip(shares).any(|(kind, &share)| kind == MemberKind::Pretrained && share > 0.0)
    }

    /// For each patch of the crop, row by row, how much the last frame's odds of `class` depend on it, from 0 to 1.
    /// The host's device must hold MobileNet.
    ///
    /// Only a thumbnail of the frame is kept, so MobileNet's features move by as much as covering moves the thumbnail's.
    pub async fn heat(
        &self,
        host: &dyn Host,
        source: SourceInfo,
        samples: Vec<Sample>,
        thumbnail: &Frame,
        class: usize,
    ) -> Vec<f32> {
        let (network, reads_mobilenet) = (FeatureNetwork::Mobilenet, self.reads_mobilenet(samples.len() > 1));
        let patches = if reads_mobilenet { PATCHES_WITH_MOBILENET } else { PATCHES };
        let large = thumbnail.square(source.sampling.crop, network.side());
        let colour = usual_colour(&samples[0].picture);
        let describe = async |rgb: &[u8]| match reads_mobilenet {
            true => host.device().features(network, rgb).await,
            false => vec![0.0; network.width()],
        };
        let (whole, mut trials) = (describe(&large).await, vec![samples.clone()]);
        for patch in 0..patches * patches {
            let moved = describe(&covered(&large, patches, patch, colour)).await;
            let cover = |Sample { picture, features }: &Sample| Sample {
                picture: Picture::new(&covered(picture.rgb(), patches, patch, colour)),
                features: features.iter().zip(&moved).zip(&whole).map(|((own, to), from)| own + to - from).collect(),
            };
            trials.push(samples.iter().map(cover).collect());
        }
        // Odds still move where a probability is all but 1.
        let odds = self.predict(host, &vec![source; trials.len()], trials).await.into_iter().map(|mut frames| {
            let mut others = frames.pop().expect("the frame itself is there").probabilities;
            let own = others.remove(class);
            ((own + 1e-9) / (others.iter().sum::<f32>() + 1e-9)).ln()
        });
        let odds = Vec::from_iter(odds);
        let changes = odds[1..].iter().map(|covered| (odds[0] - covered).abs());
        let largest = changes.clone().fold(NOTABLE_CHANGE, f32::max);
        changes.map(|change| change / largest).collect()
    }
}
