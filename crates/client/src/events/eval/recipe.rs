//! Fills the user's call in for each prediction, and reads the ids from its reply.

use crate::connection::reply;
use anyhow::{Context, Result, ensure};
use reco_core::recommend::DEFAULT_COUNT;
use redis::{Cmd, cmd};
use serde_json::Value;

const COMMAND: &str = "RECO.RECOMMEND";
const SEEDS: &str = "{seeds}";
const SESSION: &str = "{session}";

/// A call of `RECO.RECOMMEND` with blanks for a session's id and for its last items.
pub struct Recipe<'a> {
    /// The arguments without the command's name. There is at least one, the key of the first source.
    arguments: &'a [String],
}

fn with_session(argument: &str, session: &[u8]) -> Vec<u8> {
    argument.split(SESSION).map(str::as_bytes).collect::<Vec<_>>().join(session)
}

impl<'a> Recipe<'a> {
    /// Takes the arguments of the call, which may start with the command's name. Fails if there are none, or if
    /// `{seeds}` is only a part of one.
    pub fn new(words: &'a [String]) -> Result<Self> {
        let has_name = words.first().is_some_and(|first| first.eq_ignore_ascii_case(COMMAND));
        let arguments = &words[usize::from(has_name)..];
        ensure!(
            !arguments.is_empty(),
            "give the arguments of {COMMAND} after --, as in: -- similar {SEEDS} COUNT 20"
        );
        if let Some(joined) = arguments.iter().find(|argument| argument.contains(SEEDS) && *argument != SEEDS)
        {
            anyhow::bail!("{SEEDS} must be an argument of its own, not a part of {joined:?}");
        }
        Ok(Self { arguments })
    }

    /// How many items a full page has.
    pub fn count(&self) -> usize {
        let mut options = self.arguments[1..].windows(2).filter(|pair| pair[0].eq_ignore_ascii_case("COUNT"));
        options.find_map(|pair| pair[1].parse().ok()).unwrap_or(DEFAULT_COUNT)
    }

    /// The keys of the call's sources, but for those that depend on the session.
    pub fn fixed_sources(&self) -> impl Iterator<Item = &'a String> + use<'a> {
        let joins = |word: &str| word.eq_ignore_ascii_case("AND") || word.eq_ignore_ascii_case("ELSE");
        let later = self.arguments.windows(2).filter(move |pair| joins(&pair[0])).map(|pair| &pair[1]);
        self.arguments[..1].iter().chain(later).filter(|key| !key.contains(SESSION))
    }

    /// The key of the call's first source for this session. In a cluster, it decides which node gets the call.
    pub fn first_key(&self, session: &[u8]) -> Vec<u8> {
        with_session(&self.arguments[0], session)
    }

    /// Makes the command for a session whose last items are `seeds`, newest first.
    pub fn call(&self, session: &[u8], seeds: &[&[u8]]) -> Cmd {
        let mut call = cmd(COMMAND);
        for argument in self.arguments {
            if argument == SEEDS {
                call.arg("SEEDS").arg(seeds.len()).arg(seeds);
            } else {
                call.arg(with_session(argument, session));
            }
        }
        call
    }
}

/// Reads the ids of a page, best first. The reply must be in RESP3, where its shape shows where the ids are,
/// whichever options the call had.
pub fn ids_of(page: redis::Value) -> Result<Vec<String>> {
    let entries: Vec<Value> = match reply::plain(page)? {
        Value::String(json) => serde_json::from_str(&json)?,
        entries => serde_json::from_value(entries)?,
    };
    let id_of = |mut entry: Value| {
        let id = match entry {
            Value::Array(_) => entry.get_mut(0)?.take(),
            Value::Object(_) => entry.get_mut("id")?.take(),
            id => id,
        };
        if let Value::String(id) = id { Some(id) } else { None }
    };
    entries.into_iter().map(id_of).collect::<Option<_>>().context("the reply is not a page of ids")
}
