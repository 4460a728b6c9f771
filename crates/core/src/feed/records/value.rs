//! A network as a stored value: its header, the choice of a reader for each later record, and its size.

use super::earlier_formats;
use super::load::{read_activity, read_connections, read_entity, read_owner};
use super::save::emit_runs;
use super::tags::{ACTIVITIES, CONNECTIONS, ENTITIES, EXPIRY, OWNERS};
use crate::feed::network::Network;
use crate::feed::removal::{Contents, Survivors};
use crate::feed::storage::{Config, Rule, Settings, Tuning};
use reco_base::error::Result;
use reco_base::mover::Mover;
use reco_base::record::{Put, Reader, Stored, damaged, require};
use serde::{Deserialize, Serialize};

/// The first record, which is a JSON array: the last post's sequence number, the verbs' names with their
/// rules, and the settings. The settings are missing only in an earlier format.
#[derive(Serialize, Deserialize)]
struct Header(u64, Vec<(String, Rule)>, #[serde(default)] Option<Settings>);

/// Starts a network from its first record.
pub fn from_header(record: &[u8], tuning: Tuning) -> Result<Network> {
    contents_from_header(record, tuning).map(Network::with_contents)
}

/// Reads a network's first record, and gives the empty contents that the later records fill.
pub fn contents_from_header(record: &[u8], tuning: Tuning) -> Result<Contents> {
    let Header(last_post, verbs, settings) =
        serde_json::from_slice(record).map_err(|_| damaged("a network's verbs and settings"))?;
    // A stored newsfeed has 56 bits for a sequence number, and there must be room for more posts.
    require(last_post < 1 << 55, "a network's last post")?;
    let config = Config::new(settings.unwrap_or_else(earlier_formats::initial_settings), verbs)?;
    Ok(Contents::new(config, last_post, tuning))
}

impl Network {
    /// The record that has a replica call `expire_before` with this time.
    pub fn expiry_record(time: i64) -> Vec<u8> {
        let mut record = vec![EXPIRY];
        record.put_uint(time as u64);
        record
    }
}

impl Stored for Network {
    const FORMAT: u32 = 2;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        let contents = self.contents();
        let Config { settings, verbs, .. } = contents.config();
        let survivors = Survivors::of(contents);
        let rule_of = |&verb: &u16| (verbs[verb].name.clone(), verbs[verb].rule.clone());
        let rules = survivors.verbs.iter().map(rule_of).collect();
        let header = Header(contents.last_post(), rules, Some(settings.clone()));
        emit(&serde_json::to_vec(&header).expect("rules and settings are plain data"));
        emit_runs(contents, survivors, emit);
    }

    fn from_record(record: &[u8]) -> Result<Self> {
        from_header(record, Tuning::default())
    }

    fn apply(&mut self, record: &[u8]) -> Result<()> {
        self.apply_all(std::iter::once(Ok(record)))
    }

    fn apply_all(&mut self, records: impl Iterator<Item = Result<impl AsRef<[u8]>>>) -> Result<()> {
        let mut loader = self.loader();
        for record in records {
            let record = record?;
            let mut reader = Reader::new(record.as_ref());
            let read = match reader.byte()? {
                ENTITIES => read_entity,
                OWNERS => read_owner,
                CONNECTIONS => read_connections,
                ACTIVITIES => read_activity,
                other => {
                    loader.finish()?;
                    match other {
                        EXPIRY => self.expire_before(reader.uint()?),
                        _ => earlier_formats::apply_record(self, other, reader)?,
                    }
                    loader = self.loader();
                    continue;
                }
            };
            while !reader.rest.is_empty() {
                read(&mut loader, &mut reader)?;
            }
        }
        loader.finish()
    }

    fn duplicate(&self) -> Self {
        self.clone()
    }

    fn bytes(&self) -> usize {
        self.memory()
    }

    fn allocations(&self) -> usize {
        let counts = self.counts();
        3 * counts.entities + counts.activities + counts.cached_feeds
    }

    fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        self.defragment_contents(step, mover)
    }
}
