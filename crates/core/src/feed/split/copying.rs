//! Copies a network, in one key or split, into a new split network, and compares the two.

use super::life::{Found, Name};
use super::session::{Session, ask_key};
use super::transport::Transport;
use super::walk::Walk;
use crate::feed::info::Info;
use crate::feed::steps::{
    Command, Commands, Decree, DecreeRequest, Fact, Facts, Logged, Request, Rules, Stage, Statement,
};
use crate::feed::steps::{Status, encode_onto};
use reco_base::error::{Result, fail, quoted};
use std::collections::BTreeMap;
use xxhash_rust::xxh3::xxh3_128;

/// What a copy is doing.
#[derive(Clone, Copy, PartialEq)]
pub enum CopyStage {
    Copying,
    Comparing,
}

/// What has been copied, and found equal.
#[derive(Debug, Default, serde::Serialize)]
pub struct Copied {
    pub parts: usize,
    pub connections: usize,
    /// An activity counts once for each log that holds it.
    pub log_entries: usize,
    /// True if the source has `CACHE`, which a split network lacks.
    pub dropped_cache: bool,
}

/// A network whose facts can be read.
struct Readable<'a, T> {
    name: Name<'a, T>,
    /// Its first part, or `None` if it is in one key.
    first: Option<Status>,
}

impl<T: Transport> Readable<'_, T> {
    fn walks(&self) -> Vec<Walk> {
        let Some(first) = self.first else { return vec![Walk::new(self.name.name.into(), None)] };
        let known = self.name.session(first.id).known;
        known
            .keys
            .iter()
            .enumerate()
            .map(|(index, key)| Walk::new(key.clone(), Some(known.part_id(index))))
            .collect()
    }

    async fn ask<V: serde::de::DeserializeOwned>(&self, request: Request<'_>) -> Result<V> {
        ask_key(self.name.transport, self.name.name, Command::Info.into(), &request).await?.value()
    }

    /// The rules, as a split network can have them.
    async fn rules(&self) -> Result<Rules> {
        let mut rules: Rules = self.ask(Request::Rules).await?;
        rules.settings.cache_millis = 0;
        Ok(rules)
    }

    /// Calls `visit` with each slice of the network's facts.
    async fn for_each(&self, mut visit: impl AsyncFnMut(Vec<Fact>) -> Result<()>) -> Result<()> {
        for mut walk in self.walks() {
            while let Some(reply) = walk.next(self.name.transport).await? {
                visit(reply.value::<Facts>()?.facts).await?;
            }
        }
        Ok(())
    }
}

/// A hash of a network's facts that does not depend on their order. Activities are summed apart for each span of time,
/// so that those which expire during the comparison can be left out.
#[derive(Default)]
struct Digest {
    sums: BTreeMap<i64, u128>,
    buffer: Vec<u8>,
}

impl Digest {
    /// `span` is the length of a span of time, in milliseconds.
    fn add(&mut self, mut fact: Fact, span: i64) {
        let mut place = i64::MAX;
        if let Statement::Logs(logged) = &mut fact.statement {
            // The copies of an activity have a stamp for each part, which a copy into other parts cannot all keep.
            logged.sequence = 0;
            place = logged.time / span;
        }
        self.buffer.clear();
        encode_onto(&mut self.buffer, &fact);
        let sum = self.sums.entry(place).or_default();
        *sum = sum.wrapping_add(xxh3_128(&self.buffer));
    }
}

