//! The memory of a shopper with 50 events and 100 impressions, against three lists and a hash.

use super::market::{Browsing, DAY, definition, ids, unix_millis};
use crate::data::{self, ITEMS};
use crate::figures::relate;
use crate::social::fill;
use crate::support::Server;
use std::collections::BTreeMap;

const SHOPPERS: usize = 10_000;
const EXPIRY: usize = 90 * 86_400;

/// What one shopper has done: 40 views, 7 items in the basket and 3 purchases in five visits, and ten pages of ten
/// items.
struct Past {
    key: String,
    /// Each event's name, item and time, oldest first.
    events: Vec<(&'static str, String, i64)>,
    /// Each page's items and time.
    pages: Vec<(Vec<String>, i64)>,
}

impl Past {
    fn new(number: usize, id_prefix: &str, browsing: &mut Browsing) -> Self {
        let mut items: Vec<_> = browsing
            .0
            .choose_multiple(0..ITEMS / 100, 140)
            .into_iter()
            .map(|item| data::item(100 * item + number % 100))
            .collect();
        browsing.0.shuffle(&mut items);
        let items: Vec<_> = items.iter().map(|item| format!("{id_prefix}{item}")).collect();
        let (viewed, shown) = items.split_at(40);
        let names = [("view", viewed), ("basket", &viewed[..7]), ("purchase", &viewed[..3])];
        let (mut events, mut time) = (Vec::new(), unix_millis() - 20 * DAY);
        for (step, (name, item)) in
            names.iter().flat_map(|(name, items)| items.iter().map(move |item| (*name, item))).enumerate()
        {
            time += if step % 10 == 0 { 3 * DAY } else { browsing.0.i64(5_000..120_000) };
            events.push((name, item.clone(), time));
        }
        let pages =
            shown.chunks(10).zip(1..).map(|(page, step)| (page.to_vec(), time + 40_000 * step)).collect();
        Self { key: format!("shopper:{}", 1_000_000 + number), events, pages }
    }

    fn tracked(&self) -> Vec<String> {
        let key = &self.key;
        let events = self
            .events
            .iter()
            .map(|(name, item, time)| format!("RECO.TRACK shop {key} {name} 1 {item} AT {time}"));
        events
            .chain(
                self.pages
                    .iter()
                    .map(|(page, _)| format!("RECO.TRACK shop {key} shown 10 {} PAGE top", page.join(" "))),
            )
            .collect()
    }

    /// The commands that keep the same in a list for each event and a hash. With times, which a visit, a rest and an
    /// event sent again all need, an event is two elements and an impression's count is packed with its time into one
    /// integer.
    fn in_plain_keys(&self, has_times: bool) -> Vec<String> {
        let mut values = BTreeMap::<_, String>::new();
        for (name, item, time) in &self.events {
            *values.entry(("LPUSH", *name)).or_default() +=
                &if has_times { format!(" {time} {item}") } else { format!(" {item}") };
        }
        for (page, time) in &self.pages {
            let count = if has_times { time / 1000 * 10 + 1 } else { 1 };
            *values.entry(("HSET", "shown")).or_default() +=
                &page.iter().map(|item| format!(" {item} {count}")).collect::<String>();
        }
        let key = &self.key;
        let write = |((command, name), values)| {
            [format!("{command} {key}:{name}{values}"), format!("EXPIRE {key}:{name} {EXPIRY}")]
        };
        values.into_iter().flat_map(write).collect()
    }
}

fn compare_with(ids_are: &str, id_prefix: &str) {
    let mut browsing = Browsing(fastrand::Rng::with_seed(6));
    let pasts: Vec<_> = (0..SHOPPERS).map(|number| Past::new(number, id_prefix, &mut browsing)).collect();
    let server = Server::start();
    let (mut client, mut definition) = (server.client(), definition());
    // The live index and the board would be counted with the shoppers.
    definition.as_object_mut().unwrap().retain(|name, _| !["learn", "count"].contains(&name.as_str()));
    client.run(&("RECO.SHOP.SET shop", definition.to_string()));
    let ours = fill(&server, pasts.iter().flat_map(Past::tracked)) / SHOPPERS as f64;
    let info = client.run(&format!("RECO.INFO {} JSON", pasts[0].key));
    let info: serde_json::Value = serde_json::from_str(info.as_str().unwrap()).unwrap();
    assert_eq!(info["impressions"], 100);

    for (has_times, what) in
        [(true, "lists and a hash with their times"), (false, "lists and a hash of bare ids and counts")]
    {
        let server = Server::start();
        let theirs =
            fill(&server, pasts.iter().flat_map(|past| past.in_plain_keys(has_times))) / SHOPPERS as f64;
        let viewed = ids(&server.client().run(&format!("LRANGE {}:view 0 -1", pasts[0].key)));
        assert_eq!(
            viewed.into_iter().step_by(1 + usize::from(has_times)).collect::<Vec<_>>(),
            ids(&info["history"]["view"])
        );
        relate(&format!("a shopper's memory, {ids_are}, over {what}"), ours, theirs, "B");
    }
}

pub fn of_a_shopper() {
    compare_with("with ids of six digits", "");
    compare_with("with ids like `SKU-123456`", "SKU-");
}
