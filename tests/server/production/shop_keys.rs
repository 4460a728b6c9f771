//! The keys in a shop's definition get the checks that the server gives to a command's own keys.

use crate::helpers::catalogs::SAMPLE;
use crate::helpers::configs::io_threads;
use crate::helpers::indexes::assert_same_data;
use crate::helpers::shops::{TOP, as_a_word, define, definition, page, tea_shop, track};
use crate::support::{Client, Cluster, Server, server_name};
use serde_json::json;

/// Gives a server the tea shop, with `tag` in front of its keys.
fn open_shop(client: &mut Client, tag: &str) {
    client.run(&(format!("RECO.CATALOG.LOAD {tag}products f DATA"), SAMPLE));
    client.run_each(&format!("RECO.BOARD.ADD {tag}top {TOP}; SADD {tag}recalled 101"));
    client.run(&(format!("RECO.SHOP.SET {tag}shop"), definition().to_string()));
}

#[test]
fn a_call_needs_each_key_that_it_reads_or_writes_and_no_other() {
    let set = format!("RECO.SHOP.SET shop {}", as_a_word(&definition()));
    let calls = [
        ("RECO.PAGE shop top ann", "%R~shop %R~ann %R~top %R~products %R~recalled"),
        ("RECO.PAGE shop top ann WHY 1 RECIPE secret", "%R~shop %R~ann %R~secret %R~products %R~recalled"),
        ("RECO.TRACK shop ann view 1 101", "%R~shop %R~ann %W~ann %R~products %W~together"),
        (
            "RECO.TRACK shop ann purchase 1 102",
            "%R~shop %W~shop %R~ann %W~ann %R~products %W~together %W~sold",
        ),
        ("RECO.TRACK shop ann shown 1 101 PAGE top", "%R~shop %W~shop %R~ann %W~ann"),
        ("RECO.SHOP.MERGE shop ann bob", "%R~shop %R~ann %W~ann %R~bob %W~bob"),
        (&set, "%W~shop %R~top %R~products %R~recalled %W~together %W~sold"),
    ];
    for config in [String::new(), io_threads()] {
        let server = Server::with(&config);
        let (mut admin, mut user) = (server.client(), server.client());
        open_shop(&mut admin, "");
        user.run_each("ACL SETUSER u on nopass +@all; AUTH u x");
        for (call, needed) in calls {
            admin.run("DEL together sold");
            let digest = admin.run("DEBUG DIGEST");
            for lacking in needed.split(' ') {
                admin.run(&format!("ACL SETUSER u resetkeys {}", needed.replace(lacking, "")));
                user.fails(call, "NOPERM");
                assert!(
                    user.attempt(&format!("EVAL return(redis.call(unpack(ARGV))) 0 {call}")).is_err(),
                    "{call}"
                );
            }
            assert_eq!(admin.run("DEBUG DIGEST"), digest, "{call}");
            admin.run(&format!("ACL SETUSER u resetkeys {needed}"));
            user.run(call);
            user.run(&format!("EVAL return(redis.call(unpack(ARGV))) 0 {call}"));
        }
    }
}

#[test]
fn a_script_gets_the_same_page_as_a_connection() {
    let cluster = Cluster::start(1, 0);
    for server in [&Server::start(), &Server::with(&io_threads()), &cluster.nodes[0]] {
        let mut client = server.client();
        open_shop(&mut client, "{a}");
        let call = "RECO.PAGE {a}shop top {a}ann";
        let expected = client.run(call);
        assert_ne!(expected, json!([]));
        for eval in ["EVAL", "EVAL_RO"] {
            assert_eq!(
                client.run(&format!("{eval} return(redis.call(unpack(ARGV))) 1 {{a}}shop {call}")),
                expected
            );
        }
    }
}

#[test]
fn one_selector_must_allow_them_all() {
    let (_server, mut client) = tea_shop();
    let selectors = ["(+reco.page ~shop ~ann ~products ~recalled)", "(+reco.page ~top)", "(+get ~*)"];
    client.run(&[&["ACL", "SETUSER", "u", "on", "nopass"][..], &selectors].concat());
    client.run("AUTH u x");
    client.fails("RECO.PAGE shop top ann", "NOPERM");
    client.run("RECO.PAGE shop top ann RECIPE @view");
}

