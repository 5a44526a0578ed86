//! The first pass of an import: what each file is, and how long each video.

use emberlens_protocol::request::files::{Probe, Probed};
use emberlens_protocol::{
    Error, FrameInfo, LabelRow, Labels, Result, Sampling, TableFile, is_litter, limits, pick_frames,
};
use futures::StreamExt;

use super::ImportEvent;
use super::failures::{ask_twice, skip};
use crate::backend::in_parallel;
use crate::{NamedBlob, TableSource};

/// The share of the progress bar that probing takes.
pub const PROBING_SHARE: f64 = 0.1;

pub struct Media {
    pub file: NamedBlob,
    /// The player's time of each frame; `None` for an image.
    pub times: Option<Vec<f64>>,
    pub is_cut_short: bool,
    pub digest: u64,
    pub labels: Labels,
}

impl Media {
    pub fn duration(&self) -> Option<f64> {
        let times = self.times.as_deref()?;
        let span = times.last()? - times[0];
        // The last frame is shown for as long as the others.
        Some(span + span / (times.len() - 1).max(1) as f64)
    }

    pub fn frames(&self, sampling: &Sampling) -> Vec<FrameInfo> {
        pick_frames(self.times.as_deref().unwrap_or(&[0.0]), sampling.interval)
    }
}

#[derive(Default)]
pub struct ProbeResults {
    /// Whether tables are read as class labels, not kept as they are.
    pub wants_labels: bool,
    pub media: Vec<Media>,
    pub rows: Vec<LabelRow>,
    pub peak: u16,
}

/// Returns what the archives among the files hold.
pub async fn probe(
    files: Vec<NamedBlob>,
    found: &mut ProbeResults,
    on: &impl Fn(ImportEvent),
) -> Result<Vec<NamedBlob>> {
    if files.len() > limits::FILES {
        return Err(Error::TooManyFiles { files: files.len() as u64 });
    }
    let count = files.len() as f64;
    let (mut unpacked, as_labels) = (Vec::new(), found.wants_labels);
    let mut answers = in_parallel(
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
                on(ImportEvent::SetAside(NamedBlob { name: file.name, blob: copy }));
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
