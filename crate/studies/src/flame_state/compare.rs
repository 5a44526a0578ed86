//! The paper's two comparisons: of augmentations, and of generators.

use emberlens_data::frame::png;
use emberlens_protocol::flame::{Comparison, ComparisonCell, GanId, GeneratorScore};
use emberlens_protocol::{Augment, Error, GanKind, Result, SplitChoice};
use emberlens_stats::scores::{deviation, mean};
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};

use super::FlameStudy;
use super::blend::LabelledFrames;
use super::cnn::Reporting;
use super::generate::spread_steps;
use crate::evaluation::Scheme;
use crate::evaluation::classification::majority_baseline;
use crate::job::networks::classify;
use crate::progress::Work;

const AUGMENTS: [Augment; 4] = [Augment::None, Augment::Classic, Augment::Gan, Augment::Mixed];
const FID_READINGS: u32 = 4;

#[derive(Serialize, Deserialize)]
struct Repeat {
    /// For each of `AUGMENTS`.
    accuracies: Vec<f64>,
    baseline: f64,
    without_generated: bool,
}

impl<'a> FlameStudy<'a> {
    pub async fn compare_augmentations(&'a self) -> Result<Comparison> {
        let Self { run, data, settings } = *self;
        let choices = [SplitChoice::Time, SplitChoice::Random];
        let wanted: Vec<_> =
            choices.iter().flat_map(|&choice| (0..settings.repeats).map(move |number| (choice, number))).collect();
        self.repeat_work().for_each(|work| run.plan(work.times(wanted.len() as u32)));
        let repeats = stream::iter(wanted).map(|(choice, number)| self.repeat(choice, number));
        let repeats: Vec<Repeat> = repeats.buffered(run.host.workers()).try_collect().await?;
        let mut cells = Vec::new();
        for (choice, repeats) in choices.into_iter().zip(repeats.chunks(settings.repeats as usize)) {
            for (column, augment) in AUGMENTS.into_iter().enumerate() {
                let accuracies: Vec<f64> = repeats.iter().map(|repeat| repeat.accuracies[column]).collect();
                cells.push(ComparisonCell {
                    augment,
                    random: choice == SplitChoice::Random,
                    mean: mean(accuracies.iter().copied()),
                    deviation: deviation(&accuracies),
                    accuracies,
                    baseline: mean(repeats.iter().map(|repeat| repeat.baseline)),
                    without_generated: repeats
                        .iter()
                        .filter(|repeat| augment.is_generated() && repeat.without_generated)
                        .count() as u32,
                });
            }
        }
        Ok(Comparison { simulated: data.is_simulated(), cells })
    }

    fn repeat_work(&self) -> impl Iterator<Item = Work> {
        self.generation_work(false).into_iter().chain([self.settings.cnn.times(AUGMENTS.len() as u32)])
    }

    /// Nothing is chosen here, so no frames are kept back for validation.
    async fn repeat(&'a self, choice: SplitChoice, number: u32) -> Result<Repeat> {
        let Self { run, data, settings } = *self;
        let name = format!("{choice:?}{number}");
        if let Some(repeat) = run.restore(&name) {
            self.repeat_work().for_each(|work| run.skipped(work));
            return Ok(repeat);
        }
        let split = data.split(&data.labelled, choice, Scheme::Holdout(settings.preset.holdout_parts), run.seed(&name));
        let fold = &split.folds()[0];
        let generated = self.generate(&name, &fold.train, false).await?;
        let score = async |augment| {
            let cnn = self.train_cnn(&name, &fold.train, augment, Some(&generated), Reporting::Nothing).await?;
            let probabilities = classify(run.host, &cnn, data.classes.len(), &data.frames.pictures(&fold.test)).await;
            Ok::<_, Error>(LabelledFrames { data, frames: &fold.test, units: split.units() }.accuracy(&probabilities))
        };
        let accuracies = try_join_all(AUGMENTS.map(score)).await?;
        let repeat = Repeat {
            accuracies,
            baseline: majority_baseline(fold.test.iter().map(|&frame| data.class(frame))),
            without_generated: generated.is_empty(),
        };
        run.save(&name, &repeat);
        run.forget(&name);
        Ok(repeat)
    }

    pub async fn compare_generators(&'a self) -> Result<Vec<GeneratorScore>> {
        let Self { run, data, settings } = *self;
        let kinds = [GanKind::Dcgan, GanKind::Lsgan, GanKind::Plain];
        let steps = spread_steps(settings.coarse.count * 4 / 5, settings.coarse.count, FID_READINGS);
        run.plan(settings.coarse.times(kinds.len() as u32));
        run.plan(settings.feature_extraction.times(2 + (kinds.len() * steps.len()) as u32));
        let fid_reference =
            self.fid_reference("generators", &data.labelled).await.expect("two classes have enough frames");
        let (count, floor) = (fid_reference.count() as u32, fid_reference.floor);
        let score = async |kind| {
            let id = GanId { kind, class: None };
            let mut gan = self.start_gan("generators", id, &data.labelled, None, true);
            let mut readings = Vec::new();
            for &step in &steps {
                readings.push(gan.fid_at(step, &fid_reference).await?);
            }
            let samples = gan.draw("sample grid", 8).await.iter().map(png).collect();
            let minimum = readings.iter().copied().fold(f64::INFINITY, f64::min);
            Ok(GeneratorScore {
                gan: kind,
                features: settings.network,
                count,
                minimum,
                mean: mean(readings),
                floor,
                samples,
            })
        };
        try_join_all(kinds.map(score)).await
    }
}
