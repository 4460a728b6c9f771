//! The tour of every command, in each kind of production server.

use crate::helpers::configs::{AOF, disabled, io_threads};
use crate::helpers::indexes::assert_same_data;
use crate::helpers::tour::{assert_survives_a_restart, make_tours, stock, stops, tour_a_pair, tour_with};
use crate::support::{Certificates, Client, Cluster, Server, is_valkey, module, server_name};

#[test]
fn io_threads_with_an_aof() {
    assert_survives_a_restart(tour_a_pair(&format!("{}{AOF}", io_threads())));
}

#[test]
fn a_cluster_with_io_threads() {
    let cluster = Cluster::with(2, 1, &format!("{}{AOF}", io_threads()));
    let (primaries, replicas) = cluster.nodes.split_at(2);
    primaries.iter().for_each(stock);
    make_tours(|tag| cluster.owner_of(tag).client());
    let rows = primaries.iter().map(|node| node.client().map("RECO.LOADI2I i2i_swing_20260101.txt swing"));
    assert_eq!(rows.map(|report| report["written"].as_u64().unwrap()).sum::<u64>(), 600);
    primaries.iter().zip(replicas).for_each(|(primary, replica)| assert_same_data(primary, replica));
}

/// Valkey can be given I/O threads at any time. Redis refuses, and makes the tour without.
#[test]
fn a_cluster_that_gains_io_threads_while_it_runs() {
    let cluster = Cluster::with(1, 1, AOF);
    let [primary, replica] = &cluster.nodes[..] else { unreachable!() };
    let changed = primary.client().attempt("CONFIG SET io-threads 2 io-threads-always-active yes");
    assert_eq!(changed.is_ok(), is_valkey(), "{changed:?}");
    stock(primary);
    make_tours(|_| primary.client());
    assert_same_data(primary, replica);
}

#[test]
fn dangerous_commands_renamed() {
    let usual =
        "FLUSHALL FLUSHDB KEYS CONFIG SHUTDOWN SAVE BGSAVE BGREWRITEAOF MONITOR EVAL SCRIPT MODULE ACL";
    let ours = "GET SET DEL UNLINK PEXPIREAT PERSIST CLIENT COMMAND RENAME LRANGE SMISMEMBER";
    assert_survives_a_restart(tour_a_pair(&format!("{}{}{AOF}", disabled(usual), disabled(ours))));
}

#[test]
fn tls() {
    let certificates = Certificates::new("IP:127.0.0.1");
    let [primary, replica] = [(); 2].map(|()| Server::with(&certificates.config()));
    tour_with(&primary, &replica, |_| Client::connect_with_tls(primary.port_for_servers(), &certificates));
}

#[test]
fn the_module_loaded_while_the_server_runs() {
    let config = format!("{}enable-module-command yes", io_threads());
    let [primary, replica] = [(); 2].map(|()| Server::bare(&config, |_| {}));
    for server in [&primary, &replica] {
        let path = module().display().to_string();
        server.client().run(&vec!["MODULE", "LOADEX", &path, "CONFIG", "reco.data-dir", "data"]);
    }
    tour_with(&primary, &replica, |_| primary.client());
    primary.client().fails("MODULE UNLOAD reco", "data types");
}

#[test]
fn unusual_cluster_settings() {
    let everywhere = "
        cluster-require-full-coverage no
        cluster-allow-reads-when-down yes
        cluster-announce-hostname localhost
        cluster-preferred-endpoint-type unknown-endpoint
        replica-serve-stale-data no
    ";
    let own = if is_valkey() {
        "cluster-slot-stats-enabled yes\ncluster-databases 4"
    } else if server_name().starts_with("Redis 7") {
        ""
    } else {
        "cluster-slot-stats-enabled yes"
    };
    let cluster = Cluster::with(1, 1, &format!("{everywhere}\n{own}"));
    let [primary, replica] = &cluster.nodes[..] else { unreachable!() };
    stock(primary);
    make_tours(|_| {
        let mut client = primary.client();
        client.run(if is_valkey() { "SELECT 3" } else { "SELECT 0" });
        client
    });
    assert_same_data(primary, replica);
}

/// Each setting is far from its default, and could touch a module.
#[test]
fn unusual_settings() {
    let everywhere = "
        databases 1
        hz 1
        dynamic-hz no
        appendonly yes
        appendfsync always
        aof-use-rdb-preamble no
        aof-timestamp-enabled yes
        auto-aof-rewrite-min-size 64kb
        rdbchecksum no
        sanitize-dump-payload yes
        repl-diskless-load swapdb
        repl-backlog-size 16kb
        replica-read-only no
        replica-ignore-maxmemory no
        replica-lazy-flush yes
        propagation-error-behavior panic
        maxmemory 1gb
        maxmemory-policy allkeys-lfu
        maxmemory-clients 50%
        lazyfree-lazy-eviction yes
        lazyfree-lazy-expire yes
        lazyfree-lazy-server-del yes
        lazyfree-lazy-user-del yes
        proto-max-bulk-len 1mb
        client-query-buffer-limit 1mb
        hash-max-listpack-entries 0
        zset-max-listpack-entries 0
        set-max-intset-entries 0
        list-max-listpack-size 1
        list-compress-depth 1
        activerehashing no
        jemalloc-bg-thread no
        notify-keyspace-events KEAmn
        latency-monitor-threshold 1
        slowlog-log-slower-than 0
        acllog-max-len 0
        tracking-table-max-keys 1
        busy-reply-threshold 1
        server_cpulist 0
        loglevel debug
        disable-thp no
        oom-score-adj yes
        timeout 600
    ";
    let own = if is_valkey() {
        "dual-channel-replication-enabled yes\nextended-redis-compatibility yes\nprefetch-batch-max-size 128
         commandlog-request-larger-than 0\nlog-format logfmt\nhash-seed reco\nimport-mode yes"
    } else if server_name().starts_with("Redis 7") {
        ""
    } else {
        "key-memory-histograms yes\ncluster-compatibility-sample-ratio 100\nhide-user-data-from-log yes
         maxmemory-policy allkeys-lrm\nlazyexpire-nested-arbitrary-keys no"
    };
    let server = tour_a_pair(&format!("{everywhere}\n{own}"));
    crate::support::wait_until("no rewrite runs", || server.client().info("aof_rewrite_in_progress") == "0");
    assert_survives_a_restart(server);
}

#[test]
fn the_tour_has_every_command() {
    for (name, _) in crate::helpers::commands::commands(&Server::start()) {
        assert!(
            stops().any(|(command, _)| command.split(' ').next() == Some(&name)),
            "add {name} to the tour"
        );
    }
}
