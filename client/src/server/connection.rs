//! A connection to a server. The `redis` crate's own cannot send or check a name other than the host's.

use redis::{Cmd, Parser, RedisResult, Value};
use rustls::{ClientConnection, StreamOwned};
use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

trait Stream: Read + Write + Send + Sync {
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

/// How often a silent server is sent a blank line while it owes replies to a pipeline.
///
/// After it has held a command up, as under `CLIENT PAUSE`, Valkey 9 before 9.1.2 leaves the commands behind
/// that one in its buffer until more bytes come. Every server passes over a blank line.
const NUDGE_INTERVAL: Duration = Duration::from_millis(100);

/// The server's bytes, for a parser that gives up at any error.
struct Incoming<'a> {
    stream: &'a mut dyn Stream,
    /// For how long a read that times out is tried again, after a nudge.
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

pub struct Connection {
    stream: Box<dyn Stream>,
    parser: Parser,
    timeout: Duration,
}

/// Tries each of the host's addresses.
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
    fn over(stream: impl Stream + 'static, timeout: Duration) -> Self {
        Self { stream: Box::new(stream), parser: Parser::new(), timeout }
    }

    pub fn tcp(host: &str, port: u16, tls: Option<ClientConnection>, timeout: Duration) -> io::Result<Self> {
        let socket = dial(host, port, timeout)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(timeout))?;
        socket.set_write_timeout(Some(timeout))?;
        Ok(match tls {
            Some(session) => Self::over(StreamOwned::new(session, socket), timeout),
            None => Self::over(socket, timeout),
        })
    }

    pub fn unix(path: &Path, timeout: Duration) -> io::Result<Self> {
        let socket = UnixStream::connect(path)?;
        socket.set_read_timeout(Some(timeout))?;
        socket.set_write_timeout(Some(timeout))?;
        Ok(Self::over(socket, timeout))
    }

    /// Lets a reply take any time.
    pub fn wait_without_limit(&self) -> io::Result<()> {
        self.stream.limit_waits(None)
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.write_all(bytes)?;
        self.stream.flush()
    }

    /// An error reply is a value like any other.
    pub fn receive(&mut self) -> RedisResult<Value> {
        self.parser.parse_value(Incoming { stream: &mut *self.stream, nudging_time: Duration::ZERO })
    }

    /// Sends `count` packed commands, and only then reads their replies.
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
