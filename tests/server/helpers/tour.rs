//! A tour of every command, with its answers, for several clients to make at once.

use super::indexes::{Night, assert_same_data};
use crate::support::{Client, Server, Words};
use reco_core::feed::commands::{EntityRequest, FollowRequest};
use reco_core::feed::steps::{Command, Commands, Envelope, PartId, Request, Stage, Write, WritesRequest};
use reco_core::feed::{Post, Share, Triple, part_of};
use serde_json::Value;

const CLIENTS: usize = 4;
const ROUNDS: usize = 3;

/// Each line is a command, and after `=>` a part of its reply as JSON, or of its error. `#` stands for
/// the client's hash tag, `JOB` for its last job, and a word in angle brackets for a gateway's step. The tour leaves
/// keys of every type, and can be made again over them.
const TOUR: &str = r##"
    RECO.LOADI2I i2i_swing_20260101.txt swing PREFIX #        => "loaded"
    RECO.LOADI2I i2i_swing_20260102.txt swing PREFIX #        => "removed",100
    RECO.ROLLBACK #reco:i2i:swing 20260101 OVERWRITE          => "removed",100
    RECO.ROLLBACK #reco:i2i:swing 20260102 DRYRUN             => "checked"
    RECO.LOADALL . DATE 20260101 PREFIX # TTL 5000            => "written",0
    RECO.LOADALL . DATE 20260101 PREFIX # TTL 0               => "written",0
    RECO.LOADALL . DATE 20260101 PREFIX #                     => "written",0
    RECO.VERIFY #reco:i2i:swing                               => "ok",600
    SETRANGE #item:similar:swing:5 0 x                        =>
    RECO.VERIFY #reco:i2i:swing REPAIR                        => "repaired",1
    RECO.LOADINTEREST f gone PREFIX # DATA a:b,1              => "loaded"
    RECO.DROP #reco:interest:gone                             => 1
    RECO.LOADINTEREST f hot PREFIX # DATA a:b,"7,8"           => "loaded"
    RECO.VERIFY #reco:interest:hot                            => "ok",1
    RECO.LOAD #als f ROWPREFIX #old: MAXCHANGE 1 DATA 1,2,0.5 => "loaded"
    RECO.LOAD #als f OVERWRITE DATA 1,2,0.5                   => "loaded"
    RECO.LOAD #als f ROWPREFIX #new: FOR USERS STREAM         => "queued"
    RECO.UPLOAD JOB 0 1,2,                                      => 4
    RECO.UPLOAD JOB 4 0.5                                       => 7
    RECO.UPLOAD JOB 7 ""                                        => 7
    RECO.VERIFY #als                                          => "ok",1
    RECO.SCAN #als 0                                          => ["0",[["1","[[2,0.5]]"]]]
    RECO.SCAN #als 0 ROW 1                                    => ["0",[["1","[[2,0.5]]"]]]
    RECO.LOAD #als f PATCH DATA 3,2,0.25                      => "affected",1
    RECO.BLOCK #als 2 a-longer-id                             => "removed",2
    RECO.UNBLOCK #als 2                                       => "written",2
    RECO.BLOCKED #als                                         => ["a-longer-id"]
    RECO.ERASE #als 3                                         => "removed",1
    RECO.INDEXES                                              => "#reco:interest:hot"
    RECO.INFO #reco:i2i:swing                                 => "ready"
    RECO.JOBS                                                 => "RECO.VERIFY"
    RECO.CANCEL 0                                             => ERR no such job
    ZADD #z 1 a 2 b 3 c                                       =>
    SADD #set 978 b                                           =>
    HSET #groups 1 x 1955 x                                   =>
    LPUSH #recent 0                                           =>
    RECO.TOPN #z 2 NOTIN #set                                 => ["c","a"]
    RECO.TOPN #interest:hot:a:b 5                             => ["7","8"]
    RECO.TOPN #item:similar:swing:0 2 NOTIN #set              => ["1","1955"]
    RECO.RANK #z a SHARED                                     => 2
    RECO.MRANK #reco:i2i:swing 2 978 none OF 0                => [1,null]
    RECO.AROUND #z c 0                                        => "c"
    RECO.RECOMMEND #interest:hot:a:b AND #interest:hot:a:b    => ["7","8"]
    RECO.RECOMMEND #reco:i2i:swing RECENT #recent 1 NOTIN #set PERGROUP #groups 1 COUNT 2 => ["1","2932"]
    HSET #products 1 {"n":1} 978 {"n":2} c {"n":3}            =>
    RECO.TOPN #z 2 ATTRS #products FILTER .n>$n PARAM n 2     => ["c"]
    RECO.AROUND #z c 0 ATTRS #products WITHATTRS              => :3}
    RECO.RECOMMEND #reco:i2i:swing RECENT #groups 1 KEEPSEEDS 2 IN #item:similar:swing:0 NOTIN #recent COUNT 1 => ["1"]
    RECO.RECOMMEND #reco:i2i:swing OF 0 ATTRS #products FACTOR .n**9 PERFIELD n 1 PIN 0 c COUNT 2 => ["c","978"]
    RECO.CATALOG.LOAD #items f TTL 5000 MAXSHRINK 100 DATA {"id":"a","n":1,"tags":["x"]} => "loaded"
    RECO.CATALOG.LOAD #items f PATCH DATA {"id":"b","n":2,"tags":["x"]} => "written",1
    RECO.CATALOG.SET #items c {"n":0,"note":"kept"} d {}      => 2
    RECO.CATALOG.INCR #items c n 3                            => 3
    RECO.CATALOG.REM #items d                                 => 1
    RECO.CATALOG.GET #items c                                 => kept
    RECO.TOPN #z 2 ATTRS #items FILTER .n<3 IN #items         => ["b","a"]
    RECO.RECOMMEND #items OF a ALIKE tags ELSE #items BY n FACTOR .n => ["b","c"]
    RECO.LIVE.CREATE #live HALFLIFE 60 MAXROWS 9 NX TTL 5000  =>
    RECO.LIVE.ADD #live b RECENT #recent 1                    => 2
    RECO.LIVE.ADD #live c SEEDS 2 b 0 WEIGHT 2                => 4
    RECO.LIVE.REM #live c                                     => 1
    RECO.LIVE.ADD #live b SEEDS 3 c b 0 WEIGHT 5              => 2
    RECO.RECOMMEND #live RECENT #recent 1                     => ["b"]
    RECO.BLOCK #live z                                        => "blocked"
    RECO.INDEXES TYPE LIVE                                    => "#live"
    RECO.BOARD.CREATE #board FROM #z NX TTL 5000              =>
    RECO.BOARD.ADD #board WITHRANK 9 d                        => [[0,"9"]]
    RECO.BOARD.REM #board d                                   => 1
    RECO.BOARD.STORE #week 2 #board #z WEIGHTS 1 2            => 3
    RECO.BOARD.STORE #weekset 1 #week ZSET                    => 3
    RECO.BOARD.REMRANGE #week SCORE (6 +inf                   => 1
    RECO.BOARD.ADD #week NOCREATE XX CH 1 a                   => 1
    RECO.COUNT #week MAXSCORE 6 NOTIN #set                    => 1
    RECO.RANK #board a NOTIN #set                             => 1
    RECO.BOARD.CREATE #trend HALFLIFE 60 NX                   =>
    RECO.BOARD.ADD #trend INCR 1 a                            =>
    RECO.BOARD.CREATE #days EVERY DAY ZONE Asia/Tokyo WINDOW 7 NX =>
    RECO.BOARD.ADD #days INCR 1 a 1 b 9999 c                  =>
    RECO.BOARD.REMRANGE #days RANK 0 0                        => 1
    RECO.BOARD.STORE #total 1 #days                           => 2
    RECO.TOPN #days 1 WITHTIES                                => ["b","a"]
    RECO.AROUND #days a 1 FILL AGO 6                          => []
    RECO.SHOP.SET #store {"catalog":"items","events":["buy"],"learn":{"pairs":{"weights":{"buy":1}}},"count":{"sold":{"weights":{"buy":1},"window":"7d"}},"rules":{"never":["@buy","set"],"max_shown":1},"pages":{"p":{"experiment":"e","goal":"buy","arms":{"x":{"share":1,"recipe":"z"},"y":{"share":1,"recipe":"z"}}}}} => "OK"
    RECO.SHOP.GET #store                                      => max_shown
    RECO.TRACK #store #visitor shown 1 c PAGE p               => 0
    RECO.PAGE #store p #visitor                               => ["a","c"]
    RECO.TRACK #store #visitor buy 3 a b z PAGE p             => 2
    RECO.SHOP.MERGE #store #visitor #account                  => 1
    RECO.PAGE #store p #account PREVIEW                       => "cut_short",0
    RECO.PAGE #store p #account WHY a                         => "excluded"
    RECO.SHOP.STATS #store                                    => "converted"
    RECO.FEED.CONFIG #net CACHE 60 MAXAGE 5000                => "OK"
    RECO.FEED.VERB #net likes WEIGHT 2                        => "OK"
    RECO.FEED.ENTITY #net cup OWNER shop DATA blue            => "OK"
    RECO.FEED.FOLLOW #net ann shop                            =>
    RECO.FEED.FOLLOW #net ann bob                             => 1
    RECO.FEED.FOLLOWERS #net bob                              => ["ann"]
    RECO.FEED.UNFOLLOW #net ann bob                           => 1
    RECO.FEED.FOLLOWING #net ann                              => ["shop"]
    RECO.FEED.POST #net bob likes cup                         =>
    RECO.FEED.POST #net cy buys cup                           =>
    RECO.FEED.RETRACT #net cy buys cup                        => 1
    RECO.FEED.POST #net di buys cup                           =>
    RECO.FEED.FORGET #net di OWNED                            => 1
    RECO.FEED.POST #net di buys cup AT 1 XX                   => null
    RECO.FEED.COUNT #net ann AFTER 0 NOTIN #set               => [1,1]
    RECO.FEED.STATS #net shop ann AS ann                      => "followed_by","1"
    RECO.FEED.AGGREGATE #net ann                              => [1]
    RECO.FEED.GET #net ann HYDRATE NOTIN #set PERSUBJECT 2    => "blue"
    RECO.FEED.LOG #net bob AS ann NOTIN #groups               => "likes"
    RECO.PART.WRITE #part <create>                            =>
    RECO.PART.WRITE #part <writes>                            =>
    RECO.PART.READ #part <data>                               => blue
    RECO.INDEXES TYPE PART                                    => "#part"
    RECO.APPLY #k recoindex 1 H                               => ERR RECO.APPLY is internal
    RECO.PROBE.READ #z #set                                   => "OK"
    RECO.PROBE.WRITE #z                                       => "OK"
