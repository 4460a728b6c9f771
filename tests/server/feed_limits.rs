//! Feeds: bad arguments and limits.

use crate::helpers::networks::{on_net, page, run, seen, start};

#[test]
fn a_bad_argument_is_named_and_changes_nothing() {
    let (_server, mut client) = start();
    let (long, many) = ("n".repeat(513), (0..1001).map(|id| format!("o{id} ")).collect::<String>());
    let faults = [
        ("CONFIG KEEP 0", "KEEP"),
        ("CONFIG KEEP 1000001", "KEEP"),
        ("CONFIG KEEP 1 LENGTH 100001", "LENGTH"),
        ("CONFIG KEEP 1 KEEP 2", "KEEP"),
        ("CONFIG RESERVE 1000001", "RESERVE"),
        ("CONFIG MAXAGE -1", "MAXAGE"),
        ("CONFIG HALFLIFE 0", "HALFLIFE"),
        ("CONFIG PERIOD 0", "PERIOD"),
        ("CONFIG CACHE nan", "CACHE"),
        ("CONFIG KEEP 1 BOOST private 0", "BOOST"),
        ("VERB likes WEIGHT 1e41", "WEIGHT"),
        ("VERB likes FLAG by_viewer", "FLAG"),
        ("ENTITY a DATA x OWNER a", "OWNER"),
        ("FOLLOW a a", "self"),
        ("FOLLOW a b AFFINITY 1.1", "AFFINITY"),
        (&format!("FOLLOW a {long}"), "512"),
        (&format!("POST a {long} b"), "512"),
        ("POST a likes b AT 99999999999999", "60 s"),
        ("POST a likes b TO 2 c", "TO"),
        (&format!("POST a likes b TO 1001 {many}"), "TO"),
        (&format!("POST a likes b DATA {}", "d".repeat(65_537)), "DATA"),
        ("POST a likes b PUBLIC", "PUBLIC"),
        ("POST a likes b XX", "XX needs AT"),
        ("FORGET a ALL", "ALL"),
        ("RETRACT a likes b AT soon", "AT"),
        (&format!("AGGREGATE {many}"), "1000"),
        ("FOLLOWERS a OFFSET -1", "OFFSET"),
        ("GET a COUNT 0", "COUNT"),
        ("GET a COUNT 10001", "COUNT"),
        ("LOG a SHOW 10001", "SHOW"),
        ("GET a GROUP VERB", "GROUP"),
        ("GET a CURSOR nonsense", "CURSOR"),
        ("GET a STORY s CURSOR 0", "STORY"),
        ("GET a AFTER yesterday", "mark"),
        ("LOG a AFTER 1 AFTER 2", "AFTER"),
        ("GET a ONLY", "ONLY"),
        (&format!("COUNT a {}", "NOTIN k ".repeat(65)), "64 keys"),
        ("COUNT a SHOW 1", "SHOW"),
        ("STATS a b c", "c"),
    ];
    // First without the key, then with it.
    for _ in 0..2 {
        let digest = client.run("DEBUG DIGEST");
        for (line, fault) in faults {
            assert!(client.fails(&on_net(line), fault).starts_with("ERR "));
        }
        client.fails(&(on_net("FOLLOW a"), ""), "empty");
        client.fails(&(on_net("POST a likes"), b"\xff"), "UTF-8");
        client.fails(&(on_net("ENTITY a DATA"), b"\xff"), "UTF-8");
        assert_eq!(client.run("DEBUG DIGEST"), digest);
        run(&mut client, "POST a likes b AT 1; POST a likes b AT 2");
    }
    client.fails("RECO.TOPN net 1", "WRONGTYPE");
    client.run("SET net text");
    for line in [
        "CONFIG KEEP 1",
        "POST a likes b",
        "FORGET a",
        "GET a",
        "FOLLOWING a",
        "AGGREGATE a",
        "COUNT a",
        "STATS a",
    ] {
        client.fails(&on_net(line), "WRONGTYPE");
    }
}

#[test]
fn a_network_can_be_filled_to_its_limits_and_no_further() {
    let (_server, mut client) = start();
    let (name, data) = ("n".repeat(512), "d".repeat(65_536));
    let owners = (0..1000).map(|id| format!("o{id} ")).collect::<String>();
    client.run_all((0..32).map(|id| on_net(&format!("ENTITY e{id} OWNER e{}", id + 1))));
    client.run_all((0..1000).map(|id| on_net(&format!("VERB v{id} WEIGHT 1e40 FLAG f{id}"))));
    client.run_all((0..1000).map(|id| on_net(&format!("CONFIG BOOST f{id} 1e40"))));
    run(&mut client, &format!("ENTITY {name} DATA {data}; POST {name} v0 e0 TO 1000 {owners} DATA {data}"));
    assert_eq!(seen(&mut client, "GET e32"), [format!("{name} v0 e0 about_owned f0")]);
    assert_eq!(seen(&mut client, "GET o999").len(), 1);

    let digest = client.run("DEBUG DIGEST");
    for (line, fault) in [
        ("ENTITY e5 DATA x OWNER e2", "OWNER"),
        ("ENTITY below OWNER e0", "32"),
        ("VERB another WEIGHT 2", "1000"),
        ("CONFIG KEEP 1 BOOST another 2", "1000"),
    ] {
        client.fails(&on_net(line), fault);
    }
    assert_eq!(client.run("DEBUG DIGEST"), digest);
    client.run("DEBUG RELOAD");
    assert_eq!(client.run("DEBUG DIGEST"), digest);

    client.run_all((0..600).map(|time| on_net(&format!("POST {name} v0 {name} AT {time}"))));
    for form in ["", "JSON"] {
        client.fails(&on_net(&format!("LOG {name} SHOW 600 HYDRATE {form}")), "64 MiB");
    }
    assert_eq!(page(&mut client, &format!("LOG {name} SHOW 600")).1[1]["count"], 600);
}

#[test]
fn a_full_server_lets_a_network_shrink_and_none_grow() {
    let (_server, mut client) = start();
    client.run_all(
        ["RECO.FEED.POST net a b a", "RECO.FEED.POST net a c a", "CONFIG SET maxmemory 1"].map(String::from),
    );
    client.fails("RECO.FEED.POST net a d a", "OOM");
    client.fails("RECO.FEED.CONFIG new KEEP 1", "OOM");
    client.run("RECO.FEED.CONFIG net KEEP 1");
    assert_eq!(client.run("RECO.FEED.FORGET net a"), 1);
}

#[test]
fn a_chain_that_grew_too_long_from_above_is_refused_by_post() {
    let (_server, mut client) = start();
    client.run_all((0..33).map(|link| format!("RECO.FEED.ENTITY net n{link} OWNER n{}", link + 1)));
    client.run("RECO.FEED.POST net a liked n1");
    client.fails("RECO.FEED.POST net a liked n0", "more than 32 owners");
}
