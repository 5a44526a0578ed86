//! What a run leaves, and what it makes of new files.

use std::rc::Rc;

use emberlens_onnx::Graph;
use emberlens_protocol::sensor::{self, Assessment, Axis, Estimate, Evidence, Report};
use emberlens_protocol::spot;
use emberlens_protocol::{Error, Note, Result, SourceInfo, StudyId, TrainedModel};
use emberlens_tables::{Schema, Table, align};
use serde::{Deserialize, Serialize};

use super::assemble::part_tables;
use super::captures::gather;
use super::clock::{Clock, Timeline};
use super::dataset::first_fault;
use super::drift::drifts;
use super::frames::Frames;
use super::predictor::Predictor;
use super::samples::{Log, Samples, readings};
use crate::StudyModel;
use crate::evaluation::regression::{Prediction, score};
use crate::health::Purpose;
use crate::live::Familiarity;
use crate::live::{LiveModel, OnSamples};
use crate::model_file::{self, ModelFile};
use crate::{Host, Material};

/// New readings are scored with each of this many stretches as one draw.
const STRETCHES: usize = 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    pub report: Report,
    pub(super) predictor: Predictor,
    /// Seconds over which frames are averaged.
    pub(crate) context: f64,
    /// Of a model that reads one camera. It has a part of its own in the file.
    #[serde(skip)]
    pub(crate) familiarity: Option<Familiarity>,
    /// Seconds over which a log is averaged for a laboratory's result.
    pub(super) window: Option<f64>,
    #[serde(default)]
    pub(super) schema: Schema,
    /// What takes the camera's dates to the log's.
    pub(super) clock_error: f64,
}

/// New samples, each with its place on an axis and its reading, or NaN.
struct Batch {
    samples: Samples,
    axis: Axis,
    places: Vec<f64>,
    measured: Vec<f64>,
}

impl StudyModel for Model {
    const STUDY: StudyId = StudyId::SoftSensor;

    fn from_file(file: &ModelFile) -> Result<Self> {
        let mut model = Self { familiarity: Familiarity::read(file)?, ..file.description()? };
        let sensor::Trace { places, measured, predicted, half_width, .. } = &model.report.trace;
        let is_whole = [measured.len(), predicted.len(), half_width.len()] == [places.len(); 3];
        if !is_whole || !model.predictor.is_sound(model.report.bands.len()) {
            return Err(Error::DamagedModel);
        }
        model.predictor.add_missing_checks(&model.report);
        let has_inputs = model.predictor.inputs() == model.report.inputs;
        if has_inputs && model.predictor.has_sound_checks() { Ok(model) } else { Err(Error::DamagedModel) }
    }

    fn into_trained(self) -> TrainedModel {
        let file = model_file::write(Self::STUDY, &self, self.familiarity.iter().map(Familiarity::part));
        TrainedModel { report: self.report.into(), file }
    }

    fn into_report(self) -> emberlens_protocol::Report {
        self.report.into()
    }

    fn export<'g>(&'g self, graph: &'g Graph, mobilenet: &[u8]) -> Result<()> {
        self.onnx(graph, mobilenet)
    }

    fn into_live(mut self, _: spot::Settings) -> Result<Box<dyn LiveModel>> {
        let sampling = self.report.sampling.filter(|_| self.reads_one_camera());
        let (familiarity, context) = (self.familiarity.take(), self.context);
        OnSamples::boxed(self, familiarity, sampling, context)
    }
}

impl Model {
    fn log(&self, table: Table, rows: Vec<usize>) -> Log {
        Log::new(Rc::new(table), rows, self.predictor.checks.as_ref().and_then(|checks| checks.step))
    }

    /// What to say of the correction to a reference oxygen level, given the new tables.
    fn oxygen_notes(&self, tables: &[Table]) -> Vec<Note> {
        let Some(oxygen) = &self.report.recipe.sensor.oxygen else { return Vec::new() };
        let lacks_oxygen =
            |table: &Table| table.find(&self.report.target).is_some() && table.find(&oxygen.column).is_none();
        let unscored =
            tables.iter().any(lacks_oxygen).then(|| sensor::Note::NoOxygenColumn { column: oxygen.column.clone() });
        [sensor::Note::Corrected { reference: oxygen.reference }]
            .into_iter()
            .chain(unscored)
            .map(Note::Sensor)
            .collect()
    }

    /// Each row's reading, corrected as in training; NaN where the table has none.
    fn readings_in(&self, table: &Table) -> Vec<f64> {
        let found = readings(table, &self.report.target, self.report.recipe.sensor.oxygen.as_ref());
        found.map_or_else(|_| vec![f64::NAN; table.rows()], |found| found.0)
    }

