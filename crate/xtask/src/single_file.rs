//! Packs the built site into one page that runs from disk, where a page may not fetch its neighbours.

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use libdeflater::{CompressionLvl, Compressor};
use safetensors::SafeTensors;
use xshell::Shell;

use crate::offline::integrity;

/// What a mail server or a locked-down download still lets through.
const MOST_BYTES: usize = 25_000_000;

/// Everything but Inception, which is four times the size of the rest.
const ASSETS: &[&str] = &[
    "iris.csv",
    "emberlens-app.js",
    "emberlens-app_bg.wasm",
    "worker.js",
    "codecs.js",
    "codecs_bg.wasm",
    "worker-cpu.js",
    "worker-cpu_bg.wasm",
    "worker-webgpu.js",
    "worker-webgpu_bg.wasm",
    "models/mobilenet.safetensors",
    crate::weights::READY_MADE,
];

pub fn write(shell: &Shell) -> Result<()> {
    let _in_dist = shell.push_dir("dist");
    let mut scripts = String::new();
    let names = shell.read_dir("")?.into_iter().filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
    let labs: Vec<_> = names.filter(|name| name.starts_with(crate::labs::PREFIX)).collect();
    for name in ASSETS.iter().copied().chain(labs.iter().map(String::as_str)) {
        let bytes = shell.read_binary_file(name)?;
        let packed = BASE64_STANDARD.encode(gzip(&if name.contains("mobilenet") {
            without_classifier(&bytes)?
        } else {
            bytes
        })?);
        scripts += &format!("<script type=\"application/octet-stream\" data-asset=\"{name}\">{packed}</script>\n");
    }
    let boot = shell.read_file("boot.js")?;
    let icon = BASE64_STANDARD.encode(shell.read_binary_file("icon.svg")?);
    let changes = [
        ("script-src 'self'", format!("script-src '{}'", integrity(boot.as_bytes()))),
        (" manifest-src 'self';", String::new()),
        ("<link rel=\"manifest\" href=\"manifest.json\" />", String::new()),
        // On disk, 'self' would mean other files.
        (" 'self'", String::new()),
        ("href=\"icon.svg\"", format!("href=\"data:image/svg+xml;base64,{icon}\"")),
        ("<link rel=\"stylesheet\" href=\"main.css\" />", format!("<style>{}</style>", shell.read_file("main.css")?)),
        ("<script src=\"boot.js\"></script>", format!("{scripts}<script>{boot}</script>")),
    ];
    let mut page = shell.read_file("index.html")?;
    for (old, new) in changes {
        ensure!(page.contains(old), "index.html no longer holds {old}");
        page = page.replace(old, &new);
    }
    ensure!(page.len() <= MOST_BYTES, "the single file has grown to {} bytes", page.len());
    Ok(shell.write_file("emberlens.html", page)?)
}

/// libdeflate's best level packs WebAssembly several per cent smaller than zlib's.
fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut compressor = Compressor::new(CompressionLvl::best());
    let mut packed = vec![0; compressor.gzip_compress_bound(bytes.len())];
    let length = compressor.gzip_compress(bytes, &mut packed)?;
    packed.truncate(length);
    Ok(packed)
}

/// ImageNet's thousand classes are two fifths of MobileNet, and only its features are used.
fn without_classifier(weights: &[u8]) -> Result<Vec<u8>> {
    let tensors = SafeTensors::deserialize(weights)?.tensors().into_iter();
    Ok(safetensors::serialize(tensors.filter(|(name, _)| !name.starts_with("classifier")), None)?)
}
