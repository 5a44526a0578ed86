//! The CSV files that users download.

use emberlens_protocol::SourceInfo;
use emberlens_protocol::sheet::{csv, text};
use emberlens_protocol::spot::Rectangle;

use super::{Episode, trend};

fn sides(Rectangle { x, y, width, height }: Rectangle) -> [String; 4] {
    [x, y, width, height].map(|side| ((10.0 * side).round() / 10.0).to_string())
}

fn header(names: &str) -> Vec<String> {
    names.split(',').map(String::from).collect()
}

/// A row for each spot, as it was last seen. `limit` is the area that the trend is projected to.
pub fn episode_table<'a>(episodes: impl Iterator<Item = (&'a str, Episode)>, limit: f64) -> String {
    let row = |(file, episode): (&str, Episode)| {
        let ((first, start, _), (last, end, spot)) = (episode.first(), episode.last());
        let trend = trend(&episode, end);
        let figures = [
            Some(spot.area.into()),
            Some(spot.brightness.into()),
            trend.map(|trend| trend.growth),
            Some(limit),
            trend.and_then(|trend| trend.seconds_to(limit)),
        ];
        [
            text(file),
            spot.number.to_string(),
            format!("{start:.3}"),
            format!("{end:.3}"),
            first.to_string(),
            last.to_string(),
        ]
        .into_iter()
        .chain(sides(spot.bounds))
        .chain(figures.map(|figure| figure.map(|figure| format!("{figure:.1}")).unwrap_or_default()))
        .collect()
    };
    let names = "file,spot,start (s),end (s),first frame,last frame,x,y,width,height,area (px),brightness (L*),\
                 growth (px/s),limit (px),time to limit (s)";
    csv([header(names)].into_iter().chain(episodes.map(row)))
}

/// The label table: a row for each key frame.
pub fn box_table<'a>(sources: impl Iterator<Item = &'a SourceInfo>) -> String {
    let rows = sources.flat_map(|source| {
        let group = text(source.labels.group.as_deref().unwrap_or_default());
        source.labels.keys.iter().map(move |key| {
            [text(&source.name), text(&key.spot), key.frame.to_string()]
                .into_iter()
                .chain(sides(key.bounds))
                .chain([group.clone()])
                .collect()
        })
    });
    csv([header("file,spot,frame,x,y,width,height,group")].into_iter().chain(rows))
}
