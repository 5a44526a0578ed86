//! The ordinary forms and faults of exported tables.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use emberlens_protocol::{ColumnKind, DateOrder, Decimal, Error, Reading, TableError, TableNote};
use emberlens_tables::{Schema, align, is_workbook, read};
use rust_xlsxwriter::Workbook;

use crate::fixtures::*;

#[test]
fn numbers_in_every_spelling() {
    let cells = [
        ("28,7", 28.7),
        ("1.234,5", 1234.5),
        ("1,234.5", 1234.5),
        ("1 234,5", 1234.5),
        ("1'234'567", 1_234_567.0),
        ("2.6e-001", 0.26),
        ("2,6E+02", 260.0),
        ("−4.5", -4.5),
        ("4.5-", -4.5),
        ("+.5", 0.5),
        ("12 %", 12.0),
        ("１２．５", 12.5),
        ("1000000000.123456", 1_000_000_000.123_456),
    ];
    for (cell, value) in cells {
        assert_eq!(table(format!("a;b\n{cell};1\n")).columns[0].numbers(), Some(&[value][..]), "{cell}");
    }
}

#[test]
fn a_unit_in_every_cell_is_the_column_s() {
    let read =
        table("Dioxin;Grade\n0,05 ng TEQ/m³;1 High\n<0,02 ng TEQ/m³;2 Low\n7 pg/m³;1 High\n0,1ng TEQ/m³;2 Low\n");
    let values = read.columns[0].numbers().unwrap();
    assert_eq!(([values[0], values[1], values[3]], (values[2] - 0.007).abs() < 1e-15), ([0.05, 0.01, 0.1], true));
    assert_eq!((read.columns[0].unit.as_deref(), read.columns[1].numbers()), (Some("ng TEQ/m³"), None));
}

#[test]
fn accents_match_whether_or_not_they_are_composed() {
    let read = table("De\u{301}bit,E\u{301}tat\n1,e\u{301}leve\u{301}\n2,élevé\n");
    assert_eq!((read.find("Débit"), read.columns[1].text(0)), (Some(0), read.columns[1].text(1)));
    assert_eq!(table("NOx（mg/m³）,x\n1,2\n").find("NOx (mg/m3)"), Some(0));
}

#[test]
fn a_doubtful_mark_is_settled_by_other_cells_or_asked() {
    assert_eq!(shown(&table("a;b\n1.234;2,5\n")), "a|b / 1234|2.5");
    assert_eq!(shown(&table("a;b\n1.234;2.5\n")), "a|b / 1.234|2.5");
    assert_eq!(shown(&table("a,b\n1.234,2\n")), "a|b / 1.234|2");
    let late = format!("a;b\n{}1;0,5\n", "1,234;2\n".repeat(30_000));
    assert_eq!(table(late).columns[0].text(0).unwrap(), "1.234");

    let doubtful = "a;b\n7;1\n1.234;2\n";
    let asked =
        TableError::AmbiguousDecimal { file: "a.csv".into(), column: "a".into(), line: 3, value: "1.234".into() };
    assert_eq!(cause(read_as(doubtful, &Reading::default())), asked);
    let answer = Reading { decimal: Some(Decimal::Comma), ..Reading::default() };
    assert_eq!(shown(&read_as(doubtful, &answer).unwrap().0), "a|b / 7|1 / 1234|2");
}

#[test]
fn titles_units_and_totals_are_not_data() {
    let text = "Boiler 3, daily report\nInterval,60\n\nFlow,,Flow,NOx,\nt/h,,[kg/s],mg/m³,\n\n1,2,3,4,\n,,,,\n\
        Flow,,Flow,NOx,\n5,6,7,8,\nTotal,8,10,12,\nEnd of report\n";
    let (table, summary) = read_as(text, &Reading::default()).unwrap();
    assert_eq!(shown(&table), "Flow|Column 2|Flow (2)|NOx / 1|2|3|4 / 5|6|7|8");
    let units: Vec<_> = table.columns.iter().map(|column| column.unit.as_deref()).collect();
    assert_eq!(units, [Some("t/h"), None, Some("kg/s"), Some("mg/m³")]);
    assert_eq!(summary.reading.header, Some(4));
    assert_eq!(summary.notes, [TableNote::SkippedLines { file: "a.csv".into(), lines: 5, line: 1 }]);
}

