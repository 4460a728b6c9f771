//! The options that every command takes.

use crate::copies::Copies;
use crate::output::Progress;
use crate::server::ConnectionOptions;
use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// The text before the keys of the indexes to load or look at
    #[arg(long, global = true, value_name = "TEXT")]
    pub prefix: Option<String>,
    /// Work on N whole copies of each index, one under each tag that `reco tags N` prints
    #[arg(long, global = true, value_name = "N", value_parser = Copies::parse)]
    pub copies: Option<Copies>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Show no progress
    #[arg(long, short, global = true)]
    pub quiet: bool,
    #[command(flatten)]
    pub connection: ConnectionOptions,
}

impl Common {
    pub fn progress(&self) -> Progress {
        if self.quiet { Progress::silent() } else { Progress::new(self.json) }
    }
}
