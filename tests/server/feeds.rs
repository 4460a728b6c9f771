//! Feeds: what a viewer sees.

use crate::helpers::indexes::assert_has;
use crate::helpers::networks::{NOTHING, now, on_net, page, pages, run, seen, start, unscored};
use crate::support::{Client, wait_until};
use serde_json::json;

#[test]
fn one_favourite_is_copied_to_the_user_the_listing_and_its_shop() {
    let (_server, mut client) = start();
    run(
        &mut client,
        "ENTITY listing OWNER shop; ENTITY shop OWNER keeper; FOLLOW friend user; FOLLOW fan shop;
         FOLLOW both user; FOLLOW both listing; FOLLOW both shop; FOLLOW distant friend;
         POST user favourited listing",
    );
    for (read, flags) in [
        ("LOG user", " by_viewer"),
        ("LOG listing", " about_viewer"),
        ("LOG shop", " about_owned"),
        ("GET keeper", " about_owned"),
        ("GET friend", " by_connection"),
        ("GET both", " by_connection"),
        ("GET fan", ""),
    ] {
        assert_eq!(seen(&mut client, read), [format!("user favourited listing{flags}")], "{read}");
    }
    for read in ["LOG friend", "GET distant", "GET stranger"] {
        assert_eq!(seen(&mut client, read), NOTHING, "{read}");
    }
    assert_has(
        &client.map("RECO.INFO net"),
        json!({"type": "feed", "entities": 8, "connections": 6, "activities": 1, "keep": 1000, "length": 500}),
    );
    assert_eq!(client.run("TYPE net"), "recofeed1");
}

#[test]
fn a_story_keeps_its_id_as_it_grows_and_opens_by_it() {
    let (_server, mut client) = start();
    run(&mut client, "FOLLOW me a; FOLLOW me b; POST a likes 1 AT 1");
    let id = page(&mut client, "GET me").1[0]["id"].as_str().unwrap().to_owned();
    client.run_all((2..6).map(|item| on_net(&format!("POST a likes {item} AT {item}"))));
    run(&mut client, "POST b likes 5 AT 9; POST a likes 6 AT 3600000");
    let stories = page(&mut client, "GET me").1;
    assert_eq!(stories.iter().map(|story| &story["count"]).collect::<Vec<_>>(), [1, 1, 5]);
    assert_has(&stories[2], json!({"id": id, "verb": "likes", "subjects": 1}));
    assert_eq!(stories[2]["activities"].as_array().unwrap().len(), 3);
    let (cursor, opened) = page(&mut client, &format!("GET me STORY {id} SHOW 99"));
    assert_eq!((&cursor[..], opened.len(), &opened[0]["activities"][4]["object"]), ("0", 1, &json!("1")));
    assert_has(&page(&mut client, "GET me GROUP OBJECT").1[1], json!({"count": 2, "subjects": 2}));
    assert_eq!(run(&mut client, "GET me STORY unknown"), json!([["0", []]]));
}

#[test]
fn an_affinity_of_three_tenths_reaches_three_in_ten() {
    let (_server, mut client) = start();
    client.run_all((0..3000).map(|fan| on_net(&format!("FOLLOW fan{fan} star AFFINITY 0.3"))));
    run(&mut client, "CONFIG KEEP 3000 LENGTH 3000; POST star sings song AT 1");
    let feeds = client.run_all((0..3000).map(|fan| on_net(&format!("GET fan{fan}"))));
    let viewers = feeds.iter().filter(|feed| feed[1] != json!([])).count();
    client.run_all(
        (1..3000_i64).map(|hour| {
            on_net(&format!("POST star sings {hour} AT {}", 1_700_002_800_000 + hour * 3_600_000))
        }),
    );
    let periods = seen(&mut client, "GET fan0");
    // Four standard deviations either side of 900.
    assert!((800..1000).contains(&viewers) && (800..1000).contains(&periods.len()));
    assert_eq!(seen(&mut client, "GET fan0 FRESH"), periods);
}

