//! The commands of a gateway give the replies of one key.

use super::networks::*;
use crate::support::random::rounds;
use crate::support::{Client, Server, wait_until};
use serde_json::{Value, json};

#[test]
fn random_pipelines_through_two_gateways_get_the_replies_of_one_key() {
    let (server, oracle) = (Server::start(), Server::start());
    let gateways = [gateway(&server, ""), gateway(&server, "")];
    for (mut rng, protocol) in rounds(4).zip([2, 3].into_iter().cycle()) {
        let mut clients = gateways.each_ref().map(|gateway| Client::connect(gateway.port, protocol));
        let mut one_key = Client::connect(oracle.port, protocol);
        one_key.run("DEL net");
        clients[0].run_each(&format!(
            "DEL net; RECO.FEED.CONFIG net PARTS {}",
            rng.choice([1, 3, 16, 256]).unwrap()
        ));
        for _ in 0..8 {
            let writes: Vec<_> = (0..rng.usize(..200)).map(|_| random_write(&mut rng)).collect();
            assert_eq!(clients[rng.usize(..2)].run_all(writes.clone()), one_key.run_all(writes));
            let forget =
                on_net(&format!("FORGET e{} {}", rng.usize(12..ENTITIES), ["", "OWNED"][rng.usize(..2)]));
            assert_eq!(clients[rng.usize(..2)].run(&forget), one_key.run(&forget));
            assert_same_readings(&mut clients[rng.usize(..2)], &mut one_key);
        }
    }
}

#[test]
fn bad_commands_and_missing_networks_get_the_replies_of_one_key_and_create_nothing() {
    let (server, oracle) = (Server::start(), Server::start());
    let gateway = gateway(&server, "");
    let lines = "GET a; GET a WITHMARK JSON; LOG a; COUNT a; AGGREGATE a b; STATS a b; FOLLOWING a; FOLLOWERS a WITHSCORES; \
        UNFOLLOW a b; RETRACT a v b; FORGET a OWNED; POST a v b AT 5 XX; POST a v b XX; POST a v b AT 1700000000; \
        POST a v; POST a v b TO 2 c; POST a v b NOPE; FOLLOW a a; FOLLOW a b AFFINITY 2; UNFOLLOW a b c; ENTITY a OWNER a; \
        GET a CURSOR x; GET a AFTER x; GET a AS b; GET a COUNT 0; GET a SINCE 1700000000; CONFIG KEEP 0; CONFIG PARTS 257; \
        VERB v FLAG private; STATS a b c; FORGET a b";
    for line in
        lines.split(';').map(on_net).chain(["RECO.INFO net", "EXISTS net", "DEL net"].map(String::from))
    {
        assert_eq!(gateway.client().attempt(&line), oracle.client().attempt(&line), "{line}");
    }
    assert_eq!(server.client().int("DBSIZE"), 0);
}

#[test]
fn a_network_is_created_by_a_write_and_is_described_and_deleted_by_its_name() {
    let server = Server::start();
    let (first, second) = (gateway(&server, ""), gateway(&server, ""));
    let (mut client, mut other, mut direct) = (first.client(), second.client(), server.client());
    run(&mut client, "FOLLOW ann bob; ENTITY cup OWNER bob; POST bob made cup");
    assert_eq!((direct.int("DBSIZE"), direct.run("KEYS net*").as_array().unwrap().len()), (16, 16));
    let info = other.map("RECO.INFO net");
    assert_eq!(
        json!([info["type"], info["parts"], info["entities"], info["connections"]]),
        json!(["feed", 16, 3, 1])
    );
    assert_eq!(other.int("EXISTS net none net"), 2);
    assert_eq!(run(&mut other, "CONFIG PARTS 16 KEEP 5; COUNT ann"), json!([1, 1]));
    other.fails(&on_net("CONFIG PARTS 4 KEEP 6"), "has 16 parts");
    other.fails(&on_net("CONFIG CACHE 5"), "no CACHE");
    assert_eq!(client.map("RECO.INFO net")["keep"], 5);

    assert_eq!((client.int("DEL net none"), direct.int("DBSIZE")), (1, 0));
    run(&mut client, "CONFIG PARTS 3; FOLLOW ann cy");
    assert_eq!(run(&mut other, "FOLLOWING ann"), json!(["cy"]));
    assert_eq!(direct.int("DBSIZE"), 3);
}

