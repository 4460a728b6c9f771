//! Measures how much of the replication stream is waiting to be sent to replicas.

use super::builtins::CLIENT;
use super::c::c_line;
use super::context::{Context, ServerInfo};
use super::text::OwnedText;

impl Context {
    /// Returns how many bytes are waiting to be sent to the replica that is furthest behind, or 0 if there is no
    /// replica. If the `CLIENT` command is unavailable, the result is only an upper bound.
    pub fn largest_replica_buffer(&self) -> u64 {
        let replication = self.server_info(c"replication");
        if replication.number(c"connected_slaves") == 0 {
            return 0;
        }
        self.listed_buffer().unwrap_or_else(|| self.bound_on_buffer(&replication))
    }

    /// Reads the size of the largest output buffer of any replica from `CLIENT LIST`, which is the only source of the
    /// exact figure. Returns `None` if that command is unavailable, or lists no replica.
    fn listed_buffer(&self) -> Option<u64> {
        let [list, kind, replica] = ["LIST", "TYPE", "replica"].map(OwnedText::new);
        let clients = self.ask(&CLIENT, &[&list, &kind, &replica]).ok()?.text();
        clients.split_whitespace().filter_map(|field| field.strip_prefix("omem=")?.parse().ok()).max()
    }

    /// Returns an upper bound on the output buffer of any replica, in bytes, from `INFO` alone.
    ///
    /// It is the lesser of two bounds. One is how much the slowest replica has not acknowledged, a figure that can be a
    /// second out of date. The other is the memory that all replicas share with the replication backlog.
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
