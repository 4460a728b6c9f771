//! Takes the steps of one call to their servers.

use super::link::{Commands, Login};
use super::pool::{NoLink, Server, Servers};
use futures_util::future::join_all;
use reco_base::error::{Error, Result, error};
use reco_base::slot::slot_of;
use reco_core::feed::split::{Step, Transport};
use redis_protocol::resp2::types::OwnedFrame;
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;
use tokio::time::{Instant, sleep, timeout_at};

/// A step gets at least this long, even when its call's time is up. So one dead part does not fail the writes of a
/// pipeline that need only the others.
const LEAST_TIME_FOR_A_STEP: Duration = Duration::from_millis(500);
const FIRST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);
/// How many redirections in a row are followed without a pause.
const QUICK_REDIRECTIONS: usize = 2;
/// The errors by which a server says that it has not run a command, and that it or another soon may.
const PASSING_ERRORS: [&str; 6] =
    ["TRYAGAIN", "CLUSTERDOWN", "LOADING", "READONLY", "MASTERDOWN", "UNBLOCKED"];

/// The servers as one call of one user reaches them.
pub struct Route<'a> {
    servers: &'a Servers,
    login: &'a Login,
    timeout: Duration,
    deadline: Instant,
    next_pause: Cell<Duration>,
}

/// Why a login was not accepted.
pub enum LoginFailure {
    /// A server's own error.
    Refused(String),
    Unreachable(Error),
}

/// Why some commands got no replies.
enum Silence {
    NotSent(NoLink),
    /// They may have run.
    Lost(String),
}

/// Steps that go to one server together.
struct Group {
    server: Rc<Server>,
    is_upkeep: bool,
    /// True if the server is importing the steps' slots, so that each must follow an `ASKING`.
    is_asking: bool,
    /// The steps' indexes.
    members: Vec<usize>,
}

/// What is to become of a step after one attempt.
enum Verdict {
    Final(Result<Vec<u8>>),
    /// It goes to its slot's new owner or, if one is given, to the server that is importing the slot.
    Redirected(Option<Rc<Server>>),
    /// It is tried again after a pause, and fails with this cause if there is no time left.
    Later(String),
}

impl<'a> Route<'a> {
    pub fn new(servers: &'a Servers, login: &'a Login, timeout: Duration) -> Self {
        Self { servers, login, timeout, deadline: Instant::now() + timeout, next_pause: FIRST_PAUSE.into() }
    }

    /// Runs commands on one server.
    async fn exchange(
        &self,
        server: &Server,
        login: &Login,
        commands: Commands,
    ) -> Result<Vec<OwnedFrame>, Silence> {
        let deadline = self.deadline.max(Instant::now() + LEAST_TIME_FOR_A_STEP);
        let too_late = || format!("{} did not answer in {:?}", server.name, self.timeout);
        let link = timeout_at(deadline, server.link(login))
            .await
            .unwrap_or_else(|_| Err(NoLink::Unreachable(too_late())));
        match timeout_at(deadline, link.map_err(Silence::NotSent)?.exchange(commands)).await {
            Ok(Some(replies)) => Ok(replies),
            Ok(None) => Err(Silence::Lost(format!("lost the connection to {}", server.name))),
            Err(_) => Err(Silence::Lost(too_late())),
        }
    }

    /// Asks a server whether it accepts the login now. A link that is open proves nothing, since it stays logged in
    /// after its password has been changed.
    pub async fn check_login(&self) -> Result<(), LoginFailure> {
        loop {
            let mut cause = String::new();
            for server in self.servers.primaries() {
                let ask =
                    async { server.require_ok(&*server.link(self.login).await?, self.login.command()).await };
                cause = match timeout_at(Instant::now() + LEAST_TIME_FOR_A_STEP.max(self.timeout / 4), ask)
                    .await
                {
                    Ok(Ok(())) => return Ok(()),
                    Ok(Err(NoLink::Refused(refusal))) => return Err(LoginFailure::Refused(refusal)),
                    Ok(Err(NoLink::Unreachable(cause))) => cause,
                    Err(_) => format!("{} did not answer", server.name),
                };
            }
            self.servers.doubt();
            if !self.pause().await {
                return Err(LoginFailure::Unreachable(error!(
                    Unreachable,
                    "no server can check the login: {cause}"
                )));
            }
        }
    }

    /// Lists the keys of the parts on the primaries that answer, with the error of one that does not.
    pub async fn list_reachable_parts(&self) -> (Vec<Vec<u8>>, Option<Error>) {
        let list = async |server: Rc<Server>| {
            let command = Commands::of(&[b"RECO.INDEXES", b"TYPE", b"PART"]);
            match self
                .exchange(&server, self.servers.own_login(), command)
                .await
                .map(|mut replies| replies.pop())
            {
                Ok(Some(OwnedFrame::Array(keys))) => Ok(keys),
                Ok(Some(OwnedFrame::Error(refusal))) | Err(Silence::NotSent(NoLink::Refused(refusal))) => {
                    Err(format!("{} refuses the gateway's own user: {refusal}", server.name))
                }
                Ok(_) => Err(format!("{} does not answer as Reco does", server.name)),
                Err(Silence::NotSent(NoLink::Unreachable(cause)) | Silence::Lost(cause)) => Err(cause),
            }
        };
        let (mut keys, mut failure) = (Vec::new(), None);
        for listed in join_all(self.servers.primaries().into_iter().map(list)).await {
            match listed {
                Ok(listed) => keys.extend(listed.into_iter().filter_map(bytes_of)),
                Err(cause) => {
                    failure = Some(error!(Unreachable, "cannot list the parts of split networks: {cause}"))
                }
            }
        }
        (keys, failure)
    }

