use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{
    Checkpoint, Error, Event, FeatureNetwork, Findings, FrameInfo, Inspection, LabelRow, Note, Png, Prediction,
    Proposal, Reading, Recipe, Report, Result, Sampling, SourceInfo, SpeedTest, Study, Survey, TableFile, Timing,
    TrainedModel, risk, sensor, spot,
};

/// What a run is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Goal {
    Train,
    /// The paper's comparisons.
    Compare,
    /// The DCGAN beside a plain GAN and an LSGAN.
    CompareGenerators,
}

/// Everything that a run needs besides the bytes of its frame packs and tables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunOrder {
    pub goal: Goal,
    pub recipe: Recipe,
    pub sources: Vec<SourceInfo>,
    pub tables: Vec<TableFile>,
    pub notes: Vec<Note>,
    pub checkpoints: Vec<Checkpoint>,
    /// What [`SpeedTest::STANDARD`] measured on this path, for the first estimate of the time left.
    pub step_seconds: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RunResult {
    Model(Box<TrainedModel>),
    Findings(Findings),
}

/// From the page to a worker. Large bytes travel beside it as Blobs, which each variant lists.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Blob: the weights.
    ProvideWeights(FeatureNetwork),
    /// Blob: the file.
    Inspect {
        name: String,
        reading: Reading,
    },
    /// Blobs: the tables.
    Survey {
        tables: Vec<TableFile>,
        recipe: Box<Recipe>,
    },
    /// Blob: a table, which may have been dropped with pictures.
    Suggest {
        name: String,
        with_pictures: bool,
    },
    /// Blob: the file. For a ZIP, its entries come back as Blobs.
    Probe {
        name: String,
        /// Whether a table is read as one of class labels.
        as_labels: bool,
    },
    /// Blob: the file. `times` are the player's; `None` for an image. Records and thumbnails come back as two Blobs.
    Sample {
        name: String,
        sampling: Sampling,
        times: Option<Vec<f64>>,
    },
    /// One recording of the example. Answered as `Sample` is.
    Simulate {
        seed: u32,
        recording: u32,
        sampling: Sampling,
    },
    /// Blobs: each source's frame pack, then each table; for hot spot, each reduced video, then the ready-made model.
    /// Ports: the helpers.
    Run(Box<RunOrder>),
    /// Port: a worker whose run this one helps.
    Help,
    Pause(bool),
    /// Blob: the model.
    ReadModel,
    /// Blobs: the model, then MobileNet's weights if it reads them. The ONNX file comes back as a Blob.
    Onnx,
    /// Blobs: the model, then each source's frame pack.
    Predict {
        sources: Vec<SourceInfo>,
    },
    /// Blobs: each source's frame pack.
    Propose {
        sources: Vec<SourceInfo>,
    },
    /// Where the model looked. Blobs: the model, then the source's frame pack.
    Heat {
        source: Box<SourceInfo>,
        frame: u32,
        class: u32,
    },
    /// Blob: the model.
    Generate {
        class: String,
        count: u32,
    },
    /// Blob: an image.
    Describe {
        name: String,
        network: FeatureNetwork,
    },
    /// Two sets of what `Describe` gave, end to end.
    Distance {
        network: FeatureNetwork,
        first: ByteBuf,
        second: ByteBuf,
    },
    /// Blobs: the files. The archive comes back as a Blob.
    Zip {
        names: Vec<String>,
    },
    /// Blob: a project file. Its entries come back as Blobs, the description first.
    OpenProject {
        name: String,
    },
    /// Ports: the helpers.
    Time(SpeedTest),
    Risk(risk::Request),
    Sensor(sensor::Request),
    Spot(Box<spot::Request>),
    Live(crate::live::Request),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    Done,
    Inspection(Inspection),
    Probe(Probe),
    /// Only the size and the frames' `thumbnail_end` are known to the worker; there may be fewer frames than asked for.
    Sampled {
        width: u32,
        height: u32,
        thumbnail_ends: Vec<u32>,
    },
    Simulated(SourceInfo),
    Run(RunResult),
    Report(Report),
    Predictions(Vec<Vec<Prediction>>),
    Proposals(Vec<Proposal>),
    Heat(Vec<f32>),
    Pictures(Vec<Png>),
    Features(ByteBuf),
    Distance {
        fid: f64,
        kid: f64,
    },
    Timing(Timing),
    Survey(Box<Survey>),
    Study(Study),
    Risk(risk::Reply),
    Sensor(sensor::Reply),
    Spot(spot::Reply),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Probe {
    /// `peak` is the highest value of a 16-bit image, and 0 for any other.
    Image {
        peak: u16,
        digest: u64,
    },
    /// The player's time of every frame, in order.
    Video {
        times: Vec<f64>,
        is_cut_short: bool,
        digest: u64,
    },
    Archive {
        names: Vec<String>,
        skipped: Vec<Error>,
    },
    /// Its rows, or why it gives none.
    LabelTable(Result<Vec<LabelRow>>),
    Table {
        digest: u64,
    },
}

/// From a worker to the page: any number of events, then one answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Response {
    Event(Event),
    Answer(Result<Reply>),
}

/// Takes one frame of a stream in each interval.
pub struct Sampler {
    interval: f64,
    first: Option<f64>,
    due: f64,
}

impl Sampler {
    pub fn new(interval: f64) -> Self {
        Self { interval, first: None, due: 0.0 }
    }

    /// The seconds from the first frame, if the frame shown at `time` is taken.
    pub fn takes(&mut self, time: f64) -> Option<f64> {
        // Containers round their times; without slack a frame due on the second would be passed over.
        const SLACK: f64 = 1e-3;
        let time = Some(time - *self.first.get_or_insert(time)).filter(|time| time + SLACK >= self.due)?;
        self.due = (((time + SLACK) / self.interval).floor() + 1.0) * self.interval;
        Some(time)
    }
}

/// The frames that a sampling takes from a video whose frames are shown at `times`.
pub fn pick_frames(times: &[f64], interval: f64) -> Vec<FrameInfo> {
    let mut sampler = Sampler::new(interval);
    let take = |(number, &time)| Some(FrameInfo { time: sampler.takes(time)?, number, thumbnail_end: 0 });
    (0..).zip(times).filter_map(take).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_picked_once_across_gaps_and_from_a_late_start() {
        let times = [10.0, 10.4, 10.9996, 11.5, 15.2, 15.3, 16.0];
        let numbers: Vec<u32> = pick_frames(&times, 1.0).iter().map(|frame| frame.number).collect();
        assert_eq!(numbers, [0, 2, 4, 6]);
    }
}
