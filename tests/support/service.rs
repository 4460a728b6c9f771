//! A `reco` command that keeps running, and listens on a port of its own choice.

use super::server::Server;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// Dropping it kills it, and fails the test if it had ended by itself.
pub struct Service {
    pub port: u16,
    pub process: Child,
}

impl Service {
    /// The `reco` at this path, with a server and the words of `line`.
    pub fn command(reco: impl AsRef<OsStr>, server: &Server, line: &str) -> Command {
        let line = format!("--redis-host 127.0.0.1 --redis-port {} {line}", server.port);
        let mut command = Command::new(reco);
        command.env_remove("REDISCLI_AUTH").env_remove("RECO_UI_PASSWORD").args(line.split_whitespace());
        command
    }

    /// Runs a command that lacks only its `--listen`. Its first line must be `announcement` and the port.
    pub fn start(command: &mut Command, announcement: &str) -> Self {
        command.args(["--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).stderr(Stdio::inherit());
        let mut process = command.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let port = line.trim().strip_prefix(announcement).expect("the service did not start");
        Self { port: port.parse().unwrap(), process }
    }

    /// The most memory that the process has had so far. It needs Linux.
    pub fn peak_bytes(&self) -> usize {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let kibibytes = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
        1024 * kibibytes.parse::<usize>().unwrap()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let ended = self.process.try_wait().unwrap();
        let _ = self.process.kill();
        let _ = self.process.wait();
        assert!(ended.is_none() || std::thread::panicking(), "the service ended with {ended:?}");
    }
}
