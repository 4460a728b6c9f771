//! Lists indexes with their sizes and states.

use crate::client::Client;
use crate::datasets::{Dataset, Survey, unlisted};
use crate::servers::Primaries;
use anyhow::Result;

/// The indexes that were asked for, as far as the primaries have answered.
#[derive(Debug)]
pub struct Listing {
    /// The loaded indexes, sorted by key, and then the others in the order in which they were named.
    pub datasets: Vec<Dataset>,
    /// The errors of the primaries that did not answer.
    pub errors: Vec<String>,
}

/// Describes the indexes with these keys or short names or, if there are no `names`, all the loaded indexes. Fails if
/// a name fits no index, or several.
pub fn run(client: &Client, names: &[String]) -> Result<Listing> {
    let mut primaries = Primaries::find(&client.connection)?;
    let survey = Survey::take(&mut primaries, &client.scope)?;
    let (mut found_by_name, mut names_of_loaded) = (Vec::new(), Vec::new());
    for name in names {
        match unlisted::find_by_name(name, &mut primaries, &client.scope) {
            Some(index) => found_by_name.push(index),
            None => names_of_loaded.push(name.clone()),
        }
    }
    let mut datasets = Vec::new();
    if names.is_empty() || !names_of_loaded.is_empty() {
        datasets.extend(survey.select(&names_of_loaded)?.into_iter().cloned());
    }
    datasets.extend(found_by_name);
    Ok(Listing { datasets, errors: survey.errors() })
}
