use anyhow::Result;
use clap::Args;

use super::Status;
use crate::commands::scaffold::problem::Maker;
use crate::formats::workspace::Workspace;
use crate::os::files::shown;
use crate::report;

#[derive(Args)]
#[command(after_help = "Example:\n  judge new two-sum")]
pub struct New {
    /// Letters, digits, `-` and `_`
    name: String,
}

impl New {
    pub(super) fn run(self) -> Result<Status> {
        let folder = Maker::new(&Workspace::find()?)?.create(&self.name, &[])?;
        let (folder, name) = (shown(&folder), &self.name);
        report::say(&format!(
            "made {folder}; give it cases with `judge add {name}`"
        ));
        Ok(Status::Passed)
    }
}
