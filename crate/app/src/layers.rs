//! Checks that the page's modules import each other in one direction only.

use std::fs;
use std::path::Path;

/// A module may import only from the layers before its own.
const LAYERS: [&[&str]; 10] = [
    &["address", "browser", "snapshots", "text"],
    &["language", "storage"],
    &["project"],
    &["screens", "widgets"],
    &["frames", "lab", "monitor", "recipes", "speed"],
    &["app", "steps"],
    &["passphrase", "tables"],
    &["project_list"],
    &["home"],
    &["shell"],
];

/// The top-level modules that a file, or all the files in a folder, reach through `crate::`.
fn imports(path: &Path) -> Vec<String> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| imports(&entry.unwrap().path())).collect();
    }
    let source = fs::read_to_string(path).unwrap();
    let paths = source.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => Vec::from_iter(group.split_once('}').unwrap().0.split(',')),
        None => vec![rest],
    });
    let first_name = |path: &str| {
        String::from_iter(path.trim().chars().take_while(|&letter| letter == '_' || letter.is_alphanumeric()))
    };
    paths.map(first_name).filter(|name| !name.is_empty()).collect()
}

#[test]
fn modules_import_only_from_lower_layers_and_none_imports_the_studies() {
    let layer = |module: &str| LAYERS.iter().position(|layer| layer.contains(&module));
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        let own = match module {
            "main" | "layers" => continue,
            "studies" => LAYERS.len(),
            _ => layer(module).unwrap_or_else(|| panic!("{module} is in no layer")),
        };
        for imported in imports(&path).iter().filter(|&imported| imported != module) {
            assert!(layer(imported).is_some_and(|layer| layer < own), "{module} imports {imported}");
        }
    }
}
