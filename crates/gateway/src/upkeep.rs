//! What a gateway does by itself, under its own login: it follows the primaries, and sweeps every split network.

use crate::servers::{Route, Servers};
use futures_util::StreamExt;
use reco_base::error::quoted;
use reco_client::servers::Directory;
use reco_core::feed::split::{Networks, network_of, sweep};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;
use std::time::Duration;
use tokio::time::{sleep, timeout};

/// The time between two sweeps, and between two looks at the primaries while nothing fails.
const INTERVAL: Duration = Duration::from_secs(1);
/// The least time between two looks at the primaries.
const LEAST_INTERVAL: Duration = Duration::from_millis(100);
/// How long a sweep waits for a part. It is short, so that a dead node does not hold up the letters of the others.
const SWEEP_TIMEOUT: Duration = Duration::from_secs(1);
/// How many networks are swept side by side.
const SWEEPS_AT_ONCE: usize = 64;

/// A task's lasting trouble, which is reported when it begins or changes, and not each time that it is met.
pub struct Trouble {
    subject: &'static str,
    warn: Rc<dyn Fn(&str)>,
    last: Option<String>,
}

impl Trouble {
    pub fn new(subject: &'static str, warn: Rc<dyn Fn(&str)>) -> Self {
        Self { subject, warn, last: None }
    }

    /// Notes the error of the task's latest turn, or that it had none.
    pub fn note(&mut self, error: Option<impl Display>) {
        let error = error.map(|error| format!("{error:#}"));
        if let Some(error) = error.as_ref().filter(|_| error != self.last) {
            (self.warn)(&format!("{}: {error}", self.subject));
        }
        self.last = error;
    }
}

/// Keeps the list of primaries up to date.
pub async fn follow_primaries(servers: Rc<Servers>, mut directory: Directory, warn: Rc<dyn Fn(&str)>) {
    let mut trouble = Trouble::new("cannot find the primaries", warn);
    loop {
        sleep(LEAST_INTERVAL).await;
        let is_doubted = timeout(INTERVAL, servers.doubted()).await.is_ok();
        let look = move || (directory.look_again(is_doubted), directory);
        let found;
        (found, directory) =
            tokio::task::spawn_blocking(look).await.expect("looking for primaries does not panic");
        trouble.note(found.as_ref().err());
        if let Ok(Some(primaries)) = found {
            servers.adopt(primaries);
        }
        servers.close_needless_links();
    }
}

/// Finishes the writes that any gateway has left undone, in all the networks that this one's login may see.
pub async fn sweep_for_ever(servers: Rc<Servers>, networks: Rc<Networks>, warn: Rc<dyn Fn(&str)>) {
    let mut trouble = Trouble::new("cannot finish unacknowledged writes", warn);
    loop {
        let route = || Route::new(&servers, servers.own_login(), SWEEP_TIMEOUT);
        let (keys, unlisted) = route().list_reachable_parts().await;
        let mut by_network = BTreeMap::<_, Vec<_>>::new();
        for key in keys {
            by_network.entry(network_of(&key).to_vec()).or_default().push(key);
        }
        let sweep_one = async |(name, keys): (Vec<u8>, Vec<Vec<u8>>)| {
            let error = sweep(&networks, &route(), &name, &keys).await.err()?;
            Some(format!("in the network {}, {}", quoted(&name), error.message))
        };
        let sweeps = futures_util::stream::iter(by_network).map(sweep_one).buffered(SWEEPS_AT_ONCE);
        let errors: Vec<_> = sweeps.collect().await;
        trouble.note(unlisted.map(|error| error.message).or(errors.into_iter().flatten().next()));
        sleep(INTERVAL).await;
    }
}
