//! Loads a product file as a catalogue.

use super::loader::Loader;
use super::server_side::path_on_server;
use super::upload::{Uploader, not_sent};
use crate::change::outcome::Outcome;
use crate::client::Client;
use crate::connection::reply;
use crate::datasets::unlisted;
use crate::input::{Source, name_of};
use crate::servers::Node;
use anyhow::{Context, Result};
use reco_protocol::catalog::CatalogOptions;
use reco_protocol::options::LoadOptions;
use std::path::PathBuf;

/// What to load as a catalogue, and how.
#[derive(Clone)]
pub struct CatalogLoad {
    /// The catalogue's key, without the client's prefix and without the tag of any copy.
    pub name: String,
    /// The files, directories of parts or pipes that together hold the items, with `-` for standard input.
    pub paths: Vec<PathBuf>,
    /// Upload nothing. The one path is then under the server's `reco.data-dir`, and not on this host.
    pub is_server_side: bool,
    pub catalog: CatalogOptions,
    /// The options that `RECO.CATALOG.LOAD` shares with the loads of indexes. `is_async` and `prefix` are ignored.
    pub options: LoadOptions,
}

/// Loads the files, and waits until the job of every copy has ended. This fails only if no load could be tried.
pub fn run_catalog(client: &Client, load: &CatalogLoad) -> Result<Outcome> {
    let CatalogLoad { name, paths, catalog, .. } = load;
    let options =
        LoadOptions { is_async: true, prefix: client.scope.prefix().into(), ..load.options.clone() };
    let (key, file) = (client.scope.key_of(name), name_of(paths.first().context("no file was given")?));
    // The command takes its whole key, so the prefix, with any copy's tag, goes there.
    let words = |file: &str, options: &LoadOptions| {
        let key = format!("{}{name}", options.prefix);
        catalog.words(&key, file, &LoadOptions { prefix: String::new(), ..options.clone() })
    };
    let source = (!load.is_server_side).then(|| Source::new(paths, &options)).transpose();
    let source = source.with_context(|| not_sent(&file))?;

    let mut loader = Loader::connect(client)?;
    let copies = client
        .scope
        .copies
        .as_ref()
        .and_then(|_| unlisted::find_by_name(name, &mut loader.primaries, &client.scope));
    let existing = copies.into_iter().flat_map(|copies| copies.parts).map(|part| part.key).collect();
    let Some(source) = source else {
        let path = path_on_server(paths)?;
        let start = |node: &mut Node, options: &LoadOptions| {
            Ok(vec![reply::map(node.call(redis::Cmd::new().arg(words(path, options)))?)?])
        };
        return Ok(loader.load_catalog(&key, &existing, &options, &start));
    };
    let uploader = Uploader::new(&mut loader);
    let payload = uploader.payload(source, key.clone()).with_context(|| not_sent(&file))?;
    let start = |node: &mut Node, options: &LoadOptions| {
        Ok(vec![uploader.send(node, &key, &file, &words(&file, options), &payload)?])
    };
    Ok(loader.load_catalog(&key, &existing, &options, &start))
}
