//! What `RECO.INFO` says of a network.

use super::storage::Settings;
use reco_base::reply::{Field, Reply, Writer, Written};
use serde::{Deserialize, Serialize};

/// How much a network has in memory. That includes what has been removed and is still to be freed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Counts {
    pub entities: usize,
    pub connections: usize,
    pub activities: usize,
    pub verbs: usize,
    /// The number of stored newsfeeds.
    pub cached_feeds: usize,
    /// The memory of the stored newsfeeds.
    pub cache_bytes: usize,
}

/// A network's settings and sizes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Info {
    pub settings: Settings,
    pub counts: Counts,
    /// An estimate of the memory.
    pub bytes: usize,
    /// True while the memory of something that was removed is being freed.
    pub is_reclaiming: bool,
}

impl Info {
    /// Writes the reply, with `kind` as the key's type and with `more` fields at its end.
    pub fn write_as(&self, kind: &str, more: &[Field], out: &mut dyn Writer) {
        let Self { settings, counts, .. } = self;
        let seconds = |millis: i64| millis as f64 / 1000.0;
        let boosts = Written(|out| {
            out.map(settings.boosts.len());
            for (flag, &boost) in &settings.boosts {
                out.key(flag);
                out.double(boost);
            }
        });
        let usual: &[Field] = &[
            ("type", &kind),
            ("bytes", &self.bytes),
            ("entities", &counts.entities),
            ("connections", &counts.connections),
            ("activities", &counts.activities),
            ("verbs", &counts.verbs),
            ("keep", &settings.keep),
            ("length", &settings.length),
            ("maxage", &seconds(settings.max_age_millis)),
            ("halflife", &seconds(settings.half_life_millis)),
            ("period", &seconds(settings.period_millis)),
            ("cache", &seconds(settings.cache_millis)),
            ("boosts", &boosts),
            ("cached_feeds", &counts.cached_feeds),
            ("cache_bytes", &counts.cache_bytes),
            ("reserve", &settings.reserve()),
            ("reclaiming", &self.is_reclaiming),
        ];
        out.fields(&[usual, more].concat());
    }
}

impl Reply for Info {
    fn write(&self, out: &mut dyn Writer) {
        self.write_as("feed", &[], out);
    }
}
