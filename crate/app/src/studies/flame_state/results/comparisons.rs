//! The paper's two comparisons, run on the project's own frames.

use emberlens_client::tr;
use emberlens_protocol::flame::{Comparison, ComparisonCell, GeneratorScore};
use emberlens_protocol::{Findings, Goal};
use leptos::prelude::*;

use crate::project::Project;
use crate::steps::comparison;
use crate::studies::flame_state::names;
use crate::studies::flame_state::state;
use crate::studies::flame_state::train::generate;
use crate::widgets::{Bar, bars, image, may_show_pictures, on_screen, show, simulated_mark};
use crate::{browser, text};

pub fn comparisons(project: Project) -> AnyView {
    let first =
        tr!("The CNN alone with no, classic, generated and mixed augmentation, tested in time order and at random, \
                 repeated. It takes several times as long as training.");
    let second = tr!("Trains each kind on the same frames, and measures how close its images come to real ones.");
    let first = [tr!("The paper's comparison"), first, tr!("Run the paper's comparison")];
    let second = [tr!("DCGAN, plain GAN and LSGAN"), second, tr!("Compare the generators")];
    let shown = move |findings| match findings {
        Findings::Augmentations(comparison) => augmentations(comparison),
        Findings::Generators(scores) => generators(project, scores),
        _ => ().into_any(),
    };
    let generating = move || project.run.goal.get() == Some(Goal::CompareGenerators);
    let learning = move || view! { <div class="card">{generate::gans(state(project).comparing)}</div> }.into_any();
    (
        comparison(project, Goal::Compare, first, shown),
        comparison(project, Goal::CompareGenerators, second, shown),
        on_screen(|| show(generating, learning)),
    )
        .into_any()
}

fn augmentations(comparison: Comparison) -> AnyView {
    let bar = |cell: &ComparisonCell| {
        let interval = Some((cell.mean - cell.deviation, cell.mean + cell.deviation));
        let remark = format!("± {:.1}", 100.0 * cell.deviation);
        Bar { interval, remark, ..Bar::new(names::augment(cell.augment), cell.mean) }
    };
    let side = |random: bool, title: &'static str| {
        let cells: Vec<_> = comparison.cells.iter().filter(|cell| cell.random == random).collect();
        let (baseline, repeats) = cells.first().map(|cell| (cell.baseline, cell.accuracies.len()))?;
        let rows = cells.iter().copied().map(bar).chain([Bar::baseline(baseline)]).collect();
        let without = cells.iter().map(|cell| cell.without_generated).max().filter(|&repeats| repeats > 0);
        let without = without.map(|repeats| tr!(" In {repeats}, no generated batch passed, so the CNN saw none."));
        Some(view! {
            <div class="stack">
                <h3>{title} " " {comparison.simulated.then(simulated_mark)}</h3>
                {bars(tr!("Test frames judged right"), rows)}
                <p class="hint">{tr!("Mean and standard deviation of {}.", text::count(repeats, tr!("repeat|repeats")))} {without}</p>
            </div>
        })
    };
    let sides =
        [side(false, tr!("In time order")), side(true, tr!("At random (optimistic: neighbours are near-copies)"))];
    view! { <div class="columns">{sides}</div> }.into_any()
}

fn generators(project: Project, scores: Vec<GeneratorScore>) -> AnyView {
    let footnote = scores.first().map(|score| {
        tr!(
            "FID over the last fifth of training, on {} features, {} a side. Lower is closer; two sets of real frames \
             give {}.",
            names::features(score.features),
            text::count(score.count as usize, tr!("image|images")),
            text::measure(score.floor)
        )
    });
    let column = |score: GeneratorScore| {
        let samples = score.samples.iter().map(|sample| image(browser::png(sample), tr!("A generated image")));
        view! {
            <div class="stack">
                <h3>{names::gan(score.gan)} " " {project.is_simulated().then(simulated_mark)}</h3>
                <p>{tr!("FID: lowest {}, mean {}", text::measure(score.minimum), text::measure(score.mean))}</p>
                <div class="samples">{may_show_pictures().then(|| samples.collect_view())}</div>
            </div>
        }
    };
    view! {
        <div class="generators">{scores.into_iter().map(column).collect_view()}</div>
        <p class="hint">{footnote}</p>
    }
    .into_any()
}
