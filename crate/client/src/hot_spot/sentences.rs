//! The hot-spot study's errors, notes and findings.

use emberlens_protocol::ScoreVerdict;
use emberlens_protocol::spot::{Error, Note, Report, Scores, Survey, Variant};

use crate::sentences::numbers::fine_percent as percent;
use crate::sentences::{Describe, accuracy_line, counted, note_sentence};
use crate::tr;

pub fn error(error: &Error) -> String {
    use Error::*;
    match error {
        NoVideo => tr!("The hot-spot study needs video, since it watches how the shell changes. Add a recording of the shell.").into(),
        PaperExport => tr!("A hot-spot model of the paper’s preset cannot be saved as ONNX. Train with the default preset.").into(),
        ClipTooShort { file, seconds, needed } => tr!("“{file}” lasts {seconds:.1} s, but its reference frames run to {needed:.1} s, so nothing is left to judge. Use a longer recording or a shorter reference."),
        BoxOutsideFrame { file, frame, width, height } => tr!("The box on frame {frame} of “{file}” lies outside the picture, which is {width} × {height} pixels. Give its left, top, width and height in pixels."),
        BoxOutsideShell { file, frame } => tr!("The box on frame {frame} of “{file}” lies outside the marked shell. Move the box, or mark more of the shell."),
        KeyFrameBeyondEnd { file, frame, frames } => tr!("A box is on frame {frame} of “{file}”, which has {frames} frames, counted from 0. Correct the frame’s number."),
        BadBox { file, line, column, value } => tr!("Line {line} of “{file}” has “{value}” under “{column}”. Write the frame as a whole number from 0, and the box in pixels, with a width and a height above 0."),
        NoAbnormalFrame => tr!("No frame after the reference frames is labelled with a hot spot, so there is nothing to learn. Draw a box on a spot’s first and last frame, or use the ready-made model.").into(),
        NoNormalFrame => tr!("Every frame after the reference frames is labelled with a hot spot, so false alarms cannot be measured. Add a recording of a healthy shell.").into(),
    }
}

pub fn note(note: &Note) -> String {
    use Note::*;
    match note {
        GlowInReference { file } => tr!(
            "Something already glows in the reference frames of “{file}”, so it is not reported as normal. If that is a lamp or a flame, leave it outside the marked shell."
        ),
        Moved { file, seconds } => {
            tr!("The camera moved, or “{file}” was cut, at {seconds:.1} s. A new reference was taken after that.")
        }
        Excerpted { file, used, frames } => tr!(
            "“{file}” is long, so {used} of its {frames} frames were used: the reference, the frames around each key frame, and stretches spread evenly."
        ),
        LoneKeyFrame { file, spot } => tr!(
            "Spot “{spot}” of “{file}” has one key frame, so it counts on that frame alone. Add a box on its last frame."
        ),
    }
}

/// What the viewer of one video should know.
pub fn cautions(file: &str, survey: &Survey) -> Vec<String> {
    let moves = survey.moves.iter().map(|&seconds| Note::Moved { file: file.into(), seconds });
    let doubt = (!survey.doubted.is_empty()).then(|| tr!("A pale patch in the reference frames of “{file}” may be a stain or a glow, so it is not reported as normal. If it is a stain, choose the reference frames yourself in the Data step, or train on a healthy video of this view."));
    moves
        .chain(survey.glows.then(|| Note::GlowInReference { file: file.into() }))
        .map(|found| note(&found))
        .chain(doubt)
        .collect()
}

pub fn variant(variant: Variant) -> &'static str {
    match variant {
        Variant::Crnn => "CRNN",
        Variant::CnnAlone => tr!("CNN alone"),
        Variant::LstmAlone => tr!("LSTM alone"),
        Variant::NoPreprocessing => tr!("No preprocessing"),
        Variant::NoGreyConsistency => tr!("No grey consistency"),
        Variant::NoResidual => tr!("No residual"),
    }
}

pub(super) fn unused_images(images: usize) -> String {
    tr!(
        "The hot-spot study needs video, since it watches how the shell changes, so it leaves out {}. Add a recording, or choose another study.",
        counted(images as u32, tr!("image|images"))
    )
}

pub fn simulated_only() -> &'static str {
    tr!("The ready-made model has seen only simulated furnaces.")
}

impl Describe for Report {
    fn finding(&self) -> String {
        let (test, Scores { missed, false_alarms, .. }) = (self.test, self.scores);
        let verdict = match (test.verdict(), test.accuracy > self.rule.right) {
            (ScoreVerdict::NoBetter, _) => tr!("This model is no better than guessing. "),
            (_, false) => tr!("This model is no better than a plain threshold. "),
            (ScoreVerdict::Unclear, _) => tr!("So few videos cannot show for certain that this model beats guessing. "),
            _ => "",
        };
        let tested = match self.whole_videos {
            true => tr!("{} it had never seen", counted(self.videos.len() as u32, tr!("video|videos"))),
            false => tr!("held-out stretches of time").into(),
        };
        let tuned = self.is_tuned().then(|| {
            tr!(
                " The alarm threshold was tuned to {:.2}, and a score on the videos that it was tuned on is optimistic.",
                self.threshold
            )
        });
        let origin = if self.ready_made {
            format!(" {}", simulated_only())
        } else {
            crate::sentences::origin(self.simulated).into()
        };
        tr!(
            "{verdict}Right on {} of frames from {tested} (likely {:.0}–{:.0}%), with {} missed and {} false. A plain threshold gives {}, and always guessing the commoner state {}.{origin}",
            percent(test.accuracy),
            100.0 * test.low,
            100.0 * test.high,
            percent(missed),
            percent(false_alarms),
            percent(self.rule.right),
            percent(test.baseline),
        ) + tuned.as_deref().unwrap_or_default()
    }

    fn notes(&self) -> Vec<String> {
        let own = [
            (
                !self.whole_videos,
                tr!(
                    "Whole videos could not be held out, so stretches of time were, with gaps. The same spot is then on both sides: expect a lower score on another recording."
                ),
            ),
            (!self.ready_made, tr!("The saved model was then trained on every video.")),
            (
                true,
                tr!("This study has not yet been checked on real shell video. Do not rely on it as a safety system."),
            ),
        ];
        let own = own.into_iter().filter(|(holds, _)| *holds).map(|(_, sentence)| sentence.into());
        self.notes.iter().map(note_sentence).chain(own).collect()
    }

    fn score_line(&self) -> String {
        match self.is_tuned() {
            true => {
                tr!("{:.1}% right, tuned (baseline {:.1}%)", 100.0 * self.test.accuracy, 100.0 * self.test.baseline)
            }
            false => accuracy_line(&self.test),
        }
    }
}
