//! A connection to a server. The `redis` crate's own cannot send or check a name other than the host's.

use redis::{Cmd, Parser, RedisResult, Value};
use rustls::{ClientConnection, StreamOwned};
use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

trait Stream: Read + Write + Send {
    fn wait_without_limit(&self) -> io::Result<()>;
}

impl Stream for TcpStream {
    fn wait_without_limit(&self) -> io::Result<()> {
        self.set_read_timeout(None)
    }
}

impl Stream for UnixStream {
    fn wait_without_limit(&self) -> io::Result<()> {
        self.set_read_timeout(None)
    }
}

impl Stream for StreamOwned<ClientConnection, TcpStream> {
    fn wait_without_limit(&self) -> io::Result<()> {
        self.sock.set_read_timeout(None)
    }
}

pub struct Connection {
    stream: Box<dyn Stream>,
    parser: Parser,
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
    fn over(stream: impl Stream + 'static) -> Self {
        Self { stream: Box::new(stream), parser: Parser::new() }
    }

    pub fn tcp(host: &str, port: u16, tls: Option<ClientConnection>, timeout: Duration) -> io::Result<Self> {
        let socket = dial(host, port, timeout)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(timeout))?;
        socket.set_write_timeout(Some(timeout))?;
        Ok(match tls {
            Some(session) => Self::over(StreamOwned::new(session, socket)),
            None => Self::over(socket),
        })
    }

    pub fn unix(path: &Path, timeout: Duration) -> io::Result<Self> {
        let socket = UnixStream::connect(path)?;
        socket.set_read_timeout(Some(timeout))?;
        socket.set_write_timeout(Some(timeout))?;
        Ok(Self::over(socket))
    }

    /// Lets a reply take any time.
    pub fn wait_without_limit(&self) -> io::Result<()> {
        self.stream.wait_without_limit()
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.write_all(bytes)?;
        self.stream.flush()
    }

    /// An error reply is a value like any other.
    pub fn receive(&mut self) -> RedisResult<Value> {
        self.parser.parse_value(&mut self.stream)
    }

    pub fn request(&mut self, command: &Cmd) -> RedisResult<Value> {
        self.send(&command.get_packed_command())?;
        self.receive()
    }
}