#[test]
fn parts_and_other_keys_are_kept_apart() {
    let server = Server::start();
    let gateway = gateway(&server, "");
    let (mut client, mut direct) = (gateway.client(), server.client());
    run(&mut client, "FOLLOW ann bob");
    for key in ["net".into(), key_of_part(3)] {
        for line in ["GET ann", "POST a v b", "FOLLOW a b", "CONFIG KEEP 1", "FORGET ann", "STATS ann"] {
            direct.fails(&on_net(line).replace("net", &key), "only `reco gateway` serves");
        }
    }
    assert_eq!(direct.map("RECO.INFO net")["type"], "part");
    direct.fails("RECO.FEED.CONFIG new PARTS 4", "reco gateway");
    direct.fails("RECO.PART.WRITE net nonsense", "no step");
    direct.run_each("SET text x; RECO.FEED.FOLLOW whole a b");
    for line in ["RECO.FEED.POST # a v b", "RECO.FEED.GET # a", "DEL #"] {
        client.fails(&line.replace('#', "text"), "WRONGTYPE");
        client.fails(&line.replace('#', "whole"), "is in one key");
    }
    client.fails("RECO.FEED.FOLLOW {shop}:net a b", "hash tag");
    client.fails(&format!("DEL {}", key_of_part(3)), "a part of another network");
    client.fails(&on_net("GET ann NOTIN whole"), "WRONGTYPE");
    assert_eq!(direct.int("DBSIZE"), 18);
    assert_eq!(run(&mut client, "FOLLOWING ann"), json!(["bob"]));
}

#[test]
fn cursors_and_marks_work_on_another_gateway_and_miss_no_post() {
    let server = Server::start();
    let gateways = [gateway(&server, ""), gateway(&server, "")];
    let mut clients = gateways.each_ref().map(|gateway| Client::connect(gateway.port, 3));
    let posts = |round: usize| {
        (0..50).map(move |user| on_net(&format!("POST u{user} made thing{round}:{user} AT 5")))
    };
    clients[0].run_all((0..50).map(|user| on_net(&format!("FOLLOW me u{user}"))).chain(posts(0)));
    let (mut cursor, mut seen, mut marks) = (json!("0"), Vec::new(), Vec::new());
    for round in 1.. {
        let page = run(
            &mut clients[round % 2],
            &format!("GET me GROUP NONE COUNT 7 WITHMARK CURSOR {}", cursor.as_str().unwrap()),
        );
        seen.extend(
            page[1]
                .as_array()
                .unwrap()
                .iter()
                .map(|story| story["activities"][0]["object"].as_str().unwrap().to_owned()),
        );
        marks.push(page[2].as_str().unwrap().to_owned());
        clients[0].run_all(posts(round));
        cursor = page[0].clone();
        if cursor == "0" {
            break;
        }
    }
    let mut expected: Vec<_> = (0..50).map(|user| format!("thing0:{user}")).collect();
    [&mut seen, &mut expected].into_iter().for_each(|objects| objects.sort());
    assert_eq!(seen, expected);
    assert!(marks.iter().all(|mark| *mark == marks[0]));
    assert_eq!(run(&mut clients[1], &format!("COUNT me GROUP NONE AFTER {}", marks[0])), json!([400, 400]));
}

#[test]
fn posts_without_a_time_are_all_kept_and_old_ones_expire_in_every_part() {
    let server = Server::start();
    let gateway = gateway(&server, "");
    let mut client = gateway.client();
    let (ann, bob, cup) = (name_in(1), name_in(2), name_in(3));
    let times = client.run_all((0..300).map(|_| on_net(&format!("POST {ann} sees {cup}"))));
    assert!(times.is_sorted_by(|a, b| a.as_i64() < b.as_i64()));
    assert_eq!(run(&mut client, &format!("COUNT {cup} LOG GROUP NONE")), json!([300, 300]));

    // The object's log is full of activities that are dated ahead, so a post from another part goes on top of them.
    let ahead = times[0].as_i64().unwrap() + 50_000;
    run(&mut client, &format!("CONFIG KEEP 1; POST {ann} sees {cup} AT {ahead}"));
    assert_eq!(run(&mut client, &format!("POST {bob} sees {cup}")), ahead);
    run(
        &mut client,
        &format!(
            "RETRACT {ann} sees {cup}; RETRACT {bob} sees {cup}; CONFIG MAXAGE 0.5; POST {ann} made {cup}"
        ),
    );
    wait_until("all has expired", || client.map("RECO.INFO net")["activities"] == 0);
    assert_eq!(run(&mut client, "CONFIG MAXAGE 0; POST a v b AT 5 XX"), Value::Null);
}

#[test]
fn a_read_that_would_take_too_much_work_is_refused_as_by_one_key() {
    let server = Server::with("reco.max-filter-steps 1000");
    let gateway = gateway(&server, "");
    let mut client = gateway.client();
    client.run_all((0..20).map(|user| on_net(&format!("FOLLOW me u{user}"))));
    client.run_all((0..10_000).map(|post| on_net(&format!("POST u{} made t{post}", post % 20))));
    client.fails(&on_net("GET me HIDE by_connection"), "reco.max-filter-steps");
    assert_eq!(run(&mut client, "COUNT me ONLY about_viewer"), json!([0, 0]));
}
