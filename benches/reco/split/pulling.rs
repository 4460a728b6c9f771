//! A cluster client that makes a page from built-in types: a set of connections for each user, a sorted set for each
//! log, and a string for each activity. It sends each round to all the nodes before it reads a reply.

use crate::measure::Wire;
use crate::social::{PAGE, Social, pour};
use crate::support::Cluster;
use crate::timelines;
use reco_base::slot::{SLOTS, slot_of};
use std::io::Write;

fn node_of(key: &[u8], nodes: usize) -> usize {
    let slot = usize::from(slot_of(key));
    (0..nodes).rfind(|node| usize::from(SLOTS) * node / nodes <= slot).unwrap()
}

/// Stores the network on the cluster's nodes.
pub fn store(cluster: &Cluster, social: &Social) {
    for (index, node) in cluster.nodes.iter().enumerate() {
        let bodies = social
            .activities
            .iter()
            .enumerate()
            .map(|(number, it)| format!("SET body:{number} {}", it.body()));
        let commands = timelines::logs(social).chain(timelines::following(social)).chain(bodies);
        let is_here = |command: &String| {
            node_of(command.split(' ').nth(1).unwrap().as_bytes(), cluster.nodes.len()) == index
        };
        pour(node.port, commands.filter(is_here));
    }
}

pub struct Puller {
    wires: Vec<Wire>,
}

fn number(digits: &[u8]) -> usize {
    digits.iter().fold(0, |number, digit| 10 * number + usize::from(digit - b'0'))
}

impl Puller {
    pub fn new(cluster: &Cluster) -> Self {
        Self { wires: cluster.nodes.iter().map(Wire::to).collect() }
    }

    /// Runs `command` on the key `prefix` and each id, and shows each string of a reply to `visit` with its id's place.
    fn round(
        &mut self,
        command: &str,
        prefix: &str,
        ids: &[usize],
        more: &[usize],
        mut visit: impl FnMut(usize, &[u8]),
    ) {
        let head = format!("*{}\r\n${}\r\n{command}\r\n", 2 + more.len(), command.len());
        let tail: String =
            more.iter().map(|word| format!("${}\r\n{word}\r\n", word.to_string().len())).collect();
        let mut groups = vec![(Vec::new(), Vec::new()); self.wires.len()];
        let mut key = Vec::new();
        for (place, id) in ids.iter().enumerate() {
            key.clear();
            write!(key, "{prefix}{id}").unwrap();
            let (request, places) = &mut groups[node_of(&key, self.wires.len())];
            write!(request, "{head}${}\r\n", key.len()).unwrap();
            [&key[..], b"\r\n", tail.as_bytes()].iter().for_each(|piece| request.extend_from_slice(piece));
            places.push(place);
        }
        self.wires.iter_mut().zip(&groups).for_each(|(wire, (request, _))| wire.send(request));
        for (wire, (_, places)) in self.wires.iter_mut().zip(&groups) {
            places.iter().for_each(|&place| wire.strings(|string| visit(place, string)));
        }
    }

    /// The bodies of a first page. It reads the best `depth` of each log, and then the rest of a page from those logs
    /// that could have more for it.
    pub fn page(&mut self, viewer: usize, depth: usize) -> Vec<Vec<u8>> {
        let mut owners = vec![viewer];
        self.round("SMEMBERS", "following:", &[viewer], &[], |_, owner| owners.push(number(owner)));
        let (mut best, mut last) = (Vec::new(), vec![0; owners.len()]);
        self.round("ZREVRANGE", "log:", &owners, &[0, depth - 1], |place, member| {
            last[place] = number(member);
            best.push(last[place]);
        });
        let floor = *best.select_nth_unstable_by(PAGE - 1, |a, b| b.cmp(a)).1;
        best.truncate(PAGE);
        let deeper: Vec<_> =
            owners.iter().zip(last).filter(|&(_, last)| last > floor).map(|(&owner, _)| owner).collect();
        self.round("ZREVRANGE", "log:", &deeper, &[depth, PAGE - 1], |_, member| best.push(number(member)));
        best.sort_unstable_by(|a, b| b.cmp(a));
        let mut bodies = vec![Vec::new(); PAGE];
        self.round("GET", "body:", &best[..PAGE], &[], |place, body| bodies[place] = body.to_vec());
        bodies
    }
}
