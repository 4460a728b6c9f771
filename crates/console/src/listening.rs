//! Opens the console's socket, and serves requests until the process ends.

use crate::guard::{Access, Guard, screen};
use crate::routes::router;
use crate::site::Site;
use anyhow::{Context, Result, ensure};
use axum::middleware::from_fn_with_state;
use reco_client::browse::Browser;
use reco_client::connection::{Misuse, Unusable};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;

/// The most pages that are made at a time, each with connections of its own. Further requests wait.
const MOST_PAGES_AT_ONCE: usize = 16;

/// A console that is listening, and has not begun to serve.
pub struct Console {
    listener: TcpListener,
    address: SocketAddr,
    access: Access,
    site: Site,
}

impl Console {
    /// Fails if others could reach the address without a password, or if the server could never be used. A server that
    /// is only down is no error, since the pages say so until it is back.
    pub fn open(site: Site, access: Access) -> Result<Self> {
        let failure = || format!("cannot listen on {}", access.listen);
        let addresses: Vec<_> = access.listen.to_socket_addrs().with_context(failure)?.collect();
        let is_private =
            access.hosts.is_empty() && addresses.iter().all(|address| address.ip().is_loopback());
        ensure!(
            is_private || access.password.is_some(),
            "a console that other machines can reach needs a password; set RECO_UI_PASSWORD"
        );
        if let Err(error) = Browser::open(&site.impatient_client())
            && (error.is::<Misuse>() || error.is::<Unusable>())
        {
            return Err(error);
        }
        let listener = TcpListener::bind(&*addresses).with_context(failure)?;
        Ok(Self { address: listener.local_addr()?, listener, access, site })
    }

    /// The URL at which a browser on this machine finds the console.
    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        format!("http://{address}")
    }

    pub fn serve(self) -> Result<()> {
        let guard = Arc::new(Guard { access: self.access, address: self.address.ip() });
        let routes = router(self.site).layer(from_fn_with_state(guard, screen));
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        self.listener.set_nonblocking(true)?;
        runtime.enable_all().max_blocking_threads(MOST_PAGES_AT_ONCE).build()?.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, routes).await?;
            Ok(())
        })
    }
}
