//! `cargo xtask`: serves, builds, tests and benchmarks Emberlens, installing what is missing.

mod background;
mod bench;
mod checks;
mod labs;
mod linkage;
mod lint_wrapper;
mod offline;
mod single_file;
mod site;
mod tools;
mod weights;

use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::site::Flavour;
use crate::tools::Tools;

const USAGE: &str = "usage: cargo xtask <command>

  serve [--dev] [--port N]   serve the site on this machine; WebGPU follows once it is built
  build [--dev]              write the static site to dist/
  test                       run every check and test
  lint                       run only the format, lint and type checks
  browser [arguments]        run only the browser tests, on dist/ as it is
  trials [arguments]         run the long forms of the trials of crashes, damage and size, on dist/ as it is
  bench [arguments]          build, then run the benchmarks; arguments pick among them
  ready-made                 train the ready-made hot-spot model again, from the simulator alone
  gpu                        test and time the WebGPU kernels natively, on this machine's GPU

--dev leaves out the WebGPU worker, the service worker and the single file, and does not optimise the page.";

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some((command, rest)) = arguments.split_first() else { bail!(USAGE) };
    if lint_wrapper::is_called_by_cargo() {
        return lint_wrapper::run(command, rest);
    }
    let flavour = if rest.iter().any(|argument| argument == "--dev") { Flavour::Development } else { Flavour::Release };
    let port = rest.iter().skip_while(|argument| *argument != "--port").nth(1).map_or("8080", String::as_str);
    match command.as_str() {
        "serve" => site::serve(&Tools::install()?, flavour, port),
        "build" => site::build(&Tools::install()?, flavour),
        "test" => checks::all(&Tools::install()?),
        "lint" => checks::lint(&Tools::install()?),
        "browser" => checks::playwright(&Tools::install()?, "tests/playwright.config.ts", rest),
        "trials" => checks::trials(&Tools::install()?, rest),
        "bench" => bench::browser(&Tools::install()?, rest),
        "ready-made" => weights::train_ready_made(&Tools::install()?),
        "gpu" => bench::native_gpu(&Tools::install()?),
        _ => bail!(USAGE),
    }
}