#[test]
fn a_cached_page_is_invalidated_by_each_key_that_it_read_and_not_by_other_shoppers() {
    for config in [String::new(), io_threads()] {
        let [primary, replica] = [(); 2].map(|()| Server::with(&config));
        let mut writer = primary.client();
        open_shop(&mut writer, "");
        replica.follow(&primary);
        for server in [&primary, &replica] {
            let [mut reader, mut invalidations] = [(); 2].map(|()| server.client());
            let id = invalidations.int("CLIENT ID");
            invalidations.run("SUBSCRIBE __redis__:invalidate");
            reader.run(&format!("CLIENT TRACKING ON REDIRECT {id}"));
            if server_name().starts_with("Redis 7.0") {
                // This server cannot track the keys, so each page is invalidated at once.
                for _ in 0..2 {
                    page(&mut reader, "top ann");
                    assert_eq!(invalidations.receive().unwrap()[2], json!(["shop"]));
                }
                continue;
            }
            let writes = [
                ("top", "RECO.BOARD.ADD top INCR 0.1 102"),
                ("products", "RECO.CATALOG.INCR products 101 stock 1"),
                ("recalled", "DEL recalled"),
                ("recalled", "SADD recalled 101"),
                ("shop", ""),
                ("ann", "RECO.TRACK shop ann shown 1 101 PAGE top"),
            ];
            for (key, write) in writes {
                assert_same_data(&primary, &replica);
                page(&mut reader, "top ann");
                track(&mut writer, "bob shown 1 101 PAGE home; bob purchase 1 101 PAGE home");
                if write.is_empty() {
                    define(&mut writer, |_| {})
                } else {
                    _ = writer.run(write)
                }
                assert_eq!(invalidations.receive().unwrap()[2], json!([key]), "{write}");
            }
        }
    }
}

#[test]
fn in_a_cluster_they_take_the_shops_hash_tag() {
    let cluster = Cluster::with(1, 1, &io_threads());
    let mut client = cluster.nodes[0].client();
    client.fails(&("RECO.SHOP.SET shop", definition().to_string()), "needs a hash tag");
    let astray = definition().to_string().replace("recalled", "{b}recalled");
    client.fails(&("RECO.SHOP.SET {a}shop", astray), "has another hash tag than the shop");
    open_shop(&mut client, "{a}");
    assert_eq!(client.run("RECO.TRACK {a}shop {a}ann purchase 1 102"), 1);
    assert_eq!(client.run("RECO.TOPN {a}sold 9"), json!(["102"]));
    for call in [
        "RECO.TRACK {a}shop ann view 1 101",
        "RECO.PAGE {a}shop top ann",
        "RECO.SHOP.MERGE {a}shop {a}ann bob",
    ] {
        client.fails(call, "CROSSSLOT");
    }
    client.run("WAIT 1 60000");
    let page = cluster.nodes[1].client().run_each("READONLY; RECO.PAGE {a}shop top {a}ann");
    assert_eq!(page[1], json!(["103", "201", "202"]));
}

#[test]
fn while_the_slot_migrates_a_missing_key_is_not_taken_for_empty_or_created_anew() {
    for config in [String::new(), io_threads()] {
        let cluster = Cluster::with(2, 0, &config);
        let (from, slot) = (cluster.place_of("{a}"), cluster.slot_of("{a}"));
        let (mut source, mut target) = (cluster.nodes[from].client(), cluster.nodes[1 - from].client());
        open_shop(&mut source, "{a}");
        let migrate = |source: &mut Client, keys: &str| {
            for key in keys.split(' ') {
                source.run(&format!("MIGRATE 127.0.0.1 {} {{a}}{key} 0 60000", cluster.nodes[1 - from].port));
            }
        };
        let set = format!("RECO.SHOP.SET {{a}}shop {}", as_a_word(&definition()));
        let calls = ["RECO.TRACK {a}shop {a}ann purchase 1 102", "RECO.PAGE {a}shop top {a}ann", &set];
        source.run(calls[0]);
        cluster.begin_moving(from, 1 - from, slot..slot + 1);
        calls.iter().for_each(|call| _ = source.run(*call));

        migrate(&mut source, "sold recalled");
        calls.iter().for_each(|call| _ = source.fails(*call, "TRYAGAIN"));
        migrate(&mut source, "shop ann");
        for call in calls {
            target.run("ASKING");
            target.fails(call, "TRYAGAIN");
        }
        migrate(&mut source, "together products top");
        for call in calls {
            target.run("ASKING");
            target.run(call);
        }
        cluster.finish_moving(from, 1 - from, slot..slot + 1);
        assert_eq!(target.run(calls[1]), json!(["103", "201", "202"]));
    }
}