"##;

pub fn stops() -> impl Iterator<Item = (&'static str, &'static str)> {
    TOUR.lines()
        .filter_map(|line| line.split_once("=>"))
        .map(|(command, reply)| (command.trim(), reply.trim()))
}

/// Gives the server the files that the tour loads.
pub fn stock(server: &Server) {
    server.put("i2i_swing_20260101.txt", Night { number: 1, items: 0..600 }.text());
    server.put("i2i_swing_20260102.txt", Night { number: 2, items: 100..700 }.text());
}

/// The argument that a word of the tour stands for.
fn argument(word: &str) -> Vec<u8> {
    // The first entity is in the part that the tour has, and the second is remote.
    let name_in = |part| (b'a'..=b'z').map(|letter| [letter]).find(|name| part_of(name, 2) == part).unwrap();
    let names = [0, 1].map(name_in);
    let (id, to) = (&names[0][..], &names[1][..]);
    let (command, request) = match word {
        "\"\"" => return Vec::new(),
        "<create>" => (
            Command::Post,
            Request::Create(PartId { network: 0, share: Share { index: 0, parts: 2 } }, Stage::Ready),
        ),
        "<writes>" => {
            let post = Post {
                triple: Triple { subject: id, verb: "likes", object: to },
                at: None,
                to: Vec::new(),
                is_private: false,
                data: None,
            };
            let writes = [
                Write::Entity(EntityRequest { id, owner: Some(Some(to)), data: Some(b"blue") }),
                Write::Follow(FollowRequest { from: id, to, affinity: 0.5 }),
                Write::Post { post, only_edits: false, owners: Vec::new(), not_before: 0 },
            ];
            let commands = writes.iter().fold(Commands::default(), |all, write| all.and(write.commands()));
            let writes = writes.into_iter().map(|write| (write, None)).collect();
            let request = WritesRequest { delivered: Vec::new(), owners_generation: 0, writes };
            return Envelope::encode(None, commands, &Request::Writes(request));
        }
        "<data>" => (Command::Get, Request::Data(vec![id])),
        _ => return word.into(),
    };
    Envelope::encode(None, command.into(), &request)
}

