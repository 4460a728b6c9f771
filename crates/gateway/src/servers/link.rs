//! One connection to one server, which many calls use at the same time.

use reco_client::servers::{Address, Socket};
use redis_protocol::resp2::decode::decode;
use redis_protocol::resp2::types::OwnedFrame;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io;
use std::rc::Rc;
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpStream, UnixStream};
use tokio::sync::{Notify, oneshot};
use tokio::time::Instant;

/// How many bytes are read at a time, and the size to which an empty buffer shrinks.
const BUFFER_BYTES: usize = 64 << 10;

/// The arguments of an `AUTH`: a password, or a user and a password.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Login(pub Rc<[Vec<u8>]>);

impl Login {
    /// The login of a client that has given none. It works only if the default user needs no password. It is sent all
    /// the same, since a server may take the gateway's TLS certificate as the login of another user.
    pub fn anonymous() -> Self {
        Self([b"default".to_vec(), Vec::new()].into())
    }

    pub fn command(&self) -> Commands {
        let words: Vec<_> = [&b"AUTH"[..]].into_iter().chain(self.0.iter().map(Vec::as_slice)).collect();
        Commands::of(&words)
    }
}

/// Commands in their wire form, to be sent together.
#[derive(Default)]
pub struct Commands {
    bytes: Vec<u8>,
    count: usize,
}

impl Commands {
    pub fn of(words: &[&[u8]]) -> Self {
        let mut commands = Self::default();
        commands.push(words);
        commands
    }

    pub fn push(&mut self, words: &[&[u8]]) {
        self.count += 1;
        self.bytes.reserve(words.iter().map(|word| word.len() + 16).sum());
        self.put_length(b'*', words.len());
        for word in words {
            self.put_length(b'$', word.len());
            self.bytes.extend_from_slice(word);
            self.bytes.extend_from_slice(b"\r\n");
        }
    }

    fn put_length(&mut self, kind: u8, length: usize) {
        self.bytes.push(kind);
        self.bytes.extend_from_slice(itoa::Buffer::new().format(length).as_bytes());
        self.bytes.extend_from_slice(b"\r\n");
    }
}

/// A call that waits for the replies to the commands that it has sent together.
struct Waiter {
    count: usize,
    replies: Vec<OwnedFrame>,
    since: Instant,
    sender: oneshot::Sender<Vec<OwnedFrame>>,
}

/// A connection with the commands that wait to be sent on it, and the calls that wait for replies.
#[derive(Default)]
pub struct Link {
    unsent: RefCell<Vec<u8>>,
    /// In the order of their commands.
    waiters: RefCell<VecDeque<Waiter>>,
    has_unsent: Notify,
    must_close: Notify,
    is_closed: Cell<bool>,
    last_used: Cell<Option<Instant>>,
}

impl Link {
    /// Connects, without logging in.
    pub async fn open(address: &Address) -> io::Result<Rc<Self>> {
        let (host, port) = match address.socket()? {
            Socket::Unix(path) => return Ok(Self::over(UnixStream::connect(path).await?)),
            Socket::Tcp(host, port) => (host, port),
        };
        let socket = TcpStream::connect((host, port)).await?;
        socket.set_nodelay(true)?;
        Ok(match address.tls()? {
            Some((config, name)) => {
                Self::over(tokio_rustls::TlsConnector::from(config).connect(name, socket).await?)
            }
            None => Self::over(socket),
        })
    }

    fn over(stream: impl AsyncRead + AsyncWrite + 'static) -> Rc<Self> {
        let link = Rc::new(Self::default());
        let driven = link.clone();
        tokio::task::spawn_local(async move {
            let (reader, writer) = tokio::io::split(stream);
            tokio::select! {
                biased;
                _ = driven.keep_sending(writer) => {}
                _ = driven.keep_receiving(reader) => {}
                () = driven.must_close.notified() => {}
            }
            driven.close();
        });
        link
    }

    /// Sends the commands, and gives their replies. `None` means that the connection was lost, before or after the
    /// server ran them.
    pub async fn exchange(&self, Commands { bytes, count }: Commands) -> Option<Vec<OwnedFrame>> {
        if self.is_closed() {
            return None;
        }
        let (since, (sender, receiver)) = (Instant::now(), oneshot::channel());
        self.last_used.set(Some(since));
        self.waiters.borrow_mut().push_back(Waiter {
            count,
            replies: Vec::with_capacity(count),
            since,
            sender,
        });
        self.send(&bytes);
        receiver.await.ok()
    }

    fn send(&self, bytes: &[u8]) {
        self.unsent.borrow_mut().extend_from_slice(bytes);
        self.has_unsent.notify_one();
    }

    /// Sends a blank line, which every server ignores. After it has held a command up, as under `CLIENT PAUSE`, Valkey
    /// 9 before 9.1.2 leaves the commands behind that one in its buffer until more bytes come.
    pub fn nudge(&self) {
        self.send(b"\r\n");
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.get()
    }

    /// Ends the connection, and with it the wait of every call.
    pub fn close(&self) {
        self.is_closed.set(true);
        self.waiters.borrow_mut().clear();
        self.must_close.notify_one();
    }

    /// How long the oldest unanswered command has waited, if there is one.
    pub fn longest_wait(&self) -> Option<Duration> {
        self.waiters.borrow().front().map(|waiter| waiter.since.elapsed())
    }

    /// How long ago a command was last sent.
    pub fn idle_time(&self) -> Duration {
        self.last_used.get().map_or(Duration::ZERO, |time| time.elapsed())
    }

    async fn keep_sending(&self, mut writer: impl AsyncWrite + Unpin) -> io::Result<()> {
        let mut sending = Vec::new();
        loop {
            self.has_unsent.notified().await;
            std::mem::swap(&mut sending, &mut *self.unsent.borrow_mut());
            writer.write_all(&sending).await?;
            writer.flush().await?;
            sending.clear();
            sending.shrink_to(BUFFER_BYTES);
        }
    }

    async fn keep_receiving(&self, mut reader: impl AsyncRead + Unpin) -> io::Result<()> {
        let mut received = Vec::with_capacity(BUFFER_BYTES);
        while reader.read_buf(&mut received).await? > 0 {
            let mut used = 0;
            while let Some((reply, len)) = decode(&received[used..]).map_err(io::Error::other)? {
                used += len;
                let mut waiters = self.waiters.borrow_mut();
                let waiter = waiters.front_mut().ok_or(io::ErrorKind::InvalidData)?;
                waiter.replies.push(reply);
                if waiter.replies.len() == waiter.count
                    && let Some(Waiter { replies, sender, .. }) = waiters.pop_front()
                {
                    _ = sender.send(replies);
                }
            }
            received.drain(..used);
            if received.is_empty() {
                received.shrink_to(BUFFER_BYTES);
            }
        }
        Ok(())
    }
}
