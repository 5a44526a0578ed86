//! Any table, written in any dialect, reads back the same; and no input makes the reader panic.

use emberlens_protocol::{Reading, TableSettings};
use emberlens_tables::{Preparation, Schema, Table, align};
use encoding_rs::{GBK, WINDOWS_1252};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::fixtures::*;

/// Times, numbers in hundredths with gaps, and a category.
#[derive(Clone, Debug)]
struct Log {
    names: [&'static str; 5],
    rows: Vec<(u32, [Option<i32>; 3], &'static str)>,
    has_header: bool,
    has_title: bool,
    has_units: bool,
}

const CHINESE: [&str; 5] = ["采样时间", "炉膛温度", "烟气含氧量", "主蒸汽流量", "燃料种类"];
const FRENCH: [&str; 5] = ["Heure", "Température", "Débit d'air", "Dépression", "Qualité"];
const UNITS: [&str; 5] = ["", "K", "t/h", "kPa", ""];

fn logs() -> impl Strategy<Value = Log> {
    let cells = prop::array::uniform3(-9_000_000..9_000_000)
        .prop_map(|cells| cells.map(|cell| Some(cell).filter(|cell| cell % 20 != 7)));
    let row =
        (0..17 * 24 * 60u32, cells, prop::sample::select(&["coal", "wood chips", "gas, wet", "oil; \"heavy\""][..]));
    (prop::sample::select(&[CHINESE, FRENCH][..]), prop::collection::vec(row, 8..40), any::<[bool; 3]>()).prop_map(
        |(names, rows, [has_header, title, units])| Log {
            names,
            rows,
            has_header,
            has_title: has_header && title,
            has_units: has_header && units,
        },
    )
}

/// The day, hour and minute, from 13 March so that the day is no month.
fn parts(minutes: u32) -> (u32, u32, u32) {
    (13 + minutes / 1440, minutes / 60 % 24, minutes % 60)
}

fn time(minutes: u32, style: usize) -> String {
    let (day, hour, minute) = parts(minutes);
    match style {
        0 => format!("2021-03-{day} {hour:02}:{minute:02}:00"),
        1 => format!("{day}-Mar-21 {hour:02}:{minute:02}:00"),
        2 => format!("3/{day}/2021 {}:{minute:02} {}", (hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" }),
        3 => format!("{day}.03.2021 {hour}:{minute:02}"),
        _ => format!("2021-03-{day}T{hour:02}:{minute:02}:00+00:00"),
    }
}

fn number(hundredths: i32, style: usize) -> String {
    let value = f64::from(hundredths) / 100.0;
    let mut plain = format!("{value:.2}");
    if style >= 3 && value.abs() >= 1000.0 {
        plain.insert(plain.len() - 6, '_');
    }
    match style {
        0 | 3 => plain.replace('_', ","),
        2 => format!("{value:.7e}"),
        _ => plain.replace('.', ",").replace('_', "."),
    }
}

impl Log {
    fn lines(&self, times: usize, numbers: usize) -> Vec<Vec<String>> {
        let above = [
            (self.has_title, &["Daily report"][..]),
            (self.has_title, &[]),
            (self.has_header, &self.names),
            (self.has_units, &UNITS),
        ];
        let above = above
            .into_iter()
            .filter(|(has, _)| *has)
            .map(|(_, cells)| cells.iter().map(|cell| cell.to_string()).collect());
        let rows = self.rows.iter().map(|(minutes, cells, fuel)| {
            let cells = cells.map(|cell| cell.map_or(String::new(), |cell| number(cell, numbers)));
            [time(*minutes, times)].into_iter().chain(cells).chain([fuel.to_string()]).collect()
        });
        above.chain(rows).collect()
    }

    fn check(&self, table: &Table) {
        let mut expected = if self.has_header { self.names.join("|") } else { "1|2|3|4|5".into() };
        for (minutes, cells, fuel) in &self.rows {
            let cells = cells.map(|cell| cell.map_or(String::new(), |cell| (f64::from(cell) / 100.0).to_string()));
            expected += &format!(" / {}|{}|{fuel}", time(*minutes, 0), cells.join("|"));
        }
        assert_eq!(shown(table), expected);
        let units: Vec<_> = table.columns.iter().map(|column| column.unit.as_deref().unwrap_or_default()).collect();
        assert_eq!(units, if self.has_units { UNITS } else { [""; 5] });
    }
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn text_reads_back(
        log in logs(),
        delimiter in prop::sample::select(&[",", ";", "\t", "|", " "][..]),
        line_end in prop::sample::select(&["\n", "\r\n", "\r"][..]),
        (times, numbers, encoding, quotes_all) in (0..5usize, 0..5usize, 0..5, any::<bool>()),
    ) {
        let cell = |cell: &String| match delimiter {
            " " => format!("{cell:>27}"),
            _ if quotes_all || cell.contains(delimiter) || cell.contains('"') => format!("\"{}\"", cell.replace('"', "\"\"")),
            _ => cell.clone(),
        };
        let line = |cells: &Vec<String>| cells.iter().map(cell).collect::<Vec<_>>().join(delimiter) + line_end;
        let text: String = log.lines(times, numbers).iter().map(line).collect();
        let marked = format!("\u{feff}{text}");
        let bytes = match encoding {
            0 => text.into_bytes(),
            1 => marked.into_bytes(),
            2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            3 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => if log.names == CHINESE { GBK } else { WINDOWS_1252 }.encode(&text).0.into_owned(),
        };
        let (table, summary) = read_as(&bytes, &Reading::default()).unwrap();
        log.check(&table);
        log.check(&read_as(&bytes, &summary.reading).unwrap().0);
    }

    #[test]
    fn nothing_panics(
        rows in prop::collection::vec(prop::collection::vec(prop::sample::select(&[
            "", "1", "2", "-0", "1,234", "1e99", "<1", "Bad", "x", "start", "end", "Total", "\"", "é", "%", "1:30",
            "2021-01-01", "2021-01-02 03:00", "1/2/2021", "\0", "  ", "99999999999-1-1",
        ][..]), 0..6), 0..12),
        delimiter in prop::sample::select(&[",", ";", " ", "  "][..]),
        header in prop::option::weighted(0.3, 0..14u32),
    ) {
        let text: String = rows.iter().map(|row| row.join(delimiter) + "\n").collect();
        let Ok((table, summary)) = read_as(text, &Reading { header, ..Reading::default() }) else { return Ok(()) };
        prop_assert!(summary.columns.iter().all(|column| column.missing <= summary.rows));
        let Ok(selection) = chosen(vec![table.clone(), table.clone()], None, &TableSettings::default()) else { return Ok(()) };
        let preparation = Preparation::fit(&selection.table, &selection.inputs, &selection.usable);
        prop_assert!(preparation.is_sound());
        for table in align(vec![table], &preparation.inputs(), Some(60.0), &Schema::default()).unwrap_or_default() {
            let features = preparation.apply(&table, &Vec::from_iter(0..table.rows())).unwrap_or_default();
            prop_assert!(features.iter().all(|feature| feature.is_finite()));
        }
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn a_workbook_reads_back(log in logs(), top in 0..3u32, left in 0..2u16) {
        let mut book = Workbook::new();
        book.add_worksheet().write(0, 0, "Notes").unwrap();
        let (sheet, lines) = (book.add_worksheet(), log.lines(0, 0));
        let (left, format) = (left * u16::from(log.has_header), Format::new().set_num_format("dd/mm/yyyy hh:mm"));
        for (row, cells) in (top..).zip(&lines) {
            for (column, cell) in (left..).zip(cells) {
                match (cell.parse::<f64>(), ExcelDateTime::parse_from_str(cell)) {
                    (Ok(number), _) => sheet.write(row, column, number),
                    (_, Ok(time)) => sheet.write_with_format(row, column, &time, &format),
                    _ => sheet.write(row, column, cell),
                }
                .unwrap();
            }
        }
        log.check(&table(book.save_to_buffer().unwrap()));
    }
}