/// Copies the network `source` into this many parts under the name `destination`, which serves calls once the two have
/// been found equal. `on_progress` is told the percentage of each stage that is done, and stops the copy by failing.
pub async fn copy(
    transport: &impl Transport,
    source: &[u8],
    destination: &[u8],
    parts: usize,
    on_progress: &mut dyn FnMut(CopyStage, u64) -> Result<()>,
) -> Result<Copied> {
    let (source, info) =
        open_source(Name { transport, name: source, commands: Command::Info.into() }).await?;
    let named = Name { transport, name: destination, commands: Commands::FEED_WRITES };
    let first = create_destination(&named, parts).await?;
    let (session, rules) = (named.session(first.id), source.rules().await?);
    session.create_others().await?;
    session.decree(DecreeRequest::AsGiven(Decree::Rules(rules.clone()))).await?;

    // A connection is a fact of both its ends. An activity is in two logs or more, and counts once for each part.
    let expected =
        2 * info.counts.connections + info.counts.activities * if source.first.is_some() { 1 } else { 2 };
    let mut copied = Copied { parts, dropped_cache: info.settings.cache_millis > 0, ..Copied::default() };
    let (mut total, mut newest) = (0, None);
    source
        .for_each(async |facts| {
            total += facts.len();
            for fact in &facts {
                copied.connections += usize::from(matches!(fact.statement, Statement::Follows(..)));
                if let Statement::Logs(Logged { time, .. }) = fact.statement {
                    copied.log_entries += 1;
                    newest = newest.max(Some(time));
                }
            }
            let groups = session.by_part(facts, |fact| session.part_of(fact.id));
            session
                .run_all(
                    groups
                        .into_iter()
                        .map(|(part, facts)| session.step(part, &Request::Import { facts, newest: None })),
                )
                .await?;
            on_progress(CopyStage::Copying, (100 * total / expected.max(1)).min(99) as u64)
        })
        .await?;
    session.values_of_all::<()>(&Request::Import { facts: Vec::new(), newest }).await?;

    let destination = Readable { name: Name { commands: Command::Info.into(), ..named }, first: Some(first) };
    let mut read = 0;
    let on_slice = &mut |facts| {
        read += facts;
        on_progress(CopyStage::Comparing, (50 * read / total.max(1)).min(100) as u64)
    };
    // The source is read last, so that a write to it is noticed for as long as possible.
    if !are_equal(&destination, &source, on_slice).await? {
        let name = quoted(source.name.name);
        fail!(
            "the copy differs from {name}, which has most likely been written to meanwhile; pause its writes, and run this again"
        );
    }
    session.advance(Stage::Ready).await?;
    Ok(copied)
}

async fn open_source<T: Transport>(name: Name<'_, T>) -> Result<(Readable<'_, T>, Info)> {
    let first = match name.find().await? {
        Found::OneKey => None,
        Found::Split(first) if first.stage == Stage::Ready => Some(first),
        Found::Nothing => fail!("there is no network {}", quoted(name.name)),
        _ => fail!("the network {} is not whole; see `reco check`", quoted(name.name)),
    };
    let source = Readable { name, first };
    let Some(first) = first else {
        let info = source.ask(Request::Info).await?;
        return Ok((source, info));
    };
    let session = source.name.session(first.id);
    let writer = Session::new(session.transport, session.known.clone(), Commands::FEED_WRITES);
    writer.settle(&session.values_of_all::<Status>(&Request::Status).await?).await?;
    if let Some(fault) = session.disagreements().await?.pop() {
        fail!("{}: {fault}", quoted(source.name.name));
    }
    Ok((source, session.info().await?))
}

/// Creates the first part of the destination. What an earlier copy has left unfinished there is deleted.
async fn create_destination(name: &Name<'_, impl Transport>, parts: usize) -> Result<Status> {
    match name.find().await? {
        Found::Nothing => {}
        Found::Split(first) if first.stage == Stage::Filling => {
            _ = Name { commands: Command::Del.into(), ..*name }.delete().await?
        }
        _ => fail!("the network {} exists already; delete it, or choose another name", quoted(name.name)),
    }
    let first = name.create_first(parts, Stage::Filling).await?;
    if first.stage != Stage::Filling {
        fail!("the network {} has just been created by a write", quoted(name.name));
    }
    Ok(first)
}

/// Reads both networks whole, and compares them. `on_slice` is told how many facts each slice had.
async fn are_equal<T: Transport>(
    one: &Readable<'_, T>,
    other: &Readable<'_, T>,
    on_slice: &mut dyn FnMut(usize) -> Result<()>,
) -> Result<bool> {
    /// How many spans of time `MAXAGE` is cut into.
    const SPANS: i64 = 10_000;
    let settings = one.rules().await?.settings;
    let span = if settings.max_age_millis == 0 { i64::MAX } else { (settings.max_age_millis / SPANS).max(1) };
    let mut digests = [Digest::default(), Digest::default()];
    for (network, digest) in [one, other].into_iter().zip(&mut digests) {
        let add = async |facts: Vec<Fact>| {
            facts.iter().for_each(|&fact| digest.add(fact, span));
            on_slice(facts.len())
        };
        network.for_each(add).await?;
    }
    let first_whole_span = match settings.max_age_millis {
        0 => 0,
        // The servers' clocks may be a little ahead of this one.
        _ => settings.oldest(one.name.transport.now() + 1000) / span + 1,
    };
    let [ours, theirs] = digests.map(|mut digest| digest.sums.split_off(&first_whole_span));
    Ok(ours == theirs && one.rules().await?.hash() == other.rules().await?.hash())
}
