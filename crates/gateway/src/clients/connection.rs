//! Moves the bytes of one client's connection, and keeps its buffers within their limits.
//!
//! Many libraries send a whole pipeline before they read a reply. So requests are read and run while replies wait, up
//! to a limit. A client that then reads nothing is disconnected.

use super::pipeline::run_some;
use super::replies::Replies;
use super::requests::{MOST_REQUEST_BYTES, take_request};
use super::state::{Client, Shared};
use futures_util::FutureExt;
use std::io;
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// No further command of a client runs while it has more bytes of replies than this to read.
const MOST_UNSENT_BYTES: usize = 64 << 20;
/// How long replies may wait without the client taking any.
const LONGEST_STALL: Duration = Duration::from_secs(30);
/// While the buffers of all clients have more bytes than this, a client with large buffers is disconnected.
const MOST_BYTES_OF_ALL: usize = 1 << 30;
/// Buffers of this many bytes count as small, and empty ones shrink to it.
const SMALL_BYTES: usize = 32 << 10;
/// The most requests that are cut from the input at a time.
const MOST_REQUESTS: usize = 1000;

/// One connection's buffers, with the client whose commands they hold.
struct Connection<'a> {
    client: Client<'a>,
    input: Vec<u8>,
    output: Replies,
    /// How many bytes at the start of the output have been sent.
    sent: usize,
    /// How many bytes of this connection are counted in `Shared::buffered`.
    counted: usize,
}

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        self.client.shared.buffered.update(|all| all - self.counted);
    }
}

/// Serves a client until it leaves, or breaks a limit.
pub async fn serve(stream: impl AsyncRead + AsyncWrite, shared: &Shared) {
    let (mut reader, mut writer) = tokio::io::split(stream);
    let mut connection = Connection {
        client: Client::new(shared),
        input: Vec::new(),
        output: Replies::default(),
        sent: 0,
        counted: 0,
    };
    if connection.run(&mut reader, &mut writer).await.is_ok() {
        _ = tokio::time::timeout(LONGEST_STALL, writer.shutdown()).await;
    }
}

/// Sends some of the output or, once all is sent, flushes and empties it. It may be cancelled at any point.
async fn send_some(
    writer: &mut (impl AsyncWrite + Unpin),
    output: &mut Vec<u8>,
    sent: &mut usize,
) -> io::Result<()> {
    if *sent < output.len() {
        *sent += writer.write(&output[*sent..]).await?;
    }
    if *sent == output.len() {
        writer.flush().await?;
        output.clear();
        output.shrink_to(SMALL_BYTES);
        *sent = 0;
    } else if *sent > output.len() / 2 {
        output.drain(..std::mem::take(sent));
    }
    Ok(())
}

impl Connection<'_> {
    async fn run(
        &mut self,
        reader: &mut (impl AsyncRead + Unpin),
        writer: &mut (impl AsyncWrite + Unpin),
    ) -> io::Result<()> {
        let mut has_ended = false;
        loop {
            self.run_requests(writer).await?;
            let may_read = !has_ended && !self.client.is_closing && self.input.len() <= MOST_REQUEST_BYTES;
            let has_output = !self.output.bytes.is_empty();
            if self.input.len() == self.input.capacity() {
                self.input.reserve(self.input.len().max(SMALL_BYTES));
            }
            self.require_memory()?;
            tokio::select! {
                biased;
                sent = send_some(writer, &mut self.output.bytes, &mut self.sent), if has_output => sent?,
                read = reader.read_buf(&mut self.input), if may_read => has_ended = read? == 0,
                () = tokio::time::sleep(LONGEST_STALL), if has_output => return Err(io::ErrorKind::TimedOut.into()),
                else => return Ok(()),
            }
        }
    }

    /// Counts this connection's buffers, and fails if they are large while those of all are too large.
    fn require_memory(&mut self) -> io::Result<()> {
        let (all, own) = (&self.client.shared.buffered, self.input.capacity() + self.output.bytes.capacity());
        all.update(|all| all - self.counted + own);
        self.counted = own;
        if all.get() > MOST_BYTES_OF_ALL && own > 2 * SMALL_BYTES {
            Err(io::ErrorKind::OutOfMemory.into())
        } else {
            Ok(())
        }
    }

    /// Runs the whole requests in the input, as far as there is room for their replies.
    async fn run_requests(&mut self, writer: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
        let mut input = std::mem::take(&mut self.input);
        let mut rest = &input[..];
        // Each request that has been cut and has not run, and the bytes that were left before it was cut.
        let (mut requests, mut starts, mut flaw) = (Vec::new(), Vec::new(), None);
        let mut first = 0;
        while !self.client.is_closing && self.output.bytes.len() - self.sent < MOST_UNSENT_BYTES {
            if first == requests.len() {
                requests.clear();
                starts.clear();
                first = 0;
            }
            while flaw.is_none() && requests.len() < MOST_REQUESTS {
                let start = rest.len();
                match take_request(&mut rest) {
                    Ok(Some(words)) => requests.push(words),
                    Ok(None) => break,
                    Err(cause) => flaw = Some(cause),
                }
                starts.resize(requests.len(), start);
            }
            if requests.is_empty() {
                if let Some(cause) = flaw {
                    self.output.error(&format!("ERR Protocol error: {cause}"));
                    self.client.is_closing = true;
                }
                break;
            }
            first += run_some(&mut self.client, &requests[first..], &mut self.output).await;
            // Replies are sent in pieces of some size, since a write for each would cost more than most commands.
            if self.output.bytes.len() - self.sent > SMALL_BYTES {
                send_some(writer, &mut self.output.bytes, &mut self.sent).now_or_never().transpose()?;
                self.require_memory()?;
            }
        }
        let unused = starts.get(first).copied().unwrap_or(rest.len());
        input.drain(..input.len() - unused);
        if input.is_empty() && input.capacity() > SMALL_BYTES {
            input = Vec::new();
        }
        self.input = input;
        Ok(())
    }
}