    fn of_table(&self, table: Table) -> Batch {
        let (measured, rows) = (self.readings_in(&table), (0..table.rows()).collect());
        let log = self.log(table, rows);
        let (axis, places) = log.places();
        Batch { samples: Samples { log: Some(log), images: None }, axis, places, measured }
    }

    /// With the table's inputs too, if every frame has a row.
    fn of_pictures(
        &self,
        images: Frames,
        listing: Option<Table>,
        logs: Vec<Table>,
        start: Option<f64>,
    ) -> Result<Batch> {
        let count = images.list.len();
        let (mut axis, mut places) = (Axis::Sample, Vec::from_iter((1..=count).map(|number| number as f64)));
        let (mut measured, mut log) = (vec![f64::NAN; count], None);
        let clock = Clock::of(&images, listing.as_ref()).ok().filter(|clock| clock.is_dated || start.is_some());
        if let Some(clock) = clock {
            let shift = start.map_or(self.clock_error, |start| start - clock.first());
            (axis, places) = (Axis::Time, clock.times.iter().map(|time| time + shift).collect());
        }
        if let Some(timing) = self.report.timing.filter(|_| axis == Axis::Time && !logs.is_empty()) {
            let table = align(logs, &self.report.inputs, self.window, &self.schema)?.remove(0);
            let values = self.readings_in(&table);
            if let Some(timeline) = Timeline::new(&table, 0..table.rows()) {
                let reading = |time: &f64| timeline.nearest(time + timing.delay).map_or(f64::NAN, |row| values[row]);
                measured = places.iter().map(reading).collect();
                let rows: Option<Vec<usize>> = places.iter().map(|&time| timeline.latest(time)).collect();
                log = rows.filter(|_| !self.report.inputs.is_empty()).map(|rows| self.log(table, rows));
            }
        } else if let Some(mut listing) = listing {
            let present =
                self.report.inputs.iter().chain([&self.report.target]).filter(|name| listing.find(name).is_some());
            let present = Vec::from_iter(present.cloned());
            self.schema.conform(&mut listing, &present)?;
            let values = self.readings_in(&listing);
            let rows = Vec::from_iter(images.list.iter().map(|&image| {
                let rows = images.captures[image.capture].rows_at(&listing, images.seconds(image));
                rows.iter().find(|&&row| values[row].is_finite()).or(rows.first()).copied()
            }));
            measured = rows.iter().map(|row| row.map_or(f64::NAN, |row| values[row])).collect();
            let inputs = &self.report.inputs;
            if self.report.timing.is_none()
                && !inputs.is_empty()
                && inputs.iter().all(|input| listing.find(input).is_some())
            {
                log = rows.into_iter().collect::<Option<_>>().map(|rows| self.log(listing, rows));
            }
        }
        Ok(Batch { samples: Samples { log, images: Some(images.into()) }, axis, places, measured })
    }

    /// Files are numbered with the sources first. `start` is the log's time at the first frame.
    pub async fn assess(
        &self,
        host: &dyn Host,
        sources: Vec<SourceInfo>,
        material: Material,
        start: Option<f64>,
    ) -> Result<Assessment> {
        let fullest = self.predictor.evidence_models[0].evidence;
        let names = sources.iter().map(|source| &source.name).chain(material.tables.iter().map(|table| &table.name));
        let mut assessment = Assessment { files: names.cloned().collect(), ..Assessment::default() };
        let (first_table, notes) = (sources.len(), &mut assessment.notes);
        notes.extend(self.oxygen_notes(&material.tables));
        let batches = if fullest != Evidence::Table && !sources.is_empty() {
            let (mut listings, logs) = part_tables(material.tables);
            listings.sort_by_key(|table| (table.find("band").is_some(), table.find(&self.report.target).is_some()));
            let listing = listings.pop();
            let captures = gather(&sources, listing.as_ref(), Some(&self.report.bands), notes)?;
            if let Some(fault) = first_fault(notes).filter(|_| captures.0.is_empty()) {
                return Err(Error::Sensor(fault));
            }
            vec![self.of_pictures(
                Frames::new(sources, material.samples, captures, self.context),
                listing,
                logs,
                start,
            )?]
        } else if fullest != Evidence::Images && !material.tables.is_empty() {
            let tables = align(material.tables, &self.report.inputs, self.window, &self.schema)?;
            tables.into_iter().map(|table| self.of_table(table)).collect()
        } else {
            return Err(Error::Sensor(sensor::Error::Needs(fullest)));
        };
        let mut predictions = Vec::new();
        for batch in batches {
            predictions.extend(self.add(host, batch, first_table, &mut assessment).await?);
        }
        assessment.estimates.sort_by_key(|estimate| (estimate.file, estimate.row));
        assessment.score = (predictions.len() >= STRETCHES).then(|| score(&predictions));
        let samples =
            assessment.estimates.iter().filter(|one| one.value.is_some() && !one.outside.is_empty()).count() as u32;
        assessment.notes.extend((samples > 0).then_some(Note::Sensor(sensor::Note::Outside { samples })));
        Ok(assessment)
    }

