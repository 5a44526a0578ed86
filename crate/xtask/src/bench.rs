//! Measurements, which are too slow or too dependent on the machine for the tests.

use anyhow::Result;
use xshell::cmd;

use crate::checks;
use crate::site::{self, Flavour};
use crate::tools::{Tools, say};

pub fn browser(tools: &Tools, arguments: &[String]) -> Result<()> {
    tools.node_packages("tests/bench")?;
    tools.python()?;
    site::build(tools, Flavour::Release)?;
    checks::playwright(tools, "tests/bench/playwright.config.ts", arguments)
}

pub fn native_gpu(tools: &Tools) -> Result<()> {
    say("Testing the WebGPU kernels against burn's operations on the CPU");
    let packages = ["--package", "emberlens-neural", "--package", "emberlens-studies", "--features", "webgpu"];
    cmd!(tools.shell, "cargo test --release {packages...} --lib operations").run()?;
    say("Timing the networks");
    Ok(cmd!(tools.shell, "cargo run --release {packages...} --example gpu_speed").run()?)
}
