//! Turns held-out predictions and the run's choices into the report.

use emberlens_ordering::argmax;
use emberlens_protocol::flame::{self, Generation, Member, Mistake, SplitSummary};
use emberlens_protocol::{Augment, Note, TestScore};
use emberlens_stats::Matrix;

use super::FlameStudy;
use super::blend::{Blend, LabelledFrames, Vote};
use super::generate::Generated;
use super::linear::TrainingSide;
use super::train::Networks;
use crate::evaluation::Evaluation;
use crate::evaluation::classification::{self, Prediction};

/// Test frames, each with the probabilities from its own fold's classifier.
pub struct TestPredictions {
    frames: Vec<usize>,
    probabilities: Matrix,
}

impl TestPredictions {
    pub fn new(classes: usize) -> Self {
        Self { frames: Vec::new(), probabilities: Matrix { columns: classes, values: Vec::new() } }
    }

    pub fn add(&mut self, frames: &[usize], probabilities: Matrix) {
        self.frames.extend(frames);
        self.probabilities.values.extend(probabilities.values);
    }
}

pub struct ReportInputs<'a> {
    pub split: &'a Evaluation,
    pub scored: TestPredictions,
    /// The side of all labelled frames.
    pub whole: &'a TrainingSide,
    pub lead_side: &'a TrainingSide,
    pub lead: &'a Networks,
    pub provisional: bool,
}

impl FlameStudy<'_> {
    pub fn summary(&self, split: &Evaluation) -> SplitSummary {
        SplitSummary {
            kind: split.kind(),
            folds: split.folds().len() as u32,
            class_frames: self.data.class_frames(),
            test_units: split.test_units(),
            test_frames: split.test_samples(),
        }
    }

    fn test_score(&self, scored: &TestPredictions, split: &Evaluation) -> TestScore {
        let prediction = |(&sample, probabilities): (&usize, &[f32])| Prediction {
            sample,
            unit: split.units()[sample],
            truth: self.data.class(sample),
            predicted: argmax(probabilities),
            nearest_in_time: None,
        };
        classification::score(&Vec::from_iter(scored.frames.iter().zip(scored.probabilities.rows()).map(prediction)))
    }

    fn members(&self, inputs: &ReportInputs, blend: &Blend) -> Vec<Member> {
        let (data, whole) = (self.data, inputs.whole);
        let on_all_folds = LabelledFrames { data, frames: &whole.validated, units: whole.inner.units() };
        let on_last_fold = self.last_validation_frames(inputs.lead_side);
        let linear = whole.votes.iter().map(|vote| (vote, &on_all_folds));
        let member = |((vote, validation), &weight): ((&Vote, &LabelledFrames), &f64)| Member {
            kind: vote.kind,
            context: if vote.uses_past { data.context } else { 0.0 },
            weight,
            validation_accuracy: validation.accuracy(&vote.probabilities),
        };
        linear
            .chain(inputs.lead.votes.iter().map(|vote| (vote, &on_last_fold)))
            .zip(&blend.with_past)
            .map(member)
            .collect()
    }

    fn notes(&self, ReportInputs { split, lead, .. }: &ReportInputs) -> Vec<Note> {
        let settings = self.settings;
        let mut notes = self.data.notes.clone();
        notes.extend(
            split
                .cut_classes()
                .iter()
                .map(|&class| Note::Flame(flame::Note::TooFewRecordings { class: self.data.classes[class].clone() })),
        );
        if let Some(generated) = &lead.generated {
            let is_unjudged = |class: &u32| generated.batches.iter().all(|batch| batch.score.class != *class);
            let unjudged = (0..self.data.classes.len() as u32).filter(is_unjudged);
            notes.extend(unjudged.map(|class| {
                Note::Flame(flame::Note::TooFewToJudge { class: self.data.classes[class as usize].clone() })
            }));
        }
        if settings.has_cnn && lead.generated.as_ref().is_some_and(Generated::is_empty) {
            notes.push(Note::Flame(flame::Note::NoBatchAccepted));
        }
        let least_error =
            lead.trials.iter().min_by(|first, second| first.validation_error.total_cmp(&second.validation_error));
        if settings.augment == Augment::Auto && least_error.is_some_and(|trial| !trial.chosen) {
            notes.push(Note::Flame(flame::Note::GeneratedNotUsed));
        }
        if !settings.has_cnn && settings.augment != Augment::None {
            notes.push(Note::Flame(flame::Note::AugmentationUnused));
        }
        notes
    }

    pub fn report(&self, inputs: ReportInputs, blend: &Blend) -> flame::Report {
        let Self { run, data, settings } = *self;
        let ReportInputs { split, scored, lead, .. } = &inputs;
        let mut confusion = vec![vec![0; data.classes.len()]; data.classes.len()];
        let mut mistakes = Vec::new();
        for (&frame, row) in scored.frames.iter().zip(scored.probabilities.rows()) {
            let (truth, predicted) = (data.class(frame), argmax(row));
            confusion[truth][predicted] += 1;
            if truth != predicted {
                mistakes.push(Mistake {
                    frame: data.reference(frame),
                    truth: truth as u32,
                    predicted: predicted as u32,
                    probability: row[predicted],
                });
            }
        }
        mistakes.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        let recall = confusion.iter().enumerate().map(|(class, row): (usize, &Vec<u32>)| {
            let held_out: u32 = row.iter().sum();
            (held_out > 0).then(|| f64::from(row[class]) / f64::from(held_out))
        });
        flame::Report {
            backend: run.host.device().backend(),
            recipe: settings.recipe.clone(),
            sampling: data.sampling(),
            classes: data.classes.clone(),
            provisional: inputs.provisional,
            simulated: data.is_simulated(),
            split: self.summary(split),
            test: self.test_score(scored, split),
            recall: recall.collect(),
            confusion,
            mistakes,
            members: self.members(&inputs, blend),
            trials: lead.trials.clone(),
            generation: lead.generated.as_ref().map(|generated| Generation {
                gan: settings.recipe.flame.gan,
                features: settings.network,
                batches: generated.batches.iter().map(|batch| batch.score).collect(),
            }),
            notes: self.notes(&inputs),
        }
    }
}
