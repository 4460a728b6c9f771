//! Runs a client's commands so that each sees what those before it did. Writes that follow each other go to the parts
//! as one batch, and reads that follow each other run side by side.

use super::housekeeping;
use super::replies::Replies;
use super::requests::Words;
use super::state::Client;
use crate::servers::Login;
use futures_util::future::join_all;
use reco_core::feed::split::{Batch, Call, Transport};
use reco_core::feed::steps::Command;

/// The most reads of one client that run side by side.
const MOST_READS_AT_ONCE: usize = 8;

/// Runs the first of these requests, and those after it that can go with it. Returns how many it has answered.
pub async fn run_some(client: &mut Client<'_>, requests: &[Words<'_>], out: &mut Replies) -> usize {
    let words = &requests[0];
    let outcome = match words.first().map(|name| Command::named(name)) {
        None => Ok(()),
        Some(Some(command)) if !client.is_in_multi => match client.require_login().await {
            Ok(login) => return run_calls(client, &login, command, requests, out).await,
            Err(refusal) => Err(refusal),
        },
        Some(_) => housekeeping::run(client, words, out).await,
    };
    if let Err(refusal) = outcome {
        out.error(&refusal);
    }
    1
}

/// Does the work of `run_some` if the first request is this command on a network.
async fn run_calls(
    client: &Client<'_>,
    login: &Login,
    command: Command,
    requests: &[Words<'_>],
    out: &mut Replies,
) -> usize {
    let (networks, route) = (&client.shared.networks, client.shared.route(login));
    let now = route.now();
    let first = match Call::parse(command, &requests[0], now) {
        Ok(call) => call,
        Err(error) => {
            out.error(&error.to_string());
            return 1;
        }
    };
    // A request that fails to parse ends the run, and gets its error when it is the first.
    let later =
        requests[1..].iter().map_while(|words| Call::parse(Command::named(words.first()?)?, words, now).ok());

    let mut batch = Batch::default();
    let Err(first) = batch.add(first) else {
        for call in later {
            if batch.add(call).is_err() {
                break;
            }
        }
        let answers = networks.write(&route, &batch).await;
        let count = answers.len();
        answers.into_iter().for_each(|answer| out.result(answer));
        return count;
    };

    let beside = if first.is_read() { MOST_READS_AT_ONCE - 1 } else { 0 };
    let calls = [first].into_iter().chain(later.take(beside).take_while(Call::is_read));
    let run = async |call| {
        let mut reply = out.alike();
        if let Err(error) = networks.run(&route, call, &mut reply).await {
            reply.error(&error.to_string());
        }
        reply.bytes
    };
    let replies = join_all(calls.map(run)).await;
    replies.iter().for_each(|reply| out.bytes.extend_from_slice(reply));
    replies.len()
}
