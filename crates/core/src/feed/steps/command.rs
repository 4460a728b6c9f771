//! The public commands that work on a split network. A step runs only for a user who may run the command that it
//! belongs to.

use serde::{Deserialize, Serialize};

/// A command that a gateway carries out in steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Post,
    Follow,
    Unfollow,
    Entity,
    Retract,
    Forget,
    Config,
    Verb,
    Del,
    Get,
    Log,
    Count,
    Aggregate,
    Following,
    Followers,
    Stats,
    Info,
    Exists,
}

/// Each command in the order of the variants, with its name and with the least and the most arguments that it takes.
const TABLE: [(Command, &str, usize, usize); 18] = [
    (Command::Post, "RECO.FEED.POST", 4, usize::MAX),
    (Command::Follow, "RECO.FEED.FOLLOW", 3, usize::MAX),
    (Command::Unfollow, "RECO.FEED.UNFOLLOW", 3, 3),
    (Command::Entity, "RECO.FEED.ENTITY", 2, usize::MAX),
    (Command::Retract, "RECO.FEED.RETRACT", 4, usize::MAX),
    (Command::Forget, "RECO.FEED.FORGET", 2, usize::MAX),
    (Command::Config, "RECO.FEED.CONFIG", 1, usize::MAX),
    (Command::Verb, "RECO.FEED.VERB", 2, usize::MAX),
    (Command::Del, "DEL", 1, usize::MAX),
    (Command::Get, "RECO.FEED.GET", 2, usize::MAX),
    (Command::Log, "RECO.FEED.LOG", 2, usize::MAX),
    (Command::Count, "RECO.FEED.COUNT", 2, usize::MAX),
    (Command::Aggregate, "RECO.FEED.AGGREGATE", 2, usize::MAX),
    (Command::Following, "RECO.FEED.FOLLOWING", 2, usize::MAX),
    (Command::Followers, "RECO.FEED.FOLLOWERS", 2, usize::MAX),
    (Command::Stats, "RECO.FEED.STATS", 2, usize::MAX),
    (Command::Info, "RECO.INFO", 1, usize::MAX),
    (Command::Exists, "EXISTS", 1, usize::MAX),
];

impl Command {
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|&(command, ..)| command)
    }

    /// The command of this name, in any case.
    pub fn named(name: &[u8]) -> Option<Self> {
        Self::all().find(|command| name.eq_ignore_ascii_case(command.name().as_bytes()))
    }

    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    /// How many arguments the command takes, with its key.
    pub fn arguments(self) -> std::ops::RangeInclusive<usize> {
        let (_, _, least, most) = TABLE[self as usize];
        least..=most
    }
}

/// A set of commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Commands(u32);

impl Commands {
    pub const ALL: Self = Self(u32::MAX);
    /// The `RECO.FEED.*` commands that write.
    pub const FEED_WRITES: Self =
        Self::CREATING.and(Self::of(&[Command::Unfollow, Command::Retract, Command::Forget]));
    pub const WRITES: Self = Self::FEED_WRITES.and(Self::of(&[Command::Del]));
    /// The writes that create a missing network.
    pub const CREATING: Self =
        Self::of(&[Command::Post, Command::Follow, Command::Entity, Command::Config, Command::Verb]);
    /// The reads of activities.
    pub const FEED_READS: Self = Self::of(&[Command::Get, Command::Log, Command::Count, Command::Aggregate]);

    pub const fn of(commands: &[Command]) -> Self {
        match commands {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32).and(Self::of(rest)),
        }
    }

    /// The commands that are in either set.
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The commands that are in both sets.
    pub fn within(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn has(self, command: Command) -> bool {
        self.0 & 1 << command as u32 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Command> {
        Command::all().filter(move |&command| self.has(command))
    }
}

impl FromIterator<Command> for Commands {
    fn from_iter<I: IntoIterator<Item = Command>>(commands: I) -> Self {
        commands.into_iter().fold(Self::default(), |all, command| all.and(command.into()))
    }
}

impl From<Command> for Commands {
    fn from(command: Command) -> Self {
        Self::of(&[command])
    }
}
