//! `reco export`.

use crate::common::Common;
use crate::live::LiveIndex;
use crate::output;
use crate::scan::{self, ScannedRow};
use crate::server::Primaries;
use crate::survey::Survey;
use crate::versions::{self, Choice};
use anyhow::{Context, Result};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    /// An index key, or a short name such as `swing`
    index: String,
    /// [default: the live version]
    #[arg(long, value_name = "LABEL")]
    version: Option<String>,
}

fn as_line((key, entries): &ScannedRow) -> String {
    format!(r#"{{"key":{},"entries":{entries}}}"#, serde_json::json!(key))
}

fn write_page(rows: &[ScannedRow]) -> Result<()> {
    let lines: Vec<_> = rows.iter().map(as_line).collect();
    output::json_lines(&lines).context("cannot write the output")
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let mut primaries = Primaries::find(&common.connection)?;
    let survey = Survey::take(&mut primaries, common)?;
    let label = options.version.as_deref();
    let (key, exported) = if let Some(index) = LiveIndex::find(&options.index, &mut primaries, common) {
        (index.key, scan::each_live_page(&mut primaries, &index.parts[0].key, label, write_page))
    } else {
        let index = survey.find(&options.index)?;
        let labels = versions::labels(&survey, index, label.map_or(Choice::Current, Choice::Labelled));
        (
            index.key.clone(),
            labels.and_then(|labels| scan::each_page(&mut primaries, index, &labels, write_page)),
        )
    };
    if !exported.as_ref().is_err_and(output::has_no_reader) {
        exported.with_context(|| format!("cannot export {key}"))?;
    }
    Ok(ExitCode::SUCCESS)
}