    async fn add(
        &self,
        host: &dyn Host,
        batch: Batch,
        first_table: usize,
        assessment: &mut Assessment,
    ) -> Result<Vec<Prediction>> {
        let (Batch { samples, axis, places, measured }, Self { predictor, report, .. }) = (batch, self);
        let evidence = match (&samples.images, &samples.log) {
            (Some(_), Some(_)) => Evidence::Both,
            (Some(_), None) => Evidence::Images,
            (None, _) => Evidence::Table,
        };
        let evidence_model = predictor
            .evidence_models
            .iter()
            .find(|evidence_model| evidence_model.evidence == evidence)
            .ok_or(Error::DamagedModel)?;
        let (all, log) = (Vec::from_iter(0..places.len()), samples.checked(predictor.table(), Purpose::Predicting)?);
        let reliability = predictor.judge(evidence_model, (&samples, log.as_ref()), &all);
        let answered =
            Vec::from_iter(all.iter().copied().filter(|&sample| reliability[sample].health.status.has_answer()));
        let (blend, past) = (std::slice::from_ref(&evidence_model.blend), log.as_ref().map(|log| &log.past));
        let predicted = predictor.predict(host, blend, (&samples, past), &answered).await.remove(0);
        let mut values = vec![None; all.len()];
        for (&sample, value) in answered.iter().zip(predicted) {
            let value = predictor.in_units(value);
            values[sample] =
                Some((value, evidence_model.interval.half_width(value, predictor.added_error(&reliability[sample]))));
        }

        for ((sample, mut outside), reliability) in
            predictor.outside(&samples, &all).into_iter().enumerate().zip(reliability)
        {
            let (value, health) = (values[sample], reliability.health);
            outside.extend(value.filter(|(value, _)| !predictor.target.holds(*value)).map(|_| report.target.clone()));
            let measured = Some(measured[sample]).filter(|reading| reading.is_finite());
            let estimate = Estimate { place: places[sample], value, health, measured, outside, ..Estimate::default() };
            if let Some(images) = &samples.images {
                let (image, capture) = (images.list[sample], &images.captures[images.list[sample].capture]);
                assessment.estimates.extend(capture.sources.iter().map(|&file| {
                    let (source, frame) = (&images.sources[file], images.sources[file].frames[image.frame]);
                    let sample = (!images.bands.is_empty()).then(|| capture.name.clone());
                    let frame = source.duration.map(|_| (frame.number, frame.time));
                    Estimate { file: file as u32, frame, sample, ..estimate.clone() }
                }));
            } else if let Some(log) = &samples.log {
                let (file, row) = log.table.origin(sample);
                assessment.estimates.push(Estimate {
                    file: (first_table + file) as u32,
                    row: Some(row as u32),
                    ..estimate
                });
            }
        }

        let is_short = |log: &Log| {
            log.rows_of(&answered)
                .into_iter()
                .filter(|&row| log.times.past_timesteps(row) < predictor.lags.horizon())
                .count()
        };
        let rows = samples.log.as_ref().map_or(0, is_short) as u32;
        let own_notes = [
            (evidence != predictor.evidence_models[0].evidence).then_some(sensor::Note::Only(evidence)),
            (rows > 0).then_some(sensor::Note::ShortHistory { rows }),
        ];
        assessment.notes.extend(own_notes.into_iter().flatten().map(Note::Sensor));
        let target = vec![(report.target.clone(), answered.iter().map(|&sample| measured[sample]).collect())];
        let levels = [samples.columns(&report.inputs, &answered), samples.brightness(&answered), target].concat();
        assessment.drift.extend(drifts(&predictor.gauges, &levels, &report.target));
        (assessment.axis, assessment.half_width) = (axis, evidence_model.interval.half_width);
        let prediction = |sample: usize| {
            let ((predicted, half_width), unit) = (values[sample]?, sample * STRETCHES / all.len());
            Some(Prediction {
                measured: measured[sample],
                predicted,
                baseline: predictor.target.mean,
                nearest_in_time: None,
                half_width,
                unit,
            })
        };
        Ok((0..all.len()).filter_map(prediction).filter(|one| one.measured.is_finite()).collect())
    }
}
