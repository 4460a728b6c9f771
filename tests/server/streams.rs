//! Files in pieces: `STREAM` and `RECO.UPLOAD`.

use crate::helpers::indexes::{FIRST, SECOND, assert_has, assert_same_data};
use crate::support::random::rounds;
use crate::support::{Client, Server, wait_until};
use serde_json::{Value, json};

const START: &str = "RECO.LOADI2I i2i_swing_20260101.txt swing STREAM";

fn start(client: &mut Client) -> Value {
    let report = client.map(START);
    assert_eq!(report["status"], "queued");
    report["job"].clone()
}

fn upload(client: &mut Client, job: &Value, offset: usize, piece: &[u8]) -> Result<Value, String> {
    client.attempt(&(format!("RECO.UPLOAD {job} {offset}"), piece))
}

#[test]
fn random_pieces_load_as_the_whole_file_does() {
    let server = Server::start();
    let replica = server.replica();
    let mut client = server.client();
    let text = FIRST.text();
    let utf16: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = [zstd::encode_all(text.as_bytes(), 1).unwrap(), utf16, text.into_bytes()];
    for mut rng in rounds(6) {
        client.run("FLUSHALL");
        let (job, file) = (start(&mut client), &files[rng.usize(..files.len())]);
        let mut offset = 0;
        while offset < file.len() {
            let longest = if offset < 9 { 3 } else { 100_000 };
            let end = file.len().min(offset + rng.usize(1..longest));
            assert_eq!(upload(&mut client, &job, offset, &file[offset..end]).unwrap(), end);
            offset = end;
        }
        assert_eq!(client.int("DBSIZE"), 0);
        assert_eq!(upload(&mut client, &job, offset, b"").unwrap(), offset);
        assert_has(&client.finished(&job), json!({"status": "loaded", "version": "20260101"}));
        FIRST.assert_published(&mut client);
    }
    assert_same_data(&server, &replica);
}

#[test]
fn only_the_next_piece_of_the_job_s_own_user_is_taken() {
    let server = Server::start();
    let mut client = server.client();
    let job = start(&mut client);
    upload(&mut client, &job, 0, b"1\tx\t").unwrap();
    client.fails(&format!("RECO.UPLOAD {job} 0 again"), "offset must be 4");
    let mut other = server.client();
    other.run_each("ACL SETUSER u on nopass +@all ~*; AUTH u x");
    other.fails(&format!("RECO.UPLOAD {job} 4 9:1"), "NOPERM");
    client.run_each(&format!("MULTI; RECO.UPLOAD {job} 4 9:1"));
    assert!(client.attempt("EXEC").is_err());
    upload(&mut server.client(), &job, 4, b"2:1").unwrap();
    upload(&mut client, &job, 7, b"").unwrap();
    client.finished(&job);
    assert_eq!(client.run("GET item:similar:swing:1"), "[[2,1.0]]");
    client.fails(&format!("RECO.UPLOAD {job} 7 more"), "has finished");

    let whole = FIRST.load(&mut client, "ASYNC RATE 1")["job"].clone();
    client.fails(&format!("RECO.UPLOAD {whole} 0 x"), "STREAM");
    client.fails(&format!("{START} DATA x"), "DATA");
}

#[test]
fn a_refusal_reaches_the_sender_before_the_file_ends() {
    let server = Server::with("reco.max-file-bytes 20mb");
    let mut client = server.client();
    let piece = SECOND.text().repeat(4).into_bytes();
    let job = start(&mut client);
    let mut sent = (0..100).map(|number| upload(&mut client, &job, number * piece.len(), &piece));
    let error = sent.find_map(Result::err).unwrap();
    assert!(error.contains("reco.max-file-bytes"), "{error}");
    assert_eq!((&client.finished(&job)["status"], client.int("DBSIZE")), (&json!("refused"), 0));
}

#[test]
fn a_large_abandoned_stream_frees_its_memory_and_changes_nothing() {
    let server = Server::start();
    let mut client = server.client();
    FIRST.load(&mut client, "");
    let (digest, before) = (client.run("DEBUG DIGEST"), client.stat("used_memory"));
    for is_cancelled in [true, false] {
        let job = start(&mut client);
        let mut offset = 0;
        for number in 0..40 {
            let piece: String = (0..40_000).map(|id| format!("{number},{number}{id:07},0.5\n")).collect();
            offset = upload(&mut client, &job, offset, piece.as_bytes()).unwrap().as_u64().unwrap() as usize;
        }
        assert!(client.stat("used_memory") > before + 10e6);
        client.run(&if is_cancelled {
            format!("RECO.CANCEL {job}")
        } else {
            "CONFIG SET reco.max-wait-seconds 1".into()
        });
        assert_eq!(client.finished(&job)["status"], "cancelled");
        wait_until("its memory is free", || client.stat("used_memory") < before + 2e6);
        assert_eq!(client.run("DEBUG DIGEST"), digest);
    }
}

