//! `reco shop set`: gives a shop the definition in a file, and shows what that changes.

use crate::flags::Common;
use crate::output;
use anyhow::Result;
use reco_client::change::shop::{self, ChangedSetting, Defined, DefinedShop};
use serde_json::json;
use std::path::PathBuf;
use std::process::ExitCode;

/// The subcommands of `reco shop`.
#[derive(clap::Subcommand)]
pub enum Options {
    /// Replace a shop's definition by that in a file, and show what changes
    Set {
        /// The definition in TOML or JSON, or - for standard input
        #[arg(value_name = "FILE")]
        file: PathBuf,
        /// The key of the shop, which is created if it is missing
        #[arg(long, value_name = "KEY")]
        shop: String,
        /// Check the file and show what would change, but change nothing
        #[arg(long)]
        dry_run: bool,
    },
}

pub fn run(Options::Set { file, shop, dry_run }: &Options, common: &Common) -> Result<ExitCode> {
    let Defined { shops, errors } = shop::set(&common.client(&common.progress()), file, shop, *dry_run)?;
    if common.json {
        output::json(&json!({ "ok": errors.is_empty(), "errors": errors, "shops": shops }));
        return Ok(output::conclude(&errors));
    }
    // Copies that change alike are shown together.
    for alike in shops.chunk_by(|a, b| (a.created, &a.changes) == (b.created, &b.changes)) {
        let DefinedShop { created, changes, .. } = &alike[0];
        let keys: Vec<_> = alike.iter().map(|shop| &shop.shop[..]).collect();
        let status = match (created, changes.is_empty(), dry_run) {
            (_, true, _) => "unchanged",
            (true, _, false) => "created",
            (true, _, true) => "would be created",
            (false, _, false) => "changed",
            (false, _, true) => "would change",
        };
        output::say(&format!("{}: {status}", keys.join(", ")));
        changes.iter().for_each(print_change);
    }
    Ok(output::conclude(&errors))
}

fn print_change(ChangedSetting { setting, old, new }: &ChangedSetting) {
    for (sign, value) in [('-', old), ('+', new)] {
        if let Some(value) = value {
            output::say(&format!("{sign} {setting} = {value}"));
        }
    }
}
