//! No argument and no payload may panic, hang or crash the server.

use crate::helpers::catalogs::product_file;
use crate::helpers::indexes::{INDEX, Night, ROWS};
use crate::helpers::networks;
use crate::support::Server;
use crate::support::random::{mutated, rounds};

const NETWORK: &str = "CONFIG CACHE 9 BOOST z 2; VERB 1 MUTUAL FLAG z; ENTITY 2 OWNER 0 DATA x;
                       FOLLOW 1 2 AFFINITY 0.5; POST 1 1 2 AT 1 DATA y; POST 2 0 1 AT 2 PRIVATE TO 1 z";

const SHOP: &str = r#"{"catalog":"items","events":["0","1"],"learn":{"live":{"weights":{"1":1}}},
    "count":{"board":{"weights":{"0":1}}},"rules":{"max_shown":1},"pages":{"0":{"recipe":"live RECENT @1 2 ELSE z"},
    "1":{"experiment":"e","goal":"1","arms":{"0":{"share":1,"recipe":"board"},"1":{"share":1,"recipe":"@0"}}}}}"#;

#[test]
fn random_arguments_get_a_reply_or_a_clear_error() {
    // Nothing is sent to a STREAM, and the next job of its index waits for it.
    let server = Server::with("reco.max-wait-seconds 1");
    let mut client = server.client();
    let commands = crate::helpers::commands::commands(&server);
    let row = format!("{ROWS}1");
    let values = [
        INDEX,
        INDEX,
        &row,
        "z",
        "board",
        "board",
        "trend",
        "rolling",
        "rolling",
        "live",
        "live",
        "items",
        "items",
        "items",
        "n",
        r#"{"n":1.5,"t":["a"]}"#,
        "id,n\n1,2\n",
        "net",
        "net",
        "net",
        "shop",
        "shop",
        "shopper",
        "@1",
        SHOP,
        "DESC,ASC",
        "1,2",
        "set",
        "",
        ".",
        "swing",
        "0",
        "1",
        "1",
        "2",
        "-1",
        "0.5",
        "nan",
        "inf",
        "4294967296",
        "9223372036854775807",
        "18446744073709551616",
        "1\tx\t2:1",
        "20260101",
    ];
    for mut rng in rounds(20) {
        client.run_all(
            [
                "FLUSHALL",
                "ZADD z 1 1 2 2",
                "SADD set 1",
                "RECO.BOARD.ADD board 1 1 1 2",
                "RECO.BOARD.CREATE trend HALFLIFE 1",
                "RECO.BOARD.CREATE rolling EVERY 1 WINDOW 2 FROM board",
                "RECO.LIVE.CREATE live HALFLIFE 1 MAXROWS 4 KEEP 2",
                "RECO.LIVE.ADD live 1 SEEDS 2 0 2",
                r#"RECO.CATALOG.SET items 1 {"n":1,"0":"2026-01-31","1":true} 2 {"n":1}"#,
            ]
            .map(String::from),
        );
        Night { number: 1, items: 0..5 }.load(&mut client, "");
        networks::run(&mut client, NETWORK);
        client.run(&("RECO.SHOP.SET shop", SHOP));
        for _ in 0..400 {
            let (name, words) = &commands[rng.usize(..commands.len())];
            let mut command = vec![name.clone().into_bytes()];
            // Following the syntax loosely gets past the parser far more often than pure noise.
            let mut is_wanted = true;
            for word in words {
                let is_keyword = word.starts_with(char::is_uppercase);
                is_wanted = if is_keyword { rng.u8(..6) == 0 } else { is_wanted };
                let value = match word.as_str() {
                    _ if is_keyword => word.as_bytes(),
                    "shop" | "shopper" if rng.u8(..5) > 0 => word.as_bytes(),
                    "event" | "page" | "count" if rng.bool() => b"1",
                    _ => values[rng.usize(..values.len())].as_bytes(),
                };
                command.extend(is_wanted.then(|| {
                    if rng.u8(..20) == 0 { mutated(&mut rng, value, b"\0\r\n%") } else { value.to_vec() }
                }));
            }
            if let Err(error) = client.attempt(&command) {
                assert!(
                    ["ERR ", "WRONGTYPE "].iter().any(|code| error.starts_with(code))
                        && !error.contains("internal error"),
                    "{error}"
                );
            }
            let _ = client.attempt(
                &[b"COMMAND".to_vec(), b"GETKEYS".to_vec()].into_iter().chain(command).collect::<Vec<_>>(),
            );
        }
    }
}

#[test]
fn random_damage_to_a_dump_with_a_valid_checksum_is_refused() {
    let server = Server::with("rdbcompression no");
    let mut client = server.client();
    (1..3).for_each(|number| _ = Night { number, items: 0..3 }.load(&mut client, "TTL 0"));
    client.run_all(
        ["RECO.BOARD.CREATE board TIES FIRST", "RECO.BOARD.ADD board 1 a 2 b 2 c"].map(String::from),
    );
    networks::run(&mut client, NETWORK);
    client.run("RECO.LIVE.ADD live a SEEDS 2 b a-longer-id");
    client.run(&("RECO.CATALOG.LOAD items f DATA", product_file(0..3, 0)));
    client.run_each("RECO.BOARD.CREATE rolling EVERY DAY WINDOW 7 FROM board; RECO.BLOCK live b");
    client.run_each(&format!(
        "RECO.LOADI2I f swing PATCH DATA 1,2,0.5; RECO.BLOCK {INDEX} 1; RECO.ERASE {INDEX} 2"
    ));
    client.run(&("RECO.SHOP.SET shop", SHOP));
    client.run_each("RECO.TRACK shop ann shown 2 1 p1 PAGE 1; RECO.TRACK shop ann 1 2 2 p2; PERSIST ann");
    [INDEX, "board", "rolling", "net", "live", "items", "shop", "ann"]
        .iter()
        .for_each(|key| assert_damage_is_refused(&mut client, key));
}

fn assert_damage_is_refused(client: &mut crate::support::Client, key: &str) {
    let (dump, digest) = (client.bytes(&("DUMP", key)), client.run(&("DEBUG DIGEST-VALUE", key)));
    // The type byte and the module's id come first; the RDB version and the CRC come last.
    let (head, body, version) =
        (&dump[..10], &dump[10..dump.len() - 10], &dump[dump.len() - 10..dump.len() - 8]);
    for mut rng in rounds(3000) {
        let mut payload = [head, &mutated(&mut rng, body, b"\0\x01\x05\xff"), version].concat();
        payload.extend(crc::Crc::<u64>::new(&crc::CRC_64_REDIS).checksum(&payload).to_le_bytes());
        match client.attempt(&vec![&b"RESTORE"[..], b"k", b"0", &payload, b"REPLACE"]) {
            Ok(_) => assert_eq!(client.run("DEBUG DIGEST-VALUE k"), digest),
            Err(error) => assert!(error.contains("Bad data format"), "{error}"),
        }
    }
}
