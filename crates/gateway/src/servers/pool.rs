//! The primaries, and the links to them.

use super::link::{Commands, Link, Login};
use ahash::AHashMap;
use reco_base::slot::SLOTS;
use reco_client::servers::{Address, Primary};
use redis_protocol::resp2::types::OwnedFrame;
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;
use tokio::sync::{Mutex, Notify};

/// A link that has not been used for this long is closed.
const LONGEST_IDLE_TIME: Duration = Duration::from_secs(300);
/// A link to a server that is no longer a primary is closed once it has been silent for this long.
const LONGEST_WAIT_FOR_A_FORMER_PRIMARY: Duration = Duration::from_secs(1);
/// A link is closed once it has been silent for this long, whoever is at its other end.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Above this many links to one server, those that no call is using are closed. A user without a password has as many
/// logins as clients care to invent.
const MOST_LINKS: usize = 128;

/// Why there is no link.
#[derive(Clone)]
pub enum NoLink {
    /// The server cannot be reached, for this reason.
    Unreachable(String),
    /// The server has refused the login with this error.
    Refused(String),
}

/// The place of one user's link to one server. It is locked while the link is opened, so that only one call does that.
type LinkPlace = Rc<Mutex<Option<Rc<Link>>>>;

/// One server, with a link for each login that is in use.
pub struct Server {
    pub name: String,
    pub address: Address,
    links: RefCell<AHashMap<Login, LinkPlace>>,
}

/// Closes a link that is given up before it has logged in.
struct Unproven(Option<Rc<Link>>);

impl Drop for Unproven {
    fn drop(&mut self) {
        self.0.take().inspect(|link| link.close());
    }
}

impl Server {
    /// The link of this login, which is opened if there is none.
    pub async fn link(&self, login: &Login) -> Result<Rc<Link>, NoLink> {
        if self.links.borrow().len() >= MOST_LINKS && !self.links.borrow().contains_key(login) {
            self.tend_links(LONGEST_WAIT, Duration::ZERO);
        }
        let place = self.links.borrow_mut().entry(login.clone()).or_default().clone();
        let mut place = place.lock().await;
        if let Some(link) = place.as_ref().filter(|link| !link.is_closed()) {
            return Ok(link.clone());
        }
        let link = Link::open(&self.address)
            .await
            .map_err(|error| NoLink::Unreachable(format!("cannot connect to {}: {error}", self.name)))?;
        let mut unproven = Unproven(Some(link.clone()));
        self.require_ok(&link, login.command()).await?;
        if self.address.db() != 0 {
            self.require_ok(&link, Commands::of(&[b"SELECT", self.address.db().to_string().as_bytes()]))
                .await?;
        }
        *place = unproven.0.take();
        Ok(link)
    }

    /// Runs a command of a login, and fails if the server refuses it.
    pub async fn require_ok(&self, link: &Link, command: Commands) -> Result<(), NoLink> {
        match link.exchange(command).await.as_deref() {
            Some([OwnedFrame::Error(refusal)]) if !refusal.contains("max number of clients") => {
                Err(NoLink::Refused(refusal.clone()))
            }
            Some([OwnedFrame::Error(refusal)]) => {
                Err(NoLink::Unreachable(format!("{} says: {refusal}", self.name)))
            }
            Some(_) => Ok(()),
            None => Err(NoLink::Unreachable(format!("lost the connection to {}", self.name))),
        }
    }

    /// Closes the links that have been silent or idle for too long. Returns true if a call is kept waiting.
    fn tend_links(&self, longest_wait: Duration, longest_idle_time: Duration) -> bool {
        let mut is_slow = false;
        self.links.borrow_mut().retain(|_, place| {
            let Ok(link) = place.try_lock() else { return true };
            let Some(link) = link.as_ref() else { return Rc::strong_count(place) > 1 };
            match link.longest_wait() {
                Some(wait) if wait > longest_wait => link.close(),
                Some(wait) => {
                    link.nudge();
                    is_slow |= wait > LONGEST_WAIT_FOR_A_FORMER_PRIMARY;
                }
                None if link.idle_time() >= longest_idle_time && Rc::strong_count(place) == 1 => link.close(),
                None => {}
            }
            !link.is_closed() || Rc::strong_count(place) > 1
        });
        is_slow
    }
}

