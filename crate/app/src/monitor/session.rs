//! The monitor's state, and everything that changes it. It never waits on a timer, which a hidden tab would throttle.

use std::rc::Rc;
use std::sync::Arc;

use emberlens_client::live::{Origin, Session};
use emberlens_client::{Control, NamedBlob, sentence, tr};
use emberlens_monitor::{AlarmManager, AlarmStatus, FrameRate, LogEvent, Trend};
use emberlens_protocol::live::{self, Fault, Finding, Output, Reading};
use emberlens_protocol::request::live::{CaptureForLabelling, ConfirmHealthy, SetArea, TakeSnapshot};
use emberlens_protocol::request::{OutputFile, Request};
use emberlens_protocol::spot::Rectangle;
use emberlens_protocol::{Crop, Error, Report};
use gloo::timers::callback::Interval;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use super::words;
use crate::project::{Local, Project};
use crate::storage::records::SnapshotRecord;

/// From `www/attention.ts`.
#[wasm_bindgen(js_namespace = emberlensAttention)]
extern "C" {
    fn sound(is_on: bool);
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;
}

fn now() -> f64 {
    milliseconds() / 1000.0
}

/// Lasts as long as the project is open.
#[derive(Clone, Copy)]
pub struct State {
    pub is_open: RwSignal<bool>,
    pub session: Local<Option<Rc<Session>>>,
    /// The report of the model that monitoring last started with. A newer model replaces it only at the next start.
    active_report: RwSignal<Option<Arc<Report>>>,
    watch: StoredValue<AlarmManager>,
    /// Whether the log's unacknowledged alarms have been put on show.
    has_read_log: StoredValue<bool>,
    pub reading: RwSignal<Option<Reading>>,
    pub outcome: RwSignal<Option<Result<Finding, Fault>>>,
    pub outstanding: RwSignal<Vec<AlarmStatus>>,
    pub trend: StoredValue<Trend>,
    pub pace: StoredValue<FrameRate>,
    /// The clock in whole seconds, for what is drawn once in each.
    pub second: RwSignal<f64>,
    /// The part of the feed that is the camera's picture.
    pub area: RwSignal<Crop>,
    pub is_marking: RwSignal<bool>,
    failure: RwSignal<Option<Error>>,
    /// Whether the title shows an alarm, and whether the siren sounds.
    is_alarming: StoredValue<[bool; 2]>,
}

impl Default for State {
    fn default() -> Self {
        on_cleanup(|| signal_alarm(false, false));
        Self {
            is_open: RwSignal::default(),
            session: RwSignal::new_local(None),
            active_report: RwSignal::default(),
            watch: StoredValue::default(),
            has_read_log: StoredValue::default(),
            reading: RwSignal::default(),
            outcome: RwSignal::default(),
            outstanding: RwSignal::default(),
            trend: StoredValue::default(),
            pace: StoredValue::default(),
            second: RwSignal::default(),
            area: RwSignal::new(Crop::WHOLE),
            is_marking: RwSignal::default(),
            failure: RwSignal::default(),
            is_alarming: StoredValue::default(),
        }
    }
}

/// The tab's title shows an alarm to someone who is looking at another.
fn signal_alarm(is_alarm: bool, has_sound: bool) {
    sound(has_sound);
    document().set_title(if is_alarm { tr!("⚠ Alarm · Emberlens") } else { "Emberlens" });
}

#[derive(Clone, Copy)]
pub struct Monitor {
    pub project: Project,
    state: State,
    /// The report of the model that is monitoring, or else of the one that would be started.
    pub report: Memo<Option<Arc<Report>>>,
}

