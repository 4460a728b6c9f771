//! The commands that client libraries send to log in, to look around and to keep a connection alive.

use super::replies::Replies;
use super::state::Client;
use crate::servers::{Login, LoginFailure};
use reco_base::error::quoted;
use reco_base::reply::{Reply, Writer};

/// The release of Redis that the gateway says it is. Libraries choose by it which commands to send when they connect.
const REDIS_VERSION: &str = "7.0.0";
/// The most bytes in a user and a password together, which the gateway keeps while they are in use.
const LONGEST_LOGIN: usize = 16 << 10;
const NO_TRANSACTIONS: &str = "a gateway has no transactions, so nothing was run; send a plain pipeline";

/// Runs a command that is not about a network. Its error is the text of a reply.
pub async fn run(client: &mut Client<'_>, words: &[&[u8]], out: &mut Replies) -> Result<(), String> {
    let (name, arguments) = (words[0].to_ascii_uppercase(), &words[1..]);
    match (&name[..], arguments) {
        (b"QUIT", _) => {
            client.is_closing = true;
            out.ok();
        }
        (b"RESET", []) => {
            *client = Client { id: client.id, ..Client::new(client.shared) };
            out.is_resp3 = false;
            out.status("RESET");
        }
        (b"EXEC", []) if client.is_in_multi => {
            client.is_in_multi = false;
            return Err(format!("EXECABORT {NO_TRANSACTIONS}"));
        }
        (b"DISCARD", []) if client.is_in_multi => {
            client.is_in_multi = false;
            out.ok();
        }
        _ if client.is_in_multi => return Err(format!("ERR {NO_TRANSACTIONS}")),
        (b"AUTH", [_] | [_, _]) => log_in(client, arguments).await?.write(out),
        (b"HELLO", _) => hello(client, arguments, out).await?,
        _ => {
            client.require_login().await?;
            run_logged_in(client, &name, arguments, out)?;
        }
    }
    Ok(())
}

async fn log_in(client: &mut Client<'_>, words: &[&[u8]]) -> Result<(), String> {
    if words.iter().map(|word| word.len()).sum::<usize>() > LONGEST_LOGIN {
        return Err("ERR a login has at most 16 KiB".into());
    }
    client.log_in(Login(words.iter().map(|word| word.to_vec()).collect())).await.map_err(|failure| {
        match failure {
            LoginFailure::Refused(refusal) => refusal,
            LoginFailure::Unreachable(error) => error.to_string(),
        }
    })
}

/// `HELLO [protocol [AUTH user password] [SETNAME name]]`
async fn hello(client: &mut Client<'_>, arguments: &[&[u8]], out: &mut Replies) -> Result<(), String> {
    let (is_resp3, mut rest) = match arguments {
        [] => (out.is_resp3, arguments),
        [b"2", rest @ ..] => (false, rest),
        [b"3", rest @ ..] => (true, rest),
        _ => return Err("NOPROTO unsupported protocol version".into()),
    };
    let (mut login, mut name) = (None, None);
    while let [option, more @ ..] = rest {
        rest = match (&option.to_ascii_uppercase()[..], more) {
            (b"AUTH", [_, _, rest @ ..]) => {
                login = Some(&more[..2]);
                rest
            }
            (b"SETNAME", [given, rest @ ..]) => {
                name = Some(given.to_vec());
                rest
            }
            _ => return Err("ERR HELLO takes AUTH user password, and SETNAME name".into()),
        };
    }
    if let Some(login) = login {
        log_in(client, login).await?;
    }
    client.require_login().await?;
    client.name = name.or(client.name.take());
    out.is_resp3 = is_resp3;
    (out as &mut dyn Writer).fields(&[
        ("server", &"redis"),
        ("version", &REDIS_VERSION),
        ("proto", &if is_resp3 { 3_i64 } else { 2 }),
        ("id", &client.id),
        ("mode", &"standalone"),
        ("role", &"master"),
        ("modules", &Vec::<i64>::new()),
    ]);
    Ok(())
}

/// `name` is the command's name in capitals.
fn run_logged_in(
    client: &mut Client,
    name: &[u8],
    arguments: &[&[u8]],
    out: &mut Replies,
) -> Result<(), String> {
    match (name, arguments) {
        (b"PING", []) => out.status("PONG"),
        (b"PING" | b"ECHO", [text]) => out.text(text),
        (b"SELECT", [number]) => {
            let db = client.shared.servers.db();
            if *number != db.to_string().as_bytes() {
                return Err(format!("ERR this gateway serves only database {db}"));
            }
            out.ok();
        }
        (b"INFO", _) => out.text(info().as_bytes()),
        // Libraries take an empty list to mean that the server does not describe its commands.
        (b"COMMAND", [subcommand, ..]) if subcommand.eq_ignore_ascii_case(b"DOCS") => out.map(0),
        (b"COMMAND", []) => out.array(0),
        (b"CLIENT", [subcommand, rest @ ..]) => match (&subcommand.to_ascii_uppercase()[..], rest) {
            (b"SETNAME", [name]) => {
                client.name = Some(name.to_vec()).filter(|name| !name.is_empty());
                out.ok();
            }
            (b"GETNAME", []) => out.text_or_nil(client.name.as_deref()),
            (b"SETINFO", [_, _]) => out.ok(),
            (b"ID", []) => out.integer(client.id),
            _ => {
                return Err(format!(
                    "ERR unknown subcommand {}; a gateway has CLIENT ID, GETNAME, SETNAME and SETINFO",
                    quoted(subcommand)
                ));
            }
        },
        // An error here would let the commands that a library has pipelined behind it run, while it reports a failure.
        (b"MULTI", []) => {
            client.is_in_multi = true;
            out.ok();
        }
        (b"AUTH" | b"PING" | b"ECHO" | b"SELECT" | b"CLIENT", _) => {
            return Err(format!(
                "ERR wrong number of arguments for '{}' command",
                String::from_utf8_lossy(name).to_lowercase()
            ));
        }
        _ => {
            let served = "RECO.FEED.*, and RECO.INFO, DEL and EXISTS for a network";
            return Err(format!("ERR unknown command {}; a gateway serves only {served}", quoted(name)));
        }
    }
    Ok(())
}

/// The few lines of `INFO` by which libraries tell that a server is ready.
fn info() -> String {
    let server = format!(
        "# Server\r\nredis_version:{REDIS_VERSION}\r\nredis_mode:standalone\r\nreco_gateway:{}\r\n",
        env!("CARGO_PKG_VERSION")
    );
    server
        + "\r\n# Persistence\r\nloading:0\r\n\r\n# Replication\r\nrole:master\r\n\r\n# Cluster\r\ncluster_enabled:0\r\n"
}
