//! From dropped files to sources: probe them all, settle one sampling, then sample on every core.

use emberlens_protocol::request::files::{Probe, Probed, Sample, Sampled};
use emberlens_protocol::request::{FramePack, Request, flame};
use emberlens_protocol::{
    Crop, Error, FeatureNetwork, FrameInfo, LabelRow, Labels, Result, Sampling, SourceInfo, Study, TableFile, example,
    is_litter, limits, pick_frames,
};
use futures::{Stream, StreamExt, stream};
use web_sys::Blob;

use crate::js::join_blobs;
use crate::{Control, Dropped, Source, TableSource, default_workers, transport};

/// A long video is cut into jobs of this many sampled frames.
const FRAMES_PER_JOB: usize = 60;
/// The share of the progress bar that probing takes.
const PROBING_SHARE: f64 = 0.1;
const FEATURES: Option<FeatureNetwork> = Some(FeatureNetwork::Mobilenet);

/// Sources arrive in the order of their files.
pub enum ImportEvent {
    Planned {
        sampling: Sampling,
    },
    Progress {
        fraction: f64,
    },
    Source(Source),
    Table(TableSource),
    /// A table that came to a study of pictures, whether or not it gave labels.
    SetAside(Dropped),
    Skipped(Error),
}

struct Media {
    file: Dropped,
    /// The player's time of each frame; `None` for an image.
    times: Option<Vec<f64>>,
    is_cut_short: bool,
    digest: u64,
    labels: Labels,
}

impl Media {
    fn duration(&self) -> Option<f64> {
        let times = self.times.as_deref()?;
        let span = times.last()? - times[0];
        // The last frame is shown for as long as the others.
        Some(span + span / (times.len() - 1).max(1) as f64)
    }

    fn frames(&self, sampling: &Sampling) -> Vec<FrameInfo> {
        pick_frames(self.times.as_deref().unwrap_or(&[0.0]), sampling.interval)
    }
}

#[derive(Default)]
struct Found {
    /// Whether tables are read as class labels, not kept as they are.
    wants_labels: bool,
    media: Vec<Media>,
    rows: Vec<LabelRow>,
    peak: u16,
}

/// Runs as many jobs at once as there are workers, and yields their results in order.
pub(crate) fn across_workers<F: Future>(jobs: impl IntoIterator<Item = F>) -> impl Stream<Item = F::Output> + Unpin {
    stream::iter(jobs).buffered(default_workers() as usize)
}

/// A worker may die of something other than its file, so the file gets a second try in a new one.
async fn ask_twice<R: Request + Clone>(request: R, network: Option<FeatureNetwork>) -> Result<R::Reply> {
    let ask = || transport::ask_with_weights(request.clone(), network);
    match ask().await {
        Err(Error::WorkerFailed { .. }) => ask().await,
        answer => answer,
    }
}

/// A failure that is the file's own is reported and passed over. Any other ends the import.
fn skip(error: Error, name: &str, on: &impl Fn(ImportEvent)) -> Result<()> {
    match error {
        Error::MissingAsset { .. } | Error::OutOfDate => return Err(error),
        Error::WorkerFailed { .. } => on(ImportEvent::Skipped(Error::ReadingStopped { file: name.into() })),
        _ => on(ImportEvent::Skipped(error)),
    }
    Ok(())
}

/// Returns what the archives among the files hold.
async fn probe(files: Vec<Dropped>, found: &mut Found, on: &impl Fn(ImportEvent)) -> Result<Vec<Dropped>> {
    if files.len() > limits::FILES {
        return Err(Error::TooManyFiles { files: files.len() as u64 });
    }
    let count = files.len() as f64;
    let (mut unpacked, as_labels) = (Vec::new(), found.wants_labels);
    let mut answers = across_workers(
        files
            .into_iter()
            .filter(|file| !is_litter(&file.name))
            .map(|file| async move { (ask_twice(Probe { file: file.clone(), as_labels }, None).await, file) }),
    )
    .enumerate();
    while let Some((index, (answer, file))) = answers.next().await {
        on(ImportEvent::Progress { fraction: PROBING_SHARE * index as f64 / count });
        match answer {
            Ok(Probed::Image { peak, digest }) => {
                found.peak = found.peak.max(peak);
                found.media.push(Media { file, times: None, is_cut_short: false, digest, labels: Labels::default() });
            }
            Ok(Probed::Video { times, is_cut_short, digest }) => {
                found.media.push(Media { file, times: Some(times), is_cut_short, digest, labels: Labels::default() });
            }
            Ok(Probed::LabelTable { rows, copy }) => {
                rows.map_or_else(|error| on(ImportEvent::Skipped(error)), |rows| found.rows.extend(rows));
                on(ImportEvent::SetAside(Dropped { name: file.name, blob: copy }));
            }
            Ok(Probed::Table { digest, copy }) => {
                let info = TableFile { name: file.name, digest, ..TableFile::default() };
                on(ImportEvent::Table(TableSource::new(info, copy.unwrap_or(file.blob))));
            }
            Ok(Probed::Archive { entries, skipped }) => {
                skipped.into_iter().for_each(|error| on(ImportEvent::Skipped(error)));
                unpacked.extend(entries);
            }
            Err(error) => skip(error, &file.name, on)?,
        }
    }
    Ok(unpacked)
}

