//! The CSV files that users download.

use emberlens_protocol::SourceInfo;
use emberlens_protocol::sheet::{csv, text};
use emberlens_protocol::spot::Rectangle;

use super::{SpotTrack, trend};

fn sides(Rectangle { x, y, width, height }: Rectangle) -> [String; 4] {
    [x, y, width, height].map(|side| ((10.0 * side).round() / 10.0).to_string())
}

fn header(names: &str) -> Vec<String> {
    names.split(',').map(String::from).collect()
}

/// A row for each spot, as it was last seen. `limit` is the area that the trend is projected to.
pub fn track_table<'a>(spot_tracks: impl Iterator<Item = (&'a str, SpotTrack)>, limit: f64) -> String {
    let row = |(file, spot_track): (&str, SpotTrack)| {
        let ((first, start, _), (last, end, spot)) = (spot_track.first(), spot_track.last());
        let trend = trend(&spot_track, end);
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
    csv([header(names)].into_iter().chain(spot_tracks.map(row)))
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
