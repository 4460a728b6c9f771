use super::tls::Certificates;
use super::waiting::wait_until;
use redis::{ConnectionLike, Value as Resp};
use serde_json::{Value, json};
use std::time::Duration;

/// A connection whose replies are JSON values, so that tests can write what they expect with `json!`.
pub struct Client(pub redis::Connection);

/// A command: one line split at spaces, or its arguments one by one.
pub trait Words {
    fn command(&self) -> redis::Cmd;
}

impl Words for str {
    fn command(&self) -> redis::Cmd {
        self.split_whitespace().collect::<Vec<_>>().command()
    }
}

impl Words for String {
    fn command(&self) -> redis::Cmd {
        self[..].command()
    }
}

impl<T: AsRef<[u8]>> Words for Vec<T> {
    fn command(&self) -> redis::Cmd {
        let mut command = redis::Cmd::new();
        self.iter().for_each(|word| _ = command.arg(word.as_ref()));
        command
    }
}

/// A line, and one last argument that may hold anything.
impl<L: AsRef<str>, T: AsRef<[u8]>> Words for (L, T) {
    fn command(&self) -> redis::Cmd {
        let mut command = self.0.as_ref().command();
        command.arg(self.1.as_ref());
        command
    }
}

fn to_json(reply: Resp) -> Result<Value, String> {
    Ok(match reply {
        Resp::Nil => Value::Null,
        Resp::Okay => json!("OK"),
        Resp::Int(value) => json!(value),
        Resp::Double(value) if value.is_finite() => json!(value),
        Resp::Double(value) => json!(value.to_string()),
        Resp::BulkString(bytes) => json!(String::from_utf8_lossy(&bytes)),
        Resp::SimpleString(text) | Resp::VerbatimString { text, .. } => json!(text),
        Resp::Array(items) | Resp::Set(items) | Resp::Push { data: items, .. } => {
            items.into_iter().map(to_json).collect::<Result<_, _>>()?
        }
        Resp::Map(pairs) => {
            to_map(to_json(Resp::Array(pairs.into_iter().flat_map(|(name, value)| [name, value]).collect()))?)
        }
        Resp::ServerError(error) => {
            return Err(format!("{} {}", error.code(), error.details().unwrap_or_default()));
        }
        other => panic!("unexpected reply {other:?}"),
    })
}

/// A flat array of names and values as an object.
fn to_map(flat: Value) -> Value {
    let Value::Array(items) = flat else { return flat };
    Value::Object(items.chunks(2).map(|pair| (pair[0].as_str().unwrap().into(), pair[1].clone())).collect())
}

impl Client {
    pub fn connect(port: u16, protocol: u8) -> Self {
        let client =
            redis::Client::open(format!("redis://127.0.0.1:{port}/?protocol=resp{protocol}")).unwrap();
        Self::of(&client)
    }

    pub fn connect_with_tls(port: u16, certificates: &Certificates) -> Self {
        let url = format!("rediss://127.0.0.1:{port}");
        Self::of(&redis::Client::build_with_tls(url, certificates.for_client()).unwrap())
    }

    fn of(client: &redis::Client) -> Self {
        let connection = client.get_connection().unwrap();
        connection.set_read_timeout(Some(Duration::from_secs(300))).unwrap();
        Self(connection)
    }

    /// Sends a command without waiting for its reply.
    pub fn send(&mut self, words: &(impl Words + ?Sized)) {
        self.0.send_packed_command(&words.command().get_packed_command()).unwrap();
    }

    pub fn receive(&mut self) -> Result<Value, String> {
        to_json(self.0.recv_response().map_err(|error| error.to_string())?)
    }

    pub fn attempt(&mut self, words: &(impl Words + ?Sized)) -> Result<Value, String> {
        to_json(self.0.req_command(&words.command()).map_err(|error| error.to_string())?)
    }

    #[track_caller]
    pub fn run(&mut self, words: &(impl Words + ?Sized)) -> Value {
        match self.attempt(words) {
            Ok(reply) => reply,
            Err(error) => panic!(
                "{error}\nfrom {:.300}",
                String::from_utf8_lossy(&words.command().get_packed_command())
            ),
        }
    }

    /// Asserts that the command fails with an error that holds `expected`, and gives the error.
    #[track_caller]
    pub fn fails(&mut self, words: &(impl Words + ?Sized), expected: &str) -> String {
        let error = self.attempt(words).expect_err(expected);
        assert!(error.contains(expected), "expected {expected:?} in: {error}");
        error
    }

    #[track_caller]
    pub fn map(&mut self, words: &(impl Words + ?Sized)) -> Value {
        to_map(self.run(words))
    }

    pub fn attempt_map(&mut self, words: &(impl Words + ?Sized)) -> Result<Value, String> {
        self.attempt(words).map(to_map)
    }

    #[track_caller]
    pub fn maps(&mut self, words: &(impl Words + ?Sized)) -> Vec<Value> {
        self.run(words).as_array().unwrap().iter().cloned().map(to_map).collect()
    }

    #[track_caller]
    pub fn int(&mut self, words: &(impl Words + ?Sized)) -> i64 {
        self.run(words).as_i64().unwrap()
    }

    pub fn bytes(&mut self, words: &(impl Words + ?Sized)) -> Vec<u8> {
        words.command().query(&mut self.0).unwrap()
    }

    /// Sends the commands in one pipeline.
    pub fn run_all<W: Words>(&mut self, commands: impl IntoIterator<Item = W>) -> Vec<Value> {
        let packed: Vec<_> = commands.into_iter().map(|words| words.command().get_packed_command()).collect();
        let mut replies = Vec::new();
        for batch in packed.chunks(1000) {
            let answers = self.0.req_packed_commands(&batch.concat(), 0, batch.len()).unwrap();
            replies.extend(answers.into_iter().map(|answer| to_json(answer).unwrap()));
        }
        replies
    }

    /// One field of `INFO`, or nothing if there is none.
    pub fn info(&mut self, field: &str) -> String {
        let info = self.run("INFO everything");
        let value =
            info.as_str().unwrap().lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'));
        value.unwrap_or_default().into()
    }

    #[track_caller]
    pub fn stat(&mut self, field: &str) -> f64 {
        self.info(field).parse().unwrap()
    }

    /// Runs commands that are separated by `;`.
    pub fn run_each(&mut self, commands: &str) -> Vec<Value> {
        commands.split(';').map(|command| self.run(command)).collect()
    }

    /// Gives the script's SHA-1.
    pub fn load_script(&mut self, script: &str) -> String {
        self.run(&("SCRIPT LOAD", script)).as_str().unwrap().into()
    }

    pub fn rewrite_aof(&mut self) {
        self.run("BGREWRITEAOF");
        wait_until("the rewrite is done", || self.info("aof_rewrite_in_progress") == "0");
    }

    /// Waits for a job to end, and gives it as `RECO.JOBS` does.
    pub fn finished(&mut self, job: &Value) -> Value {
        wait_until("the job has ended", || self.map(&format!("RECO.JOBS {job}"))["phase"] == "done");
        self.map(&format!("RECO.JOBS {job}"))
    }
}