#[test]
fn a_named_sample_with_no_results_is_a_row() {
    assert_eq!(shown(&table("file;heat\na;1,5\nb;\nc;2,5\nEnd of report\n")), "file|heat / a|1.5 / b| / c|2.5");
}

#[test]
fn a_title_as_wide_as_the_table_is_no_header() {
    for title in ["Boiler 3, unit 2, March\n\n", "Report,2021,March\n", "Report,,\nPlant,Unit 3,\n"] {
        assert_eq!(
            shown(&table(format!("{title}a,b,c\nBad,Bad,Bad\n7,5,3\n4,9,2\n"))),
            "a|b|c / || / 7|5|3 / 4|9|2",
            "{title}"
        );
    }
}

#[test]
fn a_few_letters_show_their_encoding() {
    let headers = [
        (encoding_rs::WINDOWS_1252, ["T (°C),NOx (mg/m³)", "Dust µg,x", "Größe,Débit", "Flow Nm³/h,O²"]),
        (encoding_rs::GBK, ["温度,压力", "时间,炉膛温度", "二噁英浓度,NOx", "氧量,一次风量"]),
    ];

    for (encoding, headers) in headers {
        for header in headers {
            let table = table(encoding.encode(&format!("{header}\n1,2\n")).0);
            assert_eq!(shown(&table), format!("{} / 1|2", header.replace(',', "|")));
        }
    }
}

#[test]
fn headers_of_numbers_and_of_none() {
    assert_eq!(shown(&table("5.1,3.5,x\n4.9,3,y\n")), "1|2|3 / 5.1|3.5|x / 4.9|3|y");
    assert_eq!(shown(&table("0,1,2,3\n5,3,1,4\n7,2,2,9\n")), "0|1|2|3 / 5|3|1|4 / 7|2|2|9");
    assert_eq!(shown(&table("time,7,3\n2021-01-01,1,2\n")), "time|7|3 / 2021-01-01 00:00:00|1|2");
    assert_eq!(shown(&table("x y\n1 5 6\n2 7 8\n")), "Column 1|x|y / 1|5|6 / 2|7|8");
    let forced = |header| shown(&read_as("7,3\n1,2\n", &Reading { header, ..Reading::default() }).unwrap().0);
    assert_eq!([forced(None), forced(Some(1))], ["1|2 / 7|3 / 1|2", "7|3 / 1|2"]);
}

#[test]
fn tag_numbers_are_never_matched_by_position() {
    // The readings lie among the tag numbers, so that nothing in the file tells its header from its data.
    let columns = [1, 2, 3, 4, 5, 6]
        .map(|seed| noise(seed, 30, 0.0).iter().map(|value| (5.0 + 9.0 * value).round()).collect::<Vec<_>>());
    let file = |order: &[usize]| {
        let header = order.iter().map(|tag| tag.to_string()).collect::<Vec<_>>().join(";");
        written(&header, &order.iter().map(|tag| &columns[tag - 1][..]).collect::<Vec<_>>())
    };
    let named = (1..).zip(&columns).map(|(tag, values)| numbers(&tag.to_string(), values.clone()));
    let model = selected([times("t", 0..30)].into_iter().chain(named).collect(), "6");
    let shuffled = file(&[3, 6, 1, 5, 2, 4]);
    for schema in [&model.schema, &Schema::default()] {
        let new = align(vec![shuffled.clone()], &model.survey.inputs, None, schema).unwrap().remove(0);
        assert_eq!((values(&new, "1"), values(&new, "5"), new.origin(0)), (&columns[0][..], &columns[4][..], (0, 0)));
    }
    let lacking = TableError::UnknownColumn { file: "a.csv".into(), column: "2".into() };
    assert_eq!(cause(aligned(&model, vec![file(&[3, 6, 1, 5, 4])])), lacking);
    let headless = table("1.5,2.5,3.5,4.5,5.5,6\n2.5,3.5,4.5,5.5,6.5,7\n");
    assert!(matches!(cause(aligned(&model, vec![headless])), TableError::UnknownColumn { .. }));

    let far = [900.0, 20.5, 3000.0, 0.3].map(|level| noise(1, 9, level));
    assert_eq!(written("41;7;12;30", &[&far[0], &far[1], &far[2], &far[3]]).columns[0].name, "41");
}

