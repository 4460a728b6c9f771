//! A batch host: a working directory with `output/` in it, and the client.

use crate::support::Certificates;
use crate::support::Server;
use serde_json::Value;
use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

pub struct Host(pub tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// An i2i file in which each item's one neighbour is `neighbour`.
pub fn i2i(items: Range<u32>, neighbour: u32) -> String {
    items.map(|item| format!("{item}\tname\t{neighbour}:0.5\n")).collect()
}

impl Host {
    pub fn new() -> Self {
        let host = Self(tempfile::tempdir().unwrap());
        fs::create_dir(host.file("")).unwrap();
        host
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.path().join("output").join(name)
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.file(name).parent().unwrap()).unwrap();
        fs::write(self.file(name), content).unwrap();
    }

    /// The client with these arguments, split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reco"));
        command
            .current_dir(&self.0)
            .env_remove("REDISCLI_AUTH")
            .env_remove("RECO_SENTINEL_AUTH")
            .args(line.split_whitespace());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn against(&self, server: &Server, line: &str) -> Command {
        self.command(&format!("--redis-host 127.0.0.1 --redis-port {} {line}", server.port))
    }

    pub fn run(&self, server: &Server, line: &str) -> Run {
        Run::of(&mut self.against(server, line))
    }

    pub fn pipe(&self, server: &Server, line: &str, input: impl AsRef<[u8]>) -> Run {
        let mut child = self.against(server, line).stdin(Stdio::piped()).spawn().unwrap();
        // The client stops reading a file that is refused.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        child.wait_with_output().unwrap().into()
    }

    /// Loads `content` as the swing file of that day in January.
    #[track_caller]
    pub fn load_swing(&self, server: &Server, day: u8, content: String) -> Run {
        self.put(&format!("i2i_swing_202601{day:02}.txt"), content);
        self.run(server, &format!("load --date 202601{day:02}"))
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!((self.code, &self.err[..]), (0, ""), "{self:#?}");
        self
    }

    /// Asserts exit code 0 and one warning, which holds `expected`.
    #[track_caller]
    pub fn warns(self, expected: &str) -> Self {
        let is_warned = self.err.starts_with("reco: warning: ") && self.err.contains(expected);
        assert!(
            self.code == 0 && is_warned && self.err.lines().count() == 1,
            "expected {expected:?} in {self:#?}"
        );
        self
    }

    /// Asserts exit code 1 and one line of error, which holds `expected`.
    #[track_caller]
    pub fn fails(self, expected: &str) -> Self {
        assert!(self.code == 1 && self.err.contains(expected), "expected {expected:?} in {self:#?}");
        assert_eq!(self.err.lines().count(), 1, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, code: i32, expected: &str) -> Self {
        assert!(
            self.code == code && self.out.contains(expected),
            "expected {code}, {expected:?} in {self:#?}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    /// The cells of the table's row for an index.
    #[track_caller]
    pub fn row(&self, index: &str) -> Vec<&str> {
        let line = self.out.lines().find(|line| line.starts_with(&format!("{index}  ")));
        let cells = line.unwrap_or_else(|| panic!("no {index} in {self:#?}")).split("  ").map(str::trim);
        cells.filter(|cell| !cell.is_empty()).skip(1).collect()
    }

    /// The value of the one series that starts with `name` and holds `label`.
    #[track_caller]
    pub fn metric(&self, name: &str, label: &str) -> f64 {
        let is_it = |line: &&str| line.starts_with(&format!("{name}{{")) && line.contains(label);
        let lines: Vec<_> = self.out.lines().filter(is_it).collect();
        assert_eq!(lines.len(), 1, "{name} in {}", self.out);
        lines[0].rsplit_once("} ").unwrap().1.parse().unwrap()
    }
}

/// The options that trust the CA, and present its certificate.
pub fn trusting(certificates: &Certificates) -> String {
    let [ca, cert, key] = ["ca.crt", "leaf.crt", "leaf.key"].map(|name| certificates.file(name));
    format!("--cacert {} --cert {} --key {}", ca.display(), cert.display(), key.display())
}
