//! The threads on which all jobs parse files and compare tables.
//!
//! By default they leave one core to the main thread. With only two cores, that would halve the speed of a read during
//! which the main thread has nothing to do. So there the second parser works only while jobs leave the main thread idle.

use super::breaks::is_main_thread_at_work;
use super::yielding::become_worker;
use crate::settings;
use rayon::ThreadPool;
use reco_base::error::{Result, error};
use reco_ingest::options::Parsers;
use std::num::NonZero;
use std::sync::OnceLock;

/// The most threads that parse if `reco.threads` is 0.
const MOST_THREADS_BY_DEFAULT: usize = 4;

/// The module's pools of parsing threads.
pub struct ParserPools {
    usual: ThreadPool,
    /// A smaller pool, which stands in while the main thread is at work. It exists if `usual` takes both of two cores.
    beside_main_thread: Option<ThreadPool>,
}

impl Parsers for ParserPools {
    fn pool(&self) -> &ThreadPool {
        self.beside_main_thread.as_ref().filter(|_| is_main_thread_at_work()).unwrap_or(&self.usual)
    }
}

impl ParserPools {
    /// How many files it takes to keep the threads busy, since part of each read runs on one thread alone. With few
    /// threads, reading one file at a time lets the main thread start on the first file's row keys sooner.
    pub fn files_at_once(&self) -> usize {
        if self.usual.current_num_threads() > 2 { 2 } else { 1 }
    }
}

/// Returns the pools. The first call starts their threads.
pub fn parsers() -> Result<&'static ParserPools> {
    static POOLS: OnceLock<ParserPools> = OnceLock::new();
    if let Some(pools) = POOLS.get() {
        return Ok(pools);
    }
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let (usual, beside_main_thread) = match (settings::THREADS.get() as usize, cores) {
        (0, 2) => (2, Some(1)),
        (0, _) => ((cores - 1).clamp(1, MOST_THREADS_BY_DEFAULT), None),
        (threads, _) => (threads, None),
    };
    let pools = ParserPools {
        usual: start_pool(usual)?,
        beside_main_thread: beside_main_thread.map(start_pool).transpose()?,
    };
    Ok(POOLS.get_or_init(|| pools))
}

fn start_pool(threads: usize) -> Result<ThreadPool> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .thread_name(|_| "reco-parse".into())
        .start_handler(|_| become_worker())
        .build()
        .map_err(|cause| error!("no thread could be started: {cause}"))
}
