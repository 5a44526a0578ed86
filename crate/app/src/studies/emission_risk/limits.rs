//! The limits between levels, dragged on the concentration's histogram or typed.

use emberlens_client::tr;
use emberlens_protocol::risk::{LevelPreview, MOST_LEVELS};
use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent, PointerEvent};

use crate::browser;
use crate::project::Project;
use crate::widgets::{
    Axis, Computed, Layer, Plot, PlotArea, Scale, Shape, button_when, keyed, optional_number, plot_under,
};

const BINS: usize = 36;
/// The share of the axis that an arrow key moves a limit by.
const NUDGE: f64 = 0.01;
const WIDTH: f64 = 1140.0;

#[derive(Clone, Copy)]
struct Limits {
    project: Project,
    /// They move at once, and reach the recipe when a drag ends. Typed ones keep their fields, in whatever order, since
    /// sorting them while the user types from left to right would put other limits under the cursor.
    shown: RwSignal<Vec<f64>>,
}

impl Limits {
    fn get(self, index: usize) -> f64 {
        self.shown.read().get(index).copied().unwrap_or_default()
    }

    /// A limit never passes its neighbours.
    fn slide(self, index: usize, value: f64) {
        let mut shown = self.shown.write();
        let own = shown[index];
        let is_passed = |&other: &f64| other != own && (own.min(value)..=own.max(value)).contains(&other);
        if !shown.iter().any(is_passed) {
            shown[index] = value;
        }
    }

    fn keep(self, change: impl FnOnce(&mut Vec<f64>)) {
        let mut limits = self.shown.get_untracked();
        change(&mut limits);
        self.shown.set(limits.clone());
        self.project.recipe.write().risk.limits = Some(in_order(limits));
    }

    fn sort(self, change: impl FnOnce(&mut Vec<f64>)) {
        self.keep(|all| {
            *all = in_order(all.clone());
            change(all);
            all.sort_by(f64::total_cmp);
        });
    }
}

fn in_order(mut limits: Vec<f64>) -> Vec<f64> {
    limits.sort_by(f64::total_cmp);
    limits.dedup();
    limits
}

/// Rounds to the fewest decimals that distinguish `value` from `beside`.
fn rounded(value: f64, beside: f64) -> f64 {
    let decimals = (-(value - beside).abs().log10()).ceil().clamp(0.0, 12.0) as usize;
    format!("{value:.decimals$}").parse().unwrap_or(value)
}

pub fn editor(project: Project, plan: Computed<LevelPreview>, target: Memo<Option<String>>) -> AnyView {
    let planned = Memo::new(move |_| plan.get().map(|plan| plan.levels.limits.clone()).unwrap_or_default());
    let limits = Limits { project, shown: RwSignal::new(planned.get_untracked()) };
    Effect::new(move || {
        // A plan that is still on its way may be for limits that have been typed over since.
        let (planned, typed) = (planned.get(), project.recipe.read_untracked().risk.limits.clone());
        if typed.map_or(planned.clone(), in_order) != in_order(limits.shown.get_untracked()) {
            limits.shown.set(planned);
        }
    });
    let values = Memo::new(move |_| plan.get().map(|plan| plan.values.clone()).unwrap_or_default());
    let count = Memo::new(move |_| limits.shown.read().len());
    let field = move |index: usize| {
        let set = move |value: Option<f64>| limits.keep(|all| all[index] = value.unwrap_or(all[index]));
        optional_number(tr!("Limit"), "any", Signal::derive(move || Some(limits.get(index))), Box::new(set))
    };
    // The new limit halves the level with the most rows.
    let add = move || {
        limits.sort(|all| {
            let level = |value: &f64| all.partition_point(|limit| limit <= value);
            let values = values.get_untracked();
            let levels = values.chunk_by(|first, second| level(first) == level(second));
            let largest = levels.filter(|rows| rows.first() < rows.last()).max_by_key(|rows| rows.len());
            all.extend(largest.and_then(|rows| rows[rows.len() / 2..].iter().find(|&&value| value > rows[0])));
        });
    };
    let remove = move || limits.sort(|all| all.truncate((all.len() - 1).max(1)));
    view! {
        {keyed(move || (values.get(), count.get(), target.get()), move |(values, _, target)| histogram(limits, &values, target))}
        <div class="reading">
            {keyed(move || count.get(), move |count| (0..count).map(field).collect_view().into_any())}
            {button_when("", tr!("Add a level"), move || count.get() + 1 < MOST_LEVELS, add)}
            {button_when("", tr!("Remove a level"), move || count.get() > 1, remove)}
        </div>
    }
    .into_any()
}

