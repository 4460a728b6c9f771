//! Measures a shop's page, or each arm of its experiment.
//!
//! The shoppers are kept here, and each call passes the history in with `HISTORY`. So nothing on the servers changes.

use super::recipe::ids_of;
use super::scores::{Scores, Tally, of_most_popular};
use crate::caller::{Activity, require_not_cancelled};
use crate::client::Client;
use crate::datasets::shop::ShopKey;
use crate::events::file::{EventsFile, EventsSummary};
use crate::events::replay::STEPS_A_BATCH;
use crate::events::shop_history::ShopHistory;
use crate::servers::{Batch, Primaries};
use anyhow::{Context, Result, ensure};
use reco_core::recommend::MOST_SEEDS;
use reco_core::shop::{PageDefinition, Shopper, Track};
use reco_ingest::events::Event;
use redis::Cmd;

/// The page to measure, and the history to measure it by.
#[derive(Clone, Debug)]
pub struct PageEvalOptions {
    pub events: EventsFile,
    pub shop: String,
    pub page: String,
    /// The kinds of event in the file that the shop calls otherwise, each with the shop's name for it.
    pub kinds: Vec<(String, String)>,
    /// The length of a page, if not the recipe's.
    pub count: Option<usize>,
    /// The values of parameters. Any other that a recipe takes as an id, such as `$user`, stands for the session's id.
    pub parameters: Vec<(String, String)>,
}

impl PageEvalOptions {
    fn gives(&self, parameter: &str) -> bool {
        self.parameters.iter().any(|(name, _)| name == parameter)
    }
}

/// An evaluation of a page whose history has been read, and that is ready to run.
pub struct PageEvaluation<'a> {
    client: &'a Client<'a>,
    options: &'a PageEvalOptions,
    primaries: Primaries,
    shop: ShopKey,
    events: ShopHistory,
}

/// The result of evaluating a page.
#[derive(Debug)]
pub struct PageEvaluated {
    /// The measures of each arm, with its name. A page without an experiment has one entry, without a name.
    pub arms: Vec<(Option<String>, Scores)>,
    /// The measures of always showing the history's most viewed items, as a baseline.
    pub popular: Scores,
}

/// What one session has done so far.
#[derive(Clone, Default)]
struct Session {
    shopper: Shopper,
    last_event: Option<Event>,
}

/// Whether an event only goes further with the item of the one before, as a purchase does after its view. No page has
/// led to such an event.
fn is_a_follow_up(event: &Event, last: &Event) -> bool {
    event.item == last.item && event.kind != last.kind
}

impl<'a> PageEvaluation<'a> {
    /// Connects, and reads the definition and the whole file. Of several copies, the first is measured.
    pub fn prepare(client: &'a Client, options: &'a PageEvalOptions) -> Result<Self> {
        let mut primaries = Primaries::find(&client.connection)?;
        let shop = ShopKey::read(&client.scope.part_keys_of(&options.shop)[0], &mut primaries)?;
        let page = shop
            .definition
            .require_page(options.page.as_bytes())
            .map_err(|error| anyhow::anyhow!(error.message))?;
        for name in page.recipes.iter().flat_map(|recipe| recipe.parameters_of_expressions()) {
            ensure!(
                options.gives(name),
                "the page's filter or FACTOR needs ${name}; add --param {name}=VALUE"
            );
        }
        let events = ShopHistory::read(&options.events, &options.kinds, &shop.definition, client.observer)?;
        let mut names = page.recipes.iter().flat_map(|recipe| &recipe.parameters);
        let left_open = names.find(|name| !options.gives(name));
        if let Some(name) = left_open.filter(|_| events.history.has_named_sessions) {
            let column = &events.history.columns[0];
            client.observer.warn(&format!(
                "${name} stands for the column {column}; if it should be a user, see --columns"
            ));
        }
        primaries.hang_up();
        Ok(Self { client, options, primaries, shop, events })
    }

    pub fn summary(&self) -> EventsSummary {
        EventsSummary::of(&self.events.history)
    }