/// All the servers that the gateway talks to.
pub struct Servers {
    /// The primaries, and any other server that a command has been redirected to.
    known: RefCell<Vec<Rc<Server>>>,
    primaries: RefCell<Vec<Rc<Server>>>,
    /// The server of each slot.
    owners: RefCell<Vec<Rc<Server>>>,
    own_login: Login,
    db: i64,
    doubt: Notify,
}

impl Servers {
    /// There must be at least one primary.
    pub fn new(primaries: Vec<Primary>) -> Rc<Self> {
        let address = &primaries[0].address;
        let (user, password) = address.credentials();
        let own_login = Login([user.unwrap_or("default").into(), password.into()].into());
        let servers = Self {
            known: RefCell::default(),
            primaries: RefCell::default(),
            owners: RefCell::default(),
            own_login,
            db: address.db(),
            doubt: Notify::new(),
        };
        servers.adopt(primaries);
        Rc::new(servers)
    }

    /// The login that the gateway was started with.
    pub fn own_login(&self) -> &Login {
        &self.own_login
    }

    /// The number of the database that holds the networks.
    pub fn db(&self) -> i64 {
        self.db
    }

    /// The server at this address, with the links that it has already.
    pub fn at(&self, address: Address) -> Rc<Server> {
        let (name, mut known) = (address.name(), self.known.borrow_mut());
        if let Some(server) = known.iter().find(|server| server.name == name) {
            return server.clone();
        }
        let server = Rc::new(Server { name, address, links: RefCell::default() });
        known.push(server.clone());
        server
    }

    /// Takes a new list of the primaries.
    pub fn adopt(&self, listed: Vec<Primary>) {
        let primaries: Vec<_> = listed.iter().map(|primary| self.at(primary.address.clone())).collect();
        let mut owners = vec![primaries[0].clone(); SLOTS.into()];
        for (server, primary) in primaries.iter().zip(listed) {
            primary
                .slots
                .into_iter()
                .flatten()
                .for_each(|slot| owners[usize::from(slot % SLOTS)] = server.clone());
        }
        self.owners.replace(owners);
        self.primaries.replace(primaries);
    }

    pub fn primaries(&self) -> Vec<Rc<Server>> {
        self.primaries.borrow().clone()
    }

    pub fn owner_of(&self, slot: u16) -> Rc<Server> {
        self.owners.borrow()[usize::from(slot)].clone()
    }

    /// Notes that a slot has moved to this server.
    pub fn note_owner(&self, slot: u16, server: Rc<Server>) {
        self.owners.borrow_mut()[usize::from(slot)] = server;
        self.doubt();
    }

    /// Has the primaries looked up again soon.
    pub fn doubt(&self) {
        self.doubt.notify_one();
    }

    /// Waits until something has shown that the list of primaries may be out of date.
    pub async fn doubted(&self) {
        self.doubt.notified().await;
    }

    /// Closes the links that are idle or dead, so that the calls which wait on a failed primary go to its successor.
    pub fn close_needless_links(&self) {
        let primaries = self.primaries.borrow();
        self.known.borrow_mut().retain(|server| {
            let is_primary = primaries.iter().any(|primary| Rc::ptr_eq(primary, server));
            let longest_wait = if is_primary { LONGEST_WAIT } else { LONGEST_WAIT_FOR_A_FORMER_PRIMARY };
            if server.tend_links(longest_wait, LONGEST_IDLE_TIME) {
                self.doubt();
            }
            Rc::strong_count(server) > 1 || !server.links.borrow().is_empty()
        });
    }
}
