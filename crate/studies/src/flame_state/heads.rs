//! Logistic heads on a frame's components, alone or with its recent past, tuned by cross-validation.

use emberlens_stats::Matrix;
use emberlens_stats::logistic::Logistic;
use emberlens_stats::scores::brier;
use serde::{Deserialize, Serialize};

use super::frames::Windows;
use super::thinned;

pub const PENALTIES: [f64; 5] = [1.0, 0.2, 0.04, 0.008, 0.001];
/// More rows than this no longer move so small a model.
pub const MAX_ROWS: usize = 4000;

/// What a head reads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum View {
    Frame,
    /// The mean over the window.
    Mean,
    /// That mean, and each component's spread around it.
    MeanAndFlicker,
}

impl View {
    pub fn width(self, components: usize) -> usize {
        if self == Self::MeanAndFlicker { 2 * components } else { components }
    }

    fn rows(self, scores: &Matrix, windows: &Windows, frames: &[usize], hidden: &[usize]) -> Matrix {
        let row = |&frame: &usize| {
            if self == Self::Frame {
                return scores.row(frame).to_vec();
            }
            let window = scores.select(windows.of(frame, hidden));
            let flicker = if self == Self::Mean { Vec::new() } else { window.column_variances() };
            let flicker = flicker.into_iter().map(f64::sqrt);
            window.column_means().into_iter().chain(flicker).map(|value| value as f32).collect()
        };
        Matrix::from_rows(self.width(scores.columns), frames.iter().map(row))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub view: View,
    pub logistic: Logistic,
}

impl Head {
    pub fn probabilities(&self, scores: &Matrix, windows: &Windows, frames: &[usize]) -> Matrix {
        self.logistic.probabilities(self.view.rows(scores, windows, frames, &[]))
    }
}

#[derive(Serialize, Deserialize)]
pub struct ValidatedHead {
    pub head: Head,
    /// For the folds' validation frames, end to end, each from a head that had not seen it.
    pub validation: Matrix,
}

/// Finds the best head for single frames and, if frames have a past, the best that draws on it.
#[derive(Serialize, Deserialize)]
pub struct HeadSearch {
    /// Every frame's components and class.
    pub scores: Matrix,
    pub truth: Vec<usize>,
    pub classes: usize,
    pub windows: Windows,
    pub train: Vec<usize>,
    /// Test frames, which no window may reach into.
    pub hidden: Vec<usize>,
    /// Each fold's fitting and validation frames.
    pub folds: Vec<(Vec<usize>, Vec<usize>)>,
}

impl HeadSearch {
    pub fn best_heads(&self) -> Vec<ValidatedHead> {
        let families: [&[View]; 2] = [&[View::Frame], &[View::Mean, View::MeanAndFlicker]];
        let families = families.into_iter().take(if self.windows.longest() > 0 { 2 } else { 1 });
        families.map(|views| self.best_of(views)).collect()
    }

    fn suits(&self, view: View, frame: usize) -> bool {
        view == View::Frame || self.windows.has_past(frame)
    }

    fn fit(&self, view: View, frames: &[usize], hidden: &[usize], penalties: &[f64]) -> Vec<Logistic> {
        let frames: Vec<usize> = frames.iter().copied().filter(|&frame| self.suits(view, frame)).collect();
        let frames = thinned(&frames, MAX_ROWS);
        let truth: Vec<usize> = frames.iter().map(|&frame| self.truth[frame]).collect();
        Logistic::fit_path(view.rows(&self.scores, &self.windows, &frames, hidden), &truth, self.classes, penalties)
    }

    /// The validation probabilities under each penalty.
    fn validate(&self, view: View) -> Vec<Matrix> {
        let mut validations = vec![Matrix { columns: self.classes, values: Vec::new() }; PENALTIES.len()];
        for (fitting, validation_frames) in &self.folds {
            let mut hidden = [&self.hidden[..], validation_frames].concat();
            hidden.sort_unstable();
            let rows = view.rows(&self.scores, &self.windows, validation_frames, &self.hidden);
            for (validation, logistic) in validations.iter_mut().zip(self.fit(view, fitting, &hidden, &PENALTIES)) {
                validation.values.extend(logistic.probabilities(rows.clone()).values);
            }
        }
        validations
    }

    fn best_of(&self, views: &[View]) -> ValidatedHead {
        let error = |view: View, validation: &Matrix| -> f64 {
            let rows = self.folds.iter().flat_map(|(_, validation_frames)| validation_frames).zip(validation.rows());
            rows.filter(|(frame, _)| self.suits(view, **frame)).map(|(&frame, row)| brier(row, self.truth[frame])).sum()
        };
        let tried = views.iter().flat_map(|&view| {
            let by_penalty = self.validate(view).into_iter().enumerate();
            by_penalty.map(move |(penalty, validation)| (error(view, &validation), view, penalty, validation))
        });
        let (_, view, penalty, validation) = tried.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a view");
        let logistic = self.fit(view, &self.train, &self.hidden, &PENALTIES[..=penalty]).remove(penalty);
        ValidatedHead { head: Head { view, logistic }, validation }
    }
}