fn histogram(limits: Limits, sorted: &[f64], target: Option<String>) -> AnyView {
    let (Some(&low), Some(&high)) = (sorted.first(), sorted.last()) else { return ().into_any() };
    // Concentrations often span decades, and their lowest levels would be too narrow to take hold of.
    let is_wide = low > 0.0 && high > 20.0 * low;
    let edge = |bin: usize| {
        let share = bin as f64 / BINS as f64;
        if is_wide { low * (high / low).powf(share) } else { low + share * (high - low) }
    };
    let below =
        |bin: usize| if bin == BINS { sorted.len() } else { sorted.partition_point(|&value| value < edge(bin)) };
    let shares: Vec<f64> =
        (0..BINS).map(|bin| 100.0 * (below(bin + 1) - below(bin)) as f64 / sorted.len() as f64).collect();
    let shown = limits.shown.get_untracked();
    let plot = Plot {
        title: tr!("Drag a limit, or type it below").into(),
        x_axis: Axis::new(target.unwrap_or_default(), if is_wide { Scale::Log } else { Scale::Linear })
            .spanning(shown.clone()),
        y_axis: Axis::new(tr!("Rows (%)"), Scale::Linear),
        layers: vec![Layer::steps("", "var(--muted)", Shape::Area, &shares, edge)],
        size: (WIDTH, 210.0),
    };
    let handles = move |frame| (0..shown.len()).map(|index| handle(limits, index, frame)).collect_view().into_any();
    plot_under(plot, Some(handles))
}

fn handle(limits: Limits, index: usize, frame: PlotArea) -> AnyView {
    let slide_to = move |share: f64| {
        let beside = frame.x_value(share + if share > 0.5 { -NUDGE } else { NUDGE });
        limits.slide(index, rounded(frame.x_value(share), beside));
    };
    let drag = move |event: PointerEvent| {
        let handle = event_target::<Element>(&event);
        if let Some(svg) =
            handle.closest("svg").ok().flatten().filter(|_| handle.has_pointer_capture(event.pointer_id()))
        {
            slide_to(browser::pointer_in(&svg, &event).0);
        }
    };
    let x = move || frame.x(limits.get(index));
    let nudge = move |event: KeyboardEvent| {
        if let Some((right, down)) = browser::arrow(&event) {
            event.prevent_default();
            slide_to(untrack(x) / WIDTH + NUDGE * (right - down) as f64);
            limits.keep(|_| {});
        }
    };
    view! {
        <g class="limit" transform=move || format!("translate({:.1} 0)", x())>
            <path d=format!("M0 {}V{}", frame.top(), frame.bottom()) />
            <text x="9" y=frame.top() + 10.0>{move || limits.get(index).to_string()}</text>
            <circle cy=frame.top() + 6.0 r="6" />
            <rect
                x="-9" width="18" height=frame.bottom() tabindex="0" role="slider"
                aria-label=tr!("Limit {}", index + 1)
                aria-valuenow=move || limits.get(index).to_string()
                on:pointerdown=|event| browser::capture(&event)
                on:pointermove=drag
                on:pointerup=move |_| limits.keep(|_| {})
                on:keydown=nudge
            />
        </g>
    }
    .into_any()
}
