//! Finds the dropped file that a table's `file` cell names.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

pub struct FileFinder {
    names: Vec<String>,
    paths: Vec<Vec<String>>,
    by_name: HashMap<String, Vec<usize>>,
}

/// A path's folders and name, innermost first, in one case and with accents composed.
fn parts(path: &str) -> Vec<String> {
    path.rsplit(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
        .map(|part| part.trim().to_lowercase().nfc().collect())
        .collect()
}

impl FileFinder {
    pub fn new(names: Vec<String>) -> Self {
        let paths: Vec<_> = names.iter().map(|name| parts(name)).collect();
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, name) in paths.iter().enumerate().filter_map(|(index, path)| Some((index, path.first()?))) {
            let stem = name.rsplit_once('.').map(|(stem, _)| stem);
            stem.into_iter().chain([name.as_str()]).for_each(|key| by_name.entry(key.into()).or_default().push(index));
        }
        Self { names, paths, by_name }
    }

    /// Every file whose path ends as written, with or without its extension. An exact match stands alone.
    pub fn find(&self, written: &str) -> Vec<usize> {
        let wanted = parts(written);
        let named = wanted.first().and_then(|name| self.by_name.get(name)).into_iter().flatten().copied();
        let same_folders =
            |index: &usize| self.paths[*index].iter().zip(&wanted).skip(1).all(|(held, asked)| held == asked);
        let (exact, others): (Vec<_>, _) = named.filter(same_folders).partition(|&index| self.names[index] == written);
        if exact.is_empty() { others } else { exact }
    }
}
