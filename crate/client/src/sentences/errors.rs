//! Each error in words: what is wrong, where, and what to do.

use emberlens_protocol::for_each_study;
use emberlens_protocol::{Error, limits};

use super::any_study;
use super::table;
use crate::live::sentences as live;
use crate::tr;

pub fn sentence(error: &Error) -> String {
    use Error::*;
    let convert = tr!("Export it from the recorder as H.264 in an MP4 file, or save its frames as images.");
    match error {
        EmptyFile { file } => tr!("“{file}” is empty. Copy it again from where it was made."),
        UnknownFormat { file } => tr!("“{file}” is not an image, a video, a ZIP or a table that Emberlens can read."),
        DamagedFile { file } => tr!("“{file}” is damaged or incomplete, and nothing in it could be read. Copy or export it again."),
        CutShort { file, seconds } => tr!("Part of “{file}” is damaged or missing. The frames that could be read, up to {seconds:.1} s, are used."),
        UnsupportedImage { file } => tr!("“{file}” is a rare kind of image that Emberlens cannot decode. Save it as PNG or JPEG."),
        UnsupportedContainer { file, container } => tr!("“{file}” is in the {container} format, which Emberlens cannot open. {convert}"),
        NestedArchive { file } => tr!("“{file}” is a ZIP inside a ZIP. Unpack the outer one and drop its contents."),
        UnsupportedCodec { file, codec } => tr!("“{file}” holds {codec} video, which this browser cannot decode. {convert}"),
        NoVideoDecoder { file } => tr!("This browser offers no video decoder here, so “{file}” cannot be read. Use a current browser, and open Emberlens from an https:// address, from localhost or from disk."),
        EncryptedArchive { file } => tr!("“{file}” is protected by a password. Unpack it first and drop the folder."),
        TooManyPixels { file } => tr!("“{file}” has more than {} megapixels. Save it at a smaller size.", limits::PIXELS / 1_000_000),
        FileTooLarge { file, limit } => tr!("“{file}” holds more than the {} MB allowed for a file of its kind. Split it, or drop its contents.", limit >> 20),
        TooManyFrames { frames } => tr!("That makes {frames} frames, and the limit is {}. Choose a longer sampling interval or fewer files.", limits::FRAMES),
        TooManyFiles { files } => tr!("That is {files} files, and the limit is {} at once. Drop fewer.", limits::FILES),
        TooLargeToFit { setting, most } => tr!("With this data, the run would not fit in memory. Set “{setting}” to at most {most}."),
        MissingColumn { file, column } => tr!("“{file}” has no “{column}” column, so it was not read as a label table."),
        BadCell { file, line, column, value } => tr!("Line {line} of “{file}” has “{value}” under “{column}”. Write seconds, such as 12.5, or a time such as 1:30, with the end after the start."),
        ExtraCells { file, line } => tr!("Line {line} of “{file}” has more cells than the header. Put quotes around any cell that holds a comma."),
        AmbiguousFile { name } => tr!("The label table names “{name}”, which fits more than one file. Add its folder to the name."),
        ConflictingGroups { file } => tr!("The label table puts “{file}” in more than one group, but a file is held out whole. Give all its rows one group, or none."),
        ConflictingLabels { file, labels: [first, second], seconds } => tr!("The label table calls “{file}” both “{first}” and “{second}” at {seconds:.1} s, so its labels for that file were not used. Give its rows “start” and “end” times that do not overlap."),
        NoFrames => tr!("There are no frames yet. Add videos or images first.").into(),
        NoLabels => tr!("No frame has a label. Put the files in one folder a class, add a table with “file” and “label” columns, or label them on the page.").into(),
        TooFewImages { images } => tr!("Too few images: each set needs at least 2, and one has {images}."),
        BadSetting { setting, given, allowed } => tr!("The setting “{setting}” is {given}, but must be {allowed}."),
        NotAvailable { feature } => tr!("{feature} is not part of this version of Emberlens."),
        NotAModel => tr!("This is not an Emberlens model file. Choose a file that was saved from the Results step.").into(),
        DamagedModel => tr!("This model file is damaged or cut off. Copy it again, or save it again from its project.").into(),
        NewerFormat { version } => tr!("This was saved by a newer Emberlens, in format {version}. Open it with that version."),
        NotAProject { file } => tr!("“{file}” is not an Emberlens project file. Choose one that was saved with “Save to a file”."),
        DamagedProject { file } => tr!("“{file}” is damaged or cut off, so nothing was opened. Copy it again, or save the project again."),
        ModelAsProject { file } => tr!("“{file}” is a model, not a project. Open it with “Open a model file”."),
        FileMoved { file } => tr!("“{file}” has been moved or changed since it was dropped, or its drive was removed. Drop it again."),
        ProjectAsModel => tr!("This is a project file, not a model. Open it with “Open a project file”.").into(),
        NotAPart { file } => tr!("“{file}” is not one of the add-on files of this version of Emberlens. Download it again from the site."),
        NoGenerator => tr!("This model has no generator. Train with augmentation set to “gan” or “mixed” to get one.").into(),
        UnknownClass { class, classes } => tr!("The model has no class “{class}”. Its classes are: {}.", classes.join(", ")),
        Diverged => tr!("Training became unstable and was stopped, so no model was made from it. Try another seed or a larger batch.").into(),
        NoWebgpu => tr!("WebGPU is not available in this browser or on this machine. Choose the CPU, or leave the choice automatic.").into(),
        MissingAsset { asset } => tr!("The file “{asset}”, a part of Emberlens, could not be loaded. Check the connection to the site. The single file leaves some parts out: download this one from the site, and add it here."),
        OutOfDate => tr!("Emberlens was updated after this page opened. Reload the page to go on.").into(),
        WorkerFailed { .. } => tr!("The computation stopped unexpectedly, perhaps for lack of memory. Your files and labels are unchanged. Close other tabs, or use fewer frames or workers, and try again.").into(),
        Cancelled => tr!("Cancelled.").into(),
        NotStored { file } => tr!("“{file}” had not been saved when this project closed. Drop it again."),
        ReadingStopped { file } => tr!("Reading “{file}” stopped unexpectedly, perhaps for lack of memory. Close other tabs, and drop it again."),
        NotForModel { file } => tr!("“{file}” is not the kind of file that this model reads, so it was left out."),
        Table(error) => table::error(error),
        Live(error) => live::error(error),
        for_each_study!(any_study { Error }) => own_sentence(error),
    }
}

macro_rules! own_sentence {
    ($($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        fn own_sentence(error: &Error) -> String {
            match error {
                $(Error::$Short(own) => crate::$folder::sentences::error(own),)*
                _ => sentence(error),
            }
        }
    };
}

for_each_study!(own_sentence);
