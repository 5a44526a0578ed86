//! From dropped files to sources: probe them all, settle one sampling, then sample on every core.

mod destination;
mod failures;
pub(crate) mod label_rows;
mod label_spans;
mod probe;
mod sample;

use emberlens_protocol::{Error, LabelKind, LabelRow, Labels, MediaUse, Result, Sampling, StudyId, example};

pub use self::destination::{Destination, needs_resampling, sampling_for_model};
use self::probe::{ProbeResults, probe};
use self::sample::sample;
pub(crate) use self::sample::simulate;
use crate::{Control, NamedBlob, Source, TableSource};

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
    SetAside(NamedBlob),
    Skipped(Error),
}

/// The label that a file has from its folder alone.
pub fn folder_label(path: &str) -> Option<&str> {
    let folder = path.rsplit('/').nth(1)?.trim();
    (!folder.is_empty() && folder != "." && !folder.to_lowercase().ends_with(".zip")).then_some(folder)
}

/// Reads images, videos, ZIPs and tables by their content. Returns the rows of any label tables.
pub async fn import(
    files: Vec<NamedBlob>,
    study: StudyId,
    destination: Destination,
    control: &Control,
    on: impl Fn(ImportEvent),
) -> Result<Vec<LabelRow>> {
    let inputs = study.inputs();
    let work = async {
        let mut found = ProbeResults { wants_labels: inputs.reads_label_tables(), ..ProbeResults::default() };
        // Workers refuse an archive inside an archive, so two rounds reach everything.
        let unpacked = probe(files, &mut found, &on).await?;
        probe(unpacked, &mut found, &on).await?;
        // Beside a label table, a folder is only where the files happen to lie.
        if inputs.labels != LabelKind::Boxes && found.rows.iter().all(|row| row.label.is_none()) {
            for media in &mut found.media {
                media.labels = folder_label(&media.file.name).map(Labels::whole).unwrap_or_default();
            }
        }
        let mut sampling = destination.sampling(&found);
        if inputs.media == MediaUse::WholeVideos && matches!(destination, Destination::New) {
            // Such a study reads the videos themselves, and wants only a thumbnail.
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
            .filter_map(|source| Some(NamedBlob { name: source.info.name.clone(), blob: source.original.clone()? }));
        let mut found = ProbeResults::default();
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