fn make_tour(client: &mut Client, tag: &str) {
    let mut job = String::new();
    for (command, expected) in stops() {
        let (command, expected) =
            (command.replace('#', tag).replace(" JOB ", &format!(" {job} ")), expected.replace('#', tag));
        let words: Vec<_> = command.split_whitespace().map(argument).collect();
        match client.attempt(&words) {
            Ok(reply) => {
                assert!(reply.to_string().contains(&expected), "{command} gave {reply}");
                if reply[0] == "job" {
                    job = reply[1].to_string();
                }
            }
            Err(error) => {
                assert!(expected.starts_with("ERR") && error.contains(&expected), "{command}: {error}")
            }
        }
    }
}

/// Enough pipelined reads that I/O threads parse some while the main thread runs others.
fn read_in_a_burst(client: &mut Client, tag: &str) {
    let count = if std::env::var_os("RECO_VALGRIND").is_some() { 100 } else { 5000 };
    let read = format!("RECO.TOPN {tag}z 1 NOTIN {tag}set");
    let packed = read.command().get_packed_command().repeat(10);
    for _ in 0..count / 10 {
        let replies = redis::ConnectionLike::req_packed_commands(&mut client.0, &packed, 0, 10).unwrap();
        assert!(replies.iter().all(|reply| reply.as_sequence().is_some_and(|ids| ids.len() == 1)));
    }
}

