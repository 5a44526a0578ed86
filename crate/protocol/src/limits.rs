//! Limits past which input is refused. `docs/formats.md` lists them for users.

/// Pixels in one image or video frame.
pub const PIXELS: u64 = 100_000_000;
/// Frames sampled in one project or prediction.
pub const FRAMES: usize = 20_000;
/// Files dropped at once, or in one ZIP.
pub const FILES: usize = 100_000;
/// Bytes of one model, which a run must be able to hold and a worker to read back.
pub const MODEL_BYTES: u64 = 256 << 20;
/// Bytes of one image or label table.
pub const FILE_BYTES: u64 = 256 << 20;
/// Bytes that one ZIP may expand to, unless that is under twice its own size.
pub const ARCHIVE_BYTES: u64 = 4 << 30;
/// Bytes of the working pictures that one hot-spot run learns from. Prepared, they take nearly four times as much.
pub const EXCERPT_BYTES: u64 = 400 << 20;
/// Bytes of the generated images that one flame-state run holds.
pub const GENERATED_BYTES: u64 = 1 << 30;
pub const CLASSES: usize = 50;
/// The fewest distinct labelled frames that a class needs: some to fit, some to validate and some to test.
pub const FRAMES_PER_CLASS: usize = 5;
