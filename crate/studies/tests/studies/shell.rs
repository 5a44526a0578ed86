use emberlens_data::shell::{Geometry, ReducedFrame, VideoExcerpt};
use emberlens_examples::shell::Recording;
use emberlens_protocol::spot::Settings;
use emberlens_studies::hot_spot::Video;

/// Some frames of a simulated recording, with a box on every `spacing`th frame of each spot.
pub fn video(recording: &Recording, frames: impl Iterator<Item = u32>, spacing: usize) -> Video {
    let source = recording.source(spacing);
    let geometry = Geometry::new(&source, &Settings::default());
    let still =
        |number| ReducedFrame { number, time: recording.time(number), rgb: geometry.reduce(&recording.frame(number)) };
    Video {
        video_excerpt: VideoExcerpt { reduced_frames: frames.map(still).collect(), frames: recording.script.frames },
        source,
        geometry,
    }
}
