//! Starts a gateway, and accepts its clients.

use crate::clients::{Shared, serve};
use crate::servers::Servers;
use crate::upkeep;
use anyhow::{Context, Result};
use reco_client::connection::{ConnectionOptions, accepting_tls};
use reco_client::servers::{Directory, Primary};
use socket2::{SockRef, TcpKeepalive};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::Semaphore;
use tokio::task::{LocalSet, spawn_local};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

/// How long a client may take over its TLS handshake.
const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// After this long a silence, a client is probed, so that a host that has vanished does not keep its place.
const KEEPALIVE_TIME: Duration = Duration::from_secs(300);
/// How long to wait after a connection could not be accepted, which usually means that no file descriptor is free.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

/// How a gateway serves its clients.
pub struct GatewayOptions {
    /// The `host:port` to listen on.
    pub listen: String,
    /// The PEM files of a certificate and its key, if clients are to use TLS.
    pub tls: Option<(PathBuf, PathBuf)>,
    /// How long a call waits for a part.
    pub call_timeout: Duration,
    pub max_clients: usize,
}

/// A gateway that has found its servers and has its socket.
pub struct Gateway {
    options: GatewayOptions,
    runtime: Runtime,
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    directory: Directory,
    primaries: Vec<Primary>,
}

impl Gateway {
    /// Connects to the servers, and starts listening. The login in `connection` serves only the gateway's own upkeep.
    pub fn open(connection: &ConnectionOptions, options: GatewayOptions) -> Result<Self> {
        let tls = options.tls.as_ref().map(|(cert, key)| accepting_tls(cert, key)).transpose()?;
        let (directory, primaries) = Directory::open(connection)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind(&options.listen));
        let listener = listener.with_context(|| format!("cannot listen on {}", options.listen))?;
        Ok(Self {
            options,
            runtime,
            listener,
            tls: tls.map(|config| Arc::new(config).into()),
            directory,
            primaries,
        })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.listener.local_addr()?)
    }

    /// Serves clients until the process ends. `warn` is given a sentence for each trouble that no client is told of.
    pub fn serve(self, warn: impl Fn(&str) + 'static) -> ! {
        let Self { options, runtime, listener, tls, directory, primaries } = self;
        let shared = Rc::new(Shared::new(Servers::new(primaries), options.call_timeout));
        let (warn, places) = (Rc::new(warn), Rc::new(Semaphore::new(options.max_clients)));
        LocalSet::new().block_on(&runtime, async {
            spawn_local(upkeep::follow_primaries(shared.servers.clone(), directory, warn.clone()));
            spawn_local(upkeep::sweep_for_ever(
                shared.servers.clone(),
                shared.networks.clone(),
                warn.clone(),
            ));
            let mut trouble = upkeep::Trouble::new("cannot accept a connection", warn);
            loop {
                let accepted = listener.accept().await;
                trouble.note(accepted.as_ref().err());
                match accepted {
                    Ok((socket, _)) => {
                        _ = spawn_local(admit(socket, tls.clone(), places.clone(), shared.clone()))
                    }
                    Err(_) => sleep(PAUSE_AFTER_FAILURE).await,
                }
            }
        })
    }
}

/// Serves one client, if one of the `places` is free.
async fn admit(mut socket: TcpStream, tls: Option<TlsAcceptor>, places: Rc<Semaphore>, shared: Rc<Shared>) {
    let Ok(_place) = places.try_acquire() else {
        _ = socket.write_all(b"-ERR max number of clients reached\r\n").await;
        return;
    };
    _ = socket.set_nodelay(true);
    _ = SockRef::from(&socket).set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE_TIME));
    match tls {
        None => serve(socket, &shared).await,
        Some(tls) => {
            if let Ok(Ok(stream)) = timeout(HANDSHAKE_TIME, tls.accept(socket)).await {
                serve(stream, &shared).await;
            }
        }
    }
}
