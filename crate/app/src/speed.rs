//! The speed test: what this computer can do on each path.

use emberlens_client::{Adapter, Control, default_workers, measure_speed, sentence, tr, webgpu_adapter};
use emberlens_protocol::{Backend, Result};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::text;
use crate::widgets::{button, button_when, keyed, show, waiting};

pub const ADDRESS: &str = "speed";
/// A default flame-state run on about 1,200 frames takes as long as this many of the measured steps.
const STEPS_PER_RUN: f64 = 4000.0;

#[derive(Clone, PartialEq)]
struct Row {
    path: String,
    step_seconds: Result<f64>,
}

#[derive(Clone, Copy)]
struct Test {
    rows: RwSignal<Vec<Row>>,
    is_running: RwSignal<bool>,
    control: StoredValue<Control, LocalStorage>,
}

impl Test {
    fn measure(self, paths: Vec<(String, Backend, u32)>) {
        self.is_running.set(true);
        self.rows.update(|rows| rows.retain(|row| paths.iter().all(|(path, ..)| *path != row.path)));
        let control = self.control.get_value();
        spawn_local(async move {
            for (path, backend, workers) in paths {
                let step_seconds = measure_speed(backend, workers, &control).await;
                self.rows.try_update(|rows| rows.push(Row { path, step_seconds }));
            }
            self.is_running.try_set(false);
        });
    }
}

fn paths(adapter: Option<Adapter>) -> Vec<(String, Backend, u32)> {
    let mut workers = vec![1, default_workers()];
    workers.dedup();
    let cpu = workers.into_iter().map(|workers| {
        (tr!("The processor, {}", text::count(workers as usize, tr!("core|cores"))), Backend::Cpu, workers)
    });
    cpu.chain(adapter.map(|adapter| (tr!("WebGPU {}", adapter.name), Backend::Webgpu, 1))).collect()
}

pub fn screen() -> AnyView {
    let test = Test {
        rows: RwSignal::default(),
        is_running: RwSignal::new(true),
        control: StoredValue::new_local(Control::default()),
    };
    on_cleanup(move || test.control.with_value(Control::cancel));
    let adapter = RwSignal::new(None::<Option<Adapter>>);
    let start = move || test.measure(paths(adapter.get_untracked().flatten().filter(|adapter| !adapter.software)));
    spawn_local(async move {
        if adapter.try_set(Some(webgpu_adapter().await)).is_none() {
            start();
        }
    });
    let about_webgpu = move |adapter| match adapter {
        Some(None) => {
            view! { <p class="hint">{tr!("This browser offers no WebGPU here, so training uses the processor.")}</p> }
                .into_any()
        }
        Some(Some(Adapter { software: true, .. })) => {
            let anyway = move || test.measure(vec![(tr!("WebGPU in software").into(), Backend::Webgpu, 1)]);
            view! {
                <p class="hint">
                    {tr!("The only WebGPU here is the processor imitating a GPU. It is far slower, and is never chosen for you.")}
                    {show(move || !test.is_running.get(), move || button("quiet", tr!("Test it anyway"), anyway))}
                </p>
            }
            .into_any()
        }
        _ => ().into_any(),
    };
    view! {
        <main>
            <div class="page home">
                <h1>{tr!("How fast is this computer?")}</h1>
                <p class="lead">
                    {tr!("Each path trains the flame classifier for a moment. Until you close this tab, training takes the \
                     fastest, and starts its estimate of the time left from these figures.")}
                </p>
                <section class="card" aria-label=tr!("Speeds")>
                    <table class="speeds">
                        <thead>
                            <tr>
                                <th>{tr!("Path")}</th>
                                <th>{tr!("A step on 32 frames")}</th>
                                <th>{tr!("Frames a second")}</th>
                                <th>{tr!("A default run, roughly")}</th>
                            </tr>
                        </thead>
                        <tbody>{keyed(move || test.rows.get(), |rows| rows.into_iter().map(row).collect_view().into_any())}</tbody>
                    </table>
                    {show(move || test.is_running.get(), || waiting(tr!("Measuring…")))}
                    {keyed(move || adapter.get(), about_webgpu)}
                </section>
                <div class="row">
                    {button_when("", tr!("Test again"), move || !test.is_running.get(), start)}
                    <a class="button quiet" href="#/">{tr!("Back")}</a>
                </div>
            </div>
        </main>
    }
    .into_any()
}

fn row(Row { path, step_seconds }: Row) -> AnyView {
    let figures = match step_seconds {
        Ok(seconds) => view! {
            <td>{text::measure(1000.0 * seconds)} " ms"</td>
            <td>{text::number((32.0 / seconds).round() as usize)}</td>
            <td>{text::duration(STEPS_PER_RUN * seconds)}</td>
        }
        .into_any(),
        Err(error) => view! { <td colspan="3">{sentence(&error)}</td> }.into_any(),
    };
    view! { <tr><th scope="row">{path}</th>{figures}</tr> }.into_any()
}
