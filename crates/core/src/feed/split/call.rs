//! Parses a public command for a split network, and gathers the writes of a pipeline that can go together.

use super::read::Read;
use crate::feed::commands::{
    ConfigRequest, ConnectionsRequest, EntityRequest, FeedRequest, FollowRequest, ForgetRequest,
};
use crate::feed::commands::{
    PostRequest, RetractRequest, StatsRequest, parse_connection, parse_verb, parse_viewers,
};
use crate::feed::steps::{Command, Commands, Decree, Write};
use crate::feed::storage::{Direction, Rule, Settings};
use crate::feed::writing::{Triple, check_follow, check_owner};
use ahash::AHashSet;
use reco_base::args::Args;
use reco_base::error::{Result, fail};
use reco_base::time::Clock;

/// The most writes in one batch. It keeps each step to about a millisecond, even if all have one origin.
const MOST_WRITES: usize = 1000;
/// A batch takes no more writes once their arguments have this many bytes.
const MOST_BYTES: usize = 256 << 10;

/// What a call asks for.
pub(super) enum Action<'a> {
    Write(Write<'a>),
    Config(ConfigRequest<'a>),
    Verb(&'a str, Rule),
    Forget(ForgetRequest<'a>),
    Page(Read<'a>),
    Count(Read<'a>),
    Aggregate(Vec<Read<'a>>),
    Connections(ConnectionsRequest<'a>, Direction),
    Stats(StatsRequest<'a>),
    Info {
        as_json: bool,
    },
    /// `DEL` or `EXISTS`, with all the names.
    Names(Vec<&'a [u8]>),
}

/// One public command whose arguments have been checked.
pub struct Call<'a> {
    pub(super) command: Command,
    pub(super) network: &'a [u8],
    pub(super) action: Action<'a>,
    /// The bytes of all the arguments.
    bytes: usize,
}

impl<'a> Call<'a> {
    /// Parses the command's `words`, of which the first is its name. `now` is the present in Unix milliseconds.
    pub fn parse<A: AsRef<[u8]>>(command: Command, words: &'a [A], now: i64) -> Result<Self> {
        if !command.arguments().contains(&(words.len() - 1)) {
            fail!("wrong number of arguments for '{}' command", command.name().to_lowercase());
        }
        let args = &mut Args::of_command(words);
        let network = args.bytes("key")?;
        let action = match command {
            Command::Post => parse_post(PostRequest::parse(args, &now)?, now)?,
            Command::Retract => Action::Write(Write::Retract(RetractRequest::parse(args, &now)?)),
            Command::Follow => Action::Write(Write::Follow(FollowRequest::parse(args)?)),
            Command::Unfollow => {
                parse_connection(args).map(|(from, to)| Action::Write(Write::Unfollow { from, to }))?
            }
            Command::Entity => Action::Write(Write::Entity(EntityRequest::parse(args)?)),
            Command::Forget => Action::Forget(ForgetRequest::parse(args)?),
            Command::Config => Action::Config(ConfigRequest::parse(args)?),
            Command::Verb => parse_verb(args).map(|(verb, rule)| Action::Verb(verb, rule))?,
            Command::Get | Command::Log => {
                Action::Page(Read::of(FeedRequest::parse_page(args, command == Command::Log, &now)?)?)
            }
            Command::Count => Action::Count(Read::of(FeedRequest::parse_count(args, &now)?)?),
            Command::Aggregate => {
                let reads =
                    parse_viewers(args)?.into_iter().map(|viewer| Read::of(FeedRequest::<A>::plain(viewer)));
                Action::Aggregate(reads.collect::<Result<_>>()?)
            }
            Command::Following => Action::Connections(ConnectionsRequest::parse(args)?, Direction::Following),
            Command::Followers => Action::Connections(ConnectionsRequest::parse(args)?, Direction::Followers),
            Command::Stats => Action::Stats(StatsRequest::parse(args)?),
            Command::Info => Action::Info { as_json: args.keyword("JSON") },
            Command::Del | Command::Exists => {
                Action::Names([network].into_iter().chain(args.rest().iter().map(A::as_ref)).collect())
            }
        };
        if args.more() {
            return Err(args.unexpected());
        }
        check(&action)?;
        Ok(Self { command, network, action, bytes: words.iter().map(|word| word.as_ref().len()).sum() })
    }

    /// True if the call changes nothing, so that it may run beside other such calls.
    pub fn is_read(&self) -> bool {
        !Commands::WRITES.has(self.command)
    }
}

fn parse_post(request: PostRequest<'_>, now: i64) -> Result<Action<'_>> {
    match request.post.at {
        _ if request.only_edits => _ = request.time_to_edit()?,
        Some(time) => now.require_not_far_ahead("AT", time)?,
        None => {}
    }
    let PostRequest { post, only_edits } = request;
    Ok(Action::Write(Write::Post { post, only_edits, owners: Vec::new(), not_before: 0 }))
}

/// Refuses what any network would refuse, so that such a write does not create a missing one.
fn check(action: &Action) -> Result<()> {
    match *action {
        Action::Write(Write::Follow(FollowRequest { from, to, .. })) => check_follow(from, to),
        Action::Write(Write::Entity(EntityRequest { id, owner: Some(Some(owner)), .. })) => {
            check_owner(id, owner, &[])
        }
        Action::Config(ref request) => {
            Decree::Settings(request.change.applied_to(&Settings::default())).check()
        }
        _ => Ok(()),
    }
}

/// Writes to one network that follow each other in a pipeline, and whose order matters only within each origin.
#[derive(Default)]
pub struct Batch<'a> {
    pub(super) network: &'a [u8],
    pub(super) writes: Vec<Write<'a>>,
    pub(super) commands: Commands,
    /// The activities that the writes may change.
    targets: AHashSet<(Triple<'a>, Option<i64>)>,
    bytes: usize,
}

impl<'a> Batch<'a> {
    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    /// Adds the call, or gives it back if it must wait for the batch. An empty batch gives back only the calls that
    /// never go in one.
    #[expect(clippy::result_large_err, reason = "the call is given back, and is no error")]
    pub fn add(&mut self, call: Call<'a>) -> Result<(), Call<'a>> {
        let Action::Write(write) = &call.action else { return Err(call) };
        // Whether a full log drops an activity depends on the order of posts and retractions, whatever their origins.
        let is_retraction = call.command == Command::Retract;
        let fits = self.network == call.network
            && self.commands.has(Command::Retract) == is_retraction
            && self.writes.len() < MOST_WRITES
            && self.bytes < MOST_BYTES;
        let target = write.target().map(|(triple, at)| (triple, at.filter(|_| !is_retraction)));
        if !(fits || self.is_empty()) || !target.is_none_or(|target| self.targets.insert(target)) {
            return Err(call);
        }
        self.network = call.network;
        self.commands = self.commands.and(call.command.into());
        self.bytes += call.bytes;
        self.writes.push(write.clone());
        Ok(())
    }
}
