//! Servers in memory, each key with a replica, whose network repeats and delays steps.

use crate::feed::network::Network;
use crate::feed::part::{Occasion, Part, PartChange, read_step, served, write_step};
use crate::feed::split::{Batch, Call, Networks, Step, Transport, network_of, sweep};
use crate::feed::steps::{Command, Envelope, Request};
use crate::work::Work;
use reco_base::error::Result;
use reco_base::json::Json;
use reco_base::record::Stored;
use reco_base::reply::Reply;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

/// The present, in Unix milliseconds. Stamps rise within it, so that all reads are made at the same moment.
pub const NOW: i64 = 1_800_000_000_000;

pub struct Servers {
    /// Each part with its replica.
    pub parts: RefCell<BTreeMap<Vec<u8>, (Part, Part)>>,
    /// The network under the key `whole`.
    pub whole: RefCell<Network>,
    /// The name that the key `blocked` holds.
    pub blocked: Cell<u8>,
    /// How many steps have begun a write that others must finish.
    pub commits: Cell<usize>,
    /// Every step that has been sent.
    pub sent: RefCell<Vec<Step>>,
    /// Copies of deliveries, which arrive again at any later time.
    echoes: RefCell<Vec<Step>>,
    /// The microseconds that each step takes.
    pub tick: Cell<u64>,
    micros: Cell<u64>,
    rng: RefCell<fastrand::Rng>,
}

pub fn records(value: &impl Stored) -> Vec<Vec<u8>> {
    let mut records = Vec::new();
    value.records(&mut |record| records.push(record.to_vec()));
    records
}

pub fn restored(records: &[Vec<u8>]) -> Result<Part> {
    let mut part = Part::from_record(&records[0])?;
    part.apply_all(records[1..].iter().map(Ok))?;
    Ok(part)
}

/// Polls a future at most this many times, and then abandons it as a killed gateway would.
pub fn run_for<T>(polls: usize, future: impl Future<Output = T>) -> Option<T> {
    let mut future = pin!(future);
    (0..polls).find_map(|_| match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    })
}

pub fn finish<T>(future: impl Future<Output = T>) -> T {
    run_for(10_000_000, future).expect("the call does not end")
}

