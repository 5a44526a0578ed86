//! Each note of a report in words.

use emberlens_protocol::Note;
use emberlens_protocol::for_each_study;

use super::any_study;
use super::{counted, sentence, table};
use crate::tr;

pub fn note_sentence(note: &Note) -> String {
    use Note::*;
    match note {
        DuplicateFrames { frames } => tr!("Left out as exact copies of another frame: {}.", counted(*frames, tr!("frame|frames"))),
        AbsentFiles { rows } => tr!("{} a file that is not among those given.", counted(*rows, tr!("label row names|label rows name"))),
        SkippedFile(error) => sentence(error),
        ImagesInOrder => tr!("Images that follow each other by name look alike, so they were taken to be in time order and held out in blocks. Choose the random split if they have no order.").into(),
        ImagesUnordered => tr!("The images showed no time order, so they were held out at random. If they are frames of video, that is optimistic: drop the video, or name each recording in a “group” column.").into(),
        Table(note) => table::note(note),
        FellBackToCpu => tr!("WebGPU failed, so the run went on with the CPU.").into(),
        for_each_study!(any_study { Note }) => own_sentence(note),
    }
}

macro_rules! own_sentence {
    ($($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        fn own_sentence(note: &Note) -> String {
            match note {
                $(Note::$Short(own) => crate::$folder::sentences::note(own),)*
                _ => note_sentence(note),
            }
        }
    };
}

for_each_study!(own_sentence);
