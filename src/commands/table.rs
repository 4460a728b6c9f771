//! Every command. This drives registration, `COMMAND DOCS`, key specs and ACL categories, and a
//! test holds the manual to it.

use super::{apply, board, feed, feed_reads, info, jobs, load, read, recommend};
use crate::server::Access::{Read, Write};
use crate::server::{Command, Keys, handler};

macro_rules! load_options {
    () => {
        "[TTL seconds] [VERSION label] [NOKEYS] [PREFIX text] [DRYRUN] [MAXBAD percent] [MAXSHRINK percent] \
         [IDS (AUTO | INT | TEXT)] [SORT] [ENCODING label] [RATE keys_per_second] [ASYNC]"
    };
}

macro_rules! source {
    () => {
        "key [OF id | SEEDS count id... [BOOSTS w...] | RECENT key n] [WEIGHT w] [DEPTH d]"
    };
}

macro_rules! page_options {
    () => {
        "[COUNT n] [CURSOR c] [STORY id] [GROUP (SUBJECT | OBJECT | NONE)] [SHOW n] [SINCE unix_ms] \
         [HIDE flag]... [HYDRATE] [FRESH] [JSON]"
    };
}

/// The reply depends on the clock, or on the server's own state.
const VARIES: &str = "nondeterministic_output";

const LOAD: Command = Command {
    name: "RECO.LOADI2I",
    syntax: concat!("file algorithm ", load_options!(), " [DATA bytes]"),
    summary: "Loads an item-to-item file as an index and its row keys.",
    complexity: "O(N) in the file's size, in the background",
    flags: "write deny-oom deny-script",
    categories: "write slow blocking",
    tips: "request_policy:all_shards response_policy:special nondeterministic_output",
    keys: Keys::None,
    handler: handler(load::load_i2i),
};

const READ: Command = Command {
    name: "RECO.TOPN",
    syntax: "key n [OF id] [OFFSET k] [BOTTOM] [MINSCORE score] [AMONG count id...] [EXCLUDE count id...]... \
             [NOTIN key]... [IN key]... [WITHSCORES] [WITHRANKS [SHARED | DENSE]] [JSON]",
    summary: "Returns the first entries of a ranked list that pass the filters.",
    complexity: "O(M) for M entries read, plus O(log N) on a sorted set or a board",
    flags: "readonly",
    categories: "read slow",
    tips: "",
    keys: Keys::Parsed(Read),
    handler: handler(read::top),
};

const WRITE: Command = Command {
    name: "RECO.BOARD.ADD",
    syntax: "key [SET | BEST | INCR] [AT unix_ms] [WITHRANK] (score member)...",
    summary: "Sets, improves or increments scores on a board, creating it if need be.",
    complexity: "O(log N) for each member",
    flags: "write deny-oom fast",
    categories: "write fast",
    tips: "",
    keys: Keys::First(Write),
    handler: handler(board::add),
};

