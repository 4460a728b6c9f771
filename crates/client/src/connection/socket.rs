//! A connection to one server, over TCP, TLS or a Unix socket.
//!
//! The `redis` crate has connections of its own, but under TLS they can ask for, and accept, only the host's
//! name.

use redis::{Cmd, Parser, RedisResult, Value};
use rustls::{ClientConnection, StreamOwned};
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

/// A TCP, TLS or Unix socket.
trait Stream: Read + Write + Send + Sync {
    /// Sets how long a read may wait. `None` means for ever.
    fn limit_waits(&self, limit: Option<Duration>) -> io::Result<()>;
}

impl Stream for TcpStream {
    fn limit_waits(&self, limit: Option<Duration>) -> io::Result<()> {
        self.set_read_timeout(limit)
    }
}

impl Stream for UnixStream {
    fn limit_waits(&self, limit: Option<Duration>) -> io::Result<()> {
        self.set_read_timeout(limit)
    }
}

impl Stream for StreamOwned<ClientConnection, TcpStream> {
    fn limit_waits(&self, limit: Option<Duration>) -> io::Result<()> {
        self.sock.set_read_timeout(limit)
    }
}

/// How often a silent server is sent a blank line, or *nudged*, while it owes replies to a pipeline.
///
/// After it has held a command up, as under `CLIENT PAUSE`, Valkey 9 before 9.1.2 leaves the commands behind that
/// one in its buffer until more bytes come. Every server ignores a blank line.
const NUDGE_INTERVAL: Duration = Duration::from_millis(100);

/// A reader of the server's bytes that retries a read which was interrupted or is worth a nudge. The parser of
/// replies would give up at either.
struct Incoming<'a> {
    stream: &'a mut dyn Stream,
    /// For how long a read that times out is answered with a blank line to the server, and tried again.
    nudging_time: Duration,
}

impl Read for Incoming<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = Instant::now();
        loop {
            match self.stream.read(buffer) {
                // The process has been stopped and continued, as by Ctrl-Z and `fg`.
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error)
                    if error.kind() == io::ErrorKind::WouldBlock && start.elapsed() < self.nudging_time =>
                {
                    self.stream.write_all(b"\r\n")?;
                    self.stream.flush()?;
                }
                read => return read,
            }
        }
    }
}

/// An open socket to one server, with the parser of its replies.
pub struct Connection {
    stream: Box<dyn Stream>,
    parser: Parser,
    timeout: Duration,
    /// The address of the client's end, or `None` for a Unix socket.
    pub own_address: Option<SocketAddr>,
}

/// Connects to the first of the host's addresses that accepts.
fn dial(host: &str, port: u16, timeout: Duration) -> io::Result<TcpStream> {
    let mut dialled = Err(io::Error::other("the name has no address"));
    for address in (host, port).to_socket_addrs()? {
        dialled = TcpStream::connect_timeout(&address, timeout);
        if dialled.is_ok() {
            break;
        }
    }
    dialled
}

impl Connection {
    fn over(stream: impl Stream + 'static, timeout: Duration, own_address: Option<SocketAddr>) -> Self {
        Self { stream: Box::new(stream), parser: Parser::new(), timeout, own_address }
    }

    pub fn tcp(host: &str, port: u16, tls: Option<ClientConnection>, timeout: Duration) -> io::Result<Self> {
        let socket = dial(host, port, timeout)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(timeout))?;
        socket.set_write_timeout(Some(timeout))?;
        let own_address = Some(socket.local_addr()?);
        Ok(match tls {
            Some(session) => Self::over(StreamOwned::new(session, socket), timeout, own_address),
            None => Self::over(socket, timeout, own_address),
        })
    }

    pub fn unix(path: &Path, timeout: Duration) -> io::Result<Self> {
        let socket = UnixStream::connect(path)?;
        socket.set_read_timeout(Some(timeout))?;
        socket.set_write_timeout(Some(timeout))?;
        Ok(Self::over(socket, timeout, None))
    }

    /// Removes the timeout on reads, so that a reply may take any time.
    pub fn wait_without_limit(&self) -> io::Result<()> {
        self.stream.limit_waits(None)
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.write_all(bytes)?;
        self.stream.flush()
    }

    /// Reads one reply. An error reply of the server's is returned as a value, and `Err` means that the
    /// connection has failed.
    pub fn receive(&mut self) -> RedisResult<Value> {
        self.parser.parse_value(Incoming { stream: &mut *self.stream, nudging_time: Duration::ZERO })
    }

    /// Sends `commands`, which holds `count` commands in their wire form, and only then reads their replies.
    pub fn pipeline(&mut self, commands: &[u8], count: usize) -> RedisResult<Vec<Value>> {
        self.send(commands)?;
        self.stream.limit_waits(Some(NUDGE_INTERVAL))?;
        let mut stream = Incoming { stream: &mut *self.stream, nudging_time: self.timeout };
        let replies = (0..count).map(|_| self.parser.parse_value(&mut stream)).collect();
        self.stream.limit_waits(Some(self.timeout))?;
        replies
    }

    pub fn request(&mut self, command: &Cmd) -> RedisResult<Value> {
        self.send(&command.get_packed_command())?;
        self.receive()
    }
}
