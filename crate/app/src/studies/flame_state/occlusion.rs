//! Where in the picture the model looked, drawn over a frame on demand.

use emberlens_client::{self as client, Model, Source, sentence, tr};
use futures::FutureExt;
use futures::channel::oneshot;
use gloo::timers::callback::Timeout;
use leptos::prelude::*;

use crate::widgets::{check_box, computed, maybe};

/// Debounces requests, so that moving the pointer along a timeline starts no work.
const DEBOUNCE_MILLISECONDS: u32 = 100;

/// A frame, and the class that a model gave it.
pub struct ClassifiedFrame {
    pub model: Model,
    pub source: Source,
    pub frame: usize,
    pub class: u32,
}

pub struct HeatMap {
    /// The switch, and what the picture then shows.
    pub control: AnyView,
    /// For the frame's viewer.
    pub overlay: AnyView,
}

/// `meaning` says what a drawn map shows.
pub fn heat_map(meaning: &'static str, classified: impl Fn() -> Option<ClassifiedFrame> + 'static) -> HeatMap {
    let is_on = RwSignal::new(false);
    let heat = computed(move |control| {
        // Under another crop, the kept frame is not what the model would see.
        let fits = |ClassifiedFrame { model, source, .. }: &ClassifiedFrame| {
            model.report.flame_state().is_some_and(|report| report.sampling.crop == source.info.sampling.crop)
        };
        let classified = is_on.get().then(&classified).flatten().filter(fits);
        let work = async move {
            let Some(ClassifiedFrame { model, source, frame, class }) = classified else { return Ok(Vec::new()) };
            let (ring, rested) = oneshot::channel();
            let _timer = Timeout::new(DEBOUNCE_MILLISECONDS, || _ = ring.send(()));
            _ = rested.await;
            client::flame_state::occlusion_map(&model, &source, frame, class, &control).await
        };
        work.boxed_local()
    });
    let status = move || match heat.outcome.get().filter(|_| !heat.is_busy.get()) {
        _ if !is_on.get() => String::new(),
        None => tr!("Covering each patch in turn…").into(),
        Some(Err(error)) => sentence(&error),
        Some(Ok(patches)) if patches.is_empty() => {
            tr!("This needs the frame, with the crop that the model was trained on.").into()
        }
        Some(Ok(patches)) if patches.iter().all(|&patch| patch < 0.5) => {
            tr!("No single patch matters much here.").into()
        }
        Some(Ok(_)) => meaning.into(),
    };
    let control = view! {
        <div class="heat-control">
            {check_box(tr!("Show where the model looked"), move || is_on.get(), move |on| is_on.set(on))}
            <p class="hint" role="status">{status}</p>
        </div>
    };
    let patches = move || heat.get().filter(|patches| !heat.is_busy.get() && !patches.is_empty());
    HeatMap { control: control.into_any(), overlay: maybe(patches, |patches| overlay(&patches)) }
}

fn overlay(patches: &[f32]) -> AnyView {
    // Squared, so that the many faint patches recede.
    let cells = patches
        .iter()
        .map(|patch| patch * patch)
        .map(|strength| view! { <i style:opacity=format!("{strength:.2}")></i> });
    view! {
        <div class="looked" role="img" aria-label=tr!("Where the model looked") style=("--side", patches.len().isqrt().to_string())>
            {cells.collect_view()}
        </div>
    }
    .into_any()
}
