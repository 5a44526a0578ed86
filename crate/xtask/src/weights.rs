//! Fetches the pretrained weights that `models/manifest.json` names, and trains our own.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use xshell::cmd;

use crate::tools::{Tools, say};

pub const READY_MADE: &str = "models/hot-spot.emberlens-model";

#[derive(Deserialize)]
struct Entry {
    file: String,
    /// The model's name on huggingface.co.
    source: String,
    sha256: String,
}

/// Returns the files, each checked against its checksum.
pub fn fetch(tools: &Tools) -> Result<Vec<PathBuf>> {
    let shell = &tools.shell;
    let folder = shell.create_dir(tools.cache.join("models"))?;
    shell.set_var("EMBERLENS_MODELS", &folder);
    let manifest: Vec<Entry> = serde_json::from_str(&shell.read_file("models/manifest.json")?)?;
    let fetch_one = |Entry { file, source, sha256 }| {
        let path = folder.join(file);
        let is_whole = || {
            let digest = shell.read_binary_file(&path).map(Sha256::digest);
            digest.is_ok_and(|digest| digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>() == sha256)
        };
        if !is_whole() {
            say(&format!("Downloading the weights of {source}"));
            let address = format!("https://huggingface.co/{source}/resolve/main/model.safetensors");
            cmd!(shell, "curl --fail --location --retry 3 --silent --show-error --output {path} {address}").run()?;
            ensure!(is_whole(), "the weights of {source} do not match the checksum in models/manifest.json");
        }
        Ok(path)
    };
    manifest.into_iter().map(fetch_one).collect()
}

pub fn train_ready_made(tools: &Tools) -> Result<()> {
    say("Training on simulated furnaces, which takes some minutes and 3 GB of memory");
    Ok(cmd!(tools.shell, "cargo run --release --package emberlens-studies --example ready_made -- {READY_MADE}")
        .run()?)
}
