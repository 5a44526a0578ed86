//! Hashes this crate's sources into `EDITION`, so that no module of messages can be left out of it.

use std::path::Path;
use std::{env, fs, io};

fn hash(digest: u32, path: &Path) -> io::Result<u32> {
    if path.is_dir() {
        let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_fold(digest, |digest, entry| hash(digest, entry));
    }
    // An editor's swap file may come and go between the page's build and the worker's.
    let source = if path.extension().is_some_and(|extension| extension == "rs") { fs::read(path)? } else { Vec::new() };
    Ok(source.into_iter().fold(digest, |digest, byte| digest.wrapping_mul(31).wrapping_add(byte.into())))
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let folder = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&folder).join("edition.rs"), hash(0, Path::new("src"))?.to_string())
}
