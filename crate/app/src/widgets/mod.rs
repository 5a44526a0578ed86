//! The parts that every study's screens are made of.
//!
//! Views here are plain functions that return `AnyView`, which compiles far faster than nested component types.

mod axis;
mod band;
mod bars;
pub mod boxes;
mod chart;
mod classes;
mod computed;
mod controls;
mod files;
mod flow;
mod grid;
mod menu;
mod overlay;
mod picture;
mod plot;
mod progress;
mod reading;
mod report_context;
mod savable;
mod scores;
mod selection;
mod sheet;

pub use axis::{Axis, Scale};
pub use band::{Stretch, band, time_axis};
pub use bars::{Bar, bars};
pub use chart::{Chart, Series, chart};
pub use classes::{Legend, class_chip, class_colour};
pub use computed::{Computed, computed};
pub use controls::{
    button, button_when, callout, card, check_box, choice, empty_state, key_hint, optional_number, segments, sentences,
    simulated_mark, waiting,
};
pub use files::{Pick, accept_other_drops, add_parts, drop_zone, file_picker, part_picker};
pub use flow::{keyed, maybe, redraw, show};
pub use grid::{Caption, Proposed, grid};
pub use menu::menu;
pub use overlay::{findings, framed, grid_cell, outline};
pub use picture::{DisplayFrame, captioned, changing_image, frame, frame_location, image, sharp_frame};
pub use plot::{Layer, Plot, PlotArea, Shape, changing_plot, plot, plot_of, plot_under};
pub use progress::{run_failure, run_progress, task_bar};
pub use reading::reading_fields;
pub use report_context::{ReportOptions, in_report, may_show_pictures, on_screen};
pub use savable::{Rows, exact, savable};
pub use scores::{accuracy_bars, confusion_table, recall_bars};
pub use selection::Selection;
pub use sheet::{Rank, figures, ranking, sheet};

/// A fraction as a CSS percentage.
pub fn share(fraction: f64) -> String {
    format!("{:.4}%", 100.0 * fraction)
}
