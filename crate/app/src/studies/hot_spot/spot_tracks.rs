//! Each spot of a watched video: how it grows, when it will reach the user's limit, and its snapshot.

use std::sync::Arc;

use emberlens_client::hot_spot::{MonitoredVideo, SpotTrack, render_frames, spot_tracks, track_table, trend};
use emberlens_client::tr;
use emberlens_protocol::spot::Spot;
use futures::FutureExt;
use leptos::prelude::*;

use super::pane::{canvas, whole};
use super::player::Player;
use super::state;
use crate::project::Project;
use crate::widgets::{
    Axis, Layer, Plot, PlotArea, Scale, Shape, button, card, computed, framed, optional_number, outline, plot_under,
    redraw,
};
use crate::{browser, text};

/// The longest-lived spots are plotted, and the first are listed.
const MAX_PLOTTED: usize = 4;
const MAX_LISTED: usize = 24;
const MAX_POINTS: usize = 400;
/// The limit until the user sets one, as a share of the shell.
const DEFAULT_LIMIT: f64 = 0.02;

/// The card of trends, and the list of events.
pub fn cards(project: Project, video: &Arc<MonitoredVideo>, player: Player) -> (AnyView, AnyView) {
    let usual =
        (DEFAULT_LIMIT * f64::from(video.survey.shell.width * video.survey.shell.height) / 100.0).ceil() * 100.0;
    let (limit, all) = (
        Signal::derive(move || project.monitoring.rules.read().area_limit.unwrap_or(usual)),
        spot_tracks(&video.verdicts),
    );
    (trends(project, all.clone(), limit, player), list(project, all, limit, player))
}

fn forecast(spot_track: &SpotTrack, now: f64, limit: f64) -> String {
    let Some(trend) = trend(spot_track, now) else { return tr!("Too new for a trend.").into() };
    match trend.seconds_to(limit) {
        None => tr!("Not growing.").into(),
        Some(0.0) => tr!("It has reached the limit.").into(),
        Some(seconds) => {
            tr!("Growing by {:.1} px a second: at the limit in about {}.", trend.growth, text::duration(seconds.ceil()))
        }
    }
}

fn trends(project: Project, mut plotted: Vec<SpotTrack>, limit: Signal<f64>, player: Player) -> AnyView {
    if plotted.is_empty() {
        return card(tr!("Growth"), tr!("No spot was found in this video."), ().into_any());
    }
    plotted.sort_by_key(|spot_track| std::cmp::Reverse(spot_track.detections.len()));
    plotted.truncate(MAX_PLOTTED);
    plotted.sort_by_key(|spot_track| spot_track.first().0);
    let (plotted, now, end) =
        (StoredValue::new(plotted), move || player.time_of(player.frame.get()), player.time_of(u32::MAX));
    let chart = move |title: &str, axis: &str, measure: fn(&Spot) -> f32, level: Option<f64>| {
        let line = |(number, spot_track): (usize, &SpotTrack)| {
            let detections = spot_track.detections.iter().step_by(spot_track.detections.len().div_ceil(MAX_POINTS));
            let points = detections.map(|(_, time, spot)| (*time, f64::from(measure(spot)))).collect();
            Layer::new(
                tr!("Spot {}", spot_track.first().2.number),
                format!("var(--class-{number})"),
                Shape::Line,
                points,
            )
        };
        let level = level
            .map(|level| Layer::new(tr!("Limit"), "var(--muted)", Shape::Dashes, vec![(0.0, level), (end, level)]));
        let layers = plotted.read_value().iter().enumerate().map(line).chain(level).collect();
        let (x_axis, y_axis) = (
            Axis::new(tr!("Time (s)"), Scale::Linear).spanning([0.0, end]),
            Axis::new(axis, Scale::Linear).spanning([0.0]),
        );
        let playhead = move |frame: PlotArea| {
            view! { <path class="now" d=move || format!("M{} {}V{}", frame.x(now()), frame.top(), frame.bottom()) /> }
                .into_any()
        };
        plot_under(Plot { title: title.into(), x_axis, y_axis, layers, size: (540.0, 150.0) }, Some(playhead))
    };
    let forecasts = move || {
        let plotted = plotted.read_value();
        let present = plotted.iter().filter(|spot_track| (spot_track.first().1..=spot_track.last().1).contains(&now()));
        let line = |spot_track: &SpotTrack| view! { <li>{tr!("Spot {}: {}", spot_track.first().2.number, forecast(spot_track, now(), limit.get()))}</li> };
        present.map(line).collect_view()
    };
    let set_limit = Box::new(move |area: Option<f64>| {
        project.change_rules(|rules| rules.area_limit = area.filter(|&area| area > 0.0))
    });
    view! {
        <section class="card growth" aria-label=tr!("Growth")>
            <div class="toolbar">
                <h2 class="spread">{tr!("Growth")}</h2>
                {optional_number(tr!("Limit of area (px)"), "1", Signal::derive(move || Some(limit.get())), set_limit)}
            </div>
            {redraw(move || chart(tr!("Area"), tr!("Pixels"), |spot| spot.area, Some(limit.get())))}
            {chart(tr!("Brightness above the reference"), "L*", |spot| spot.brightness, None)}
            <ul class="sentences">{forecasts}</ul>
        </section>
    }
    .into_any()
}