#[test]
fn activities_in_one_millisecond_are_all_kept_and_paged_once() {
    let (_server, mut client) = start();
    client.run_all((0..100).map(|item| on_net(&format!("POST a likes {item} AT 5"))));
    for read in ["GET", "LOG"] {
        let stories = pages(&mut client, &format!("{read} a GROUP NONE COUNT 7"), |_| {});
        let objects = stories.iter().map(|story| story["activities"][0]["object"].as_str().unwrap());
        assert!(objects.eq((0..100).rev().map(|item| item.to_string())));
    }

    run(&mut client, "VERB says REPEAT");
    let before = now();
    let times = client.run_all((0..200).map(|_| on_net("POST b says hello")));
    let times: Vec<_> = times.iter().map(|time| time.as_i64().unwrap()).collect();
    assert!(times.is_sorted_by(|a, b| a < b) && times[0] >= before && times[199] < now() + 200);
    assert_eq!(seen(&mut client, "GET b").len(), 200);
}

#[test]
fn paging_while_others_post_gives_each_story_once() {
    let (_server, mut client) = start();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut post = |client: &mut Client, count| {
        client.run_all((0..count).map(|_| {
            let verb = ["likes", "buys"][rng.usize(..2)];
            on_net(&format!("POST u{} {verb} u{} AT {}", rng.u8(..9), rng.u8(..9), rng.u32(..9000)))
        }));
    };
    for cache in [0, 9999] {
        for read in ["GET u0", "GET u0 GROUP OBJECT", "GET u0 GROUP NONE", "GET u0 FRESH", "LOG u0"] {
            client.run("DEL net");
            run(&mut client, &format!("CONFIG CACHE {cache} LENGTH 60 PERIOD 3 HALFLIFE 2"));
            run(&mut client, "VERB buys WEIGHT 3 MUTUAL");
            client.run_all((1..9).map(|user| on_net(&format!("FOLLOW u0 u{user}"))));
            post(&mut client, 150);
            let whole = unscored(page(&mut client, &format!("{read} COUNT 999")).1);
            let paged = pages(&mut client, &format!("{read} COUNT 3"), |client| {
                post(client, 5);
                // A first page in another tab replaces the stored newsfeed.
                run(client, "GET u0");
            });
            assert!(whole.len() > 9);
            assert_eq!(unscored(paged), whole, "{read} under CACHE {cache}");
        }
    }
}

#[test]
fn a_private_activity_reaches_only_its_owners() {
    let (_server, mut client) = start();
    run(&mut client, "CONFIG CACHE 9999; ENTITY gift OWNER shop; FOLLOW shop buyer");
    client.run_all(["buyer", "gift", "shop", "mum"].map(|owner| on_net(&format!("FOLLOW nosy {owner}"))));
    run(&mut client, "POST buyer buys gift AT 1 PRIVATE TO 1 mum; POST buyer buys gift AT 1 TO 1 nosy");
    assert_eq!(seen(&mut client, "GET shop"), ["buyer buys gift about_owned by_connection private"]);
    assert_eq!(seen(&mut client, "GET mum"), ["buyer buys gift private"]);
    for (visitor, count) in
        [("", 0), ("AS nosy", 0), ("AS buyer", 1), ("AS gift", 1), ("AS shop", 1), ("AS mum", 1)]
    {
        let expected = &["buyer buys gift by_viewer private"][..count];
        assert_eq!(seen(&mut client, &format!("LOG buyer {visitor}")), expected);
        let counts = run(&mut client, &format!("COUNT buyer LOG {visitor}; STATS buyer {visitor}"));
        assert_eq!([&counts[0][0], &counts[1]["activities"]], [count; 2], "{visitor}");
    }
    client.fails(&on_net("GET nosy AS buyer"), "AS is only for a log");
    assert_eq!(seen(&mut client, "GET nosy"), NOTHING);
    let id = page(&mut client, "GET mum").1[0]["id"].as_str().unwrap().to_owned();
    assert_eq!(run(&mut client, &format!("GET nosy STORY {id}")), json!([["0", []]]));
}