async fn let_others_run() {
    let mut has_waited = false;
    std::future::poll_fn(|_| {
        if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

/// A reply as JSON, or the text of an error.
pub fn shown(result: Result<impl Reply>) -> String {
    let mut out = Json::new(Vec::new());
    match result {
        Ok(reply) => reply.write(&mut out),
        Err(error) => return error.to_string(),
    }
    String::from_utf8(out.text).unwrap()
}

/// The words of a line such as `POST a likes b`, as a command on the key `net`. `""` is an empty word.
pub fn words_of(line: &str) -> (Command, Vec<&str>) {
    let mut words: Vec<_> = line.split_whitespace().map(|word| word.trim_matches('"')).collect();
    words.insert(1, "net");
    let command = Command::named(format!("RECO.FEED.{}", words[0]).as_bytes());
    (command.or(Command::named(words[0].as_bytes())).unwrap(), words)
}

impl Servers {
    pub fn new(rng: &mut fastrand::Rng) -> Self {
        Self {
            parts: RefCell::default(),
            whole: RefCell::default(),
            blocked: Cell::default(),
            commits: Cell::default(),
            sent: RefCell::default(),
            echoes: RefCell::default(),
            tick: 10.into(),
            micros: (1000 * NOW as u64).into(),
            rng: rng.fork().into(),
        }
    }

    /// Lets this many milliseconds pass on the servers.
    pub fn wait(&self, millis: u64) {
        self.micros.update(|micros| micros + 1000 * millis);
    }

    pub fn serve(&self, step: &Step) -> Result<Vec<u8>> {
        self.micros.update(|micros| micros + self.tick.get());
        let envelope = Envelope::decode(&step.request)?;
        let work = Work::unlimited();
        let occasion =
            Occasion { micros: self.micros.get(), may_run: &|_| true, is_full: false, work: &work };
        occasion.admit(&envelope)?;
        let mut parts = self.parts.borrow_mut();
        if let Request::Unblocked(names) = &envelope.request {
            return served(
                (0..names.len()).filter(|&index| names[index] != [self.blocked.get()]).collect::<Vec<_>>(),
            );
        }
        if *step.key == *b"whole" {
            return read_step(None, Some(&self.whole.borrow()), envelope, &occasion);
        }
        if !step.is_write {
            return read_step(parts.get(&*step.key).map(|(part, _)| part), None, envelope, &occasion);
        }
        let is_commit = matches!(envelope.request, Request::Writes(_) | Request::Decree { .. });
        let (reply, change) =
            write_step(parts.get_mut(&*step.key).map(|(part, _)| part), envelope, &occasion);
        match change {
            PartChange::None => {}
            PartChange::Remove => _ = parts.remove(&*step.key),
            PartChange::Create(part) => {
                _ = parts.insert(step.key.to_vec(), (*part.clone(), restored(&records(&*part))?))
            }
            PartChange::Record(record) => {
                let (part, replica) = parts.get_mut(&*step.key).unwrap();
                replica.apply(&record).unwrap();
                // The primary frees what was removed at its own pace, and the replica never does.
                for _ in 0..self.rng.borrow_mut().usize(..8) {
                    part.network_mut().reclaim_step();
                }
            }
        }
        let has_stopped = reply.as_ref().is_ok_and(|reply| reply[..] == [0, 0, 0]);
        self.commits.update(|commits| commits + usize::from(is_commit && !has_stopped));
        reply
    }

    /// Checks that each replica has what its primary has, and that a part loads as it was saved.
    pub fn assert_replicas_agree(&self) {
        for (part, replica) in self.parts.borrow().values() {
            assert_eq!(records(part), records(replica));
            assert_eq!(records(part), records(&restored(&records(part)).unwrap()));
        }
    }

    /// Replaces a part by what it was when these records were saved, as a failover to a late replica does.
    pub fn put_back(&self, key: &[u8], saved: &[Vec<u8>]) {
        self.echoes.borrow_mut().clear();
        self.parts.borrow_mut().insert(key.to_vec(), (restored(saved).unwrap(), restored(saved).unwrap()));
    }

    pub async fn call(&self, gateway: &Networks, line: &str) -> String {
        let (command, words) = words_of(line);
        let mut out = Json::new(Vec::new());
        match async { gateway.run(self, Call::parse(command, &words, NOW)?, &mut out).await }.await {
            Ok(()) => String::from_utf8(out.text).unwrap(),
            Err(error) => error.to_string(),
        }
    }

    /// Runs writes as one client's pipeline.
    pub async fn pipeline(&self, gateway: &Networks, lines: &[String]) -> Vec<String> {
        let parsed: Vec<_> = lines.iter().map(|line| words_of(line)).collect();
        let mut replies = Vec::new();
        while let Some(line) = lines.get(replies.len()) {
            let mut batch = Batch::default();
            let mut calls = parsed[replies.len()..]
                .iter()
                .map_while(|(command, words)| Call::parse(*command, words, NOW).ok());
            while calls.next().is_some_and(|call| batch.add(call).is_ok()) {}
            if batch.is_empty() {
                replies.push(self.call(gateway, line).await);
            } else {
                replies.extend(gateway.write(self, &batch).await.into_iter().map(shown));
            }
        }
        replies
    }

    pub fn sweep(&self) {
        let mut keys = finish(self.list_parts()).unwrap();
        keys.retain(|key| network_of(key) == b"net");
        finish(sweep(&Networks::default(), self, b"net", &keys)).unwrap();
    }
}

impl Transport for Servers {
    async fn send(&self, steps: Vec<Step>) -> Vec<Result<Vec<u8>>> {
        let mut order: Vec<_> = (0..steps.len()).collect();
        self.rng.borrow_mut().shuffle(&mut order);
        let mut replies = vec![Ok(Vec::new()); steps.len()];
        for index in order {
            let_others_run().await;
            let step = &steps[index];
            let (mut rng, mut echoes) = (self.rng.borrow_mut().fork(), self.echoes.take());
            if matches!(
                Envelope::decode(&step.request).unwrap().request,
                Request::Deliver(_) | Request::CatchUp(_) | Request::Collect { .. }
            ) {
                echoes.extend(rng.bool().then(|| step.clone()));
            }
            replies[index] = self.serve(step);
            if !echoes.is_empty() && rng.u8(..6) == 0 {
                self.serve(&echoes.swap_remove(rng.usize(..echoes.len()))).unwrap();
            }
            self.echoes.replace(echoes);
        }
        let mut sent = self.sent.borrow_mut();
        if sent.len() < 5000 {
            sent.extend(steps);
        }
        replies
    }

    async fn list_parts(&self) -> Result<Vec<Vec<u8>>> {
        Ok(self.parts.borrow().keys().cloned().collect())
    }

    async fn pause(&self) -> bool {
        let_others_run().await;
        self.rng.borrow_mut().u16(..1000) > 0
    }

    fn now(&self) -> i64 {
        NOW
    }
}
