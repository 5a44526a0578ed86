//! Which files belong together. A *capture* is one image or video, or one for each band, all of the same moment.

use std::collections::BTreeMap;

use emberlens_ordering::NaturalKey;
use emberlens_protocol::{Error, FileFinder, Note, Result, SourceInfo, class_key, sensor};
use emberlens_tables::Table;

pub struct Capture {
    pub name: String,
    /// In the order of the bands.
    pub sources: Vec<usize>,
    /// Of the table of readings.
    pub rows: Vec<usize>,
}

pub fn left_out(cause: sensor::Error) -> Note {
    Note::Sensor(sensor::Note::LeftOut(cause))
}

pub fn cell(table: &Table, column: &str, row: usize) -> Option<String> {
    table.columns[table.find(column)?].text(row)
}

/// For each source, the rows that name it.
fn rows_of(sources: &[SourceInfo], table: &Table, notes: &mut Vec<Note>) -> Result<Vec<Vec<usize>>> {
    let finder = FileFinder::new(sources.iter().map(|source| source.name.clone()).collect());
    let (mut rows, mut absent) = (vec![Vec::new(); sources.len()], 0);
    for (row, name) in (0..table.rows()).filter_map(|row| Some((row, cell(table, "file", row)?))) {
        match finder.find(&name)[..] {
            [] => absent += 1,
            [source] => rows[source].push(row),
            _ => return Err(Error::AmbiguousFile { name }),
        }
    }
    notes.extend((absent > 0).then_some(Note::AbsentFiles { rows: absent }));
    Ok(rows)
}

/// The sample and the band of a file such as `run4-OH.png` or `OH/run4.png`.
fn from_name(name: &str, bands: &[String]) -> Option<(String, usize)> {
    let words: Vec<&str> = name.split(|letter: char| !letter.is_alphanumeric()).collect();
    let is_band = |word: &str, band: &str| word.eq_ignore_ascii_case(band.trim_end_matches('*'));
    let band_of = |place: usize| Some((place, bands.iter().position(|band| is_band(words[place], band))?));
    let (place, band) = (0..words.len()).rev().find_map(band_of)?;
    Some(([&words[..place], &words[place + 1..words.len().max(place + 2) - 1]].concat().join("-"), band))
}

/// The captures in the order of their names, and the bands. Those are a trained model's, or else the table's.
pub fn gather(
    sources: &[SourceInfo],
    table: Option<&Table>,
    trained: Option<&[String]>,
    notes: &mut Vec<Note>,
) -> Result<(Vec<Capture>, Vec<String>)> {
    let rows = table.map_or(Ok(vec![Vec::new(); sources.len()]), |table| rows_of(sources, table, notes))?;
    let said = |source: usize, column: &str| rows[source].iter().find_map(|&row| cell(table?, column, row));
    let mut bands = trained.map(<[_]>::to_vec).unwrap_or_default();
    let place_of = |band: &str, bands: &[String]| bands.iter().position(|known| class_key(known) == class_key(band));
    if let Some(table) = table.filter(|table| trained.is_none() && table.find("sample").is_some()) {
        for band in (0..table.rows()).filter_map(|row| cell(table, "band", row)) {
            bands.extend(place_of(&band, &bands).is_none().then_some(band));
        }
    }

    let mut found: BTreeMap<_, (String, Vec<Vec<usize>>)> = BTreeMap::new();
    for (source, SourceInfo { name, .. }) in sources.iter().enumerate() {
        let told = said(source, "sample").zip(said(source, "band").and_then(|band| place_of(&band, &bands)));
        let (sample, band) = match told.or_else(|| from_name(name, &bands)) {
            _ if bands.is_empty() => (name.clone(), 0),
            Some(placed) => placed,
            None => {
                notes.push(left_out(sensor::Error::UnknownBand { file: name.clone(), bands: bands.clone() }));
                continue;
            }
        };
        // Two files may have one name.
        let key = (NaturalKey::new(&sample), if bands.is_empty() { source } else { 0 });
        found.entry(key).or_insert_with(|| (sample, vec![Vec::new(); bands.len().max(1)])).1[band].push(source);
    }

    let mut captures = Vec::new();
    for (sample, files) in found.into_values() {
        match files.iter().zip(&bands).find(|(files, _)| files.len() != 1) {
            Some((files, band)) => notes.push(left_out(match (files.len(), band.clone()) {
                (0, band) => sensor::Error::MissingBand { sample, band },
                (_, band) => sensor::Error::RepeatedBand { sample, band },
            })),
            None => {
                let sources = files.concat();
                let rows = sources.iter().flat_map(|&source| rows[source].iter().copied()).collect();
                captures.push(Capture { name: sample, sources, rows });
            }
        }
    }
    Ok((captures, bands))
}

impl Capture {
    /// The rows that hold at a time in its video: those whose `start` is the latest so far, unless their `end` has
    /// passed.
    pub fn rows_at(&self, table: &Table, seconds: f64) -> Vec<usize> {
        let [starts, ends] = ["start", "end"].map(|name| table.columns[table.find(name)?].numbers());
        let start = |row: usize| starts.map_or(0.0, |starts| starts[row].max(0.0));
        let begun = self.rows.iter().copied().filter(|&row| start(row) <= seconds);
        let latest = begun.clone().map(start).fold(0.0, f64::max);
        begun.filter(|&row| start(row) == latest && !ends.is_some_and(|ends| ends[row] <= seconds)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_is_read_from_a_name_or_a_folder() {
        let bands = ["OH*", "CH*"].map(String::from);
        assert_eq!(from_name("day 1/run4_ch.png", &bands), Some(("day-1-run4".into(), 1)));
        assert_eq!(from_name("OH/run4.png", &bands), Some(("run4".into(), 0)));
        assert_eq!(from_name("chimney.png", &bands), None);
    }
}
