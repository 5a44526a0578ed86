//! The second pass of an import, which makes a frame pack for each source on every core.

use emberlens_protocol::request::files::{Sample, Sampled};
use emberlens_protocol::request::{FramePack, flame};
use emberlens_protocol::{Error, FeatureNetwork, FrameInfo, Labels, Result, Sampling, SourceInfo, limits};
use futures::StreamExt;
use web_sys::Blob;

use super::ImportEvent;
use super::failures::{ask_twice, skip};
use super::probe::{Media, PROBING_SHARE};
use crate::backend::in_parallel;
use crate::js::join_blobs;
use crate::{Source, transport};

/// A long video is cut into jobs of this many sampled frames.
const FRAMES_PER_JOB: usize = 60;
const FEATURES: Option<FeatureNetwork> = Some(FeatureNetwork::Mobilenet);

pub async fn sample(
    media: Vec<Media>,
    sampling: Sampling,
    frames_held: usize,
    on: &impl Fn(ImportEvent),
) -> Result<()> {
    let wanted: Vec<Vec<FrameInfo>> = media.iter().map(|media| media.frames(&sampling)).collect();
    let total: usize = wanted.iter().map(Vec::len).sum();
    if frames_held + total > limits::FRAMES {
        return Err(Error::TooManyFrames { frames: (frames_held + total) as u64 });
    }
    on(ImportEvent::Planned { sampling });
    let jobs = media.iter().zip(&wanted).flat_map(|(media, frames)| {
        frames.chunks(FRAMES_PER_JOB).map(move |frames| async move {
            let times = media.times.as_ref().map(|all| frames.iter().map(|frame| all[frame.number as usize]).collect());
            ask_twice(Sample { file: media.file.clone(), sampling, times }, FEATURES).await
        })
    });
    let mut answers = in_parallel(jobs);
    let mut done = 0;
    for (media, wanted) in media.iter().zip(&wanted) {
        let mut pack = PackParts::default();
        let (mut size, mut failure) = ((0, 0), None);
        for frames in wanted.chunks(FRAMES_PER_JOB) {
            match answers.next().await.expect("one answer a job") {
                Ok(sampled) => {
                    size = (sampled.width, sampled.height);
                    pack.push(frames, sampled);
                }
                Err(Error::DamagedFile { .. }) => {}
                Err(error) => failure = Some(error),
            }
            done += frames.len();
            on(ImportEvent::Progress { fraction: PROBING_SHARE + (1.0 - PROBING_SHARE) * done as f64 / total as f64 });
        }
        let name = media.file.name.clone();
        // Only damage leaves a video usable in part. After any other failure, a second drop can read all of it.
        let Some(last) = pack.frames.last().filter(|_| failure.is_none()) else {
            skip(failure.unwrap_or(Error::DamagedFile { file: name.clone() }), &name, on)?;
            continue;
        };
        if media.is_cut_short || pack.frames.len() < wanted.len() {
            on(ImportEvent::Skipped(Error::CutShort { file: name.clone(), seconds: last.time }));
        }
        let info = SourceInfo {
            name,
            digest: media.digest,
            width: size.0,
            height: size.1,
            duration: media.duration(),
            start: media.times.as_ref().map_or(0.0, |times| times[0]),
            sampling,
            frames: pack.frames,
            labels: media.labels.clone(),
            simulated: false,
        };
        let pack = join_blobs(pack.records.iter().chain(&pack.thumbnails), "");
        on(ImportEvent::Source(Source { info, pack, original: Some(media.file.blob.clone()) }));
    }
    Ok(())
}

/// A frame pack as its jobs finish.
#[derive(Default)]
struct PackParts {
    frames: Vec<FrameInfo>,
    records: Vec<Blob>,
    thumbnails: Vec<Blob>,
}

impl PackParts {
    fn push(&mut self, frames: &[FrameInfo], sampled: Sampled) {
        let offset = self.frames.last().map_or(0, |frame| frame.thumbnail_end);
        let placed = frames
            .iter()
            .zip(sampled.thumbnail_ends)
            .map(|(frame, end)| FrameInfo { thumbnail_end: offset + end, ..*frame });
        self.frames.extend(placed);
        self.records.push(sampled.records);
        self.thumbnails.push(sampled.thumbnails);
    }
}

/// Recordings of the simulated grate. Each is its seed, its number and any labels that replace the simulator's.
pub async fn simulate(
    recordings: Vec<(u32, u32, Option<Labels>)>,
    sampling: Sampling,
    on: &impl Fn(ImportEvent),
) -> Result<()> {
    let count = recordings.len() as f64;
    let mut answers = in_parallel(recordings.into_iter().map(|(seed, recording, labels)| async move {
        (transport::ask_with_weights(flame::Simulate { seed, recording, sampling }, FEATURES).await, labels)
    }))
    .enumerate();
    while let Some((index, (answer, labels))) = answers.next().await {
        let FramePack { mut info, blob: pack } = answer?;
        info.labels = labels.unwrap_or(info.labels);
        on(ImportEvent::Source(Source { info, pack, original: None }));
        on(ImportEvent::Progress { fraction: (index + 1) as f64 / count });
    }
    Ok(())
}