    /// Sends a group's steps once, and says what is to become of each.
    async fn attempt(&self, group: &Group, steps: &[Step]) -> Vec<Verdict> {
        let members = || group.members.iter().map(|&index| &steps[index]);
        let mut commands = Commands::default();
        for step in members() {
            if group.is_asking {
                commands.push(&[b"ASKING"]);
            }
            commands.push(&[step.command().as_bytes(), &step.key, &step.request]);
        }
        let login = if group.is_upkeep { self.servers.own_login() } else { self.login };
        let silence = match self.exchange(&group.server, login, commands).await {
            Ok(replies) => {
                let own = replies
                    .into_iter()
                    .skip(group.is_asking.into())
                    .step_by(1 + usize::from(group.is_asking));
                return own
                    .zip(members())
                    .map(|(reply, step)| self.judge(reply, step, &group.server))
                    .collect();
            }
            Err(silence) => silence,
        };
        let verdict = |step: &Step| match &silence {
            Silence::NotSent(NoLink::Refused(refusal)) => {
                Verdict::Final(Err(error!(NoPerm, "{} refuses the login: {refusal}", group.server.name)))
            }
            Silence::Lost(cause) if !step.may_repeat => {
                Verdict::Final(Err(error!(Unreachable, "{cause}; the write may or may not take effect")))
            }
            Silence::NotSent(NoLink::Unreachable(cause)) | Silence::Lost(cause) => {
                Verdict::Later(cause.clone())
            }
        };
        self.servers.doubt();
        members().map(verdict).collect()
    }

    fn judge(&self, reply: OwnedFrame, step: &Step, server: &Server) -> Verdict {
        let OwnedFrame::Error(refusal) = reply else {
            return Verdict::Final(
                bytes_of(reply)
                    .ok_or_else(|| error!(Unreachable, "{} does not answer as Reco does", server.name)),
            );
        };
        // A redirection is `MOVED slot host:port` or `ASK slot host:port`.
        let mut words = refusal.split(' ');
        let (code, target) = (words.next().unwrap_or_default(), words.nth(1));
        let target = || Some(self.servers.at(server.address.redirected_to(target?)?));
        if code == "MOVED"
            && let Some(owner) = target()
        {
            self.servers.note_owner(slot_of(&step.key), owner);
            Verdict::Redirected(None)
        } else if code == "ASK"
            && let Some(importer) = target()
        {
            Verdict::Redirected(Some(importer))
        } else if PASSING_ERRORS.contains(&code) {
            self.servers.doubt();
            Verdict::Later(format!("{} says: {refusal}", server.name))
        } else {
            Verdict::Final(Err(Error::of_reply(&refusal)))
        }
    }

    /// Sorts steps by the server that each goes to. Each is given by its index, with the server that is importing its
    /// slot, if any.
    fn groups(&self, pending: Vec<(usize, Option<Rc<Server>>)>, steps: &[Step]) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for (index, importer) in pending {
            let (is_upkeep, is_asking) = (steps[index].is_upkeep, importer.is_some());
            let server = importer.unwrap_or_else(|| self.servers.owner_of(slot_of(&steps[index].key)));
            let suits = |group: &&mut Group| {
                Rc::ptr_eq(&group.server, &server)
                    && (group.is_upkeep, group.is_asking) == (is_upkeep, is_asking)
            };
            match groups.iter_mut().find(suits) {
                Some(group) => group.members.push(index),
                None => groups.push(Group { server, is_upkeep, is_asking, members: vec![index] }),
            }
        }
        groups
    }
}

fn bytes_of(reply: OwnedFrame) -> Option<Vec<u8>> {
    if let OwnedFrame::BulkString(bytes) = reply { Some(bytes) } else { None }
}

impl Transport for Route<'_> {
    async fn send(&self, steps: Vec<Step>) -> Vec<Result<Vec<u8>>> {
        let mut results = vec![Ok(Vec::new()); steps.len()];
        let mut pending: Vec<_> = (0..steps.len()).map(|index| (index, None)).collect();
        for attempt in 0.. {
            let groups = self.groups(std::mem::take(&mut pending), &steps);
            let verdicts = join_all(groups.iter().map(|group| self.attempt(group, &steps))).await;
            let mut must_pause = attempt >= QUICK_REDIRECTIONS;
            for (&index, verdict) in
                groups.iter().flat_map(|group| &group.members).zip(verdicts.into_iter().flatten())
            {
                results[index] = match verdict {
                    Verdict::Final(result) => result,
                    Verdict::Redirected(importer) => {
                        pending.push((index, importer));
                        Err(error!(Unreachable, "the nodes disagree on where it is"))
                    }
                    Verdict::Later(cause) => {
                        pending.push((index, None));
                        must_pause = true;
                        Err(error!(Unreachable, "{cause}"))
                    }
                };
            }
            if pending.is_empty() || (must_pause && !self.pause().await) {
                break;
            }
        }
        results
    }

    async fn list_parts(&self) -> Result<Vec<Vec<u8>>> {
        loop {
            let (keys, failure) = self.list_reachable_parts().await;
            let Some(error) = failure else { return Ok(keys) };
            self.servers.doubt();
            if !self.pause().await {
                return Err(error);
            }
        }
    }

    async fn pause(&self) -> bool {
        if Instant::now() >= self.deadline {
            return false;
        }
        sleep(self.next_pause.replace((self.next_pause.get() * 2).min(LONGEST_PAUSE))).await;
        true
    }

    fn now(&self) -> i64 {
        jiff::Timestamp::now().as_millisecond()
    }
}