fn list(project: Project, mut listed: Vec<SpotTrack>, limit: Signal<f64>, player: Player) -> AnyView {
    let count = text::count(listed.len(), tr!("event|events"));
    let explanation = tr!(
        "{count}, each shown as it was last seen.{}",
        if listed.len() > MAX_LISTED { tr!(" The first are listed here, and all in the table.") } else { "" }
    );
    listed.truncate(MAX_LISTED);
    let mut frames: Vec<u32> = listed.iter().map(|spot_track| spot_track.last().0).collect();
    frames.sort_unstable();
    frames.dedup();
    let frames = StoredValue::new(frames);
    let snapshots = computed(move |_| {
        let (source, survey, frames) = (player.source.get_untracked(), player.survey.get_value(), frames.get_value());
        async move { render_frames(&source, &survey, None, frames).await }.boxed_local()
    });
    let event = move |spot_track: SpotTrack| {
        let ((first, start, _), (last, end, spot)) = (spot_track.first(), spot_track.last());
        let index = frames.read_value().partition_point(|&frame| frame < last);
        let picture = canvas(tr!("Snapshot"), move |paint| {
            if let Some(view) = snapshots.get().as_ref().and_then(|views| views.get(index)) {
                paint(&view.raw, view.raw_width);
            }
        });
        view! {
            <li>
                {framed(whole(player), picture, outline("drawn", spot.bounds.grown(2.0)))}
                <div>
                    <h3>{tr!("Spot {}, {} to {}", spot.number, text::clock(start), text::clock(end))}</h3>
                    <p>{tr!("{} px, {:.0} L* brighter.", text::number(spot.area as usize), spot.brightness)}</p>
                    <p class="hint">{move || forecast(&spot_track, end, limit.get())}</p>
                    {button("quiet", tr!("Go to its start"), move || player.seek(first.into()))}
                </div>
            </li>
        }
    };
    let export = move || {
        let watching = state(project).watching.read_untracked();
        let all = watching.iter().flat_map(|watching| watching.results.iter().flatten()).flat_map(|video| {
            spot_tracks(&video.verdicts).into_iter().map(|spot_track| (video.source.info.name.as_str(), spot_track))
        });
        browser::download_table(&track_table(all, limit.get_untracked()), "events.csv");
    };
    let content = view! {
        <ul class="events">{listed.into_iter().map(event).collect_view()}</ul>
        <div class="row">{button("", tr!("Download the events"), export)}</div>
    };
    card(tr!("Events"), explanation, content.into_any())
}
