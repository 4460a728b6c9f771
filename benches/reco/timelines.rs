//! Feeds from built-in types: pulled from each user's log when read, or pushed to timelines when written.
//!
//! Users are bare integers, which sets hold compactly. An activity's number is both its member and its
//! score, which spares the pull from asking for scores. Numbers are in the order of weight and time together,
//! so weights cost these baselines nothing. The hash `bodies` maps that number to JSON.

use crate::social::{Activity, LENGTH, PAGE, Social};

/// Once it has a full page, it asks each log only for what would beat the page's last activity.
pub const PULL: &str = "
    local call, size = redis.call, tonumber(ARGV[2])
    local owners = call('SMEMBERS', 'following:' .. ARGV[1])
    owners[#owners + 1] = ARGV[1]
    local numbers, members, held, floor = {}, {}, 0, '-inf'
    for i = 1, #owners do
        local found = call('ZREVRANGEBYSCORE', 'log:' .. owners[i], '+inf', floor, 'LIMIT', '0', ARGV[2])
        for j = 1, #found do
            local number = tonumber(found[j])
            if held < size then held = held + 1 elseif number < numbers[size] then break end
            local at = held
            while at > 1 and numbers[at - 1] < number do
                numbers[at], members[at] = numbers[at - 1], members[at - 1]
                at = at - 1
            end
            numbers[at], members[at] = number, found[j]
        end
        if held == size then floor = members[size] end
    end
    return call('HMGET', 'bodies', unpack(members))";

pub const PUSH: &str = "
    local call, number, cut = redis.call, ARGV[2], ARGV[4]
    call('HSET', 'bodies', number, ARGV[3])
    local followers = call('SMEMBERS', 'followers:' .. ARGV[1])
    for i = 1, #followers do
        local timeline = 'timeline:' .. followers[i]
        call('ZADD', timeline, number, number)
        call('ZREMRANGEBYRANK', timeline, '0', cut)
    end";

/// The last rank that a trim removes.
const CUT: isize = -1 - LENGTH as isize;

fn add(key: String, numbers: &[usize]) -> String {
    format!(
        "ZADD {key}{}",
        numbers.iter().rev().map(|number| format!(" {number} {number}")).collect::<String>()
    )
}

fn store(number: usize, activity: &Activity) -> String {
    format!("HSET bodies {number} {}", activity.body())
}

pub fn bodies(social: &Social) -> impl Iterator<Item = String> {
    social.activities.iter().enumerate().map(|(number, activity)| store(number, activity))
}

pub fn logs(social: &Social) -> impl Iterator<Item = String> {
    social.logs.iter().enumerate().map(|(user, log)| add(format!("log:{user}"), log))
}

pub fn following(social: &Social) -> impl Iterator<Item = String> {
    social.connections().map(|(from, to)| format!("SADD following:{from} {to}"))
}

pub fn followers(social: &Social) -> impl Iterator<Item = String> {
    social.connections().map(|(from, to)| format!("SADD followers:{to} {from}"))
}

pub fn precomputed(social: &Social) -> impl Iterator<Item = String> {
    (0..social.users()).map(|user| add(format!("timeline:{user}"), &social.timeline(user)))
}

pub fn pull(script: &str, viewer: usize) -> String {
    format!("EVALSHA {script} 0 {viewer} {PAGE}")
}

pub fn range(viewer: usize) -> String {
    format!("ZREVRANGE timeline:{viewer} 0 {}", PAGE - 1)
}

/// The command that a client sends once it has the reply to [`range`].
pub fn fetch(range: serde_json::Value) -> String {
    format!("HMGET bodies {}", serde_json::from_value::<Vec<String>>(range).unwrap().join(" "))
}

pub fn push_by_script(script: &str, number: usize, activity: &Activity) -> Vec<String> {
    vec![format!("EVALSHA {script} 0 {} {number} {} {CUT}", activity.subject, activity.body())]
}

pub fn push_by_pipeline(followers: &[usize], number: usize, activity: &Activity) -> Vec<String> {
    let mut commands = vec![store(number, activity), format!("SMEMBERS followers:{}", activity.subject)];
    for follower in followers {
        commands.push(add(format!("timeline:{follower}"), &[number]));
        commands.push(format!("ZREMRANGEBYRANK timeline:{follower} 0 {CUT}"));
    }
    commands
}
