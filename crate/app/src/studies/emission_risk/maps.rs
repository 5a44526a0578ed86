//! Real and virtual rows, side by side for reviewers.

use std::sync::Arc;

use emberlens_client::tr;
use emberlens_protocol::risk::{Overlay, Point, Report, Screening};
use leptos::prelude::*;

use crate::widgets::{Axis, Layer, Legend, Plot, Scale, Shape, button_when, keyed, plot};

const OVERLAYS_PER_PAGE: usize = 8;

pub fn maps(report: &Report, screening: &Screening) -> AnyView {
    let legend = Legend::of_levels(&report.levels.classes);
    let each = |layer: &dyn Fn(Vec<&Point>, bool, String) -> Layer| {
        let groups =
            [false, true].into_iter().flat_map(|real| (0..report.levels.classes.len()).map(move |class| (real, class)));
        let layers = groups.map(|(real, class)| {
            let points = screening.points.iter().filter(|point| (point.real, point.class as usize) == (real, class));
            let name = format!("{}, {}", legend.name(class), if real { tr!("Real") } else { tr!("Virtual") });
            Layer { name, ..layer(points.collect(), real, legend.colour(class)) }
        });
        layers.collect::<Vec<_>>()
    };
    let key = |shapes: [Shape; 2]| {
        [tr!("Real"), tr!("Virtual")]
            .into_iter()
            .zip(shapes)
            .map(|(name, shape)| Layer::new(name, "var(--text)", shape, Vec::new()))
    };
    let map = |title: &str, axes: [&str; 2], position: fn(&Point) -> [f32; 2]| {
        let mut layers = each(&|points, real, colour| {
            let points = points.into_iter().map(|point| (position(point)[0].into(), position(point)[1].into()));
            Layer::new("", colour, if real { Shape::Dots } else { Shape::Crosses }, points.collect())
        });
        layers.extend(key([Shape::Dots, Shape::Crosses]));
        let [x_axis, y_axis] = axes.map(|title| Axis::new(title, Scale::Linear));
        plot(Plot { title: title.into(), x_axis, y_axis, layers, size: (370.0, 300.0) })
    };
    let along = screening.points.iter().map(|point| f64::from(point.pca[0]));
    let (low, high) = along.fold((0.0, 1e-9), |(low, high), value| (value.min(low), value.max(high)));
    let mut densities = each(&|points, real, colour| {
        let values: Vec<f64> = points.iter().map(|point| point.pca[0].into()).collect();
        Layer::new("", colour, if real { Shape::Line } else { Shape::Dashes }, density(&values, low, high))
    });
    densities.extend(key([Shape::Line, Shape::Dashes]));
    let densities = Plot {
        title: tr!("Densities of each level").into(),
        x_axis: Axis::new(tr!("First principal component"), Scale::Linear),
        y_axis: Axis::new(tr!("Density"), Scale::Linear),
        layers: densities,
        size: (370.0, 300.0),
    };
    view! {
        <div class="row roomy">{(0..report.levels.classes.len()).map(|class| legend.chip(class)).collect_view()}</div>
        <div class="thirds">
            {map("PCA", [tr!("First principal component"), tr!("Second")], |point| point.pca)}
            {map("t-SNE", [tr!("First dimension"), tr!("Second")], |point| point.tsne)}
            {plot(densities)}
        </div>
    }
    .into_any()
}

/// A Gaussian kernel estimate. Real and virtual rows get one width, so that fewer rows do not look more spread out.
fn density(values: &[f64], low: f64, high: f64) -> Vec<(f64, f64)> {
    const POINTS: u32 = 60;
    let width = (high - low) / 20.0;
    let height = |at: f64| values.iter().map(|value| (-0.5 * ((at - value) / width).powi(2)).exp()).sum::<f64>();
    let places = (0..=POINTS).map(|point| low + (high - low) * f64::from(point) / f64::from(POINTS));
    places.map(|at| (at, height(at) / (values.len() as f64 * width * std::f64::consts::TAU.sqrt()))).collect()
}

/// The inputs that matter most come first.
pub fn overlays(report: Arc<Report>) -> AnyView {
    let mut all = report.screening.as_ref().map(|screening| screening.overlays.clone()).unwrap_or_default();
    let importance = |overlay: &Overlay| report.importance.get(overlay.input as usize).copied().unwrap_or_default();
    all.sort_by(|first, second| importance(second).total_cmp(&importance(first)));
    let (count, first) = (all.len(), RwSignal::new(0));
    let page = move |first: usize| {
        let charts = all.iter().skip(first).take(OVERLAYS_PER_PAGE).map(|overlay| {
            let edge = |bin: usize| overlay.low + (overlay.high - overlay.low) * bin as f64 / overlay.real.len() as f64;
            let percents = |shares: &[f32]| shares.iter().map(|&share| 100.0 * f64::from(share)).collect::<Vec<_>>();
            plot(Plot {
                title: String::new(),
                x_axis: Axis::new(
                    report.inputs.get(overlay.input as usize).cloned().unwrap_or_default(),
                    Scale::Linear,
                ),
                y_axis: Axis::new(tr!("Rows (%)"), Scale::Linear),
                layers: vec![
                    Layer::steps(tr!("Real"), "var(--muted)", Shape::Area, &percents(&overlay.real), edge).unlisted(),
                    Layer::steps(tr!("Virtual"), "var(--accent)", Shape::Line, &percents(&overlay.generated), edge)
                        .unlisted(),
                ],
                size: (280.0, 150.0),
            })
        });
        view! { <div class="quarters">{charts.collect_view()}</div> }.into_any()
    };
    let position = move || tr!("{} to {} of {count}", first.get() + 1, count.min(first.get() + OVERLAYS_PER_PAGE));
    view! {
        <div class="toolbar">
            <h3>{tr!("Column by column")}</h3>
            <span class="hint spread">{tr!("Real rows in grey, virtual rows as a line. The most important inputs come first.")}</span>
            <span class="hint">{position}</span>
            {button_when("quiet", tr!("Previous"), move || first.get() != 0, move || *first.write() -= OVERLAYS_PER_PAGE)}
            {button_when("quiet", tr!("Next"), move || first.get() + OVERLAYS_PER_PAGE < count, move || *first.write() += OVERLAYS_PER_PAGE)}
        </div>
        {keyed(move || first.get(), page)}
    }
    .into_any()
}
