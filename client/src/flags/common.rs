//! The flags that every subcommand takes.

use super::connection::ConnectionFlags;
use crate::output::Progress;
use clap::Args;
use reco_client::Client;
use reco_client::caller::Observer;
use reco_client::datasets::{Copies, Scope};

/// The flags that every subcommand takes.
#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// The text before the keys of the indexes to load or look at
    #[arg(long, global = true, value_name = "TEXT")]
    prefix: Option<String>,
    /// Work on N whole copies of each index, one under each tag that `reco tags N` prints
    #[arg(long, global = true, value_name = "N", value_parser = Copies::parse)]
    copies: Option<Copies>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Show no progress
    #[arg(long, short, global = true)]
    quiet: bool,
    #[command(flatten)]
    connection: ConnectionFlags,
}

impl Common {
    /// Makes the library's client for these flags, which tells `observer` of its progress and warnings.
    pub fn client<'a>(&self, observer: &'a dyn Observer) -> Client<'a> {
        let scope = Scope { prefix: self.prefix.clone(), copies: self.copies.clone() };
        Client { observer, ..Client::new(self.connection.options(), scope) }
    }

    /// Makes the display of progress that these flags ask for.
    pub fn progress(&self) -> Progress {
        if self.quiet { Progress::Hidden } else { Progress::new(self.json) }
    }
}
