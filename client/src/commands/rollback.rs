//! `reco rollback`: makes a kept version of an index the current one again.

use super::outcomes;
use crate::flags::Common;
use anyhow::Result;
use reco_client::change::rollback::{self, Rollback};
use std::process::ExitCode;

/// The arguments of `reco rollback`.
#[derive(clap::Args)]
pub struct Options {
    /// An index key, or a short name such as `swing`
    index: String,
    /// [default: the version that was live before]
    #[arg(value_name = "VERSION")]
    label: Option<String>,
    /// Replace even the keys that are not the index's own, and do not hold a list of ids
    #[arg(long)]
    overwrite: bool,
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let rollback = Rollback {
        index: options.index.clone(),
        label: options.label.clone(),
        overwrites: options.overwrite,
    };
    let outcome = rollback::run(&common.client(&common.progress()), &rollback)?;
    let errors = Vec::from_iter(outcome.total.error.clone());
    Ok(outcomes::conclude(&[outcome], &errors, common.json))
}
