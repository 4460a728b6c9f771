//! Offers a gateway the best activities from those of this part's logs that a read covers.
//!
//! A part has each connection that ends at one of its entities. So it knows whom the viewer follows here, and the
//! request need not say.

use super::occasion::Occasion;
use super::state::Part;
use crate::feed::reading::{Collector, FeedKind, PRICE_IN_A_LOG, PreparedFilter, Scope, Visitor};
use crate::feed::removal::{Contents, EntityView, Window, find_involving, read_log};
use crate::feed::steps::{Candidate, Candidates, CandidatesRequest, Place, ViewerLinks};
use crate::list::Filters;
use crate::work::Work;
use reco_base::error::Result;
use reco_base::time::{END_OF_TIME, MOST_MILLIS_AHEAD};
use serde_bytes::Bytes;

/// The most candidates in one reply.
const MOST_CANDIDATES: usize = 50_000;
/// The replies of all the parts take no more candidates once their names and data have this many bytes together.
const MOST_BYTES: usize = 16 << 20;
/// If the entities that a read asks about have no more activities here than this, those are tested one by one, and the
/// logs are not merged.
const MOST_TESTED: usize = 4096;

/// An activity that a reply may offer: its number and its priority.
type Offer = (u32, i64);

pub fn candidates<'a>(
    part: &'a Part,
    request: &CandidatesRequest,
    occasion: &Occasion,
) -> Result<Candidates<'a>> {
    let contents = part.contents();
    let viewer = contents.find_entity(request.viewer);
    // No post is dated more than a minute after its arrival, but for those that were copied from another network. The
    // second minute is a margin for clocks that differ.
    let arrived_until = (request.filter.after / 1000) as i64 + 2 * MOST_MILLIS_AHEAD;
    let mut reply = Candidates {
        rules_hash: part.rules_hash,
        last_post: request.last_post.unwrap_or(contents.last_post()),
        marked_until: arrived_until.max(contents.horizon().dropped_until.unwrap_or(0)),
        viewer: None,
        verbs: Vec::new(),
        found: Vec::new(),
        rest: None,
    };
    if request.from.is_none() && contents.share().has(request.viewer) {
        reply.viewer = Some(links_of(contents, viewer, occasion.work));
    }
    let Some(viewer) = viewer else { return Ok(reply) };

    let oldest =
        request.filter.since.clamp(0, END_OF_TIME).max(contents.config().settings.oldest(occasion.now()));
    let window = Window { oldest, after: request.filter.after, last_post: reply.last_post };
    let unlimited = Work::unlimited();
    let work = if request.is_limited { occasion.work } else { &unlimited };
    let no_names = Filters::new(work);
    let verbs = PreparedFilter::new(contents, &request.filter, &no_names).verbs;
    match request.kind {
        FeedKind::Newsfeed => {
            let scope = Scope { contents, viewer, window, verbs: &verbs, work };
            fill(&mut reply, contents, request, merged(scope, request.involving.as_deref()), |_| false);
        }
        FeedKind::Log { visitor: name } => {
            let visitor = Visitor::new(contents, name);
            let is_remote = name.is_some_and(|name| !contents.share().has(name));
            let paid = read_log(contents, viewer, window).take_while(|_| work.allows(PRICE_IN_A_LOG));
            let shown = paid.filter(|&(number, activity)| {
                verbs.contains(activity.verb) && (is_remote || visitor.may_see(number))
            });
            let offers = shown.map(|(number, activity)| (number, activity.time));
            fill(&mut reply, contents, request, offers, |number| !visitor.may_see(number));
        }
    }
    work.require_not_cut_short()?;
    Ok(reply)
}

fn links_of<'a>(contents: &'a Contents, viewer: Option<u32>, work: &Work) -> ViewerLinks<'a> {
    let viewer = viewer.map(|viewer| EntityView::of(contents, viewer));
    let mut followed = Vec::new();
    if let Some(viewer) = viewer {
        viewer.for_each_followed(|edge| {
            contents.prefetch_entity_address(edge.entity);
            followed.push(edge.entity);
        });
    }
    ViewerLinks {
        following: followed.into_iter().map(|entity| Bytes::new(contents.name(entity))).collect(),
        may_own_something: viewer.is_some_and(EntityView::may_own_something),
        most_steps: work.most_steps(),
    }
}

/// The activities that reach the viewer, in falling order of priority. With `involving`, only those whose subject or
/// object is one of these entities.
fn merged(scope: Scope<'_>, involving: Option<&[&[u8]]>) -> impl Iterator<Item = Offer> {
    let contents = scope.contents;
    let involving = involving.map(|names| {
        let mut entities: Vec<_> = names.iter().filter_map(|name| contents.find_entity(name)).collect();
        entities.sort_unstable();
        entities
    });
    let collector =
        match involving.as_ref().and_then(|entities| find_involving(contents, entities, MOST_TESTED)) {
            Some(numbers) => Collector::of_activities(scope, &numbers),
            None => Collector::new(scope),
        };
    let is_wanted = move |&(number, _): &Offer| {
        let Some(entities) = &involving else { return true };
        let activity = contents.activity(number);
        entities.binary_search(&activity.subject).is_ok() || entities.binary_search(&activity.object).is_ok()
    };
    collector.map(|collected| (collected.activity, collected.priority)).filter(is_wanted)
}

/// Puts the wanted offers into the reply, with the place of the first that is left out.
fn fill<'a>(
    reply: &mut Candidates<'a>,
    contents: &'a Contents,
    request: &CandidatesRequest,
    offers: impl Iterator<Item = Offer>,
    needs_visitor: impl Fn(u32) -> bool,
) {
    let placed = offers
        .map(|(number, priority)| (number, Place { priority, stamp: contents.activity(number).sequence }));
    let unsent = placed.skip_while(|&(_, place)| request.from.is_some_and(|from| place > from));
    let wanted = request.wanted.min(MOST_CANDIDATES);
    // The names are fetched into the processor's cache while the merge goes on.
    let mut taken = Vec::with_capacity(wanted.min(64) + 1);
    for (number, place) in unsent.take(wanted + 1) {
        let activity = contents.activity(number);
        contents.prefetch_entity_address(activity.subject);
        contents.prefetch_entity_address(activity.object);
        taken.push((number, place));
    }
    for &(number, _) in &taken {
        let activity = contents.activity(number);
        contents.prefetch_name(activity.subject);
        contents.prefetch_name(activity.object);
    }
    reply.found.reserve(taken.len());
    let (mut verbs, mut bytes) = (Vec::new(), 0);
    for (number, place) in taken {
        if reply.found.len() == wanted || bytes >= MOST_BYTES / contents.share().parts.max(4) {
            reply.rest = Some(place);
            break;
        }
        let activity = contents.activity(number);
        let verb = verbs.iter().position(|&known| known == activity.verb).unwrap_or_else(|| {
            verbs.push(activity.verb);
            reply.verbs.push(&contents.config().verbs[activity.verb].name);
            verbs.len() - 1
        });
        let (subject, object) = (contents.name(activity.subject), contents.name(activity.object));
        let data = if request.with_data { activity.extras.data() } else { None };
        bytes += subject.len() + object.len() + data.map_or(0, <[u8]>::len);
        let (time, is_private) = (activity.time, activity.is_private);
        reply.found.push(Candidate {
            place,
            time,
            subject,
            verb,
            object,
            is_private,
            needs_visitor: needs_visitor(number),
            data,
        });
    }
}
