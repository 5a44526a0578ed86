//! The frames that a model was tested on, which the project's own are not once the interval or the crop has changed.

use std::cell::RefCell;
use std::collections::HashSet;

use emberlens_client::{self as client, ImportEvent, Source};
use emberlens_protocol::{FrameRef, flame};
use futures::FutureExt;
use leptos::prelude::*;

use crate::project::{FrameIndex, Library, Project};
use crate::studies::flame_state::state;
use crate::widgets::{Computed, computed};

/// Seconds by which a time may differ after it has been written to a model file and read back.
const TIME_TOLERANCE: f64 = 1e-6;

/// Samples the files with mistakes again as the model saw them, where the project has since sampled them otherwise.
pub fn sample_again(project: Project, report: &flame::Report) -> Computed<()> {
    let (sampling, tested) = (report.sampling, state(project).tested);
    let wrong: HashSet<String> = report.mistakes.iter().map(|mistake| mistake.frame.source.clone()).collect();
    computed(move |control| {
        let library = project.library.read();
        let is_behind = |source: &Source| client::needs_resampling(&source.info, &sampling);
        let is_held =
            |held: &Source| library.by_name(&held.info.name).is_some_and(|own| own.info.digest == held.info.digest);
        tested.write().retain(|held| is_held(held) && !is_behind(held));
        let is_wanted = |source: &&Source| {
            is_behind(source)
                && wrong.contains(&source.info.name)
                && tested.read_untracked().by_name(&source.info.name).is_none()
        };
        let wanted = Vec::from_iter(library.sources().iter().filter(is_wanted).cloned());
        let work = async move {
            let arrived = RefCell::new(Vec::new());
            let receive = |event| {
                if let ImportEvent::Source(source) = event {
                    arrived.borrow_mut().push(source);
                }
            };
            client::resample(wanted, sampling, &control, receive).await?;
            tested.try_update(|tested| arrived.take().into_iter().for_each(|source| drop(tested.add(source))));
            Ok(())
        };
        work.boxed_local()
    })
}

/// Finds exactly that frame, and never a neighbour of it.
pub fn with_frame<T>(
    project: Project,
    frame: &FrameRef,
    read: impl Fn(&Library, FrameIndex) -> Option<T>,
) -> Option<T> {
    [state(project).tested, project.library].into_iter().find_map(|library| {
        let library = library.read();
        let at = library.frame_at(&frame.source, frame.time + TIME_TOLERANCE)?;
        let found = library.source_of(at)?.info.frames[at.frame].time;
        read(&library, Some(at).filter(|_| (found - frame.time).abs() <= TIME_TOLERANCE)?)
    })
}
