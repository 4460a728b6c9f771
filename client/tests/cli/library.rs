//! The library that the command line is built on, as another program would use it.

use crate::helpers::{Host, i2i};
use crate::support::Server;
use reco_client::Client;
use reco_client::caller::{Activity, Cancellation, Observer, OpenLoad, Task};
use reco_client::change::load::{self, Files, Load, Loaded};
use reco_client::connection::ConnectionOptions;
use reco_client::datasets::{Copies, DatasetKind, Fault, Row, Scope, State};
use reco_client::inspect::check::{self, CheckOptions, Level, Problem};
use reco_client::inspect::diff::{self, Against};
use reco_client::inspect::{export, status};
use reco_protocol::options::LoadOptions;
use reco_protocol::reports::{Audit, Status};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, Weak};

fn client_of(server: &Server) -> Client<'static> {
    let url = Some(format!("redis://127.0.0.1:{}", server.port));
    Client::new(ConnectionOptions { url, ..ConnectionOptions::default() }, Scope::default())
}

/// Loads `content` as the swing file of that day in January.
fn load_swing(client: &Client, day: u8, content: String) -> Loaded {
    let (host, name) = (Host::new(), format!("i2i_swing_202601{day:02}.txt"));
    host.put(&name, content);
    let files = Files::Named { paths: vec![host.file(&name)], target: None };
    load::run(client, &Load { files, is_server_side: false, options: LoadOptions::default() }).unwrap()
}

#[derive(Default)]
struct Recorder {
    warnings: Mutex<Vec<String>>,
    endings: Mutex<Vec<Status>>,
}

impl Observer for Recorder {
    fn task(&self, _: String) -> Box<dyn Task + '_> {
        Box::new(self)
    }

    fn warn(&self, text: &str) {
        self.warnings.lock().unwrap().push(text.into());
    }
}

impl Task for &Recorder {
    fn show(&mut self, activity: Activity, _: u64) {
        if let Activity::Ended(status) = activity {
            self.endings.lock().unwrap().push(status);
        }
    }
}

/// Asks to stop as soon as a load has opened.
#[derive(Default)]
struct StopAtFirstLoad(AtomicBool);

impl Cancellation for StopAtFirstLoad {
    fn is_requested(&self) -> bool {
        self.0.load(SeqCst)
    }

    fn note_open_load(&self, _: Weak<dyn OpenLoad>) {
        self.0.store(true, SeqCst);
    }
}

#[test]
fn an_observer_is_told_of_progress_and_warnings() {
    let (server, recorder) = (Server::start(), Recorder::default());
    let client = Client { observer: &recorder, ..client_of(&server) };
    assert_eq!(load_swing(&client, 2, i2i(0..3, 7)).outcomes[0].total.rows, 3);
    load_swing(&client, 1, i2i(0..4, 7));
    assert_eq!(load_swing(&client, 3, "rubbish".into()).errors.len(), 1);
    assert_eq!(*recorder.endings.lock().unwrap(), [Status::Loaded, Status::Loaded, Status::Refused]);
    assert_eq!(
        *recorder.warnings.lock().unwrap(),
        ["reco:i2i:swing: 20260101 is older than the version that was live, 20260102"]
    );
    let comparison = diff::run(&client, "swing", Against::Version("20260102")).unwrap();
    assert_eq!(comparison.added.examples, ["3"]);
    assert!(diff::run(&client, "swing", Against::Version("Cargo.toml")).is_err());
}

#[test]
fn a_cancelled_load_changes_nothing_and_leaves_no_job_waiting() {
    let (server, cancellation) = (Server::start(), StopAtFirstLoad::default());
    let client = Client { cancellation: &cancellation, ..client_of(&server) };
    assert_eq!(load_swing(&client, 1, i2i(0..3, 7)).errors, ["interrupted"]);
    let mut redis = server.client();
    assert_eq!((&redis.finished(&1.into())["status"], redis.int("DBSIZE")), (&"cancelled".into(), 0));
}

#[test]
fn findings_and_states_are_typed_for_every_kind_of_key() {
    let server = Server::start();
    let mut client = client_of(&server);
    load_swing(&client, 1, i2i(0..4, 7));
    server
        .client()
        .run_each("DEL item:similar:swing:0; RECO.LIVE.ADD live 1 SEEDS 1 2; RECO.BOARD.ADD top 1 a");

    let keys = ["swing", "live", "top", "gone"].map(String::from).to_vec();
    let checked = check::run(&client, &CheckOptions { keys: keys.clone(), ..CheckOptions::default() });
    let problems: Vec<_> = checked.findings.iter().map(|finding| finding.problem.clone()).collect();
    let audit = Audit { rows: 4, ok: 3, missing: 1, ..Audit::default() };
    assert_eq!(problems, [Problem::Absent, Problem::WrongRowKeys(audit)]);
    assert_eq!([checked.level(), checked.level_of("top")], [Level::Critical, Level::Ok]);
    let kinds: Vec<_> =
        checked.subjects.iter().flat_map(|subject| &subject.dataset).map(|it| it.kind()).collect();
    assert_eq!(kinds, [DatasetKind::LiveIndex, DatasetKind::LoadedIndex, DatasetKind::Board]);

    let listed = status::run(&client, &keys[..2]).unwrap().datasets;
    assert_eq!([listed[0].state(), listed[1].state()], [State::Ready, State::Live]);
    for index in listed {
        let mut rows: Vec<Row> = Vec::new();
        let collect = |page: &[Row]| {
            rows.extend_from_slice(page);
            Ok(())
        };
        export::run(&client, &index.key, None, collect).unwrap();
        assert_eq!(rows.len() as u64, index.rows());
    }

    let copies = Copies::parse("2").unwrap();
    let [first, second] = [0, 1].map(|copy| format!("{}live", copies.tags()[copy]));
    server.client().run(&format!("RENAME live {first}"));
    client.scope.copies = Some(copies);
    let listed = status::run(&client, &keys[1..2]).unwrap().datasets;
    assert_eq!(listed[0].faults(), [Fault::MissingCopies { keys: vec![second] }]);
}
