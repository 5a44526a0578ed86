//! A source's frames, whether they are decoded or simulated.

use emberlens_data::frame::Frame;
use emberlens_examples::shell::Recording;
use emberlens_protocol::Result;
use emberlens_protocol::request::spot::Video;

use crate::file::File;
use crate::media::each_video_frame;

pub enum FrameSource<'a> {
    Video(File<'a>),
    Simulated(Recording),
}

impl<'a> FrameSource<'a> {
    pub fn new(Video { info, file }: &'a Video) -> Self {
        match file {
            Some(blob) => Self::Video(File { name: &info.name, blob }),
            None => Self::Simulated(Recording::example(info.digest as u32)),
        }
    }

    /// The player's time of each frame.
    pub async fn times(&self) -> Result<Vec<f64>> {
        Ok(match self {
            Self::Video(file) => file.video_index().await?.times,
            Self::Simulated(recording) => (0..recording.script.frames).map(|frame| recording.time(frame)).collect(),
        })
    }

    /// Hands over the frames at `times`, in order, until one cannot be decoded.
    pub async fn for_each(&self, times: &[f64], mut take: impl AsyncFnMut(Frame)) -> Result<()> {
        match self {
            Self::Video(file) => each_video_frame(file, times, take).await,
            Self::Simulated(recording) => {
                for time in times {
                    take(recording.frame((time * recording.script.rate).round() as u32)).await;
                }
                Ok(())
            }
        }
    }
}
