//! The table of all commands. It drives their registration, `COMMAND DOCS`, key specs and ACL categories, and a test
//! compares the manual with it. Each row spells out every field, so that no command can inherit a handler or a flag by
//! mistake.

use super::{apply, board, catalog, feed, indexes, info, lists, live, recommend};
use reco_server::Access::{Read, ReadWrite, Write};
use reco_server::{Command, Keys, handler};

macro_rules! load_options {
    () => {
        "[TTL seconds] [VERSION label] [NOKEYS] [OVERWRITE] [PREFIX text] [DRYRUN] [MAXBAD percent] \
         [MAXSHRINK percent] [MAXCHANGE percent] [LAYOUT (LISTS | SPACED | PAIRS | WIDE | JSON)] \
         [COLUMNS names] [ROW row_key] [TOP n] [SORT | ASCENDING | KEEPORDER] [NOSELF] \
         [IDS (AUTO | INT | TEXT)] [ENCODING label] [RATE keys_per_second] [ASYNC]"
    };
}

macro_rules! list_view {
    () => {
        "[BY field [ASC] | ALIKE fields] [AGO k]"
    };
}

macro_rules! source {
    () => {
        concat!(
            "key [OF id | SEEDS count id... [BOOSTS w...] | RECENT key n] ",
            list_view!(),
            " [WEIGHT w] [DEPTH d] [DECAY d] [KEEPSEEDS w] [VERSION label] [MINSCORE score]"
        )
    };
}

macro_rules! id_filters {
    () => {
        "[AMONG count id...] [EXCLUDE count id...]... [NOTIN key]... [IN key]..."
    };
}

macro_rules! filters {
    () => {
        concat!(id_filters!(), " [ATTRS key] [FILTER expression] [PARAM name value]...")
    };
}

macro_rules! feed_filters {
    () => {
        "[SINCE unix_ms] [AFTER mark] [HIDE flag]... [ONLY flag]... [VERB verb]... [NOTIN key]... [PERSUBJECT n]"
    };
}

macro_rules! page_options {
    () => {
        concat!(
            "[COUNT n] [CURSOR c] [STORY id] [GROUP (SUBJECT | OBJECT | NONE)] [SHOW n] ",
            feed_filters!(),
            " [HYDRATE] [FRESH] [WITHMARK] [JSON]"
        )
    };
}

/// The command tips for a reply that depends on the clock, or on the server's own state.
const VARIES: &str = "nondeterministic_output";
/// The command tips for a load. They tell a cluster client to send it to every primary, and to keep the replies apart.
const ON_ALL_SHARDS: &str = "request_policy:all_shards response_policy:special nondeterministic_output";
/// The command tips for a command that names a job. Each node numbers its own jobs, so a cluster client must not send
/// the command to all nodes, where it would reach the wrong jobs.
const ON_THE_JOB_S_NODE: &str = "request_policy:special";