#[test]
fn removals_leave_nothing_behind_but_what_arrives_by_another_path() {
    let (_server, mut client) = start();
    for cache in [0, 9999] {
        run(
            &mut client,
            &format!(
                "CONFIG CACHE {cache}; FOLLOW me a; FOLLOW me b; FOLLOW me shop; FOLLOW b me;
                 ENTITY hat OWNER shop; ENTITY b OWNER club DATA Bea; POST a likes hat AT 1;
                 POST a likes cup AT 2; POST b likes pen AT 3; POST c greets b AT 4; POST a sells mug AT 5"
            ),
        );
        assert_eq!(seen(&mut client, "GET me").len(), 5);
        // A private activity is posted where the retracted one was stored.
        assert_eq!(run(&mut client, "RETRACT a sells mug; POST x tells y AT 6 PRIVATE"), json!([1, 6]));
        assert_eq!(seen(&mut client, "GET me")[0], "c greets b");
        assert_eq!(run(&mut client, "FORGET b; FORGET b"), json!([2, 0]));
        assert_eq!(seen(&mut client, "GET me"), ["a likes cup by_connection", "a likes hat by_connection"]);
        assert_eq!(run(&mut client, "UNFOLLOW me a; UNFOLLOW me a"), json!([1, 0]));
        assert_eq!(seen(&mut client, "GET me"), ["a likes hat"]);
        assert_eq!(
            run(&mut client, "FOLLOWING me; FOLLOWERS me; FOLLOWERS a; LOG c; LOG club; LOG mug"),
            json!([["shop"], [], [], ["0", []], ["0", []], ["0", []]])
        );
        run(&mut client, "FORGET a; FORGET shop; FORGET y");
        assert_has(&client.map("RECO.INFO net"), json!({"entities": 0, "connections": 0, "activities": 0}));
    }
}

#[test]
fn an_activity_is_removed_even_after_it_has_left_its_subjects_log() {
    let (_server, mut client) = start();
    run(&mut client, "CONFIG KEEP 1; POST a likes x AT 1; POST a likes y AT 2; POST a likes z AT 3");
    assert_eq!(seen(&mut client, "LOG a"), ["a likes z by_viewer"]);
    assert_eq!(run(&mut client, "RETRACT a likes x; FORGET a; LOG y"), json!([1, 2, ["0", []]]));
}

#[test]
fn a_stored_newsfeed_is_served_until_something_calls_for_a_new_one() {
    let (_server, mut client) = start();
    run(&mut client, "FOLLOW me a; FOLLOW me b; POST a likes first");
    assert_eq!(run(&mut client, "AGGREGATE me nobody"), json!([[1, 0]]));
    assert_eq!(client.map("RECO.INFO net")["cached_feeds"], 0);
    run(&mut client, "CONFIG CACHE 9999");
    let causes = [
        "GET me FRESH",
        "AGGREGATE me",
        "POST me likes own",
        "FOLLOW me c",
        "FOLLOW me c AFFINITY 0.5",
        "UNFOLLOW me b",
        "CONFIG LENGTH 99",
        "VERB likes WEIGHT 2",
    ];
    for (number, cause) in causes.into_iter().enumerate() {
        let stored = seen(&mut client, "GET me");
        run(&mut client, &format!("POST a likes {number}"));
        assert_eq!(seen(&mut client, "GET me"), stored, "before {cause}");
        run(&mut client, cause);
        assert!(seen(&mut client, "GET me").contains(&format!("a likes {number} by_connection")), "{cause}");
    }
    run(&mut client, "CONFIG CACHE 0.05; GET me; POST a likes last");
    wait_until("it has expired", || seen(&mut client, "GET me")[0] == "a likes last by_connection");
}

#[test]
fn what_is_older_than_maxage_is_hidden_at_once_and_removed_by_writes() {
    let (_server, mut client) = start();
    run(&mut client, &format!("CONFIG CACHE 9999 MAXAGE 0.3; POST a likes later AT {}", now() + 59_000));
    client.run_all((0..100).map(|item| on_net(&format!("POST a likes {item}"))));
    wait_until("they have aged", || seen(&mut client, "GET a") == ["a likes later by_viewer"]);
    assert_eq!(seen(&mut client, "LOG a"), ["a likes later by_viewer"]);
    run(&mut client, "FOLLOW b a; FOLLOW c a; POST a likes ancient AT 1");
    assert_has(&client.map("RECO.INFO net"), json!({"entities": 4, "activities": 1}));

    run(&mut client, "CONFIG MAXAGE 0");
    client.run_all((0..200).map(|item| on_net(&format!("POST a likes {item} AT 1"))));
    run(&mut client, "CONFIG MAXAGE 60; CONFIG MAXAGE 0");
    assert_eq!(seen(&mut client, "GET a"), ["a likes later by_viewer"]);
}

