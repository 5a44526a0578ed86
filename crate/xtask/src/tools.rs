//! Finds or installs everything that the build needs beyond Rust and Node.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Instant;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

pub const WASM: &str = "wasm32-unknown-unknown";
const TRUNK: &str = "0.21.14";
/// conda-forge has no wasm target for the oldest Rust that builds the project.
const CONDA_RUST: &str = "1.96.0";
const ONNX_PACKAGES: [&str; 3] = ["onnxruntime==1.32.0", "numpy==2.4.6", "pillow==13.0.0"];

/// A shell in the repository's root with every tool on its path.
pub struct Tools {
    pub shell: Shell,
    /// Shared by every clone: `EMBERLENS_CACHE`, or `.cache/emberlens` in the home folder.
    pub cache: PathBuf,
}

/// Announces a step, with the minutes and seconds since the first.
pub fn say(doing: &str) {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let seconds = START.elapsed().as_secs();
    eprintln!("\n== {}:{:02} {doing}", seconds / 60, seconds % 60);
}

impl Tools {
    pub fn install() -> Result<Self> {
        let shell = Shell::new()?;
        shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("no repository root")?);
        let in_home = || env::home_dir().map(|home| home.join(".cache").join("emberlens"));
        let cache = env::var_os("EMBERLENS_CACHE").map(PathBuf::from).or_else(in_home).context("no home folder")?;
        // `cargo run` sets these for this program; passed on, they would make build scripts run again.
        for (name, _) in
            env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        {
            // SAFETY: no other thread has been started.
            unsafe { env::remove_var(name) };
        }
        // index.html names a folder in it.
        shell.set_var("CARGO_TARGET_DIR", shell.current_dir().join("target"));
        let tools = Self { shell, cache };
        tools.wasm_target()?;
        tools.trunk()?;
        // Where the build puts wasm-bindgen, which Trunk looks for by name.
        tools.put_on_path(tools.shell.current_dir().join("target").join("debug"))?;
        tools.node_packages(".")?;
        Ok(tools)
    }

    fn put_on_path(&self, folder: PathBuf) -> Result<()> {
        let path = self.shell.var_os("PATH").unwrap_or_default();
        self.shell.set_var("PATH", env::join_paths([folder].into_iter().chain(env::split_paths(&path)))?);
        Ok(())
    }

    /// What `program --version` prints, or nothing if it is not there.
    fn version(&self, program: &str) -> String {
        cmd!(self.shell, "{program} --version").quiet().ignore_stderr().read().unwrap_or_default()
    }

    fn conda_install(&self, prefix: &Path, packages: &[String]) -> Result<()> {
        Ok(cmd!(self.shell, "micromamba create --yes --quiet --prefix {prefix} --channel conda-forge {packages...}")
            .run()?)
    }

    fn wasm_target(&self) -> Result<()> {
        if Path::new(&cmd!(self.shell, "rustc --print target-libdir --target {WASM}").read()?).exists() {
            return Ok(());
        }
        let prefix = self.cache.join(format!("rust-{CONDA_RUST}"));
        if !prefix.join("bin").exists() {
            say("Adding Rust's WebAssembly target");
            if cmd!(self.shell, "rustup target add {WASM}").run().is_ok() {
                return Ok(());
            }
            say("rustup could not add it; installing conda-forge's Rust toolchain");
            self.conda_install(&prefix, &[format!("rust={CONDA_RUST}"), format!("rust-std-{WASM}={CONDA_RUST}")])
                .context("the WebAssembly target needs rustup or micromamba")?;
        }
        self.shell.set_var("CARGO", prefix.join("bin").join("cargo"));
        self.put_on_path(prefix.join("bin"))
    }

    fn trunk(&self) -> Result<()> {
        let prefix = self.cache.join(format!("trunk-{TRUNK}"));
        self.put_on_path(prefix.join("bin"))?;
        if !self.version("trunk").contains(TRUNK) {
            say("Installing Trunk");
            // conda-forge's build arrives in seconds; compiling takes minutes.
            if self.version("micromamba").is_empty()
                || self.conda_install(&prefix, &[format!("trunk={TRUNK}")]).is_err()
            {
                cmd!(self.shell, "cargo install trunk --version {TRUNK} --locked --debug --root {prefix}").run()?;
            }
        }
        Ok(())
    }

    pub fn node_packages(&self, folder: &str) -> Result<()> {
        let _in_folder = self.shell.push_dir(folder);
        let installed = "node_modules/.installed-lock";
        let lock = self.shell.read_file("package-lock.json")?;
        if self.shell.read_file(installed).ok().as_ref() != Some(&lock) {
            say("Installing npm packages");
            let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
            cmd!(self.shell, "{npm} ci --ignore-scripts --no-audit --no-fund").run()?;
            self.shell.write_file(installed, lock)?;
        }
        Ok(())
    }

    /// Sets `EMBERLENS_PYTHON`, unless it is set, to a Python that can export the networks for ONNX Runtime.
    pub fn python(&self) -> Result<()> {
        if self.shell.var_os("EMBERLENS_PYTHON").is_some() {
            return Ok(());
        }
        let prefix = self.cache.join("python");
        if !prefix.join("bin").exists() {
            say("Installing PyTorch and scikit-learn, for the peers");
            self.conda_install(&prefix, &["pytorch-cpu", "timm", "onnx", "scikit-learn"].map(String::from)).context(
                "install micromamba, or set EMBERLENS_PYTHON to a Python with torch, timm, onnx and scikit-learn",
            )?;
        }
        self.shell.set_var("EMBERLENS_PYTHON", prefix.join("bin").join("python"));
        Ok(())
    }

    /// Sets `EMBERLENS_ONNX_PYTHON`, unless it is set, to a Python that runs the lines of `docs/export.md`.
    pub fn onnx_runtime(&self) -> Result<()> {
        if self.shell.var_os("EMBERLENS_ONNX_PYTHON").is_some() {
            return Ok(());
        }
        let (shell, prefix) = (&self.shell, self.cache.join(ONNX_PACKAGES.join("-").replace("==", "-")));
        let python = prefix.join(if cfg!(windows) { "Scripts/python" } else { "bin/python" });
        if cmd!(shell, "{python} -c 'import onnxruntime, numpy, PIL'").quiet().ignore_stderr().run().is_err() {
            say("Installing ONNX Runtime, for the tests of exported models");
            let fill = || cmd!(shell, "{python} -m pip install --quiet --only-binary :all: {ONNX_PACKAGES...}").run();
            if cmd!(shell, "python3 -m venv --clear {prefix}").run().and_then(|()| fill()).is_err() {
                shell.remove_path(&prefix)?;
                self.conda_install(&prefix, &["python=3.11", "pip"].map(String::from))
                    .context("the tests need Python 3.11 or later with venv, or micromamba")?;
                fill()?;
            }
        }
        shell.set_var("EMBERLENS_ONNX_PYTHON", python);
        Ok(())
    }

    /// A program from an npm package.
    pub fn node_program(&self, name: &str) -> xshell::Cmd<'_> {
        let file = if cfg!(windows) { format!("{name}.cmd") } else { name.into() };
        self.shell.cmd(self.shell.current_dir().join("node_modules").join(".bin").join(file))
    }

    /// Sets `CHROMIUM` and `FIREFOX` to the system's browsers. Without Chromium, Playwright uses its own. Without
    /// Firefox, its one test is skipped.
    pub fn browsers(&self) -> Result<()> {
        self.browser("FIREFOX", &["firefox-esr", "firefox"]);
        if !self.browser("CHROMIUM", &["chromium", "chromium-browser", "google-chrome"]) {
            self.node_program("playwright").args(["install", "chromium"]).run()?;
        }
        Ok(())
    }

    /// The first name is also that of Debian's package.
    fn browser(&self, variable: &str, names: &[&str]) -> bool {
        let find = || {
            let folders: Vec<_> = env::split_paths(&self.shell.var_os("PATH")?).collect();
            names
                .iter()
                .flat_map(|name| folders.iter().map(move |folder| folder.join(name)))
                .find(|path| path.is_file() && !self.version(&path.to_string_lossy()).is_empty())
        };
        let install = || {
            say(&format!("Installing {} for the tests", names[0]));
            let apt = |arguments: &[&str]| {
                cmd!(self.shell, "apt-get -qq {arguments...}").env("DEBIAN_FRONTEND", "noninteractive").run().ok()
            };
            // apt-get exists on Debian and works for root alone.
            apt(&["update"]).and_then(|()| apt(&["install", "--yes", names[0]])).and_then(|()| find())
        };
        let path = self.shell.var_os(variable).map(Into::into).or_else(find).or_else(install);
        path.inspect(|path| self.shell.set_var(variable, path)).is_some()
    }
}
