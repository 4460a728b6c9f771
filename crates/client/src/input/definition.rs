//! Reads a shop's definition from a file of TOML or JSON.

use super::listing::{STANDARD_INPUT, name_of};
use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use std::io::Read;
use std::path::Path;

/// It is well above the server's limit on the JSON, which has no comments.
const LONGEST_FILE: u64 = 1 << 20;

fn parse_toml(text: &str) -> Result<Value> {
    toml::from_str(text).map_err(|error| {
        let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
        anyhow!("line {}: {}", before.matches('\n').count() + 1, error.message())
    })
}

/// Gives the definition as JSON. No TOML starts with `{`, so a file that does is read as JSON.
pub fn read_definition(path: &Path) -> Result<Value> {
    let read = || {
        let file: Box<dyn Read> = if path == STANDARD_INPUT {
            Box::new(std::io::stdin())
        } else {
            Box::new(std::fs::File::open(path)?)
        };
        let mut bytes = Vec::new();
        file.take(LONGEST_FILE + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= LONGEST_FILE, "it is too long for a definition");
        let (text, _, has_bad_bytes) = encoding_rs::UTF_8.decode(&bytes);
        ensure!(!has_bad_bytes, "it is not UTF-8; save it as that");
        if text.trim_start().starts_with('{') { Ok(serde_json::from_str(&text)?) } else { parse_toml(&text) }
    };
    read().with_context(|| name_of(path))
}
