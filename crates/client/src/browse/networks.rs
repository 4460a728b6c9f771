//! Reads the profiles and the newsfeeds of a network, in one key or split. Private activities are never read.

use super::browser::Browser;
use crate::connection::reply;
use crate::datasets::{Dataset, DatasetKind, split_networks};
use crate::servers::{Steps, run_to_end};
use anyhow::{Result, ensure};
use jiff::Timestamp;
use reco_base::json::Json;
use reco_core::feed::split::{Call, Networks};
use reco_core::feed::steps::Command;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::iter::once;

/// The most connections of an entity for which the server lists them, or gathers its newsfeed, in a few milliseconds.
const MOST_FOLLOWED: u64 = 20_000;
/// How many followers, and how many followed entities, a profile names.
const NAMED_CONNECTIONS: &str = "24";

/// A feed network.
#[derive(Clone, Debug)]
pub struct Network {
    /// The name by which users know it.
    pub name: String,
    /// The dataset of a network in one key, or `None` for a split one.
    pub whole: Option<Dataset>,
}

/// What `RECO.INFO` says of the size of a network.
#[derive(Debug, Deserialize)]
pub struct NetworkSize {
    pub entities: u64,
    pub connections: u64,
    pub activities: u64,
    pub bytes: u64,
    /// The number of parts of a split network.
    pub parts: Option<u64>,
}

/// The profile of one entity.
#[derive(Debug, Deserialize)]
pub struct Entity {
    #[serde(skip)]
    pub id: String,
    pub followers: u64,
    pub following: u64,
    /// How many activities its log shows to others.
    pub activities: u64,
    pub owner: Option<String>,
    pub data: Option<String>,
    /// How many entities it owns directly.
    pub owned: u64,
    #[serde(skip)]
    pub first_followers: Vec<String>,
    /// The first of the entities that it follows. There are none if it follows too many to list them quickly.
    #[serde(skip)]
    pub first_followed: Vec<String>,
}

/// The two lists of activities that an entity has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FeedKind {
    Newsfeed,
    Log,
}

/// One page of a newsfeed or a log.
#[derive(Debug, Deserialize)]
pub struct FeedPage {
    /// The cursor of the next page, which is `0` after the last.
    pub cursor: String,
    pub stories: Vec<Story>,
}

/// The activities of one subject and one verb in one period.
#[derive(Debug, Deserialize)]
pub struct Story {
    pub verb: String,
    pub count: u64,
    /// The best few of the activities.
    pub activities: Vec<Activity>,
}

/// One activity of a story, with the data of its two entities.
#[derive(Debug, Deserialize)]
pub struct Activity {
    pub subject: String,
    pub object: String,
    /// In Unix milliseconds.
    pub time: i64,
    pub flags: Vec<String>,
    pub data: Option<String>,
    pub subject_data: Option<String>,
    pub object_data: Option<String>,
}

impl Browser {
    /// All the networks, sorted by name.
    pub fn networks(&mut self) -> Vec<Network> {
        let split = split_networks(&mut self.primaries, &self.scope);
        let whole =
            self.all(DatasetKind::Network).map(|dataset| (dataset.key.clone(), Some(dataset.clone())));
        let all = whole.chain(split.into_iter().map(|name| (name, None)));
        let mut networks: Vec<_> = all.map(|(name, whole)| Network { name, whole }).collect();
        networks.sort_by(|one, other| one.name.cmp(&other.name));
        networks
    }

    /// Runs a feed command that reads. For a split network, this process does a gateway's work.
    fn ask_network<T: DeserializeOwned>(
        &mut self,
        network: &Network,
        command: Command,
        arguments: &[&str],
    ) -> Result<T> {
        let Some(dataset) = &network.whole else {
            let words: Vec<_> =
                once(command.name()).chain(once(&*network.name)).chain(arguments.iter().copied()).collect();
            let call = Call::parse(command, &words, Timestamp::now().as_millisecond())?;
            let mut json = Json::new(Vec::new());
            run_to_end(Networks::default().run(&Steps::new(&mut self.primaries), call, &mut json))?;
            return Ok(serde_json::from_slice(&json.text)?);
        };
        let key = &dataset.parts[0].key;
        let mut call = redis::cmd(command.name());
        call.arg(key).arg(arguments);
        match command {
            Command::Info | Command::Get | Command::Log => reply::json(self.ask(key, call.arg("JSON"))?),
            Command::Stats => reply::map(self.ask(key, &call)?),
            _ => reply::plain(self.ask(key, &call)?),
        }
    }

    pub fn network_size(&mut self, network: &Network) -> Result<NetworkSize> {
        self.ask_network(network, Command::Info, &[])
    }

    /// Reads a profile. An entity that the network does not know has an empty one.
    pub fn entity(&mut self, network: &Network, id: &str) -> Result<Entity> {
        let mut entity = Entity { id: id.into(), ..self.ask_network(network, Command::Stats, &[id])? };
        let first = [id, "COUNT", NAMED_CONNECTIONS];
        entity.first_followers = self.ask_network(network, Command::Followers, &first)?;
        if entity.following <= MOST_FOLLOWED {
            entity.first_followed = self.ask_network(network, Command::Following, &first)?;
        }
        Ok(entity)
    }

    /// Reads the page at `cursor`, which is `0` for the first.
    pub fn feed(
        &mut self,
        network: &Network,
        entity: &Entity,
        kind: FeedKind,
        cursor: &str,
    ) -> Result<FeedPage> {
        ensure!(
            kind == FeedKind::Log || entity.following <= MOST_FOLLOWED,
            "a newsfeed from more than {MOST_FOLLOWED} connections would hold the server up; use RECO.FEED.GET"
        );
        let command = if kind == FeedKind::Log { Command::Log } else { Command::Get };
        self.ask_network(network, command, &[&entity.id, "CURSOR", cursor, "HIDE", "private", "HYDRATE"])
    }
}
