//! The one way in which tables are written for download.

/// A leading apostrophe keeps a spreadsheet from running the text as a formula. The label reader takes it off again.
pub fn text(value: &str) -> String {
    let is_formula = value.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r']);
    if is_formula { format!("'{value}") } else { value.into() }
}

pub fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    // Without the mark, Excel reads UTF-8 in the local code page.
    let mut writer = csv::Writer::from_writer("\u{feff}".as_bytes().to_vec());
    rows.into_iter().for_each(|row| writer.write_record(row).expect("rows are equally long"));
    String::from_utf8(writer.into_inner().expect("memory takes any write")).expect("cells are text")
}
