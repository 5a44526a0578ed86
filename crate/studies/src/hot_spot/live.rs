//! Runs a model on live frames, without storing them.

use emberlens_data::frame::Frame;
use emberlens_data::shell::{Geometry, Preprocessor, Step};
use emberlens_monitor::PictureCheck;
use emberlens_neural::ComputeDevice;
use emberlens_protocol::Crop;
use emberlens_protocol::live::{Fault, Finding, Shell};
use emberlens_protocol::spot::{CELL, FrameVerdict, Rectangle, Settings, State, Variant};

use super::Model;
use super::detector::Detector;
use super::preset::preprocessing;
use crate::Host;
use crate::live::{Judging, LiveModel};

/// All that depends on the feed's size and the watched part.
struct Session {
    geometry: Geometry,
    preprocessor: Preprocessor,
    detector: Detector,
    is_familiar: bool,
}

pub struct LiveDetector {
    model: Model,
    session: Option<Session>,
}

impl LiveDetector {
    pub fn new(model: Model) -> Self {
        Self { model, session: None }
    }

    /// A hot spot is reported even in an unfamiliar view. Only the absence of one needs a view that is known.
    async fn judge(
        &mut self,
        device: &ComputeDevice,
        time: f64,
        frame: &Frame,
        guard: &mut PictureCheck,
    ) -> Result<Finding, Fault> {
        let Session { geometry, preprocessor, detector, is_familiar } =
            self.session.as_mut().expect("it has been started");
        let rgb = geometry.reduce(frame);
        guard.check(time, &rgb)?;
        let step = preprocessor.push(time, &rgb);
        if matches!(&step, Step::Ready(prepared) if prepared.is_first) {
            *is_familiar = preprocessor.knows_view();
        }
        let FrameVerdict { state, score, spots, heat, .. } =
            detector.detect(device, time, step, preprocessor.reference()).await;
        match state {
            State::Reference => Err(Fault::Reference),
            State::Unsettled => Err(Fault::Unsettled),
            State::Doubtful => Err(Fault::Doubtful),
            State::Normal if !*is_familiar => Err(Fault::Unfamiliar),
            State::Normal | State::HotSpot => {
                let cells = geometry.size.map(|side| (side / CELL) as u32);
                Ok(Finding::Shell(Shell { alarm: state == State::HotSpot, score, spots, heat, cells }))
            }
        }
    }
}

impl LiveModel for LiveDetector {
    fn crop(&self) -> Crop {
        self.model.report.recipe.spot.shell()
    }

    fn start(&mut self, size: [u32; 2], shell: Crop) {
        let recipe = &self.model.report.recipe;
        let geometry = Geometry::of_size(size, &Settings { shell: Some(shell), ..recipe.spot });
        let method = preprocessing(recipe, Variant::Crnn);
        let preprocessor = Preprocessor::new(method, geometry.size, &[], self.model.references.clone());
        self.session = Some(Session {
            geometry,
            preprocessor,
            detector: Detector::new(&self.model, geometry),
            is_familiar: false,
        });
    }

    fn confirm_healthy(&mut self) {
        self.session.iter_mut().for_each(|session| session.preprocessor.confirm_healthy());
    }

    fn doubted(&self) -> Vec<Rectangle> {
        let placed = |session: &Session| {
            Some(
                session
                    .preprocessor
                    .reference()?
                    .doubted
                    .iter()
                    .map(|&patch| session.geometry.to_video(patch))
                    .collect(),
            )
        };
        self.session.as_ref().and_then(placed).unwrap_or_default()
    }

    fn read<'a>(
        &'a mut self,
        host: &'a dyn Host,
        time: f64,
        frame: &'a Frame,
        check: &'a mut PictureCheck,
    ) -> Judging<'a> {
        Box::pin(self.judge(host.device(), time, frame, check))
    }
}
