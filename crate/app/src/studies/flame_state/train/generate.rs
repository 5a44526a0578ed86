//! The GANs of a run as they learn: samples, losses and FID.

use emberlens_client::tr;
use emberlens_protocol::flame::GanId;

use leptos::prelude::*;

use crate::studies::flame_state::names;
use crate::studies::flame_state::run_trace::RunTrace;
use crate::text;
use crate::widgets::{Chart, Series, changing_image, chart, keyed, redraw, segments, show};

/// One GAN at a time: the latest to start, until the user picks one.
pub fn gans(run_trace: RunTrace) -> AnyView {
    show(move || !run_trace.gans.signal.read().is_empty(), move || some_gans(run_trace))
}

fn name(run_trace: RunTrace, id: GanId) -> String {
    let class = id.class.and_then(|class| run_trace.prepared.read().as_ref()?.0.get(class as usize).cloned());
    format!("{}, {}", names::gan(id.kind), class.as_deref().unwrap_or(tr!("every class")))
}

fn some_gans(run_trace: RunTrace) -> AnyView {
    let gans = run_trace.gans.signal;
    let picked = RwSignal::new(None::<usize>);
    let shown = Memo::new(move |_| picked.get().unwrap_or(gans.read().len().saturating_sub(1)));
    let names = move || gans.read().iter().map(|trace| name(run_trace, trace.id)).enumerate().collect::<Vec<_>>();
    let tabs = move |names| segments("GAN", names, shown.into(), move |index| picked.set(Some(index)));
    let sample_count = move || gans.read().get(shown.get()).map_or(0, |trace| trace.samples.len());
    let samples = move |count: usize| {
        let sample = |index| Signal::derive(move || gans.read().get(shown.get())?.samples.get(index).cloned());
        (0..count).map(|index| changing_image(sample(index), tr!("A generated image"))).collect::<Vec<_>>().into_any()
    };
    let charts = move || {
        let gans = gans.read();
        let Some(trace) = gans.get(shown.get()) else { return ().into_any() };
        let losses = vec![
            Series::new(tr!("Generator"), &trace.generator),
            Series::new(tr!("Discriminator"), &trace.discriminator),
        ];
        let losses = chart(Chart {
            title: tr!("Losses"),
            measure: tr!("Loss"),
            steps: trace.steps,
            series: losses,
            level: None,
        });
        let fid = trace.floor.map(|floor| {
            chart(Chart {
                title: tr!("Distance from real frames; lower is closer"),
                measure: "FID",
                steps: trace.steps,
                series: vec![Series::new(tr!("Generated"), &trace.fid)],
                level: Some((tr!("Floor, real against real"), floor)),
            })
        });
        (losses, fid).into_any()
    };
    let step = move || {
        let gans = gans.read();
        let trace = gans.get(shown.get())?;
        Some(tr!("Generated, step {} of {}", text::number(trace.step as usize), text::number(trace.steps as usize)))
    };
    view! {
        {keyed(names, tabs)}
        <div class="gan">
            <figure>
                <figcaption>{step}</figcaption>
                <div class="samples">{keyed(sample_count, samples)}</div>
            </figure>
            {redraw(charts)}
        </div>
    }
    .into_any()
}
