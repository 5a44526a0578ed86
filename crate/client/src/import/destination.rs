//! Which sampling imported files get.

use emberlens_protocol::{Crop, Sampling, SourceInfo, limits};

use super::probe::{Media, ProbeResults};

/// Where imported files are going, which decides how they are sampled.
#[derive(Clone, Copy)]
pub enum Destination {
    /// A set with no frames yet.
    New,
    /// A set that has `frames` already. Its interval binds only once it has video.
    Set { sampling: Sampling, has_video: bool, frames: usize },
    /// A model, which wants files read as its training files were.
    Model(Sampling),
}

impl Destination {
    pub(super) fn sampling(self, found: &ProbeResults) -> Sampling {
        let seconds = found.media.iter().filter_map(Media::duration).sum();
        let interval = Sampling::interval_for(seconds, Sampling::ENOUGH_FRAMES);
        // A camera's depth is a whole number of bits, so a slightly brighter image seldom changes the scale.
        let white = u16::MAX.checked_shr(found.peak.leading_zeros()).unwrap_or(0);
        match self {
            Self::New => Sampling { interval, crop: Crop::WHOLE, white },
            Self::Set { sampling, has_video, .. } => Sampling {
                interval: if has_video { sampling.interval } else { interval },
                white: white.max(sampling.white),
                ..sampling
            },
            Self::Model(sampling) => sampling_for_model(sampling, found.media.len(), seconds, white),
        }
    }
}

/// A model's own sampling, with a longer interval if so many files and seconds of video would pass the limit on frames.
/// `white` is that of the files, for a model that has seen no 16-bit image.
pub fn sampling_for_model(sampling: Sampling, files: usize, seconds: f64, white: u16) -> Sampling {
    let room = limits::FRAMES.saturating_sub(files) as f64;
    let fits = seconds / sampling.interval <= room;
    Sampling {
        interval: if fits { sampling.interval } else { Sampling::interval_for(seconds, room) },
        white: if sampling.white == 0 { white } else { sampling.white },
        ..sampling
    }
}

pub fn needs_resampling(info: &SourceInfo, sampling: &Sampling) -> bool {
    let held = &info.sampling;
    let differs = match info.duration {
        Some(_) => held.interval != sampling.interval,
        // Sampled while the set had no 16-bit image, so it is not one.
        None => held.white != 0 && held.white != sampling.white,
    };
    differs || held.crop != sampling.crop
}
