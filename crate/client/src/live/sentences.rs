//! The live monitor's errors and faults.

use emberlens_protocol::live::{Error, Fault};

use crate::tr;

pub fn error(error: &Error) -> String {
    use Error::*;
    match error {
        NoCapture => tr!("This browser offers no live picture here. Use a current browser, and open Emberlens from an https:// address, from localhost or from disk.").into(),
        CameraRefused => tr!("The browser was not allowed to use the camera. Allow it under the icon beside the address, or ask IT whether cameras are blocked, and start again.").into(),
        NoCamera => tr!("That camera was not found. Plug it in, or choose another, and start again.").into(),
        CameraBusy => tr!("The camera could not be started. Close any other program that is using it, and start again.").into(),
        CameraLost => tr!("The camera was unplugged or switched off, so monitoring has stopped. Connect it and start again.").into(),
        SharingRefused => tr!("No window was shared. Choose one in the browser’s list, or ask IT whether sharing is blocked.").into(),
        SharingEnded => tr!("The shared window was closed, or sharing was stopped, so monitoring has stopped. Share it again.").into(),
        Unplayable { file } => tr!("This browser cannot play “{file}”. Choose H.264 in an MP4 file, or drop it on the Use step, which reads more formats."),
        FileEnded { file } => tr!("“{file}” has played to its end."),
        UnsuitedModel => tr!("This model cannot watch a camera. Train it again, on one camera’s pictures.").into(),
        NothingToSend => tr!("There is no picture to send yet, or this browser cannot save one.").into(),
    }
}

pub fn fault(fault: Fault) -> &'static str {
    match fault {
        Fault::NoPicture => tr!("No new picture is arriving."),
        Fault::Black => tr!("The picture is black."),
        Fault::Blank => tr!("The picture is one flat colour."),
        Fault::Frozen => tr!("The picture is frozen."),
        Fault::Unfamiliar => tr!("The picture is unlike those that the model learned from."),
        Fault::Reference => tr!("The reference is being taken."),
        Fault::Unsettled => tr!("The view differs from the reference."),
        Fault::Doubtful => tr!("A pale patch in the reference may be a stain or a glow."),
    }
}
