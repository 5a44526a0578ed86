//! The Chinese for each English text, from the files in `www/translations/zh`.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fs;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../www/translations/zh");

pub fn read() -> Result<BTreeMap<String, String>, Box<dyn Error>> {
    let mut catalogue = BTreeMap::new();
    for file in fs::read_dir(FOLDER)? {
        for (english, chinese) in toml::from_str::<BTreeMap<String, String>>(&fs::read_to_string(file?.path())?)? {
            if holes(&english) != holes(&chinese) {
                return Err(format!("“{chinese}” does not have the same holes as “{english}”").into());
            }
            if catalogue.insert(english.clone(), chinese.clone()).is_some_and(|other| other != chinese) {
                return Err(format!("“{english}” has two translations").into());
            }
        }
    }
    Ok(catalogue)
}

/// Each hole's argument and format. Positions are spelled out, so that a translation may reorder them.
pub fn holes(text: &str) -> BTreeSet<String> {
    let mut positions = 0..;
    let inside = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let name = |hole: &str| match hole.is_empty() || hole.starts_with(':') {
        true => format!("{}{hole}", positions.next().unwrap_or(0)),
        false => hole.into(),
    };
    inside.map(name).collect()
}
