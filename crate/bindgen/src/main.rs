//! The `wasm-bindgen` program, with the options that Trunk and `xtask` give it.
//!
//! The official program also holds a test runner with a web server, and takes several times as long to compile. This one
//! is built from `Cargo.lock`, so it always has the version of the library, as it must.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use pico_args::Arguments;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let mut arguments = Arguments::from_env();
    if arguments.contains("--version") {
        println!("wasm-bindgen {}", wasm_bindgen_shared::version());
        return Ok(());
    }
    let mut bindgen = Bindgen::new();
    let target: String = arguments.value_from_str("--target")?;
    ensure!(target == "no-modules", "only the target no-modules is supported");
    bindgen
        .no_modules(true)?
        .typescript(!arguments.contains("--no-typescript"))
        .remove_name_section(arguments.contains("--remove-name-section"))
        .omit_default_module_path(false)
        .out_name(&arguments.value_from_str::<_, String>("--out-name")?);
    if let Some(global) = arguments.opt_value_from_str::<_, String>("--no-modules-global")? {
        bindgen.no_modules_global(&global)?;
    }
    let folder: PathBuf = arguments.value_from_str("--out-dir")?;
    bindgen.input_path(arguments.free_from_str::<PathBuf>()?);
    let unknown = arguments.finish();
    ensure!(unknown.is_empty(), "unknown arguments: {unknown:?}");
    bindgen.generate(folder)
}