    /// Asks for the page before each event but a follow-up and the first of a session, and returns the measures of
    /// those pages.
    pub fn run(self) -> Result<PageEvaluated> {
        let (history, definition) = (&self.events.history, &self.shop.definition);
        let page = definition.require_page(self.options.page.as_bytes())?;
        let count_of = |arm: usize| self.options.count.unwrap_or(page.recipes[arm].count());
        let mut tallies: Vec<_> = page.recipes.iter().map(|_| Tally::default()).collect();
        let mut sessions = vec![Session::default(); history.sessions.len()];
        let (mut task, mut primaries) =
            (self.client.observer.task(self.options.events.name()), self.primaries.twin());
        let (total, mut predicted) = (history.events.len(), Vec::new());
        for (events, done) in history.events.chunks(STEPS_A_BATCH).zip((0..).step_by(STEPS_A_BATCH)) {
            let stopped = || format!("stopped after about {done} of {total} events");
            require_not_cancelled(self.client.cancellation).with_context(stopped)?;
            task.show(Activity::Predicting, (done * 100 / total) as u64);
            let (mut batch, mut asked) = (Batch::in_resp3(), Vec::new());
            for event in events {
                let (session, item) =
                    (&mut sessions[event.session as usize], &*history.items[event.item as usize]);
                if let Some(last) =
                    session.last_event.replace(*event).filter(|last| !is_a_follow_up(event, last))
                {
                    predicted.push(event.item);
                    for arm in 0..page.recipes.len() {
                        batch.push(
                            self.shop.key.as_bytes(),
                            &self.call(page, arm, event, &session.shopper, last.item),
                        );
                        asked.push((arm, item));
                    }
                }
                let track = Track::new(definition, self.events.name_of(event).as_bytes(), None, false)?;
                session.shopper.record(
                    &track.change([item].into_iter(), |_| true, self.events.time_of(event), 0)?,
                    None,
                );
            }
            for (answer, (arm, item)) in
                primaries.call_batch(&batch).with_context(stopped)?.into_iter().zip(asked)
            {
                tallies[arm].add_page(ids_of(answer.reply.with_context(stopped)?)?, item, count_of(arm));
            }
        }
        drop(task);
        ensure!(!predicted.is_empty(), "no session goes on to a second item, so there is nothing to predict");
        let arms = tallies
            .iter()
            .enumerate()
            .map(|(arm, tally)| (page.arm_name(arm).map(String::from), tally.scores()));
        let arms: Vec<_> = arms.collect();
        if arms.iter().any(|(_, scores)| scores.coverage == 0) {
            self.client
                .observer
                .warn("every page of a recipe was empty; `reco check` on the shop may tell why");
        }
        Ok(PageEvaluated { arms, popular: of_most_popular(history, count_of(0), predicted) })
    }

    /// Makes the call for the page that the session of `event` would have got just before it. `ITEMS` is its last item.
    fn call(
        &self,
        page: &PageDefinition,
        arm: usize,
        event: &Event,
        shopper: &Shopper,
        last_item: u32,
    ) -> Cmd {
        let history = &self.events.history;
        let mut call = self.shop.page_for_nobody(&page.name, page.arm_name(arm));
        call.arg("ITEMS").arg(1).arg(&*history.items[last_item as usize]);
        for name in &self.shop.definition.events {
            let items = shopper.items_of(name.as_bytes(), MOST_SEEDS);
            call.arg("HISTORY").arg(name).arg(items.len()).arg(items.iter().collect::<Vec<_>>());
        }
        for (name, value) in &self.options.parameters {
            call.arg("PARAM").arg(name).arg(value);
        }
        for name in &page.recipes[arm].parameters {
            if !self.options.gives(name) {
                call.arg("PARAM").arg(name).arg(&*history.sessions[event.session as usize]);
            }
        }
        if let Some(count) = self.options.count {
            call.arg("COUNT").arg(count);
        }
        call
    }
}
