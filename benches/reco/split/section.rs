//! The measurements of a split network.

use super::pulling::{self, Puller};
use crate::feed::assert_served_pages;
use crate::figures::{compare, relate, state};
use crate::measure::{MB, RUNS, Wire, cpu_seconds, percentile, reco, seconds};
use crate::social::{PAGE, Social, encode, fill, pour, weights};
use crate::support::{Client, Cluster, Gateway, Server};
use serde_json::Value;
use std::process::Command;

/// How many calls make one round, one after another.
const CALLS: usize = 2000;
/// How many posts are sent together, and how many such pipelines make one round.
const PIPELINE: usize = 1000;
const PIPELINES: usize = 10;

pub fn run() {
    let (server, equal) = (Server::start(), Social::generate(100_000, 100));
    let whole = fill(&server, equal.follows().chain(equal.posts()));
    let social = equal.weighted(&server);
    server.client().run("DEL net");
    memory(&social, whole);

    let cluster = Cluster::start(3, 0);
    let gateway = Gateway::start(reco(), &cluster.nodes[0], "");
    let mut restore = cluster.owner_of("source").client();
    restore.run(&("RESTORE source 0", server.client().bytes("DUMP weighted")));
    for parts in [16, 4, 64] {
        let took = split(&cluster, parts);
        assert_served_pages(&mut gateway.client(), &social);
        if parts == 16 {
            state("`reco feed split` into 16 parts, with its comparison", took, "s");
            pages_beside_one_key(&server, &gateway, &social);
            pages_beside_pulls(&cluster, &gateway, &social);
        }
        processor_time(&cluster, &gateway, &social, parts);
        if parts == 16 {
            posts_beside_one_key(&server, &gateway, &social);
        }
        gateway.client().run("DEL weighted");
    }
}

/// Fills a network on eight nodes through a gateway, with the commands that filled the one key.
fn memory(social: &Social, whole: f64) {
    let cluster = Cluster::start(8, 0);
    let gateway = Gateway::start(reco(), &cluster.nodes[0], "");
    let used = || cluster.nodes.iter().map(|node| node.client().stat("used_memory")).collect::<Vec<_>>();
    let before = used();
    let mut in_time = social.activities.clone();
    in_time.sort_by_key(|activity| activity.time);
    pour(gateway.port, social.follows().chain(in_time.iter().map(|activity| activity.post(social.key))));
    gateway.client().run_all(weights(social.key));
    assert_served_pages(&mut gateway.client(), social);
    let taken: Vec<_> = used().iter().zip(before).map(|(after, before)| (after - before) / MB).collect();
    relate(
        "memory of the fullest of eight nodes, over one key's",
        taken.iter().copied().fold(0.0, f64::max),
        whole / MB,
        "MB",
    );
    relate("memory of all eight, over one key's", taken.iter().sum::<f64>(), whole / MB, "MB");
}