/// Several clients make the tour side by side. `connect` is given each one's hash tag.
pub fn make_tours(connect: impl Fn(&str) -> Client + Sync) {
    std::thread::scope(|scope| {
        for number in 0..CLIENTS {
            let connect = &connect;
            scope.spawn(move || {
                let tag = format!("{{shop{number}}}");
                let mut client = connect(&tag);
                for _ in 0..ROUNDS {
                    make_tour(&mut client, &tag);
                    read_in_a_burst(&mut client, &tag);
                }
                client.run(&format!("INCR {tag}done"));
            });
        }
    });
}

/// Makes the tours on a primary with a replica, both with this config, and compares the two.
pub fn tour_a_pair(config: &str) -> Server {
    let [primary, replica] = [(); 2].map(|()| Server::with(config));
    tour_with(&primary, &replica, |_| primary.client());
    primary
}

pub fn tour_with(primary: &Server, replica: &Server, connect: impl Fn(&str) -> Client + Sync) {
    stock(primary);
    replica.follow(primary);
    make_tours(connect);
    assert_same_data(primary, replica);
    assert_same_expiries(primary, replica);
    assert_eq!(primary.client().stat("sync_full"), 1.0);
}

/// A digest tells only whether a key expires, and not when.
fn assert_same_expiries(primary: &Server, replica: &Server) {
    let keys = [
        "reco:i2i:swing",
        "item:similar:swing:0",
        "item:similar:swing:5",
        "board",
        "live",
        "items",
        "account",
    ];
    let expiries =
        |server: &Server| server.client().run_all(keys.map(|key| format!("PEXPIRETIME {{shop0}}{key}")));
    assert_eq!(expiries(primary), expiries(replica));
    assert!(expiries(primary).iter().all(|expiry| expiry.as_i64() > Some(0)));
}

/// Kills the server, and checks that its AOF brings everything back.
pub fn assert_survives_a_restart(mut server: Server) {
    let digest: Value = server.client().run("DEBUG DIGEST");
    server.restart();
    assert_eq!(server.client().run("DEBUG DIGEST"), digest);
}