impl std::ops::Deref for Monitor {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl Monitor {
    pub fn of(project: Project) -> Self {
        let state: State = project.local_state();
        if !std::mem::replace(&mut *state.has_read_log.write_value(), true) {
            let log = project.monitoring.log.read_untracked();
            state.watch.set_value(AlarmManager::after(log.entries().iter().map(|entry| &entry.event)));
            state.outstanding.set(state.watch.read_value().outstanding());
        }
        let report = Memo::new(move |_| {
            let is_needed = project.monitoring.task.is_busy() || !state.outstanding.read().is_empty();
            state.active_report.get().filter(|_| is_needed).or_else(|| project.report.get())
        });
        Self { project, state, report }
    }

    pub fn is_running(self) -> bool {
        self.project.monitoring.task.is_busy()
    }

    pub fn watches_shell(self) -> bool {
        self.report.read().as_ref().is_some_and(|report| matches!(report.live_output(), Some(Output::Shell { .. })))
    }

    pub fn classes(self) -> Vec<String> {
        self.report.read().as_deref().map(|report| report.frame_classes().to_vec()).unwrap_or_default()
    }

    pub fn problem(self) -> Option<String> {
        // The view covers the project's own notice, which tells of a clip that could not be added.
        self.failure.read().as_ref().map(sentence).or_else(|| self.project.notice.get().filter(|_| self.is_open.get()))
    }

    /// Shows an error's sentence, unless the user asked for the stop.
    pub fn show_error(self, error: Error) {
        if error != Error::Cancelled {
            self.failure.set(Some(error));
        }
    }

    pub fn start(self, origin: Origin) {
        let task = self.project.monitoring.task;
        task.cancel();
        self.project.spawn(task.run(tr!("Live monitor"), async move |control| {
            self.failure.set(None);
            let Err(ending) = self.run(origin, control).await;
            let had_begun = self.session.write().take().is_some();
            let is_expected = matches!(ending, Error::Cancelled | Error::Live(live::Error::FileEnded { .. }));
            if had_begun {
                let ended = self.watch.write_value().stop();
                ended.into_iter().for_each(|event| _ = self.project.log(event));
                if !is_expected {
                    self.watch.write_value().lose_picture();
                }
                self.project.log(if is_expected { LogEvent::Stopped } else { LogEvent::Failed(ending.clone()) });
            }
            self.show_error(ending);
            self.reading.set(None);
            self.is_marking.set(false);
            self.publish();
        }));
    }

    async fn run(self, origin: Origin, control: &Control) -> Result<std::convert::Infallible, Error> {
        let model = self.project.trained.get_untracked().ok_or(Error::NotAModel)?.value;
        let report = Arc::new(Report::clone(&model.report));
        let session = Rc::new(control.guard(Session::open(origin, model)).await?);
        let area = self.project.monitoring.rules.read_untracked().areas.get(&session.key()).copied();
        self.area.set(area.filter(Crop::is_inside).unwrap_or(Crop::WHOLE));
        self.watch.write_value().start(report.frame_classes().to_vec(), now());
        self.active_report.set(Some(report));
        self.trend.set_value(Trend::default());
        self.pace.set_value(FrameRate::default());
        self.session.set(Some(session.clone()));
        self.project.log(LogEvent::Started(session.name()));
        // Only for a worker that has fallen silent.
        let _watchdog = Interval::new(500, move || self.receive(None));
        let marked = self.project.recipe.read_untracked().spot.marks();
        let watching = session.watch(marked, self.area.get_untracked(), |reading| self.receive(reading));
        control.guard(async { Err(watching.await) }).await
    }

    pub fn stop(self) {
        self.project.monitoring.task.cancel();
    }

    fn receive(self, reading: Option<Reading>) {
        let (now, rules) = (now(), self.project.monitoring.rules.get_untracked());
        let outcome = reading.as_ref().map(|reading| reading.outcome.clone());
        if let Some(reading) = reading {
            self.pace.write_value().add(reading.arrived, now);
            reading.outcome.iter().for_each(|finding| self.trend.write_value().add(now, finding));
            self.reading.set(Some(reading));
        }
        let events = self.watch.write_value().advance(now, outcome, &rules);
        for event in events {
            let is_raised = matches!(event, LogEvent::Raised(_));
            let number = self.project.log(event);
            if is_raised {
                self.take_snapshot(number);
            }
        }
        self.second.maybe_update(|second| std::mem::replace(second, now.floor()) != now.floor());
        self.publish();
    }

