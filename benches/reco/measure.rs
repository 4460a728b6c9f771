//! Timing, and the server's CPU time.

use crate::support::{Client, Server, Words};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

pub const MB: f64 = 1e6;
pub const RUNS: usize = 5;
/// Commands in flight. Enough that the server's time goes into commands more than into system calls.
const PIPELINE: usize = 16;

/// The path of the `reco` client.
pub fn reco() -> String {
    std::env::var("RECO_CLIENT").expect("run this through `make bench`")
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn percentile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share) as usize]
}

/// A connection that skips replies without decoding them, to leave the server its core.
pub struct Wire(BufReader<TcpStream>, Vec<u8>);

impl Wire {
    pub fn to(server: &Server) -> Self {
        Self::at(server.port)
    }

    pub fn at(port: u16) -> Self {
        let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.set_nodelay(true).unwrap();
        Self(BufReader::with_capacity(1 << 20, stream), Vec::new())
    }

    pub fn send(&mut self, request: &[u8]) {
        self.0.get_mut().write_all(request).unwrap();
    }

    /// Reads one reply that is a string or an array of strings, and shows each string to `visit`. None may have a line
    /// break in it.
    pub fn strings(&mut self, mut visit: impl FnMut(&[u8])) {
        let mut lines = 1;
        while lines > 0 {
            self.1.clear();
            self.0.read_until(b'\n', &mut self.1).unwrap();
            match self.1.trim_ascii_end() {
                [b'*', len @ ..] => lines += str::from_utf8(len).unwrap().parse::<usize>().unwrap(),
                [b'$', ..] => lines += 1,
                [b'-', error @ ..] => panic!("{}", String::from_utf8_lossy(error)),
                string => visit(string),
            }
            lines -= 1;
        }
    }

    pub fn exchange(&mut self, request: &[u8], mut replies: usize) {
        self.send(request);
        while replies > 0 {
            self.1.clear();
            self.0.read_until(b'\n', &mut self.1).unwrap();
            let len = || str::from_utf8(&self.1[1..]).unwrap().trim().parse::<usize>().ok();
            match self.1[0] {
                b'*' => replies += len().unwrap_or(0),
                b'$' => {
                    let mut rest = len().map_or(0, |len| len + 2);
                    while rest > 0 {
                        let step = self.0.fill_buf().unwrap().len().min(rest);
                        self.0.consume(step);
                        rest -= step;
                    }
                }
                b'-' => panic!("{}", String::from_utf8_lossy(&self.1)),
                _ => {}
            }
            replies -= 1;
        }
    }
}

/// Operations, each of one or more commands, encoded beforehand.
pub struct Workload(Vec<(Vec<u8>, usize, usize)>);

impl Workload {
    pub fn new<W: Words>(operations: impl IntoIterator<Item = Vec<W>>) -> Self {
        let operations: Vec<_> = operations.into_iter().collect();
        let batch = |operations: &[Vec<W>]| {
            let commands: Vec<_> =
                operations.iter().flatten().map(|words| words.command().get_packed_command()).collect();
            (commands.concat(), commands.len(), operations.len())
        };
        Self(operations.chunks(PIPELINE).map(batch).collect())
    }

    pub fn of<W: Words>(commands: impl IntoIterator<Item = W>) -> Self {
        Self::new(commands.into_iter().map(|command| vec![command]))
    }
}

/// The server's CPU time so far, user and system.
pub fn cpu_seconds(client: &mut Client) -> f64 {
    let info = client.run("INFO cpu");
    let field = |line: &str| {
        line.strip_prefix("used_cpu_sys:").or(line.strip_prefix("used_cpu_user:"))?.parse::<f64>().ok()
    };
    info.as_str().unwrap().lines().filter_map(field).sum()
}

/// The server's CPU time for one operation of each workload, in microseconds, in each round.
/// Workloads take turns, so that a noisy moment hits them alike.
pub fn cpu_micros<const N: usize>(server: &Server, workloads: [&Workload; N]) -> [Vec<f64>; N] {
    let (mut wire, mut client) = (Wire::to(server), server.client());
    let mut cpu = || cpu_seconds(&mut client);
    let mut batches = workloads.map(|workload| workload.0.iter().cycle());
    let mut samples = [(); N].map(|()| Vec::new());
    for _ in 0..5 * RUNS {
        for (batches, samples) in batches.iter_mut().zip(&mut samples) {
            let (before, start, mut done) = (cpu(), Instant::now(), 0);
            while start.elapsed() < Duration::from_millis(40) {
                let (request, replies, operations) = batches.next().unwrap();
                wire.exchange(request, *replies);
                done += operations;
            }
            samples.push((cpu() - before) * 1e6 / done as f64);
        }
    }
    samples
}

/// The server's CPU time for each of some long commands, in milliseconds, in alternating rounds.
pub fn long_commands<const N: usize>(server: &Server, commands: [&str; N]) -> [Vec<f64>; N] {
    let (mut wire, mut client) = (Wire::to(server), server.client());
    let mut samples = [(); N].map(|()| Vec::new());
    for _ in 0..RUNS {
        for (command, samples) in commands.iter().zip(&mut samples) {
            let before = cpu_seconds(&mut client);
            wire.exchange(&command.command().get_packed_command(), 1);
            samples.push((cpu_seconds(&mut client) - before) * 1e3);
        }
    }
    samples
}

/// By the clock, and over all the servers, each of which runs its own workload at the same time.
pub fn operations_a_second(workloads: &[(&Server, Workload)]) -> f64 {
    let rate = |(server, workload): &(&Server, Workload)| {
        let (mut wire, start, mut done) = (Wire::to(server), Instant::now(), 0);
        for (request, replies, operations) in
            workload.0.iter().cycle().take_while(|_| start.elapsed().as_secs() < 1)
        {
            wire.exchange(request, *replies);
            done += operations;
        }
        done as f64 / start.elapsed().as_secs_f64()
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = workloads.iter().map(|workload| scope.spawn(move || rate(workload))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    })
}

fn main_thread_seconds(client: &mut Client) -> f64 {
    let info = client.run("INFO cpu");
    let field = |line: &str| line.split_once("_main_thread:")?.1.parse::<f64>().ok();
    info.as_str().unwrap().lines().filter_map(field).sum()
}

/// The longest that one client waits, from the command until its work is done, in milliseconds. A wait
/// counts for no more than the main thread's CPU time since the last, which leaves out the machine's pauses.
pub fn longest_hold(client: &mut Client, command: &str, mut is_done: impl FnMut(&mut Client) -> bool) -> f64 {
    let mut cpu = main_thread_seconds(client);
    let mut hold_of = |client: &mut Client, request: &mut dyn FnMut(&mut Client)| {
        let before = cpu;
        let wait = seconds(|| {
            request(client);
            cpu = main_thread_seconds(client);
        });
        1e3 * wait.min(cpu - before)
    };
    let mut longest = hold_of(client, &mut |client| _ = client.run(command));
    let mut has_ended = false;
    while !has_ended {
        longest = longest.max(hold_of(client, &mut |client| has_ended = is_done(client)));
    }
    longest
}
