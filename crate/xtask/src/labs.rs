//! Turns the lab sheets into HTML, so that the page can show them offline.

use anyhow::Result;
use pulldown_cmark::{Options, Parser, html};
use xshell::Shell;

pub const PREFIX: &str = "lab-";

pub fn write(shell: &Shell, folder: &str) -> Result<()> {
    for path in shell.read_dir("docs/labs")? {
        let mut sheet = String::new();
        html::push_html(&mut sheet, Parser::new_ext(&shell.read_file(&path)?, Options::ENABLE_TABLES));
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        shell.write_file(format!("{folder}/{PREFIX}{name}.html"), sheet)?;
    }
    Ok(())
}