pub static TABLE: &[Command] = &[
    LOAD,
    Command {
        name: "RECO.LOADINTEREST",
        syntax: concat!("file list_type ", load_options!(), " [DATA bytes]"),
        summary: "Loads an interest file as an index and its row keys.",
        handler: handler(load::load_interest),
        ..LOAD
    },
    Command {
        name: "RECO.LOADALL",
        syntax: concat!("directory [DATE yyyymmdd] [KIND (I2I | INTEREST)] ", load_options!()),
        summary: "Loads a day's nine index files, or those of them that are there.",
        complexity: "O(N) in the files' size, in the background",
        handler: handler(load::load_all),
        ..LOAD
    },
    Command {
        name: "RECO.ROLLBACK",
        syntax: "index [version]",
        summary: "Makes an earlier version of an index live.",
        complexity: "O(N) in the index's size, in the background",
        tips: VARIES,
        keys: Keys::First(Write),
        handler: handler(jobs::roll_back),
        ..LOAD
    },
    Command {
        name: "RECO.VERIFY",
        syntax: "index [REPAIR]",
        summary: "Compares every row key with the live version, and can repair them.",
        complexity: "O(N) in the index's size, in the background",
        // Not `write`, so that replicas can be verified.
        flags: "deny-script",
        tips: VARIES,
        keys: Keys::Parsed(Read),
        handler: handler(jobs::verify),
        ..LOAD
    },
    Command {
        name: "RECO.DROP",
        syntax: "index",
        summary: "Removes an index and its row keys.",
        complexity: "O(N) in the index's rows, in the background",
        flags: "write deny-script",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(jobs::drop_index),
        ..LOAD
    },
    Command {
        name: "RECO.JOBS",
        syntax: "[job]",
        summary: "Returns the unfinished jobs and the last 100 finished ones.",
        complexity: "O(N) in the number of jobs",
        tips: "request_policy:all_nodes response_policy:special nondeterministic_output",
        keys: Keys::None,
        handler: handler(jobs::list),
        ..READ
    },
    Command {
        name: "RECO.CANCEL",
        syntax: "job",
        summary: "Stops a job that has not switched yet.",
        complexity: "O(N) in the number of jobs",
        // Not `write`, so that it works during a write pause.
        flags: "",
        categories: "write slow",
        // Each node numbers its own jobs, so sending this to all would stop the wrong ones.
        tips: "request_policy:special",
        keys: Keys::None,
        handler: handler(jobs::cancel),
    },
    Command {
        name: "RECO.INDEXES",
        syntax: "",
        summary: "Returns the index keys of the selected database.",
        complexity: "O(N) in the number of indexes",
        tips: "request_policy:all_shards",
        keys: Keys::None,
        handler: handler(info::indexes),
        ..READ
    },
    Command {
        name: "RECO.INFO",
        syntax: "key [JSON]",
        summary: "Describes an index, a board or a feed network.",
        complexity: "O(1) for an index, O(N/1000) for a board or a network",
        tips: VARIES,
        keys: Keys::First(Read),
        handler: handler(info::info),
        ..READ
    },
    READ,
    Command {
        name: "RECO.RANK",
        syntax: "key member [OF id] [BOTTOM] [SHARED | DENSE] [WITHSCORE] [WITHTOTAL]",
        summary: "Returns a member's rank in a ranked list.",
        complexity: "O(N) on a row, O(log N) on a sorted set or a board",
        keys: Keys::First(Read),
        handler: handler(read::rank),
        ..READ
    },
    Command {
        name: "RECO.MRANK",
        syntax: "key count member... [OF id] [BOTTOM] [SHARED | DENSE] [WITHSCORE] [WITHTOTAL]",
        summary: "Returns the ranks of several members of a ranked list.",
        complexity: "O(N + M) for M members on a row, O(M log N) on a sorted set or a board",
        keys: Keys::First(Read),
        handler: handler(read::ranks),
        ..READ
    },
    Command {
        name: "RECO.AROUND",
        syntax: "key member n [OF id] [BOTTOM] [SHARED | DENSE]",
        summary: "Returns a member of a ranked list with its neighbours.",
        complexity: "O(N) on a row, O(log N + n) on a sorted set or a board",
        keys: Keys::First(Read),
        handler: handler(read::around),
        ..READ
    },
    Command {
        name: "RECO.RECOMMEND",
        syntax: concat!(
            source!(),
            " [AND ",
            source!(),
            "]... [ELSE ",
            source!(),
            "]... [COUNT n] [OFFSET k] [MERGE (SUM | MAX | RRF | INTERLEAVE)] [NORMALIZE] ",
            "[EXCLUDE count id...]... [NOTIN key]... [IN key]... [PERGROUP key max] [WITHSCORES | EXPLAIN] [JSON]"
        ),
        summary: "Blends, filters and pads ranked lists into one page of recommendations.",
        complexity: "O(M + P log P) for M entries read and P candidates looked at",
        handler: handler(recommend::recommend),
        ..READ
    },
    Command {
        name: "RECO.BOARD.CREATE",
        syntax: "key [ORDER directions] [TIES (MEMBER | FIRST)] [INT] [CAP n] [HALFLIFE s] [FROM key] \
                 [NX] [TTL seconds]",
        summary: "Creates a board with its settings.",
        complexity: "O(1), or O(N log N) with FROM",
        flags: "write deny-oom",
        categories: "write slow",
        tips: "",
        keys: Keys::Parsed(Write),
        handler: handler(board::create),
    },
    WRITE,
    Command {
        name: "RECO.BOARD.REM",
        syntax: "key member...",
        summary: "Removes members from a board.",
        flags: "write fast",
        handler: handler(board::remove),
        ..WRITE
    },
    Command {
        name: "RECO.FEED.CONFIG",
        syntax: "key [KEEP n] [LENGTH n] [MAXAGE s] [HALFLIFE s] [PERIOD s] [CACHE s] [BOOST flag w]...",
        summary: "Changes a feed network's settings.",
        complexity: "O(V) in the verbs; O(N log N) in the network when KEEP falls or MAXAGE is given",
        handler: handler(feed::config),
        flags: "write",
        categories: "write slow",
        ..WRITE
    },
    Command {
        name: "RECO.FEED.VERB",
        syntax: "key verb [WEIGHT w] [MUTUAL] [REPEAT] [FLAG name]",
        summary: "Sets how a verb is scored and pruned.",
        complexity: "O(V) in the verbs, plus dropping the stored newsfeeds",
        handler: handler(feed::verb),
        flags: "write deny-oom",
        categories: "write slow",
        ..WRITE
    },
    Command {
        name: "RECO.FEED.ENTITY",
        syntax: "key id [OWNER id] [DATA text]",
        summary: "Sets an entity's owner and data.",
        complexity: "O(log N)",
        handler: handler(feed::entity),
        ..WRITE
    },
    Command {
        name: "RECO.FEED.FOLLOW",
        syntax: "key from to [AFFINITY affinity]",
        summary: "Makes a connection, or sets its affinity.",
        complexity: "O(log N)",
        handler: handler(feed::follow),
        ..WRITE
    },
    Command {
        name: "RECO.FEED.UNFOLLOW",
        syntax: "key from to",
        summary: "Removes a connection.",
        complexity: "O(log N)",
        handler: handler(feed::unfollow),
        flags: "write fast",
        ..WRITE
    },
    Command {
        name: "RECO.FEED.FOLLOWING",
        syntax: "key id [OFFSET k] [COUNT n] [WITHSCORES]",
        summary: "Returns whom an entity follows, by affinity.",
        complexity: "O(C + M log M) for C connections and M = k + n",
        handler: handler(feed_reads::following),
        keys: Keys::First(Read),
        ..READ
    },
    Command {
        name: "RECO.FEED.FOLLOWERS",
        syntax: "key id [OFFSET k] [COUNT n] [WITHSCORES]",
        summary: "Returns who follows an entity, by affinity.",
        complexity: "O(k + n)",
        handler: handler(feed_reads::followers),
        keys: Keys::First(Read),
        ..READ
    },
    Command {
        name: "RECO.FEED.POST",
        syntax: "key subject verb object [AT unix_ms] [TO count owner...] [PRIVATE] [DATA text]",
        summary: "Adds an activity to the log of each of its owners.",
        complexity: "O(log N) for each owner, whatever the number of followers",
        tips: VARIES,
        handler: handler(feed::post),
        ..WRITE
    },
    Command {
        name: "RECO.FEED.RETRACT",
        syntax: "key subject verb object [AT unix_ms]",
        summary: "Removes one activity, or all those of a triple.",
        complexity: "O(log N) for each owner of each activity removed",
        handler: handler(feed::retract),
        flags: "write",
        categories: "write slow",
        ..WRITE
    },
    Command {
        name: "RECO.FEED.FORGET",
        syntax: "key id",
        summary: "Removes an entity with its connections and activities.",
        complexity: "O(M log N) for M connections and activities",
        handler: handler(feed::forget),
        flags: "write",
        categories: "write slow",
        ..WRITE
    },
    Command {
        name: "RECO.FEED.AGGREGATE",
        syntax: "key viewer...",
        summary: "Rebuilds stored newsfeeds.",
        complexity: "O(C + M log C) for each viewer, with C connections and M activities collected",
        tips: VARIES,
        handler: handler(feed_reads::aggregate),
        keys: Keys::First(Read),
        ..READ
    },
    Command {
        name: "RECO.FEED.GET",
        syntax: concat!("key viewer ", page_options!()),
        summary: "Returns a page of stories from a viewer's newsfeed.",
        complexity: "O(C + M log C) for C connections and M activities collected; O(M) from the cache",
        tips: VARIES,
        handler: handler(feed_reads::get),
        keys: Keys::First(Read),
        ..READ
    },
    Command {
        name: "RECO.FEED.LOG",
        syntax: concat!("key owner ", page_options!()),
        summary: "Returns a page of stories from one owner's log.",
        complexity: "O(M) for M activities read",
        tips: VARIES,
        handler: handler(feed_reads::log),
        keys: Keys::First(Read),
        ..READ
    },
    Command {
        name: "RECO.APPLY",
        syntax: "key type format record",
        summary: "Internal: carries stored data to replicas and through the AOF.",
        complexity: "O(N) in the record's size",
        flags: "write",
        categories: "write slow",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(apply::apply),
    },
];
