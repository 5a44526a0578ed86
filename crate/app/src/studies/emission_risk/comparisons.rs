//! Whether virtual rows helped, and the paper's comparisons.

use emberlens_client::emission_risk::sentences::{holdout, strategy, virtual_verdict};
use emberlens_client::tr;
use emberlens_protocol::risk::{Comparison, ImbalanceStrategy, Report, Trial};
use emberlens_protocol::{Findings, Goal};
use leptos::prelude::*;

use crate::project::Project;
use crate::steps::comparison;
use crate::text::fine_percent as percent;
use crate::widgets::{self, Axis, Layer, Plot, Scale, Shape, figures, plot};

pub fn trials_card(report: &Report) -> AnyView {
    let verdict = virtual_verdict(&report.trials).unwrap_or(tr!("No virtual rows were tried.").into());
    widgets::card(tr!("Did virtual rows help?"), verdict, table(&report.trials, Some(report.applied_strategy())))
}

fn table(trials: &[Trial], used: Option<ImbalanceStrategy>) -> AnyView {
    let row = |trial: &Trial| {
        let gain = format!("{:+.1} ± {:.1}", 100.0 * trial.gain, 100.0 * trial.gain_half_width());
        vec![
            format!("{}{}", strategy(trial.strategy), if used == Some(trial.strategy) { tr!(" (used)") } else { "" }),
            format!("{} ± {:.1}", percent(trial.accuracy), 100.0 * trial.deviation),
            percent(trial.balanced_accuracy),
            if trial.strategy == ImbalanceStrategy::RealOnly { "–".into() } else { gain },
            trial.highest_recall.map_or("–".into(), percent),
        ]
    };
    let headings = [
        tr!("Trained on"),
        tr!("Accuracy ± deviation of repeats"),
        tr!("Balanced accuracy"),
        tr!("Gain, with its 90% interval"),
        tr!("Recall of the level warned of"),
    ];
    figures(tr!("Did virtual rows help?"), &headings, trials.iter().map(row).collect())
}

pub fn card(project: Project) -> AnyView {
    let shown = |findings| if let Findings::EmissionRisk(found) = findings { results(&found) } else { ().into_any() };
    let explanation =
        tr!("Real, virtual and mixed rows, in proportion and balanced, beside SMOTE and class weights; then the \
                       number of virtual rows and the GAN's settings. Unlike in the paper, only real rows are tested.");
    let words = [tr!("The paper's comparisons"), explanation, tr!("Run the paper's comparisons")];
    comparison(project, Goal::Compare, words, shown)
}

fn results(found: &Comparison) -> AnyView {
    let all = || [&found.amounts, &found.batches, &found.learning_rates].into_iter().flatten().map(|point| &point.1);
    let chart = |title: &str, axis: &str, series: &[(f64, Trial)]| {
        let line =
            |height: &dyn Fn(&Trial) -> f64| series.iter().map(|(at, trial)| (*at, 100.0 * height(trial))).collect();
        let plain = found.strategies.first().map_or(0.0, |trial| trial.accuracy);
        plot(Plot {
            title: title.into(),
            x_axis: Axis::new(axis, Scale::Log),
            y_axis: Axis::new(tr!("Accuracy (%)"), Scale::Linear).spanning(all().map(|trial| 100.0 * trial.accuracy)),
            layers: vec![
                Layer::new(
                    tr!("Real and virtual"),
                    "var(--accent)",
                    Shape::LineWithMarkers,
                    line(&|trial| trial.accuracy),
                ),
                Layer::new(tr!("Real rows only"), "var(--muted)", Shape::Dashes, line(&|_| plain)),
            ],
            size: (370.0, 210.0),
        })
    };
    view! {
        <p>{virtual_verdict(&found.strategies)} " " <span class="hint">{holdout(&found.holdout)}</span></p>
        {table(&found.strategies, None)}
        <div class="thirds">
            {chart(tr!("Number of virtual rows"), tr!("Multiple of the usual number"), &found.amounts)}
            {chart(tr!("Batch size"), tr!("Rows in a batch"), &found.batches)}
            {chart(tr!("Learning rate"), tr!("Learning rate"), &found.learning_rates)}
        </div>
    }
    .into_any()
}
