//! A command that runs while other work goes on.

use std::process::{Child, Command};

use anyhow::{Result, ensure};
use xshell::Cmd;

/// Dropping it stops the command, so that a failure elsewhere leaves nothing running.
pub struct Background {
    child: Child,
    description: String,
}

impl Background {
    pub fn start(command: Cmd) -> Result<Self> {
        let description = command.to_string();
        Ok(Self { child: Command::from(command).spawn()?, description })
    }

    pub fn ensure_running(&mut self) -> Result<()> {
        ensure!(self.child.try_wait()?.is_none(), "`{}` has stopped", self.description);
        Ok(())
    }

    pub fn wait(mut self) -> Result<()> {
        ensure!(self.child.wait()?.success(), "`{}` failed", self.description);
        Ok(())
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        // It has usually ended already.
        let _ = self.child.kill();
    }
}
