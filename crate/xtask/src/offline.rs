//! Builds the service worker around the checksums of one release's files.

use std::collections::BTreeMap;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::tools::Tools;

/// Too large to fetch for everyone who visits.
const ON_DEMAND: [&str; 1] = ["models/inception.safetensors"];

/// A checksum as content security policies and `fetch` take it.
pub fn integrity(bytes: &[u8]) -> String {
    format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(bytes)))
}

/// Comes before the single file, which is a download and no part of the site.
pub fn write(tools: &Tools) -> Result<()> {
    let (shell, mut checksums) = (&tools.shell, BTreeMap::new());
    for folder in ["", "models/"] {
        for path in shell.read_dir(format!("dist/{folder}"))?.into_iter().filter(|path| path.is_file()) {
            let name = format!("{folder}{}", path.file_name().unwrap_or_default().to_string_lossy());
            checksums.insert(name, integrity(&shell.read_binary_file(&path)?));
        }
    }
    let release = json!({ "checksums": checksums, "onDemand": ON_DEMAND });
    let options = ["--bundle", "--target=es2022", "--log-level=warning", "--outfile=dist/offline.js"];
    let bundling = tools.node_program("esbuild").arg("www/offline/worker.ts").args(options);
    Ok(bundling.arg(format!("--define:RELEASE={release}")).quiet().run()?)
}
