//! A `reco gateway` on a port of its own choice.

use super::client::Client;
use super::server::Server;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// Dropping it kills it, and fails the test if it had ended by itself.
pub struct Gateway {
    pub port: u16,
    pub process: Child,
}

impl Gateway {
    /// Starts the `reco` at this path before a server. `options` are split at spaces.
    pub fn start(reco: impl AsRef<OsStr>, server: &Server, options: &str) -> Self {
        let options = format!("--redis-host 127.0.0.1 --redis-port {} {options}", server.port);
        Self::of(
            Command::new(reco).env_remove("REDISCLI_AUTH").arg("gateway").args(options.split_whitespace()),
        )
    }

    /// Runs a command that lacks only its `--listen`.
    pub fn of(command: &mut Command) -> Self {
        command.args(["--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).stderr(Stdio::inherit());
        let mut process = command.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let port = line.trim().strip_prefix("listening on 127.0.0.1:").expect("the gateway did not start");
        Self { port: port.parse().unwrap(), process }
    }

    pub fn client(&self) -> Client {
        Client::connect(self.port, 2)
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        let ended = self.process.try_wait().unwrap();
        let _ = self.process.kill();
        let _ = self.process.wait();
        assert!(ended.is_none() || std::thread::panicking(), "the gateway ended with {ended:?}");
    }
}
