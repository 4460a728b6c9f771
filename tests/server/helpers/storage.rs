//! Takes writes through a replica, an RDB and an AOF.

use super::indexes::assert_same_data;
use crate::support::Server;
use serde_json::Value;

/// Makes each group of writes, and asserts that the `readings` are then the same on a replica, after an RDB has been
/// loaded, and after a restart. The server must have an AOF, which is rewritten now and then.
pub fn assert_each_is_stored(server: &mut Server, writes: &[Vec<String>], readings: fn(&Server) -> Value) {
    let replica = Server::start();
    for (number, write) in writes.iter().enumerate() {
        replica.follow(server);
        let mut client = server.client();
        client.run_all(write.iter().cloned());
        assert_same_data(server, &replica);
        let expected = readings(server);
        assert!(readings(&replica) == expected, "on the replica after write {number}");
        client.run("DEBUG RELOAD");
        assert!(readings(server) == expected, "in the RDB after write {number}");
        if number % 3 == 1 {
            client.rewrite_aof();
        }
        server.restart();
        assert!(readings(server) == expected, "in the AOF after write {number}");
    }
}
