//! *Decrees*: the changes that concern every part, which are `CONFIG`, `VERB` and `FORGET`. The first part numbers
//! them, and each part applies them in that order. A part's *generation* is the number of the last one that it applied.

use super::command::{Command, Commands};
use super::encoding::{encode, require_name, require_time};
use crate::feed::commands::SettingsChange;
use crate::feed::storage::{Config, Rule, Settings};
use reco_base::error::{Result, fail};
use reco_base::record::require;
use serde::{Deserialize, Serialize};

/// The most entities that one `FORGET … OWNED` removes from a split network. Every part looks each of them up.
pub const MOST_FORGOTTEN: usize = 100_000;

/// All that `CONFIG` and `VERB` have set.
#[derive(Clone, Serialize, Deserialize)]
pub struct Rules {
    pub settings: Settings,
    /// The verbs whose rule is not the default, in the order of their names.
    pub verbs: Vec<(String, Rule)>,
}

impl Rules {
    pub(in crate::feed) fn of(config: &Config) -> Self {
        Self { settings: config.settings.clone(), verbs: config.verbs.rules() }
    }

    /// A number by which parts and gateways tell whether they have the same rules.
    pub fn hash(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&encode(self))
    }
}

/// What the first part is asked to decree.
#[derive(Clone, Serialize, Deserialize)]
pub enum DecreeRequest<'a> {
    /// The part works the new settings out from its own.
    Configure(#[serde(borrow)] SettingsChange<'a>),
    AsGiven(Decree),
}

/// A change that every part makes.
#[derive(Clone, Serialize, Deserialize)]
pub enum Decree {
    Settings(Settings),
    Verb(String, Rule),
    /// The names of the entities to forget, in rising order.
    Forget(Vec<Box<[u8]>>),
    /// It replaces the settings and all the rules. A part that lacks earlier decrees may apply it too.
    Rules(Rules),
}

impl Decree {
    /// The commands that a user must be allowed to run, to make a part apply this decree.
    pub fn commands(&self) -> Commands {
        match self {
            Self::Settings(_) => Command::Config.into(),
            Self::Verb(..) => Command::Verb.into(),
            Self::Forget(_) => Command::Forget.into(),
            Self::Rules(_) => Commands::of(&[Command::Config, Command::Verb]),
        }
    }

    /// About how many bytes the decree takes.
    pub fn bytes(&self) -> usize {
        const EACH_ENTRY: usize = 32;
        let of_settings =
            |settings: &Settings| settings.boosts.keys().map(|flag| flag.len() + EACH_ENTRY).sum();
        let content: usize = match self {
            Self::Settings(settings) => of_settings(settings),
            Self::Verb(name, _) => name.len(),
            Self::Forget(names) => names.iter().map(|name| name.len() + EACH_ENTRY).sum(),
            Self::Rules(rules) => of_settings(&rules.settings) + 4 * EACH_ENTRY * rules.verbs.len(),
        };
        size_of::<Issued>() + content
    }

    /// Fails if the decree is beyond the limits of its command.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Settings(settings) => check_rules(settings, &[]),
            Self::Verb(name, rule) => check_rules(&Settings::default(), &[(name.clone(), rule.clone())]),
            Self::Forget(names) => require(
                names.len() <= MOST_FORGOTTEN && names.is_sorted_by(|one, next| one < next),
                "the names to forget",
            ),
            Self::Rules(Rules { settings, verbs }) => check_rules(settings, verbs),
        }
    }
}

fn check_rules(settings: &Settings, verbs: &[(String, Rule)]) -> Result<()> {
    if settings.cache_millis != 0 {
        fail!("a split network has no CACHE; every page is made afresh");
    }
    let flags = verbs.iter().filter_map(|(_, rule)| rule.flag.as_ref()).chain(settings.boosts.keys());
    verbs.iter().map(|(name, _)| name).chain(flags).try_for_each(|name| require_name(name.as_bytes()))?;
    Config::new(settings.clone(), verbs.to_vec()).map(drop)
}

/// A decree with its number.
#[derive(Clone, Serialize, Deserialize)]
pub struct Issued {
    pub generation: u64,
    /// When the first part issued it, in Unix milliseconds.
    pub time: i64,
    pub decree: Decree,
}

impl Issued {
    pub fn check(&self) -> Result<()> {
        require(self.generation < u64::MAX / 2, "a decree's number")?;
        require_time(self.time)?;
        self.decree.check()
    }
}
