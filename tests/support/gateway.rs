//! A running `reco gateway`.

use super::client::Client;
use super::server::Server;
use super::service::Service;
use std::ffi::OsStr;
use std::process::Command;

pub struct Gateway {
    pub port: u16,
    pub service: Service,
}

impl Gateway {
    /// Starts the `reco` at this path before a server. `options` are split at spaces.
    pub fn start(reco: impl AsRef<OsStr>, server: &Server, options: &str) -> Self {
        Self::of(&mut Service::command(reco, server, &format!("gateway {options}")))
    }

    /// Runs a command that lacks only its `--listen`.
    pub fn of(command: &mut Command) -> Self {
        let service = Service::start(command, "listening on 127.0.0.1:");
        Self { port: service.port, service }
    }

    pub fn client(&self) -> Client {
        Client::connect(self.port, 2)
    }
}
