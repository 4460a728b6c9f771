//! `hide-user-data-from-log`.

use crate::support::{Client, Server, is_valkey, not_tested, server_name};

/// Everything that makes the module write to the log, with `secret` wherever a user's text can stand.
fn provoke_log_lines(server: &Server, client: &mut Client) {
    server.put("i2i_secret_20260101.txt", "1\tx\t2:1");
    server.put("i2i_swing_20260101.txt", "1\tx\t2:1");
    client.run("RECO.LOADALL . DATE 20260101 PREFIX secret VERSION secret");
    client.fails("RECO.LOADALL secret", "secret");
    client.fails(&("RECO.LOAD secret secret.csv DATA", "secret,secret,nan\n"), "secret");
    client.fails("RECO.ROLLBACK secretreco:i2i:swing secret2", "secret");

    // A value whose checksum the server does not check, and the module does.
    client.run_each("RECO.BOARD.ADD board 1 secret; DEBUG SET-SKIP-CHECKSUM-VALIDATION 1");
    let mut dump = client.bytes("DUMP board");
    let place = dump.windows(6).position(|bytes| bytes == b"secret").unwrap();
    dump[place] = b'S';
    client.fails(&("RESTORE secret 0", dump), "Bad data format");
}

#[test]
fn no_key_id_or_text_of_a_file_is_logged_while_the_server_hides_them() {
    let server = Server::start();
    let mut client = server.client();
    if server_name().starts_with("Redis 7.0") {
        not_tested("Redis 7.0 has no hide-user-data-from-log");
    } else {
        // Valkey hides them by default.
        if !is_valkey() {
            client.run("CONFIG SET hide-user-data-from-log yes");
        }
        provoke_log_lines(&server, &mut client);
        let log = server.log();
        assert!(!log.contains("secret") && log.matches("<reco> job ").count() >= 5, "{log}");
        assert!(log.contains("cannot load *redacted*"), "{log}");
        client.run("CONFIG SET hide-user-data-from-log no");
    }
    provoke_log_lines(&server, &mut client);
    for line in ["passed over i2i_secret_20260101.txt", "secret.csv refused", "cannot load \"secret\""] {
        assert!(server.log().contains(line), "{line} is not in {}", server.log());
    }
}
