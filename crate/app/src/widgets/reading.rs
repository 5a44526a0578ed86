//! The decisions behind a table's reading, each of which can be changed.

use emberlens_client::tr;
use emberlens_protocol::{DateOrder, Decimal, Delimiter, Reading, TableSummary};
use leptos::prelude::*;

use super::{choice, optional_number};

const ENCODINGS: [&str; 8] =
    ["UTF-8", "UTF-16LE", "GBK", "Big5", "Shift_JIS", "windows-1252", "windows-1251", "windows-1250"];

/// `found` is what the reader decided, if it could. A change is marked if it should hold for every file.
pub fn reading_fields(
    reading: Signal<Reading>,
    found: Option<&TableSummary>,
    change: impl Fn(&dyn Fn(&mut Reading), bool) + Copy + 'static,
) -> AnyView {
    fn field<Value: Clone + PartialEq + Send + Sync + 'static>(
        (reading, found, change): (Signal<Reading>, Option<&TableSummary>, impl Fn(&dyn Fn(&mut Reading)) + 'static),
        label: &'static str,
        options: Vec<(Value, &str)>,
        part: fn(&mut Reading) -> &mut Option<Value>,
    ) -> Option<AnyView> {
        // A decision that a file did not need, such as a workbook's delimiter, is not offered.
        let decided = match found {
            Some(found) => Some(part(&mut found.reading.clone()).take()?),
            None => None,
        };
        let is_automatic = part(&mut reading.get_untracked()).is_none();
        let name = options.iter().find(|option| is_automatic && Some(&option.0) == decided.as_ref());
        let automatic = name.map_or(tr!("Automatic").into(), |option| tr!("{} (found)", option.1));
        let options = options.into_iter().map(|(value, name)| (Some(value), name.into()));
        let choose = move |value: Option<Value>| change(&|reading| *part(reading) = value.clone());
        let options = [(None, automatic)].into_iter().chain(options).collect();
        Some(choice(label, options, move || part(&mut reading.get()).take(), choose))
    }

    let own = (reading, found, move |edit: &dyn Fn(&mut Reading)| change(edit, false));
    let all = (reading, found, move |edit: &dyn Fn(&mut Reading)| change(edit, true));
    let sheets: Vec<_> = found.iter().flat_map(|found| &found.sheets).map(|sheet| (sheet.clone(), &**sheet)).collect();
    let delimiters = vec![
        (Delimiter::Comma, tr!("Comma")),
        (Delimiter::Semicolon, tr!("Semicolon")),
        (Delimiter::Tab, tr!("Tab")),
        (Delimiter::Bar, tr!("Bar")),
        (Delimiter::Spaces, tr!("Spaces")),
    ];
    let dates = vec![(DateOrder::DayFirst, tr!("Day first")), (DateOrder::MonthFirst, tr!("Month first"))];
    let decided = found.and_then(|found| found.reading.header);
    let header = Signal::derive(move || reading.read().header.or(decided).map(f64::from));
    let set_header = move |line: Option<f64>| change(&|reading| reading.header = line.map(|line| line as u32), false);
    let fields = [
        (sheets.len() > 1).then(|| field(own, tr!("Sheet"), sheets, |reading| &mut reading.sheet)).flatten(),
        field(own, tr!("Separator"), delimiters, |reading| &mut reading.delimiter),
        field(
            all,
            tr!("Decimal mark"),
            vec![(Decimal::Point, tr!("Point")), (Decimal::Comma, tr!("Comma"))],
            |reading| &mut reading.decimal,
        ),
        field(all, tr!("Dates"), dates, |reading| &mut reading.dates),
        field(own, tr!("Encoding"), ENCODINGS.map(|name| (name.to_lowercase(), name)).into(), |reading| {
            &mut reading.encoding
        }),
        Some(optional_number(tr!("Header line (0 for none)"), "1", header, Box::new(set_header))),
    ];
    view! { <div class="reading">{fields}</div> }.into_any()
}