/// The label that a file has from its folder alone.
pub fn folder_label(path: &str) -> Option<&str> {
    let folder = path.rsplit('/').nth(1)?.trim();
    (!folder.is_empty() && folder != "." && !folder.to_lowercase().ends_with(".zip")).then_some(folder)
}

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
    fn sampling(self, found: &Found) -> Sampling {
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

/// Whether a study takes its tables as labels for pictures, and not as data.
pub fn reads_label_tables(study: Study) -> bool {
    matches!(study, Study::FlameState | Study::HotSpot)
}

/// Reads images, videos, ZIPs and tables by their content. For flame state and hot spot, it returns the tables' rows of labels.
pub async fn import(
    files: Vec<Dropped>,
    study: Study,
    destination: Destination,
    control: &Control,
    on: impl Fn(ImportEvent),
) -> Result<Vec<LabelRow>> {
    let work = async {
        let mut found = Found { wants_labels: reads_label_tables(study), ..Found::default() };
        // Workers refuse an archive inside an archive, so two rounds reach everything.
        let unpacked = probe(files, &mut found, &on).await?;
        probe(unpacked, &mut found, &on).await?;
        // Beside a label table, a folder is only where the files happen to lie.
        if study != Study::HotSpot && found.rows.iter().all(|row| row.label.is_none()) {
            for media in &mut found.media {
                media.labels = folder_label(&media.file.name).map(Labels::whole).unwrap_or_default();
            }
        }
        let mut sampling = destination.sampling(&found);
        if study == Study::HotSpot && matches!(destination, Destination::New) {
            // That study reads the videos themselves, and wants only a thumbnail.
            sampling.interval = Sampling::INTERVALS[Sampling::INTERVALS.len() - 1];
        }
        let frames_held = if let Destination::Set { frames, .. } = destination { frames } else { 0 };
        if !found.media.is_empty() {
            sample(found.media, sampling, frames_held, &on).await?;
        }
        Ok(found.rows)
    };
    control.guard(work).await
}

async fn sample(media: Vec<Media>, sampling: Sampling, frames_held: usize, on: &impl Fn(ImportEvent)) -> Result<()> {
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
    let mut answers = across_workers(jobs);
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

pub fn needs_resampling(info: &SourceInfo, sampling: &Sampling) -> bool {
    let held = &info.sampling;
    let differs = match info.duration {
        Some(_) => held.interval != sampling.interval,
        // Sampled while the set had no 16-bit image, so it is not one.
        None => held.white != 0 && held.white != sampling.white,
    };
    differs || held.crop != sampling.crop
}

/// Samples again, keeping labels. Sources that are neither simulated nor have their file are passed over.
pub async fn resample(
    sources: Vec<Source>,
    sampling: Sampling,
    control: &Control,
    on: impl Fn(ImportEvent),
) -> Result<()> {
    let work = async {
        let (simulated, real): (Vec<_>, Vec<_>) = sources.into_iter().partition(|source| source.info.simulated);
        let files = real
            .iter()
            .filter_map(|source| Some(Dropped { name: source.info.name.clone(), blob: source.original.clone()? }));
        let mut found = Found::default();
        probe(files.collect(), &mut found, &on).await?;
        let mut labels: std::collections::HashMap<_, _> =
            real.into_iter().map(|source| (source.info.name, source.info.labels)).collect();
        for media in &mut found.media {
            media.labels = labels.remove(&media.file.name).unwrap_or_default();
        }
        sample(found.media, sampling, 0, &on).await?;
        let recordings = simulated.into_iter().filter_map(|source| {
            let (seed, recording) = example::parse_name(&source.info.name)?;
            Some((seed, recording, Some(source.info.labels)))
        });
        simulate(recordings.collect(), sampling, &on).await
    };
    control.guard(work).await
}

/// Each recording is its seed, its number and any labels that replace the simulator's.
async fn simulate(
    recordings: Vec<(u32, u32, Option<Labels>)>,
    sampling: Sampling,
    on: &impl Fn(ImportEvent),
) -> Result<()> {
    let count = recordings.len() as f64;
    let mut answers = across_workers(recordings.into_iter().map(|(seed, recording, labels)| async move {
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

/// The labelled recordings of the simulated grate furnace.
pub async fn example(seed: u32, control: &Control, on: impl Fn(ImportEvent)) -> Result<()> {
    on(ImportEvent::Planned { sampling: example::SAMPLING });
    let recordings = (0..example::RECORDINGS).map(|recording| (seed, recording, None)).collect();
    control.guard(simulate(recordings, example::SAMPLING, &on)).await
}

/// One more recording of the same furnace, read under a model's sampling.
pub async fn example_at(seed: u32, sampling: Sampling, control: &Control, on: impl Fn(ImportEvent)) -> Result<()> {
    on(ImportEvent::Planned { sampling });
    control.guard(simulate(vec![(seed, seed % example::RECORDINGS, None)], sampling, &on)).await
}
