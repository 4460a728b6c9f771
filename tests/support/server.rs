use super::client::Client;
use super::waiting::wait_until;
use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

pub fn server_binary() -> String {
    std::env::var("REDIS_SERVER").ok().filter(|binary| !binary.is_empty()).unwrap_or("redis-server".into())
}

/// Such as `Redis 7.0.15`.
pub fn server_name() -> String {
    let printed = Command::new(server_binary()).arg("--version").output().unwrap().stdout;
    let printed = String::from_utf8_lossy(&printed);
    let mut words = printed.split(' ');
    format!("{} {}", words.next().unwrap(), words.find_map(|word| word.strip_prefix("v=")).unwrap())
}

pub fn is_valkey() -> bool {
    server_name().starts_with("Valkey")
}

/// Says why this server cannot take a test, past the harness, which hides what a passing test prints.
pub fn not_tested(cause: &str) {
    std::io::stderr().write_all(format!("NOT TESTED: {cause}\n").as_bytes()).unwrap();
}

/// Cargo leaves the module beside the executable that it built against it.
pub fn module() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(format!("libreco{}", std::env::consts::DLL_SUFFIX))
}

/// A server with a directory of its own. Dropping it fails the test if it crashed or panicked.
pub struct Server {
    pub port: u16,
    /// Only if the config has a certificate.
    pub tls_port: Option<u16>,
    pub process: Child,
    pub dir: tempfile::TempDir,
    config: String,
}

impl Server {
    pub fn start() -> Self {
        Self::with("")
    }

    /// `config` is more lines of redis.conf. `data` in the server's directory is its `reco.data-dir`.
    pub fn with(config: &str) -> Self {
        Self::prepared(&format!("reco.data-dir data\n{config}"), |_| {})
    }

    /// Starts without a `reco.data-dir`, after `prepare` has filled the directory.
    pub fn prepared(config: &str, prepare: impl FnOnce(&std::path::Path)) -> Self {
        Self::bare(&format!("loadmodule {:?}\n{config}", module()), prepare)
    }

    /// The same, with no module but those that the config loads.
    pub fn bare(config: &str, prepare: impl FnOnce(&std::path::Path)) -> Self {
        let dir = tempfile::tempdir().unwrap();
        fs::create_dir(dir.path().join("data")).unwrap();
        prepare(dir.path());
        // Under `appendfsync everysec`, a write can wait behind an fsync, and be lost when a test kills the
        // server.
        let config = format!(
            "bind 127.0.0.1\nsave \"\"\nlogfile log\nenable-debug-command yes\nrepl-diskless-sync-delay 0\n\
             appendfsync no\n{config}\n"
        );
        let (port, tls_port, process) = spawn(dir.path(), &config);
        Self { port, tls_port, process, dir, config }
    }

    pub fn client(&self) -> Client {
        Client::connect(self.port, 2)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.dir.path().join("data").join(name)
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.file(name).parent().unwrap()).unwrap();
        fs::write(self.file(name), content).unwrap();
    }

    pub fn log(&self) -> String {
        log(self.dir.path())
    }

    pub fn signal(&self, name: &str) {
        signal(name, &self.process.id().to_string());
    }

    /// Kills the server, if it is still running, and starts it again on its files.
    pub fn restart(&mut self) {
        self.kill();
        (self.port, self.tls_port, self.process) = spawn(self.dir.path(), &self.config);
    }

    /// The ids of the processes that the server has forked, with spaces between them.
    pub fn children(&self) -> String {
        fs::read_to_string(format!("/proc/{0}/task/{0}/children", self.process.id())).unwrap_or_default()
    }

    pub fn kill(&mut self) {
        // A saving child would outlive its parent, and write into the next server's files.
        let children = self.children();
        let _ = self.process.kill();
        let _ = self.process.wait();
        if !children.trim().is_empty() {
            let _ = Command::new("sh").arg("-c").arg(format!("kill -9 {children} 2>/dev/null")).status();
        }
    }

    pub fn port_for_servers(&self) -> u16 {
        self.tls_port.unwrap_or(self.port)
    }

    /// For a test that makes the module log an internal error on purpose.
    pub fn clear_log(&self) {
        fs::write(self.dir.path().join("log"), "").unwrap();
    }

    pub fn follow(&self, primary: &Server) {
        let mut client = self.client();
        client.run(&format!("REPLICAOF 127.0.0.1 {}", primary.port_for_servers()));
        wait_until("the replica is in sync", || client.info("master_link_status") == "up");
    }

    pub fn replica(&self) -> Server {
        let replica = Server::start();
        replica.follow(self);
        replica
    }
}

pub fn signal(name: &str, processes: &str) {
    assert!(
        Command::new("sh").arg("-c").arg(format!("kill -{name} {processes}")).status().unwrap().success()
    );
}

fn log(dir: &std::path::Path) -> String {
    String::from_utf8_lossy(&fs::read(dir.join("log")).unwrap_or_default()).into()
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn spawn(dir: &std::path::Path, config: &str) -> (u16, Option<u16>, Child) {
    fs::write(dir.join("redis.conf"), config).unwrap();
    // Another test can take the port between our look and the server's start.
    loop {
        let port = free_port();
        let earlier = log(dir).len();
        let mut command = Command::new(server_binary());
        if std::env::var_os("RECO_VALGRIND").is_some() {
            command = Command::new("valgrind");
            command.args([
                "-q",
                "--fair-sched=yes",
                "--log-file=valgrind.%p",
                "--soname-synonyms=somalloc=*jemalloc*",
            ]);
            command.arg(server_binary());
        }
        command.current_dir(dir).args(["redis.conf", "--port", &port.to_string()]).stdout(Stdio::null());
        let tls_port = config.contains("tls-cert-file").then(free_port);
        if let Some(tls_port) = tls_port {
            command.args(["--tls-port", &tls_port.to_string()]);
        }
        if config.contains("cluster-enabled yes") {
            // The default, 10000 above the port, can be out of range.
            command.args(["--cluster-port", &free_port().to_string()]);
        }
        if command.get_program() == "valgrind" {
            // The server's LZF reads uninitialised memory on purpose.
            command.args(["--rdbcompression", "no"]);
        }
        let mut process = command.spawn().expect("no redis-server; run `make setup` or set REDIS_SERVER");
        let mut has_exited = false;
        wait_until("the server is ready", || {
            has_exited = process.try_wait().unwrap().is_some();
            has_exited || log(dir)[earlier..].contains("Ready to accept connections")
        });
        if !has_exited {
            return (port, tls_port, process);
        }
        process.wait().unwrap();
        assert!(
            log(dir)[earlier..].contains("Address already in use"),
            "the server did not start:\n{}",
            log(dir)
        );
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        let mut log = self.log();
        let files = fs::read_dir(self.dir.path()).unwrap().flatten();
        let reports = files.filter(|file| file.file_name().to_string_lossy().starts_with("valgrind."));
        log.extend(reports.map(|file| fs::read_to_string(file.path()).unwrap()));
        let signs =
            ["BUG REPORT", "internal error", "== CRITICAL ==", "API misuse", "== Invalid ", "uninitialised"];
        if std::thread::panicking() {
            eprintln!(
                "--- log of the server on port {} ---\n{}",
                self.port,
                &log[log.floor_char_boundary(log.len().saturating_sub(6000))..]
            );
        } else {
            assert!(!signs.iter().any(|sign| log.contains(sign)), "the server misbehaved:\n{log}");
        }
    }
}
