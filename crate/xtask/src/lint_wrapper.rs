//! Lints each of the workspace's crates while a build compiles it. `cargo clippy` would first check every dependency
//! again, which takes minutes for the WebGPU worker.

use std::env;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use xshell::Cmd;

const VARIABLE: &str = "EMBERLENS_LINT_WRAPPER";

/// Has a cargo command call this program in place of rustc, for the workspace's crates.
pub fn apply(cargo: Cmd) -> Result<Cmd> {
    Ok(cargo.env("RUSTC_WORKSPACE_WRAPPER", env::current_exe()?).env(VARIABLE, "1"))
}

pub fn is_called_by_cargo() -> bool {
    env::var_os(VARIABLE).is_some()
}

/// The compiled code comes from rustc alone, since clippy turns some optimisations off.
pub fn run(rustc: &str, arguments: &[String]) -> Result<()> {
    // Cargo also calls rustc to ask for its version, with no folder for output.
    if let Some(folder) = arguments.iter().skip_while(|argument| *argument != "--out-dir").nth(1) {
        let metadata = format!("{folder}/lint-{}.rmeta", std::process::id());
        let emit = format!("--emit=metadata={metadata}");
        let lint = Command::new("clippy-driver").args(without_outputs(arguments)).args([&emit, "-Dwarnings"]).status();
        ensure!(lint.context("clippy could not be started")?.success(), "clippy found faults");
        std::fs::remove_file(metadata)?;
    }
    ensure!(Command::new(rustc).args(arguments).status()?.success(), "rustc failed");
    Ok(())
}

/// Leaves out the files that rustc is to write, its notices of them to cargo, and its incremental cache.
fn without_outputs(arguments: &[String]) -> Vec<&str> {
    let mut kept = Vec::new();
    for argument in arguments {
        if argument.starts_with("incremental=") {
            // The `-C` before it.
            kept.pop();
        } else if !argument.starts_with("--emit=") && !argument.starts_with("--json=") {
            kept.push(argument.as_str());
        }
    }
    kept
}