pub static TABLE: &[Command] = &[
    Command {
        name: "RECO.LOAD",
        syntax: concat!(
            "index file [ROWPREFIX text] [IDSONLY] [FOR (ITEMS | USERS)] [PATCH] ",
            load_options!(),
            " [DATA bytes | STREAM]"
        ),
        summary: "Loads a model's export as an index, with or without row keys.",
        complexity: "O(N) in the file's size, in the background",
        flags: "write deny-oom deny-script",
        categories: "write slow blocking",
        tips: ON_ALL_SHARDS,
        // The index key is not declared, because in a cluster every primary takes the command, whatever that key's slot
        // is.
        keys: Keys::None,
        handler: handler(indexes::load),
    },
    Command {
        name: "RECO.LOADI2I",
        syntax: concat!("file algorithm [PATCH] ", load_options!(), " [DATA bytes | STREAM]"),
        summary: "Loads an item-to-item file as an index and its row keys.",
        complexity: "O(N) in the file's size, in the background",
        flags: "write deny-oom deny-script",
        categories: "write slow blocking",
        tips: ON_ALL_SHARDS,
        keys: Keys::None,
        handler: handler(indexes::load_i2i),
    },
    Command {
        name: "RECO.LOADINTEREST",
        syntax: concat!("file list_type [PATCH] ", load_options!(), " [DATA bytes | STREAM]"),
        summary: "Loads an interest file as an index and its row keys.",
        complexity: "O(N) in the file's size, in the background",
        flags: "write deny-oom deny-script",
        categories: "write slow blocking",
        tips: ON_ALL_SHARDS,
        keys: Keys::None,
        handler: handler(indexes::load_interest),
    },
    Command {
        name: "RECO.LOADALL",
        syntax: concat!("directory [DATE yyyymmdd] [KIND (I2I | INTEREST)] [ALL] ", load_options!()),
        summary: "Loads a day's nine index files, or those of them that are there.",
        complexity: "O(N) in the files' size, in the background",
        flags: "write deny-oom deny-script",
        categories: "write slow blocking",
        tips: ON_ALL_SHARDS,
        keys: Keys::None,
        handler: handler(indexes::load_all),
    },
    Command {
        name: "RECO.UPLOAD",
        syntax: "job offset bytes",
        summary: "Gives a load with STREAM the next piece of its file.",
        complexity: "O(N) in the number of jobs; the piece is read in the background",
        flags: "write deny-oom deny-script",
        categories: "write slow blocking",
        tips: ON_THE_JOB_S_NODE,
        keys: Keys::None,
        handler: handler(indexes::upload),
    },
    Command {
        name: "RECO.ROLLBACK",
        syntax: "index [version] [OVERWRITE] [DRYRUN]",
        summary: "Makes an earlier version of an index live.",
        complexity: "O(N) in the index's size, in the background",
        flags: "write deny-oom deny-script",
        categories: "write slow blocking",
        tips: VARIES,
        keys: Keys::First(Write),
        handler: handler(indexes::roll_back),
    },
    Command {
        name: "RECO.VERIFY",
        syntax: "index [REPAIR]",
        summary: "Compares every row key with the live version, and can repair them.",
        complexity: "O(N) in the index's size, in the background",
        // The command is not flagged `write`, so that replicas can be verified.
        flags: "deny-script",
        categories: "write slow blocking",
        tips: VARIES,
        keys: Keys::Parsed(Read),
        handler: handler(indexes::verify),
    },
    Command {
        name: "RECO.DROP",
        syntax: "index",
        summary: "Removes an index and its row keys.",
        complexity: "O(N) in the index's rows, in the background",
        flags: "write deny-script",
        categories: "write slow blocking",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(indexes::drop_index),
    },
    Command {
        name: "RECO.BLOCK",
        syntax: "index id...",
        summary: "Leaves ids out of every row and row key of an index.",
        complexity: "O(N) in the index's size, in the background",
        flags: "write deny-script",
        categories: "write slow blocking",
        tips: VARIES,
        keys: Keys::First(Write),
        handler: handler(indexes::block),
    },
    Command {
        name: "RECO.UNBLOCK",
        syntax: "index id...",
        summary: "Puts blocked ids back in their places.",
        complexity: "O(N) in the index's size, in the background",
        flags: "write deny-oom deny-script",
        categories: "write slow blocking",
        tips: VARIES,
        keys: Keys::First(Write),
        handler: handler(indexes::unblock),
    },
    Command {
        name: "RECO.BLOCKED",
        syntax: "index",
        summary: "Returns the ids that an index blocks.",
        complexity: "O(N log N) in the number of blocked ids",
        flags: "readonly",
        categories: "read slow",
        tips: "",
        keys: Keys::First(Read),
        handler: handler(indexes::list_blocked),
    },
    Command {
        name: "RECO.ERASE",
        syntax: "index row...",
        summary: "Removes rows from every version of an index, and from its row keys.",
        complexity: "O(1) for each row and version, in the background",
        flags: "write deny-script",
        categories: "write slow blocking",
        tips: VARIES,
        keys: Keys::First(Write),
        handler: handler(indexes::erase),
    },
    Command {
        name: "RECO.JOBS",
        syntax: "[job]",
        summary: "Returns the unfinished jobs and the last 100 finished ones.",
        complexity: "O(N) in the number of jobs",
        flags: "readonly",
        categories: "read slow",
        tips: "request_policy:all_nodes response_policy:special nondeterministic_output",
        keys: Keys::None,
        handler: handler(indexes::list_jobs),
    },
    Command {
        name: "RECO.CANCEL",
        syntax: "job",
        summary: "Stops a job that has not switched yet.",
        complexity: "O(N) in the number of jobs",
        // The command is not flagged `write`, so that it works during a write pause.
        flags: "",
        categories: "write slow",
        tips: ON_THE_JOB_S_NODE,
        keys: Keys::None,
        handler: handler(indexes::cancel),
    },
    Command {
        name: "RECO.INDEXES",
        syntax: "[TYPE (INDEX | LIVE | CATALOG | FEED)]",
        summary: "Returns the index keys of the selected database, or its keys of another type.",
        complexity: "O(N) in the number of keys of that type",
        flags: "readonly",
        categories: "read slow",
        tips: "request_policy:all_shards",
        keys: Keys::None,
        handler: handler(info::indexes),
    },
    Command {
        name: "RECO.INFO",
        syntax: "key [JSON]",
        summary: "Describes an index, a catalogue, a board or a feed network.",
        complexity: "O(1) for a loaded index, O(N/1000) for the other types",
        flags: "readonly",
        categories: "read slow",
        tips: VARIES,
        keys: Keys::First(Read),
        handler: handler(info::info),
    },
    Command {
        name: "RECO.SCAN",
        syntax: "index cursor [COUNT n] [VERSION label]",
        summary: "Returns the rows of an index or the items of a catalogue, a page at a time.",
        complexity: "O(M) for the M entries of the page",
        flags: "readonly",
        categories: "read slow",
        tips: "",
        keys: Keys::First(Read),
        handler: handler(indexes::scan),
    },
    Command {
        name: "RECO.TOPN",
        syntax: concat!(
            "key n [OF id] ",
            list_view!(),
            " [VERSION label] [OFFSET k] [BOTTOM] [MINSCORE score] [MAXSCORE score] ",
            filters!(),
            " [WITHTIES] [WITHSCORES] [WITHRANKS [SHARED | DENSE] [WITHIN]] [WITHATTRS] [JSON]"
        ),
        summary: "Returns the first entries of a ranked list that pass the filters.",
        complexity: "O(M) for M entries read, plus O(log N) on a sorted set or a board",
        flags: "readonly",
        categories: "read slow",
        tips: "",
        keys: Keys::AfterKeywords(Read),
        handler: handler(lists::top),
    },
    Command {
        name: "RECO.RANK",
        syntax: concat!(
            "key member [OF id] ",
            list_view!(),
            " [BOTTOM] [SHARED | DENSE] [WITHSCORE] [WITHTOTAL] ",
            id_filters!()
        ),
        summary: "Returns a member's rank in a ranked list.",
        complexity: "O(N) on a row, O(log N) on a sorted set or a board without filters",
        flags: "readonly",
        categories: "read slow",
        tips: "",
        keys: Keys::Parsed(Read),
        handler: handler(lists::rank),
    },
    Command {
        name: "RECO.MRANK",
        syntax: concat!(
            "key count [member...] [OF id] ",
            list_view!(),
            " [BOTTOM] [SHARED | DENSE] [WITHSCORE] [WITHTOTAL] ",
            id_filters!()
        ),
        summary: "Returns the ranks of several members of a ranked list.",
        complexity: "O(N + M) for M members on a row, O(M log N) on a sorted set or a board without filters",
        flags: "readonly",
        categories: "read slow",
        tips: "",
        keys: Keys::Parsed(Read),
        handler: handler(lists::many_ranks),
    },
    Command {
        name: "RECO.AROUND",
        syntax: concat!(
            "key member n [OF id] ",
            list_view!(),
            " [BOTTOM] [SHARED | DENSE] [FILL] ",
            id_filters!(),
            " [ATTRS key] [WITHATTRS]"
        ),
        summary: "Returns a member of a ranked list with its neighbours.",
        complexity: "O(N) on a row, O(log N + n) on a sorted set or a board without filters",
        flags: "readonly",
        categories: "read slow",
        tips: "",
        keys: Keys::Parsed(Read),
        handler: handler(lists::around),
    },
    Command {
        name: "RECO.COUNT",
        syntax: concat!("key [OF id] ", list_view!(), " [MINSCORE score] [MAXSCORE score] ", filters!()),
        summary: "Returns how many entries of a ranked list pass the bounds and filters.",
        complexity: "O(N) on a row, O(log N) on a sorted set or a board without filters",
        flags: "readonly",
        categories: "read slow",
        tips: "",
        keys: Keys::Parsed(Read),
        handler: handler(lists::count),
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
            filters!(),
            " [FACTOR expression] [PERGROUP key max]... [PERFIELD field max]... [PIN place id]... \
             [WITHSCORES | EXPLAIN] [WITHATTRS] [JSON]"
        ),
        summary: "Blends, filters and pads ranked lists into one page of recommendations.",
        complexity: "O(M + P log P) for M entries read and P candidates looked at",
        flags: "readonly",
        categories: "read slow",
        tips: "",
        keys: Keys::Parsed(Read),
        handler: handler(recommend::recommend),
    },
    Command {
        name: "RECO.CATALOG.LOAD",
        syntax: "key file [ID column] [FIELDS names] [TYPE field type]... [PATCH] [TTL seconds] [DRYRUN] \
                 [MAXBAD percent] [MAXSHRINK percent] [IDS (AUTO | INT | TEXT)] [ENCODING label] [ASYNC] \
                 [DATA bytes | STREAM]",
        summary: "Loads a product file as a catalogue, or patches one with it.",
        complexity: "O(N log N) in the file's size, in the background",
        flags: "write deny-oom deny-script",
        categories: "write slow blocking",
        tips: VARIES,
        keys: Keys::First(Write),
        handler: handler(indexes::load_catalog),
    },
    Command {
        name: "RECO.CATALOG.SET",
        syntax: "key (id json)...",
        summary: "Merges fields into items of a catalogue, creating what is missing.",
        complexity: "O(log N) for each value, and O(F) in the number of fields for each new item",
        flags: "write deny-oom",
        categories: "write slow",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(catalog::set),
    },
    Command {
        name: "RECO.CATALOG.INCR",
        syntax: "key id field amount",
        summary: "Adds to a number in a catalogue.",
        complexity: "O(log N)",
        flags: "write deny-oom fast",
        categories: "write fast",
        tips: "",
        keys: Keys::First(ReadWrite),
        handler: handler(catalog::increment),
    },
    Command {
        name: "RECO.CATALOG.REM",
        syntax: "key id...",
        summary: "Removes items from a catalogue.",
        complexity: "O(F) in the number of fields for each id",
        flags: "write",
        categories: "write slow",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(catalog::remove),
    },
    Command {
        name: "RECO.CATALOG.GET",
        syntax: "key id...",
        summary: "Returns items of a catalogue as JSON objects.",
        complexity: "O(F) in the number of fields for each id",
        flags: "readonly",
        categories: "read slow",
        tips: "",
        keys: Keys::First(Read),
        handler: handler(catalog::get),
    },
    Command {
        name: "RECO.LIVE.CREATE",
        syntax: "key [KEEP n] [HALFLIFE s] [MAXROWS n] [NX] [TTL seconds]",
        summary: "Creates a live index with its settings.",
        complexity: "O(1)",
        flags: "write deny-oom fast",
        categories: "write fast",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(live::create),
    },
    Command {
        name: "RECO.LIVE.ADD",
        syntax: "key item (SEEDS count [id...] | RECENT key n) [WEIGHT w] [AT unix_ms]",
        summary: "Teaches a live index that an item came after others, creating it if need be.",
        complexity: "O(K) for each of the first ten seeds, where K is KEEP",
        flags: "write deny-oom fast",
        categories: "write fast",
        tips: "",
        keys: Keys::Parsed(Write),
        handler: handler(live::add),
    },
    Command {
        name: "RECO.LIVE.REM",
        syntax: "key id...",
        summary: "Removes items from a live index, as rows and as entries.",
        complexity: "O(K) for each id, where K is KEEP",
        flags: "write",
        categories: "write slow",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(live::remove),
    },
    Command {
        name: "RECO.BOARD.CREATE",
        syntax: "key [ORDER directions] [TIES (MEMBER | FIRST)] [INT] [CAP n] [HALFLIFE s] \
                 [EVERY (seconds | DAY | WEEK | MONTH) [ZONE name] [WINDOW n [AGGREGATE (SUM | BEST)]] [HISTORY n]] \
                 [FROM key] [NX] [TTL seconds]",
        summary: "Creates a board with its settings.",
        complexity: "O(1), or O(N log N) with FROM",
        flags: "write deny-oom",
        categories: "write slow",
        tips: "",
        keys: Keys::Parsed(Write),
        handler: handler(board::create),
    },
    Command {
        name: "RECO.BOARD.ADD",
        syntax: "key [SET | BEST | INCR] [NX | XX] [CH] [NOCREATE] [AT unix_ms] [WITHRANK] (score member)...",
        summary: "Sets, improves or increments scores on a board, creating it if need be.",
        complexity: "O(log N) for each member",
        flags: "write deny-oom fast",
        categories: "write fast",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(board::add),
    },
    Command {
        name: "RECO.BOARD.REM",
        syntax: "key member...",
        summary: "Removes members from a board.",
        complexity: "O(log N) for each member",
        flags: "write fast",
        categories: "write fast",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(board::remove),
    },
    Command {
        name: "RECO.BOARD.REMRANGE",
        syntax: "key (RANK start stop | SCORE min max)",
        summary: "Removes the members of a board within a range of ranks or scores.",
        complexity: "O(M log N), where M is the fewer of the members removed and those left",
        flags: "write",
        categories: "write slow",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(board::remove_range),
    },
    Command {
        name: "RECO.BOARD.STORE",
        syntax: "destination count key... [WEIGHTS w...] [AGGREGATE (SUM | BEST)] [INTER] [ZSET] [AT unix_ms]",
        summary: "Stores the union or the intersection of boards and sorted sets.",
        complexity: "O(N + M log M) for N members of the sources and M of the result",
        flags: "write deny-oom",
        categories: "write slow",
        tips: "",
        keys: Keys::Parsed(Write),
        handler: handler(board::store),
    },
    Command {
        name: "RECO.FEED.CONFIG",
        syntax: "key [KEEP n] [RESERVE n] [LENGTH n] [MAXAGE s] [HALFLIFE s] [PERIOD s] [CACHE s] \
                 [BOOST flag w]...",
        summary: "Changes a feed network's settings.",
        complexity: "O(V) in the verbs. What it removes is freed in the background",
        flags: "write",
        categories: "write slow",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(feed::config),
    },
    Command {
        name: "RECO.FEED.VERB",
        syntax: "key verb [WEIGHT w] [MUTUAL] [REPEAT] [FLAG name]",
        summary: "Sets how a verb is scored and pruned.",
        complexity: "O(V) in the verbs",
        flags: "write deny-oom",
        categories: "write slow",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(feed::verb),
    },
    Command {
        name: "RECO.FEED.ENTITY",
        syntax: "key id [OWNER id] [DATA text]",
        summary: "Sets an entity's owner and data.",
        complexity: "O(log N)",
        flags: "write deny-oom fast",
        categories: "write fast",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(feed::entity),
    },
    Command {
        name: "RECO.FEED.FOLLOW",
        syntax: "key from to [AFFINITY affinity]",
        summary: "Makes a connection, or sets its affinity.",
        complexity: "O(log N)",
        flags: "write deny-oom fast",
        categories: "write fast",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(feed::follow),
    },
    Command {
        name: "RECO.FEED.UNFOLLOW",
        syntax: "key from to",
        summary: "Removes a connection.",
        complexity: "O(log N)",
        flags: "write fast",
        categories: "write fast",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(feed::unfollow),
    },
    Command {
        name: "RECO.FEED.FOLLOWING",
        syntax: "key id [OFFSET k] [COUNT n] [WITHSCORES]",
        summary: "Returns whom an entity follows, by affinity.",
        complexity: "O(C + M log M) for C connections and M = k + n",
        flags: "readonly",
        categories: "read slow",
        tips: "",
        keys: Keys::First(Read),
        handler: handler(feed::following),
    },
    Command {
        name: "RECO.FEED.FOLLOWERS",
        syntax: "key id [OFFSET k] [COUNT n] [WITHSCORES]",
        summary: "Returns who follows an entity, by affinity.",
        complexity: "O(k + n)",
        flags: "readonly",
        categories: "read slow",
        tips: "",
        keys: Keys::First(Read),
        handler: handler(feed::followers),
    },
    Command {
        name: "RECO.FEED.POST",
        syntax: "key subject verb object [AT unix_ms] [TO count owner...] [PRIVATE] [DATA text] [XX]",
        summary: "Adds an activity to the log of each of its owners.",
        complexity: "O(log N) for each owner, whatever the number of followers",
        flags: "write deny-oom fast",
        categories: "write fast",
        tips: VARIES,
        keys: Keys::First(Write),
        handler: handler(feed::post),
    },
    Command {
        name: "RECO.FEED.RETRACT",
        syntax: "key subject verb object [AT unix_ms]",
        summary: "Removes one activity, or all those of a triple.",
        complexity: "O(log N) for each owner of each activity removed",
        flags: "write",
        categories: "write slow",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(feed::retract),
    },
    Command {
        name: "RECO.FEED.FORGET",
        syntax: "key id [OWNED]",
        summary: "Removes an entity with its connections and activities.",
        complexity: "O(E) for E entities removed. Their memory is freed in the background",
        flags: "write",
        categories: "write slow",
        tips: "",
        keys: Keys::First(Write),
        handler: handler(feed::forget),
    },
    Command {
        name: "RECO.FEED.AGGREGATE",
        syntax: "key viewer...",
        summary: "Rebuilds stored newsfeeds.",
        complexity: "O(C + M log C) for each viewer, with C connections and M activities collected",
        flags: "readonly",
        categories: "read slow",
        tips: VARIES,
        keys: Keys::First(Read),
        handler: handler(feed::aggregate),
    },
    Command {
        name: "RECO.FEED.GET",
        syntax: concat!("key viewer ", page_options!()),
        summary: "Returns a page of stories from a viewer's newsfeed.",
        complexity: "O(C + M log C) for C connections and M activities collected; O(M) from the cache",
        flags: "readonly",
        categories: "read slow",
        tips: VARIES,
        keys: Keys::Parsed(Read),
        handler: handler(feed::get),
    },
    Command {
        name: "RECO.FEED.LOG",
        syntax: concat!("key owner [AS viewer] ", page_options!()),
        summary: "Returns a page of stories from one owner's log.",
        complexity: "O(M) for M activities read",
        flags: "readonly",
        categories: "read slow",
        tips: VARIES,
        keys: Keys::Parsed(Read),
        handler: handler(feed::log),
    },
    Command {
        name: "RECO.FEED.COUNT",
        syntax: concat!("key viewer [LOG [AS viewer]] [GROUP (SUBJECT | OBJECT | NONE)] ", feed_filters!()),
        summary: "Counts the activities and the stories of a newsfeed or a log.",
        complexity: "O(C + M log C) for C connections and M activities collected",
        flags: "readonly",
        categories: "read slow",
        tips: VARIES,
        keys: Keys::Parsed(Read),
        handler: handler(feed::count),
    },
    Command {
        name: "RECO.FEED.STATS",
        syntax: "key id [other] [AS viewer]",
        summary: "Returns an entity's counts, owner and data, and how it is connected with another.",
        complexity: "O(log N), or O(KEEP) with AS another viewer or while a removal is being freed",
        flags: "readonly fast",
        categories: "read fast",
        tips: VARIES,
        keys: Keys::First(Read),
        handler: handler(feed::stats),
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
