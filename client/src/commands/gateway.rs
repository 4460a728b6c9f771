//! `reco gateway`: serves the feed commands of split networks to any Redis client.

use crate::flags::Common;
use crate::output;
use anyhow::Result;
use reco_gateway::{Gateway, GatewayOptions};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

/// The arguments of `reco gateway`.
#[derive(clap::Args)]
pub struct Options {
    /// The HOST:PORT on which clients connect
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:6390")]
    listen: String,
    /// Serve clients over TLS, with the certificate in this PEM file
    #[arg(long, value_name = "FILE", requires = "listen_key")]
    listen_cert: Option<PathBuf>,
    /// The private key of that certificate
    #[arg(long, value_name = "FILE", requires = "listen_cert")]
    listen_key: Option<PathBuf>,
    /// How many seconds a call waits for a part that cannot be reached
    #[arg(long, value_name = "SECONDS", default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..=60))]
    call_timeout: u64,
    /// The most clients that may be connected at once
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    max_clients: u32,
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let options = GatewayOptions {
        listen: options.listen.clone(),
        tls: options.listen_cert.clone().zip(options.listen_key.clone()),
        call_timeout: Duration::from_secs(options.call_timeout),
        max_clients: options.max_clients as usize,
    };
    let gateway = Gateway::open(&common.client(&common.progress()).connection, options)?;
    output::say(&format!("listening on {}", gateway.address()?));
    gateway.serve(output::complain)
}