#[test]
fn results_in_words_are_below_the_detection_limit() {
    let words =
        ["n.d.", "ND", "<LOD", "< LOQ", "未检出", "n.n.", "<NWG", "BDL", "not detected", "ND (<0.01)", "低于检出限"];
    for word in words {
        let (table, summary) = read_as(format!("n;Hg\na;0.4\nb;{word}\nc;0.1\nd;0.3\n"), &Reading::default()).unwrap();
        assert_eq!(values(&table, "Hg"), [0.4, 0.05, 0.1, 0.3], "{word}");
        assert_eq!((summary.columns[1].below_limit, summary.columns[1].junk.len()), (1, 0), "{word}");
    }
    assert_eq!(shown(&table("TEQ\n0.4\n<0.02\nn.d.\n")), "TEQ / 0.4 / 0.01 / 0.01");
    // Among temperatures, it means that there is no data.
    assert_eq!(missing(&table("n,Temp\na,900\nb,ND\nc,910\n"), "Temp"), 1);
    let months = emberlens_tables::combine(vec![table("TEQ\n0.8\n<LOD\n"), table("TEQ\n0.1\n0.3\n")]);
    assert_eq!(values(&months[0], "TEQ"), [0.8, 0.05, 0.1, 0.3]);
}

#[test]
fn a_workbook_with_a_password_says_so() {
    let container = |stream: &str, content: &[u8]| {
        let mut file = cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
        file.create_stream(stream).unwrap().write_all(&[content, &[0; 8192]].concat()).unwrap();
        file.into_inner().into_inner()
    };
    // An old workbook starts with its BOF record, and then FILEPASS.
    let old = [&[9, 8, 16, 0, 0, 6, 5, 0][..], &[0; 12], &[0x2f, 0, 2, 0, 1, 0]].concat();
    for file in [container("EncryptedPackage", b""), container("Workbook", &old)] {
        assert_eq!(cause(read_as(file, &Reading::default())), TableError::PasswordProtected { file: "a.csv".into() });
    }
}

#[test]
fn aligned_cells_may_be_blank_or_hold_spaces() {
    let text = "\
Time                 Steam flow   O2
2021-01-01 00:00:00        31.5  6.1
2021-01-01 00:01:00              6.2
2021-01-01 00:02:00 Calc Failed  6.3
2021-01-01 00:03:00        31.8  6.4
2021-01-01 00:04:00        31.9  6.5
";
    let table = table(text);
    assert_eq!(shown(&table.take(&[1, 2])), "Time|Steam flow|O2 / 2021-01-01 00:01:00||6.2 / 2021-01-01 00:02:00||6.3");
}

#[test]
fn junk_among_numbers_is_missing_and_counted() {
    let cells = ["1.5", "Bad", "Calc Failed", "I/O Timeout", "#N/A", "1.2 _", "Bad", "", "2.5", "inf"];
    let summary = summary(&cells.iter().fold("x,y\n".to_owned(), |text, cell| format!("{text}{cell},1\n")));
    let column = &summary.columns[0];
    assert_eq!((summary.rows, column.kind, column.missing, column.mean), (10, ColumnKind::Number, 8, Some(2.0)));
    assert_eq!((column.junk.len(), &column.junk[0]), (6, &("Bad".to_owned(), 2)));
}

