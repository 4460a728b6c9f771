//! `reco ui`: serves the console to a browser.

use crate::flags::{Common, password_in};
use crate::output;
use anyhow::Result;
use reco_client::browse::FieldChoices;
use reco_client::caller::Silent;
use reco_console::{Access, Console, Site};
use reco_core::catalog::field_name;
use std::process::ExitCode;

/// The arguments of `reco ui`.
#[derive(clap::Args)]
pub struct Options {
    /// The HOST:PORT on which browsers connect. Any but loopback needs a password in RECO_UI_PASSWORD
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:6391")]
    listen: String,
    /// Further names under which browsers reach the console, as through a proxy. They need a password too
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<String>,
    /// The catalogue that names items where no shop says which does [default: the only one]
    #[arg(long, value_name = "KEY")]
    catalog: Option<String>,
    /// The field with an item's name [default: name, title or the like]
    #[arg(long, value_name = "FIELD", value_delimiter = ',', value_parser = parse_field)]
    name_field: Vec<String>,
    /// The field with the URL of an item's picture [default: image, image_link or the like]
    #[arg(long, value_name = "FIELD", value_delimiter = ',', value_parser = parse_field, alias = "image-field")]
    picture_field: Vec<String>,
    /// The fields to show under an item's name [default: its brand and its price]
    #[arg(long, value_name = "FIELD", value_delimiter = ',', value_parser = parse_field)]
    detail_fields: Vec<String>,
}

/// Spells a field as a catalogue does, so that the header of the product file will do.
fn parse_field(given: &str) -> Result<String, String> {
    field_name(given.as_bytes()).map(String::from).map_err(|error| error.message)
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let fields = FieldChoices {
        name: options.name_field.clone(),
        picture: options.picture_field.clone(),
        details: options.detail_fields.clone(),
    };
    let access = Access {
        listen: options.listen.clone(),
        hosts: options.allow_host.clone(),
        password: password_in("RECO_UI_PASSWORD"),
    };
    let console = Console::open(Site::new(common.client(&Silent), options.catalog.clone(), fields), access)?;
    output::say(&format!("listening on {}", console.url()));
    console.serve()?;
    Ok(ExitCode::SUCCESS)
}
