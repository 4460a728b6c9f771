//! Sends a whole file as the `DATA` argument of its load command. This serves only a user whom the ACL denies
//! `RECO.UPLOAD`.
//!
//! It is the worse way. The compressed file must fit within the server's limits on one argument, and both sides hold
//! all of it in memory. The server also makes room for the argument before the module sees it, for which it may evict
//! keys under `maxmemory`.

use super::payload::{Packed, pack};
use crate::caller::{Activity, Task};
use crate::connection::reply;
use crate::input::{Effort, Source};
use crate::messages::units::size;
use crate::servers::{Node, Primaries};
use anyhow::{Context, Result, bail};
use reco_protocol::options::keyword;
use reco_protocol::reports::Report;

/// The room in a server's query buffer that the rest of a load command may need, in bytes.
const ROOM_FOR_COMMAND: u64 = 64 << 10;
/// The share of a file that quick compression must have fitted within the limit, for thorough compression to be tried.
/// Thorough compression is slow, and seldom gains more than that.
const WORTH_RETRYING: f64 = 2.0 / 3.0;
const ADVICE: &str = "allow the user RECO.UPLOAD, which sends it in pieces, or put it under the server's \
                      reco.data-dir and load it with --server-side";

/// Reads a numeric setting of a server. Returns `None` if that fails, as it does for a user who may not run `CONFIG`.
fn setting(node: &mut Node, name: &str) -> Option<u64> {
    let reply = node.call(redis::cmd("CONFIG").arg("GET").arg(name)).ok()?;
    redis::from_redis_value::<(String, u64)>(reply).ok().map(|(_, number)| number)
}

/// Returns the most bytes that every primary takes in one argument. A setting that cannot be read is taken to have its
/// default value.
pub fn limit(primaries: &mut Primaries) -> u64 {
    let limits = primaries.each(|node| {
        let of_argument = setting(node, "proto-max-bulk-len").unwrap_or(512 << 20);
        let of_buffer = setting(node, "client-query-buffer-limit").unwrap_or(1 << 30);
        of_argument.min(of_buffer.saturating_sub(ROOM_FOR_COMMAND))
    });
    limits.into_iter().min().unwrap_or_default()
}

/// Compresses a source into at most `limit` bytes, or fails with advice on how else to load it.
pub fn compress(source: &Source, limit: u64, task: &mut dyn Task) -> Result<Vec<u8>> {
    let mut packed = pack(source, Effort::Quick, limit, task)?;
    let can_be_read_again = source.stored_bytes().is_some();
    if can_be_read_again && matches!(packed, Packed::TooLarge { share_read } if share_read >= WORTH_RETRYING)
    {
        packed = pack(source, Effort::Thorough, limit, task)?;
    }
    let Packed::Fits(bytes) = packed else {
        bail!("even compressed, it is more than the {} that the server takes at once; {ADVICE}", size(limit));
    };
    Ok(bytes)
}

/// Runs the load command `words` on a node with `data` as the content of `file`, and returns the job's first report.
pub fn send(
    node: &mut Node,
    words: &[String],
    file: &str,
    data: &[u8],
    task: &mut dyn Task,
) -> Result<Report> {
    let bytes = data.len() as u64;
    let words = [words, &[keyword::DATA.into()]].concat();
    let reply =
        node.call_with_data(&words, data, |percent| task.show(Activity::Uploading { file, bytes }, percent))?;
    let hung_up = || {
        format!("the server hung up on the {} of {file}; if that is over its limits, {ADVICE}", size(bytes))
    };
    reply::map(reply.with_context(hung_up)?)
}