#[test]
fn a_type_is_settled_by_every_row() {
    let rows = |count: usize, row: fn(usize) -> String| (0..count).map(row).collect::<String>();
    let text =
        format!("a,b,c\n{}{}", rows(20_000, |_| "Offline,,1\n".into()), rows(5000, |row| format!("{row}.5,on,2\n")));
    let columns = summary(&text).columns;
    assert_eq!((columns[0].kind, columns[0].missing), (ColumnKind::Number, 20_000));
    assert_eq!(columns[1].categories, [("on".to_owned(), 5000)]);
    let reading = Reading { kinds: vec![("c".into(), ColumnKind::Text)], ..Reading::default() };
    assert_eq!(read_as(&text, &reading).unwrap().0.columns[2].kind(), ColumnKind::Text);
}

#[test]
fn a_result_below_its_limit_is_half_of_it() {
    let (table, summary) = read_as("n,TEQ\n1,<0.01\n2,0.3\n3,< 0.02\n", &Reading::default()).unwrap();
    assert_eq!(table.columns[1].numbers().unwrap(), [0.005, 0.3, 0.01]);
    assert_eq!(summary.columns[1].below_limit, 2);
    assert_eq!(summary.notes, [TableNote::BelowLimit { column: "TEQ".into(), cells: 2 }]);
}

#[test]
fn times_in_every_spelling() {
    let cells = [
        ("14-May-11 00:00:00", "2011-05-14 00:00:00"),
        ("12/19/2019 6:30", "2019-12-19 06:30:00"),
        ("19/12/2019 12:05:09 AM", "2019-12-19 00:05:09"),
        ("03.04.2019 18:30", "2019-04-03 18:30:00"),
        ("2021-01-01 00:00:00+00:00", "2021-01-01 00:00:00"),
        ("2021-01-01T08:00:00.250+0800", "2021-01-01 08:00:00.25"),
        ("Tue, March 2, 2021 1:00 PM", "2021-03-02 13:00:00"),
        ("2021年3月2日 24:00", "2021-03-03 00:00:00"),
        ("44197.25", "2021-01-01 06:00:00"),
        ("1609459200", "2021-01-01 00:00:00"),
    ];
    for (cell, time) in cells {
        assert_eq!(shown(&table(format!("Date;x\n{cell};1\n"))), format!("Date|x / {time}|1"), "{cell}");
    }
    for name in ["Sampled", "Sampling start", "Probenahmedatum", "采样时间"] {
        assert_eq!(table(format!("{name};x\n44197.25;1\n")).times(), Some(&[NEW_YEAR + 21_600.0][..]), "{name}");
    }
    assert_eq!(table("Run time;Sample flow\n44197.25;44197\n").times(), None);
    let apart = table("Day,Hour,x\n2021-01-01,06:00,1\n");
    assert_eq!(apart.times().unwrap(), [NEW_YEAR + 6.0 * 3600.0]);
    assert_eq!(table("Hour,x\n23:00,1\n01:00,2\n").times().unwrap(), [23.0 * 3600.0, 25.0 * 3600.0]);
}

#[test]
fn day_and_month_are_told_by_the_steps_or_asked() {
    let hourly: String = (0..72).map(|hour| format!("0{}/03/2021 {}:00,1\n", 1 + hour / 24, hour % 24)).collect();
    assert_eq!(summary(&format!("t,x\n{hourly}")).reading.dates, Some(DateOrder::DayFirst));
    let doubtful = "t,x\n01/01/2021,1\n01/02/2021,2\n01/03/2021,3\n01/04/2021,4\n01/05/2021,5\n";
    let asked =
        TableError::AmbiguousDates { file: "a.csv".into(), column: "t".into(), line: 3, value: "01/02/2021".into() };
    assert_eq!(cause(read_as(doubtful, &Reading::default())), asked);
    let answer = Reading { dates: Some(DateOrder::MonthFirst), ..Reading::default() };
    assert_eq!(read_as(doubtful, &answer).unwrap().0.times().unwrap()[1], NEW_YEAR + 86_400.0);
}

