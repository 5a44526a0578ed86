//! What `cargo xtask test` runs, quickest first.

use anyhow::Result;
use xshell::cmd;

use crate::site::{self, Flavour};
use crate::tools::{Tools, WASM, say};
use crate::weights;

/// The worker exists only as WebAssembly, and wasm-bindgen has no tests here. The build of the site lints both.
const NATIVE: [&str; 5] = ["--workspace", "--exclude", "emberlens-worker", "--exclude", "emberlens-bindgen"];

/// Every check of format, types and lints, except clippy.
fn lint_sources(tools: &Tools) -> Result<()> {
    let shell = &tools.shell;
    if cmd!(shell, "cargo fmt --version").read().and(cmd!(shell, "cargo clippy --version").read()).is_err() {
        say("Installing rustfmt and clippy");
        cmd!(shell, "rustup component add rustfmt clippy").run()?;
    }
    say("Checking format, types and lints");
    cmd!(shell, "cargo fmt --all --check").run()?;
    tools.node_program("tsc").run()?;
    tools.node_program("tsc").args(["--project", "www/offline"]).run()?;
    tools.node_program("eslint").args(["--max-warnings", "0"]).run()?;
    Ok(())
}

pub fn lint(tools: &Tools) -> Result<()> {
    lint_sources(tools)?;
    let native_only = ["--exclude", "xtask", "--exclude", "emberlens-bindgen"];
    cmd!(tools.shell, "cargo clippy --locked --workspace {native_only...} --target {WASM} --all-features --lib --bins --examples -- --deny warnings").run()?;
    Ok(cmd!(
        tools.shell,
        "cargo clippy --locked --workspace --exclude emberlens-worker --all-targets -- --deny warnings"
    )
    .run()?)
}

/// Clippy compiles the workspace's crates for the tests. That lints them without a second pass over every dependency.
fn lint_and_test_natively(tools: &Tools) -> Result<()> {
    weights::fetch(tools)?;
    say("Linting and running the native tests");
    let real_files = tools.shell.var_os("EMBERLENS_DATA").map(|_| "--include-ignored");
    let test = cmd!(tools.shell, "cargo test --locked {NATIVE...} -- {real_files...}");
    Ok(test.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver").env("CLIPPY_ARGS", "-Dwarnings").run()?)
}

pub fn playwright(tools: &Tools, configuration: &str, arguments: &[String]) -> Result<()> {
    tools.browsers()?;
    tools.onnx_runtime()?;
    say("Driving dist/ in Chromium");
    Ok(tools.node_program("playwright").args(["test", "--config", configuration]).args(arguments).run()?)
}

pub fn trials(tools: &Tools, arguments: &[String]) -> Result<()> {
    tools.shell.set_var("EMBERLENS_TRIALS", "long");
    playwright(tools, "tests/playwright.config.ts", &[&["trials".into()], arguments].concat())
}

pub fn all(tools: &Tools) -> Result<()> {
    lint_sources(tools)?;
    lint_and_test_natively(tools)?;
    site::build(tools, Flavour::Linted)?;
    playwright(tools, "tests/playwright.config.ts", &[])
}