/// Copies the network into this many parts, and gives the seconds that it took.
fn split(cluster: &Cluster, parts: usize) -> f64 {
    let words = format!(
        "--redis-host 127.0.0.1 --redis-port {} -q feed split source weighted --parts {parts}",
        cluster.nodes[0].port
    );
    seconds(|| {
        let output = Command::new(reco()).args(words.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    })
}

fn encoded(command: String) -> Vec<u8> {
    let mut request = Vec::new();
    encode(&mut request, &command);
    request
}

/// The viewers of each round. No round repeats another's.
fn rounds(social: &Social) -> Vec<Vec<usize>> {
    social.viewers(2 * RUNS * CALLS).collect::<Vec<_>>().chunks(CALLS).map(<[_]>::to_vec).collect()
}

/// The microseconds that each viewer's page takes by the clock.
fn round_trips(port: u16, social: &Social, viewers: &[usize], options: &str) -> Vec<f64> {
    let mut wire = Wire::at(port);
    let requests: Vec<_> = viewers.iter().map(|&viewer| encoded(social.get(viewer, options))).collect();
    requests.iter().map(|request| 1e6 * seconds(|| wire.exchange(request, 1))).collect()
}

fn pages_beside_one_key(server: &Server, gateway: &Gateway, social: &Social) {
    let [mut medians, mut tails] = [(); 2].map(|()| [Vec::new(), Vec::new()]);
    for viewers in rounds(social) {
        for (side, port) in [gateway.port, server.port].into_iter().enumerate() {
            let mut micros = round_trips(port, social, &viewers, "JSON");
            medians[side].push(percentile(&mut micros, 0.5));
            tails[side].push(percentile(&mut micros, 0.99));
        }
    }
    relate("fresh page, p99 of a round trip, over one key's", &tails[0], &tails[1], "µs");
    relate("the same, median", &medians[0], &medians[1], "µs");
}

fn pages_beside_pulls(cluster: &Cluster, gateway: &Gateway, social: &Social) {
    pulling::store(cluster, social);
    let mut puller = Puller::new(cluster);
    let depths = [PAGE, 3];
    for (viewer, depth) in social.viewers(200).flat_map(|viewer| depths.map(|depth| (viewer, depth))) {
        let bodies: Vec<Value> =
            puller.page(viewer, depth).iter().map(|body| serde_json::from_slice(body).unwrap()).collect();
        assert_eq!(bodies, social.page(viewer));
    }
    let (mut ours, mut theirs) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
    for viewers in rounds(social) {
        for (times, options) in ours.iter_mut().zip(["GROUP NONE JSON", "JSON"]) {
            times.push(
                round_trips(gateway.port, social, &viewers, options).iter().sum::<f64>() / CALLS as f64,
            );
        }
        for (times, depth) in theirs.iter_mut().zip(depths) {
            times.push(
                1e6 * seconds(|| viewers.iter().for_each(|&viewer| _ = puller.page(viewer, depth)))
                    / CALLS as f64,
            );
        }
    }
    compare("fresh page, against a pull of 20 from each connection", &ours[0], &theirs[0], "µs");
    compare("fresh page with roll-ups, against the same", &ours[1], &theirs[0], "µs");
    compare(
        "fresh page, against a pull of 3 from each, and then more from the best",
        &ours[0],
        &theirs[1],
        "µs",
    );
}

/// Pipelines of new likes by random users, of random listings.
fn pipelines_of_posts(social: &Social, rng: &mut fastrand::Rng) -> Vec<Vec<u8>> {
    let mut post = |_| {
        let listing = social.activities[rng.usize(..social.activities.len())].listing;
        encoded(format!(
            "RECO.FEED.POST {} user:{} liked listing:{listing}",
            social.key,
            rng.usize(..social.users())
        ))
    };
    (0..PIPELINES).map(|_| (0..PIPELINE).flat_map(&mut post).collect()).collect()
}

fn posts_beside_one_key(server: &Server, gateway: &Gateway, social: &Social) {
    let mut rng = fastrand::Rng::with_seed(3);
    let logged = |client: &mut Client| -> Vec<i64> {
        let stats =
            client.run_all((0..1000).map(|user| format!("RECO.FEED.STATS {} user:{user}", social.key)));
        stats.iter().map(|stats| stats[5].as_i64().unwrap()).collect()
    };
    let mut clients = [gateway.client(), server.client()];
    let before = clients.each_mut().map(logged);
    let mut rates = [Vec::new(), Vec::new()];
    for _ in 0..3 * RUNS {
        let pipelines = pipelines_of_posts(social, &mut rng);
        for (rates, port) in rates.iter_mut().zip([gateway.port, server.port]) {
            let mut wire = Wire::at(port);
            let took = seconds(|| pipelines.iter().for_each(|pipeline| wire.exchange(pipeline, PIPELINE)));
            rates.push((PIPELINES * PIPELINE) as f64 / took);
        }
    }
    let after = clients.each_mut().map(logged);
    let gained = |side: usize| {
        after[side].iter().zip(&before[side]).map(|(after, before)| after - before).collect::<Vec<_>>()
    };
    assert_eq!(gained(0), gained(1));
    relate("posts through one gateway, pipelined, over one key's", &rates[0], &rates[1], "a second");
}

/// What a page and a post cost on all the nodes together, and on the gateway.
fn processor_time(cluster: &Cluster, gateway: &Gateway, social: &Social, parts: usize) {
    let mut nodes: Vec<_> = cluster.nodes.iter().map(Server::client).collect();
    let mut spent = || {
        let of_gateway =
            std::fs::read_to_string(format!("/proc/{}/schedstat", gateway.service.process.id())).unwrap();
        let nanoseconds: f64 = of_gateway.split(' ').next().unwrap().parse().unwrap();
        [nodes.iter_mut().map(cpu_seconds).sum::<f64>() * 1e6, nanoseconds / 1e3]
    };
    let mut measure = |what: &str, rounds: Vec<Vec<Vec<u8>>>, calls_each: usize| {
        let (mut wire, mut micros) = (Wire::at(gateway.port), [Vec::new(), Vec::new()]);
        for pipelines in rounds {
            let before = spent();
            pipelines.iter().for_each(|pipeline| wire.exchange(pipeline, calls_each));
            for ((micros, after), before) in micros.iter_mut().zip(spent()).zip(before) {
                micros.push((after - before) / (pipelines.len() * calls_each) as f64);
            }
        }
        state(&format!("{parts} parts: {what}, on the nodes"), &micros[0], "µs");
        state(&format!("{parts} parts: {what}, on the gateway"), &micros[1], "µs");
    };
    let pages =
        |viewers: &[usize]| viewers.iter().flat_map(|&viewer| encoded(social.get(viewer, "JSON"))).collect();
    measure(
        "a page",
        rounds(social).iter().map(|viewers| viewers.chunks(16).map(pages).collect()).collect(),
        16,
    );
    let mut rng = fastrand::Rng::with_seed(4);
    measure("a post", (0..RUNS).map(|_| pipelines_of_posts(social, &mut rng)).collect(), PIPELINE);
}