#[test]
fn a_piece_waits_while_its_job_is_queued_and_silent_streams_hold_up_no_other_index() {
    let server = Server::start();
    let mut client = server.client();
    let (first, second) = (start(&mut client), start(&mut client));
    let mut sender = server.client();
    sender.send(&(format!("RECO.UPLOAD {second} 0"), "1\tx\t2:1"));
    wait_until("the sender waits", || client.stat("blocked_clients") == 1.0);
    client.fails(&format!("RECO.UPLOAD {second} 7 x"), "still waiting");
    client.run_all((0..6).map(|number| format!("RECO.LOAD silent{number} f STREAM")));
    SECOND.load(&mut client, "PREFIX other:");

    client.run(&format!("RECO.CANCEL {first}"));
    assert_eq!(sender.receive().unwrap(), 7);
    upload(&mut sender, &second, 7, b"").unwrap();
    assert_eq!(client.finished(&second)["status"], "loaded");
}

#[test]
fn a_stream_is_held_to_maxmemory() {
    let server = Server::with("maxmemory 30mb");
    let mut client = server.client();
    let job = start(&mut client);
    let piece = |number: usize| {
        (0..20_000).map(|id| format!("{number:03},{number:03}{id:09},0.5\n")).collect::<String>()
    };
    let mut sent =
        (0..900).map(|number| upload(&mut client, &job, number * 420_000, piece(number).as_bytes()));
    let error = sent.find_map(Result::err).unwrap();
    assert!(error.starts_with("OOM") && error.contains("maxmemory"), "{error}");
    assert!(client.stat("used_memory_peak") < 31.5e6);
}

#[test]
fn abandoned_streams_hold_up_no_rollback_and_no_other_index() {
    let server = Server::with("maxmemory 500mb");
    let mut client = server.client();
    FIRST.load(&mut client, "");
    SECOND.load(&mut client, "");
    let first = start(&mut client);
    upload(&mut client, &first, 0, FIRST.text().as_bytes()).unwrap();
    let last = [(); 3].map(|()| start(&mut client))[2].clone();
    client.run_all((0..100).map(|number| format!("RECO.LOAD silent{number} f STREAM")));

    client.run("RECO.ROLLBACK reco:i2i:swing");
    assert_eq!(client.map("RECO.VERIFY reco:i2i:swing")["ok"], 600);
    SECOND.load(&mut client, "PREFIX other:");
    assert_eq!(client.map(&format!("RECO.JOBS {first}"))["status"], "running");

    // Queued streams have been silent all along, so they do not each wait anew.
    client.run("CONFIG SET reco.max-wait-seconds 1");
    assert_eq!(client.finished(&last)["status"], "cancelled");
    FIRST.assert_published(&mut client);
}

#[test]
fn any_number_of_abandoned_streams_leaves_room_for_other_jobs() {
    let server = Server::start();
    let mut client = server.client();
    for hundred in 0..15 {
        client.run_all((0..100).map(|number| format!("RECO.LOAD silent{hundred}:{number} f STREAM")));
        wait_until("the quietest have gone", || {
            client.stat("reco_jobs_queued") == 0.0 && client.stat("reco_jobs_running") <= 512.0
        });
    }
    FIRST.load(&mut client, "");
    assert_eq!(client.stat("reco_jobs_running"), 512.0);
}

#[test]
fn a_large_row_of_pairs_is_refused_long_before_the_file_ends() {
    let server = Server::start();
    let mut client = server.client();
    let job = client.map("RECO.LOAD index f STREAM")["job"].clone();
    let piece =
        |number: usize| (0..25_000).map(|id| format!("7,1{number:03}{id:05},0.5\n")).collect::<String>();
    let mut sent =
        (0..200).map(|number| upload(&mut client, &job, number * 400_000, piece(number).as_bytes()));
    let pieces_taken =
        sent.position(|reply| reply.is_err_and(|error| error.contains("more than 1000000 pairs")));
    assert!(pieces_taken.is_some_and(|pieces| pieces < 70), "{pieces_taken:?}");
}
