//! Answers the `WHY` of `RECO.PAGE`: whether an item is on the page and, if not, what keeps it off.

use crate::commands::recommend::{OpenQuery, describe_reason};
use crate::keys::add_filter_word;
use reco_base::error::Result;
use reco_base::json::json_if;
use reco_base::reply::{Bytes, Written};
use reco_core::list::Filters;
use reco_core::query::{AttributeOptions, Grouping};
use reco_core::recommend::{Fate, Reason, Recommendation};
use reco_core::shop::{Filled, Recipe};
use reco_server::{Call, OwnedText};

/// The question of one item on one page.
pub struct Inquiry<'a> {
    pub call: &'a Call<'a>,
    pub open: &'a OpenQuery<'a, Filled<'a, OwnedText>>,
    pub recipe: &'a Recipe,
    pub id: &'a [u8],
}

/// The answer to an [`Inquiry`].
#[derive(Default)]
struct Finding {
    verdict: &'static str,
    /// The rule that keeps the item off the page, in the words of the definition or the call.
    rule: Option<String>,
    /// The item's place, from 0, if the page were long enough.
    place: Option<usize>,
    score: Option<f64>,
    from: Vec<Reason>,
}

impl Finding {
    fn of(verdict: &'static str, item: Recommendation) -> Self {
        Self { verdict, score: item.score, from: item.from, ..Self::default() }
    }
}

fn text_of(word: impl AsRef<[u8]>) -> String {
    String::from_utf8_lossy(word.as_ref()).into()
}

impl Inquiry<'_> {
    /// Replies with the answer. `arm` is the arm whose recipe is used, if the page has an experiment.
    pub fn reply(&self, arm: Option<&str>) -> Result<()> {
        let OpenQuery { query, blend, .. } = self.open;
        let Finding { verdict, rule, place, score, from } = self.find()?;
        let from: Vec<_> = from.into_iter().map(|reason| describe_reason(reason, query, blend)).collect();
        let answer = Written(|out| {
            out.fields(&[
                ("id", &Bytes(self.id)),
                ("verdict", &verdict),
                ("rule", &rule),
                ("place", &place),
                ("score", &score),
                ("from", &from),
                ("arm", &arm),
            ]);
        });
        self.call.reply(json_if(query.as_json, answer))
    }

    fn find(&self) -> Result<Finding> {
        let blend = &self.open.blend;
        let mut page = blend.run()?.items;
        if let Some(at) = page.iter().position(|item| item.id[..] == *self.id) {
            let item = page.swap_remove(at);
            let rule = if item.score.is_none() { Some("PIN".into()) } else { self.rest() };
            return Ok(Finding { place: Some(blend.offset + at), rule, ..Finding::of("listed", item) });
        }

        let entries = blend.entries_for(self.id)?;
        let is_offered = entries.is_some() || blend.pins.iter().any(|pin| pin.id == self.id);
        let unplaced = |verdict, rule| Finding {
            verdict,
            rule,
            from: entries.unwrap_or_default(),
            ..Finding::default()
        };
        if blend.drops_as_a_seed(self.id) {
            return Ok(unplaced("seed", None));
        }
        if let Some(rule) = self.exclusion()? {
            return Ok(unplaced("excluded", Some(rule)));
        }
        // No filter passes an id that the catalogue lacks. If no source has it either, it is simply absent.
        let is_an_item = is_offered || self.open.attributes_key.is_some_and(|key| key.has(self.id));
        if is_an_item && let Some(rule) = self.failed_filter()? {
            return Ok(unplaced("filtered", Some(rule)));
        }
        if let Some(rule) = self.rest() {
            return Ok(unplaced("resting", Some(rule)));
        }
        if !is_offered {
            return Ok(unplaced("absent", None));
        }
        Ok(match blend.fate_of(self.id)? {
            Some((item, Fate::Place(place))) => {
                Finding { place: Some(place), ..Finding::of("outranked", item) }
            }
            Some((item, Fate::Cap(cap))) => {
                Finding { rule: Some(self.cap(cap)), ..Finding::of("capped", item) }
            }
            None => unplaced("outranked", None),
        })
    }

    fn no_filters(&self) -> Filters<'_> {
        Filters::new(self.open.blend.filters.work())
    }

    fn rest(&self) -> Option<String> {
        let is_resting = self.open.blend.resting.is_some_and(|ids| ids.iter().any(|id| id == self.id));
        is_resting.then(|| "max_shown".into())
    }

    /// The first list of ids that rules the item out: an entry of `never`, or an option of the recipe or the call.
    fn exclusion(&self) -> Result<Option<String>> {
        let options = &self.open.query.filters;
        for (at, (word, inside)) in options.keys().iter().enumerate() {
            let mut filter = self.no_filters();
            add_filter_word(&mut filter, self.call, word, *inside)?;
            if filter.passes(self.id)? {
                continue;
            }
            return Ok(Some(match self.recipe.never_at(at) {
                Some(never) => format!("{}: {}", never.place, never.text),
                None => format!("{} {}", if *inside { "IN" } else { "NOTIN" }, text_of(word)),
            }));
        }
        Ok(options.option_against(self.id).map(String::from))
    }

    /// The first of the shop's, the page's and the recipe's filters that the item fails.
    fn failed_filter(&self) -> Result<Option<String>> {
        for setting in &self.recipe.filters {
            let options = AttributeOptions {
                filter: Some(Filled::Text(setting.text.as_bytes())),
                parameters: self.open.query.attributes.parameters.clone(),
                ..AttributeOptions::default()
            };
            let mut filter = self.no_filters();
            self.open.attributes.add_filter(&options, &mut filter)?;
            if !filter.passes(self.id)? {
                return Ok(Some(format!("{}: {}", setting.place, setting.text)));
            }
        }
        Ok(None)
    }

    fn cap(&self, position: usize) -> String {
        match &self.open.query.caps[position] {
            (Grouping::Hash(key), most) => format!("PERGROUP {} {most}", text_of(key)),
            (Grouping::Field(name), most) => format!("PERFIELD {} {most}", text_of(name)),
        }
    }
}