    /// Updates the signals, the sound and the title from the alarm state.
    pub fn publish(self) {
        let watch = self.watch.read_value();
        let outstanding = watch.outstanding();
        let is_alarm = outstanding.iter().any(|alarm| !alarm.is_acknowledged);
        let alarming = [is_alarm, is_alarm && self.project.monitoring.rules.read_untracked().sound];
        if std::mem::replace(&mut *self.is_alarming.write_value(), alarming) != alarming {
            signal_alarm(alarming[0], alarming[1]);
        }
        self.outcome.set(watch.outcome().cloned());
        if *self.outstanding.read_untracked() != outstanding {
            self.outstanding.set(outstanding);
        }
    }

    pub fn acknowledge(self) {
        let events = self.watch.write_value().acknowledge();
        events.into_iter().for_each(|event| _ = self.project.log(event));
        // All that can be active without a session is the alarm for having lost it.
        if self.session.read_untracked().is_none() {
            self.watch.write_value().stop();
        }
        self.publish();
    }

    fn ask<R: Request + 'static>(self, request: R, then: impl FnOnce(Result<R::Reply, Error>) + 'static) {
        if let Some(answer) = self.session.get_untracked().map(|session| session.ask(request)) {
            self.project.spawn(async move { then(answer.await) });
        }
    }

    fn take_snapshot(self, number: u32) {
        let Some(reading) = self.reading.get_untracked() else { return };
        let area = Rectangle::of_crop(self.area.get_untracked(), reading.size);
        let boxes = match reading.outcome {
            Ok(Finding::Shell(shell)) => shell.spots.iter().map(|spot| spot.bounds).collect(),
            _ => reading.doubted,
        };
        self.ask(TakeSnapshot, move |jpeg| {
            jpeg.into_iter().for_each(|OutputFile(jpeg)| {
                self.project.attach_snapshot(number, SnapshotRecord { jpeg, area, boxes: boxes.clone() });
            });
        });
    }

    pub fn set_area(self, area: Crop) {
        self.area.set(area);
        if let Some(feed) = self.session.get_untracked().map(|session| session.key()) {
            self.project.change_rules(|rules| {
                _ = if area == Crop::WHOLE { rules.areas.remove(&feed) } else { rules.areas.insert(feed, area) };
            });
        }
        self.ask(SetArea(area), drop);
    }

    pub fn confirm_healthy(self) {
        self.project.log(LogEvent::ConfirmedHealthy);
        self.ask(ConfirmHealthy, drop);
        let is_about_the_picture = |alarm: &AlarmStatus| matches!(alarm.cause, emberlens_monitor::Cause::Unreliable(_));
        if self.outstanding.read_untracked().iter().all(is_about_the_picture) {
            self.acknowledge();
        }
    }

    /// Adds the present frame, or a shell's last seconds, to the project.
    pub fn send_present(self) {
        let (time, extension) = (js_sys::Date::now(), if untrack(|| self.watches_shell()) { "webm" } else { "png" });
        let Some(material) = self.session.get_untracked().map(|session| session.ask(CaptureForLabelling)) else {
            return;
        };
        self.project.spawn(self.project.file_task.run(tr!("Sending for labelling"), async move |control| {
            match control.guard(material).await {
                Ok(OutputFile(blob)) => self.send(blob, time, extension),
                Err(error) => self.show_error(error),
            }
        }));
    }

    pub fn send(self, blob: Blob, time: f64, extension: &str) {
        let name = format!("live-{}.{extension}", words::file_time(time));
        self.project.log(LogEvent::Sent(name.clone()));
        self.project.add_files(vec![NamedBlob { name, blob }]);
    }
}
