//! How far behind the replicas are.

use super::builtins::CLIENT;
use super::c::c_line;
use super::context::{Context, ServerInfo};
use super::text::OwnedText;

impl Context {
    /// The most bytes that any replica has yet to be sent, or more.
    pub fn largest_replica_buffer(&self) -> u64 {
        let replication = self.server_info(c"replication");
        if replication.number(c"connected_slaves") == 0 {
            return 0;
        }
        self.listed_buffer().unwrap_or_else(|| self.bound_on_buffer(&replication))
    }

    /// Only `CLIENT LIST` has the exact figure.
    fn listed_buffer(&self) -> Option<u64> {
        let [list, kind, replica] = ["LIST", "TYPE", "replica"].map(OwnedText::new);
        let clients = self.ask(&CLIENT, &[&list, &kind, &replica]).ok()?.text();
        clients.split_whitespace().filter_map(|field| field.strip_prefix("omem=")?.parse().ok()).max()
    }

    /// A buffer is no larger than what its replica has not acknowledged, which is up to a second out
    /// of date, nor than the memory that all replicas share with the backlog.
    fn bound_on_buffer(&self, replication: &ServerInfo) -> u64 {
        let acknowledged_by = |replica: u64| {
            let fields = replication.text(&c_line(&format!("slave{replica}")))?;
            fields.split(',').find_map(|field| field.strip_prefix("offset=")?.parse::<u64>().ok())
        };
        let replicas = 0..replication.number(c"connected_slaves");
        let slowest = replicas.map(|replica| acknowledged_by(replica).unwrap_or(0)).min().unwrap_or(0);
        let unacknowledged = replication.number(c"master_repl_offset").saturating_sub(slowest);
        unacknowledged.min(self.server_info(c"memory").number(c"mem_total_replication_buffers"))
    }
}