#[test]
fn labels_are_text_whatever_their_case_or_first_sign() {
    let summary = summary("=1+1,@A1\n1,High\n2,high \n3,HIGH\n4,<b>x</b>\n5,'=1+1\n6,Bad\n");
    assert_eq!([&summary.columns[0].name, &summary.columns[1].name], ["=1+1", "@A1"]);
    let classes = [("High", 3), ("<b>x</b>", 1), ("=1+1", 1), ("Bad", 1)].map(|(name, count)| (name.to_owned(), count));
    assert_eq!(summary.columns[1].categories, classes);
    assert_eq!(shown(&table("x,band\n1,<0.01\n2,0.01-0.1\n3,>0.1\n")), "x|band / 1|<0.01 / 2|0.01-0.1 / 3|>0.1");
}

#[test]
fn broken_rows_are_named() {
    let (table, summary) = read_as("a,b\r\n1,2\r\n3,4,5\r\n6,7\r\n8,9\r\n1", &Reading::default()).unwrap();
    assert_eq!(shown(&table), "a|b / 1|2 / | / 6|7 / 8|9 / 1|");
    let file = || "a.csv".to_owned();
    let notes = [
        TableNote::ShiftedRows { file: file(), rows: 1, line: 3 },
        TableNote::ShortRows { file: file(), rows: 1, line: 6 },
    ];
    assert_eq!(summary.notes, notes);
    let failure = |text: &[u8]| read_as(text, &Reading::default()).err().unwrap();
    assert_eq!(failure(b"a,b\n1,2\n3,\"4\n5,6\n7,8\n"), TableError::OpenQuote { file: file(), line: 3 }.into());
    assert_eq!(failure(b"a,b\n1,5,2,5\n3,5,4,5\n"), Error::ExtraCells { file: file(), line: 2 });
    assert_eq!(failure(b"a,b\n"), TableError::NoRows { file: file() }.into());
    assert_eq!(failure(b""), Error::EmptyFile { file: file() });
    assert_eq!(failure(b"\0\0\0\x20ftypisom"), Error::UnknownFormat { file: file() });
}

#[test]
fn a_workbook_opens_at_its_data() {
    let mut book = Workbook::new();
    book.add_worksheet().set_name("Cover").unwrap().write(0, 0, "Monthly report").unwrap();
    book.add_worksheet();
    let sheet = book.add_worksheet().set_name("Log").unwrap();
    sheet.write_row(2, 1, ["a", "b"]).unwrap().write_row(3, 1, [1.234, 2.0]).unwrap();
    let bytes = book.save_to_buffer().unwrap();
    assert!(is_workbook(&bytes[..1024]) && !is_workbook(&[b"PK\x03\x04", &[0; 26][..], b"a.jpg"].concat()));
    let (table, summary) = read_as(&bytes, &Reading::default()).unwrap();
    assert_eq!((shown(&table).as_str(), summary.sheets), ("a|b / 1.234|2", vec!["Cover".into(), "Log".into()]));
    let absent = Reading { sheet: Some("Other".into()), ..Reading::default() };
    assert!(matches!(cause(read_as(&bytes, &absent)), TableError::UnknownSheet { .. }));
    assert_eq!(read_as(&bytes[..2000], &Reading::default()).err(), Some(Error::DamagedFile { file: "a.csv".into() }));
}

/// A file that claims a size, and holds only its first rows.
struct Huge(Cursor<String>, u64);

impl Read for Huge {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Huge {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        if let SeekFrom::End(_) = place { Ok(self.1) } else { self.0.seek(place) }
    }
}

#[test]
fn a_file_past_the_limits_is_refused_from_its_size_and_first_rows() {
    let refusal = |size| cause(read("a", Huge(Cursor::new("7,5,9\n".repeat(1000)), size), &Reading::default()));
    assert_eq!(refusal(1_200_000_000), TableError::TooManyCells { file: "a".into(), cells: 600_000_000 });
    assert!(matches!(refusal(3 << 30), TableError::TableTooLarge { .. }));
}
