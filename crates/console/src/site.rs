//! What all requests share: the way to the servers, the options for showing items, and the results of long work.

use crate::background::Background;
use reco_client::Client;
use reco_client::browse::{FieldChoices, Names};
use reco_client::connection::ConnectionOptions;
use reco_client::datasets::Scope;
use reco_client::inspect::check::Checked;
use reco_client::inspect::diff::Comparison;
use reco_client::inspect::profile::Profile;
use std::sync::Arc;
use std::time::Duration;

/// How long a page waits for a silent server, since a person is waiting for the page.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// What a console shows.
pub struct Site {
    connection: ConnectionOptions,
    scope: Scope,
    /// The key of the catalogue that names the items where no shop says which does.
    pub(crate) catalog: Option<String>,
    pub(crate) fields: FieldChoices,
    pub(crate) checks: Arc<Background<Checked>>,
    pub(crate) profiles: Arc<Background<Profile>>,
    pub(crate) comparisons: Arc<Background<Comparison>>,
    pub(crate) names: Arc<Background<Names>>,
}

impl Site {
    pub fn new(
        Client { connection, scope, .. }: Client,
        catalog: Option<String>,
        fields: FieldChoices,
    ) -> Self {
        Self {
            connection,
            scope,
            catalog,
            fields,
            checks: Arc::default(),
            profiles: Arc::default(),
            comparisons: Arc::default(),
            names: Arc::default(),
        }
    }

    /// A client for work in the background.
    pub(crate) fn client(&self) -> Client<'static> {
        Client::new(self.connection.clone(), self.scope.clone())
    }

    /// A client for a request, which gives up on a silent server sooner.
    pub(crate) fn impatient_client(&self) -> Client<'static> {
        let mut client = self.client();
        client.connection.timeout = client.connection.timeout.min(LONGEST_WAIT);
        client
    }

    /// The server that the user has named, with any database but the first.
    pub(crate) fn server_name(&self) -> String {
        match self.connection.server_and_db() {
            (server, 0) => server,
            (server, db) => format!("{server}/{db}"),
        }
    }
}
