//! Each note of a report in words.

use emberlens_protocol::Note;

use super::{counted, sentence, table};
use crate::emission_risk::sentences as risk;
use crate::hot_spot::sentences as spot;
use crate::soft_sensor::sentences as sensor;
use crate::tr;

pub fn note_sentence(note: &Note) -> String {
    use Note::*;
    match note {
        UnlabelledFrames { frames } => tr!("Left out for having no label: {}.", counted(*frames, tr!("frame|frames"))),
        DuplicateFrames { frames } => tr!("Left out as exact copies of another frame: {}.", counted(*frames, tr!("frame|frames"))),
        AbsentFiles { rows } => tr!("{} a file that is not among those given.", counted(*rows, tr!("label row names|label rows name"))),
        SkippedFile(error) => sentence(error),
        TooFewRecordings { class } => tr!("“{class}” lies nearly all in one recording, so blocks of that recording were held out, with gaps. Expect a lower score on another day’s recording."),
        ImagesInOrder => tr!("Images that follow each other by name look alike, so they were taken to be in time order and held out in blocks. Choose the random split if they have no order.").into(),
        ImagesUnordered => tr!("The images showed no time order, so they were held out at random. If they are frames of video, that is optimistic: drop the video, or name each recording in a “group” column.").into(),
        TooFewToJudge { class } => tr!("“{class}” has too few training frames to judge generated images against, so none of that class were used."),
        NoBatchAccepted => tr!("No batch of generated images passed selection, so the CNN learned from real frames only.").into(),
        ScoredWithoutGenerated => tr!("The final model also learned from generated images, because they did better on validation frames. The score was measured without them.").into(),
        GeneratedNotUsed => tr!("Generated images did better on validation frames, but the model does not use them, because the score was measured without them. To train and score with them, set Augmentation to “Generated images” or “Classic and generated”.").into(),
        AugmentationUnused => tr!("The pretrained classifier learns from real frames only, so augmented and generated images had no part in it.").into(),
        Table(note) => table::note(note),
        Risk(note) => risk::note(note),
        Sensor(note) => sensor::note(note),
        Spot(note) => spot::note(note),
        FellBackToCpu => tr!("WebGPU failed, so the run went on with the CPU.").into(),
    }
}