#[test]
fn resp2_resp3_and_json_agree_and_text_stays_text() {
    let (server, mut client) = start();
    let (name, data) = ("<b>\"小明\"\\</b>", "收藏了 \"茶壶\"\r\n\t\0</script>🫖");
    client.run(&(on_net(&format!("ENTITY {name} DATA")), data));
    client.run(&(on_net(&format!("POST {name} 喜欢\" 007 AT 5 DATA")), data));
    run(&mut client, "VERB 喜欢\" FLAG 旗\"; FOLLOW 007 x AFFINITY 0.1; FOLLOW 007 y");
    let stories = unscored(page(&mut client, "GET 007 HYDRATE").1);
    let (id, flags) = (&stories[0]["id"], ["about_viewer", "旗\""]);
    let activity = json!({
        "subject": name, "object": "007", "time": 5, "flags": flags, "data": data,
        "subject_data": data, "object_data": null
    });
    assert_eq!(
        stories,
        [json!({"id": id, "verb": "喜欢\"", "count": 1, "subjects": 1, "activities": [activity]})]
    );
    assert_eq!(unscored(page(&mut client, "get 007 json hydrate cursor 0").1), stories);

    #[rustfmt::skip]
    let flat = json!(["0", [["id", id, "verb", "喜欢\"", "count", 1, "subjects", 1, "score", "0", "activities", [[
        "subject", name, "object", "007", "time", 5, "flags", flags, "data", data,
        "subject_data", data, "object_data", null
    ]]]]]);
    assert_eq!(
        run(&mut server.client(), "GET 007 HYDRATE; FOLLOWING 007 WITHSCORES"),
        json!([flat, ["y", "1", "x", "0.1"]])
    );
}

#[test]
fn reads_and_removals_do_not_create_a_network() {
    let (_server, mut client) = start();
    assert_eq!(
        run(&mut client, "GET a; LOG a JSON; FOLLOWING a; FOLLOWERS a; AGGREGATE a b"),
        json!([["0", []], r#"{"cursor":"0","stories":[]}"#, [], [], [0, 0]])
    );
    assert_eq!(run(&mut client, "UNFOLLOW a b; RETRACT a likes b; FORGET a"), json!([0, 0, 0]));
    assert_eq!(client.int("DBSIZE"), 0);
}

#[test]
fn a_burst_of_one_triple_keeps_its_newest_posts() {
    let (_server, mut client) = start();
    client.run("RECO.FEED.CONFIG net KEEP 100");
    let times = client.run_all((0..3000).map(|_| "RECO.FEED.POST net a said b".to_owned()));
    assert!(times.is_sorted_by(|a, b| a.as_i64() < b.as_i64()));
    assert_eq!(client.run(&format!("RECO.FEED.RETRACT net a said b AT {}", times[2900])), 1);
}

#[test]
fn a_stored_newsfeed_is_rebuilt_when_its_activities_or_owners_change() {
    let (_server, mut client) = start();
    let mut page_after = |writes: &[&str]| {
        client.run_all(writes.iter().map(|write| format!("RECO.FEED.{write}")));
        client.run("RECO.FEED.GET net v JSON").as_str().unwrap().to_owned()
    };
    assert!(
        page_after(&["CONFIG net KEEP 1 CACHE 600", "FOLLOW net v s", "POST net s first s"])
            .contains("first")
    );
    assert!(page_after(&["POST net s second item"]).contains("second"));
    assert!(page_after(&["ENTITY net item OWNER v"]).contains("about_owned"));
    assert!(!page_after(&["ENTITY net item OWNER w"]).contains("about_owned"));
}
