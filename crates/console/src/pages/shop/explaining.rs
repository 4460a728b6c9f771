//! Shows a page of items with the sources and the factor behind each, and the answer of `WHY`.

use crate::html::words::{count, score};
use crate::html::{Cards, Tone, badge, labelled_score, notice};
use crate::link::{Link, path};
use anyhow::Result;
use maud::{Markup, html};
use reco_client::browse::{Browser, Explained, PageRequest, Preview, Reason, Verdict, Visitor, Why};
use reco_client::datasets::{Dataset, DatasetKind};

/// How many of an item's reasons are in sight, and how many there are when they are unfolded.
const OPEN_REASONS: usize = 2;
const MOST_REASONS: usize = 20;

/// The answers for one recipe.
pub struct Side {
    preview: Result<Preview>,
    why: Option<Result<Why>>,
}

/// The reasons that count most, with the strongest first.
fn strongest(reasons: &[Reason]) -> Vec<&Reason> {
    let mut reasons: Vec<_> = reasons.iter().collect();
    let strength = |reason: &Reason| reason.score.unwrap_or(f64::INFINITY);
    reasons.sort_by(|one, other| strength(other).total_cmp(&strength(one)));
    reasons.truncate(MOST_REASONS);
    reasons
}

impl Side {
    /// Asks for the page and, with an id in `why`, for what became of that item.
    pub fn ask(browser: &mut Browser, visitor: &Visitor, request: &PageRequest, why: Option<&str>) -> Self {
        let preview = browser.preview(visitor, request);
        let why = why.filter(|_| preview.is_ok()).map(|id| browser.why(visitor, request, id));
        Self { preview, why }
    }

    pub fn arm(&self) -> Option<&str> {
        self.preview.as_ref().ok()?.arm.as_deref()
    }

    fn items(&self) -> &[Explained] {
        self.preview.as_ref().map_or(&[], |preview| &preview.items)
    }

    /// All the ids that are shown by their names.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let asked = self.why.iter().flatten().map(|why| (&why.id, &why.from));
        let all = self.items().iter().map(|item| (&item.id, &item.from)).chain(asked);
        all.flat_map(|(id, from)| {
            strongest(from).into_iter().filter_map(|reason| reason.seed.as_deref()).chain([id.as_str()])
        })
    }
}

/// What is needed to turn ids and keys into names and links.
pub struct Explainer<'a> {
    pub cards: &'a Cards,
    pub browser: &'a Browser,
    pub boards: &'a [Dataset],
    pub here: &'a Link,
    /// The indexes that block the item of `WHY`.
    pub blocking: &'a [String],
}

impl Explainer<'_> {
    /// Shows a side. With `stored`, it marks how each item's place differs from that page.
    pub fn side(&self, side: &Side, stored: Option<&Side>) -> Markup {
        let preview = match &side.preview {
            Ok(preview) => preview,
            Err(error) => return notice::error(&format!("{error:#}")),
        };
        html! {
            @match &side.why {
                Some(Ok(why)) => (self.answer(why)),
                Some(Err(error)) => (notice::error(&format!("{error:#}"))),
                None => {}
            }
            @if preview.cut_short != 0 {
                (notice::warning(
                    "The search for more items was given up early, to spare the server. \
                     A shopper's own call searches for longer, and may get more.",
                ))
            } @else if preview.items.is_empty() {
                (notice::empty(
                    "This page is empty.",
                    "Ask above why an item that you would expect is not on it. \
                     An ELSE source in the recipe fills a page that the others leave short.",
                    None,
                ))
            }
            ol .cards.explained {
                @for (place, item) in preview.items.iter().enumerate() {
                    (self.cards.card(&item.id, Some(place), self.grounds(item, place, stored)))
                }
            }
            @if preview.is_only_the_start {
                p .note { "These are the first " (preview.items.len()) ". The recipe asks for more." }
            }
        }
    }

    fn grounds(&self, item: &Explained, place: usize, stored: Option<&Side>) -> Markup {
        let stored = stored.filter(|stored| stored.preview.is_ok());
        let stored_place = stored.map(|stored| stored.items().iter().position(|own| own.id == item.id));
        html! {
            p .figures {
                @if let Some(value) = item.score { (labelled_score(value)) }
                @if let Some(factor) = item.factor { (badge(Tone::Busy, &format!("factor {}", score(factor)))) }
                @if item.pinned != 0 { (badge(Tone::Busy, "pinned")) }
                @match stored_place {
                    Some(None) => (badge(Tone::Good, "new")),
                    Some(Some(before)) if before != place => (badge(Tone::Plain, &format!("was {}", before + 1))),
                    _ => {}
                }
            }
            (self.reasons(&item.id, &item.from))
        }
    }

    fn reason(&self, id: &str, Reason { source, seed, score: value }: &Reason) -> Markup {
        let is_source = |board: &&Dataset| board.parts.iter().any(|part| part.key == *source);
        let dataset = self.browser.listed(source).or_else(|| self.boards.iter().find(is_source));
        let link = dataset.map(|dataset| match (dataset.kind(), seed) {
            // The source's own key picks the shopper's copy.
            (DatasetKind::Board, _) => Link::to_key(path::BOARD, source).with("member", id),
            (kind, Some(seed)) if kind.is_index() => Link::to_key(path::INDEX, source).with("row", seed),
            _ => Link::to_dataset(dataset),
        });
        html! {
            li {
                @match link { Some(link) => a .key href=(link) { (source) }, None => span .key { (source) } }
                @if let Some(seed) = seed {
                    span {
                        " via "
                        @if dataset.is_some_and(Dataset::is_for_users) { (seed) } @else { (self.cards.mention(seed)) }
                    }
                }
                span { (score(value.unwrap_or(f64::INFINITY))) }
            }
        }
    }

    fn reasons(&self, id: &str, all: &[Reason]) -> Markup {
        let shown = strongest(all);
        let (open, folded) = shown.split_at(shown.len().min(OPEN_REASONS));
        html! {
            @if !open.is_empty() { ul .reasons { @for reason in open { (self.reason(id, reason)) } } }
            @if !folded.is_empty() {
                details {
                    summary { (count(all.len() - open.len())) " more" }
                    ul .reasons { @for reason in folded { (self.reason(id, reason)) } }
                    @if all.len() > shown.len() { p .note { "and " (count(all.len() - shown.len())) " weaker" } }
                }
            }
        }
    }

    fn answer(&self, why: &Why) -> Markup {
        let place = why.place.map(|place| count(place + 1));
        let (word, sentence) = match (why.verdict, place) {
            (Verdict::Listed, place) => {
                ("listed", format!("is on the page, in place {}.", place.unwrap_or_default()))
            }
            (Verdict::Seed, _) => (
                "seed",
                "is one of the items that the page starts from, and those are not recommended.".into(),
            ),
            (Verdict::Excluded, _) => ("excluded", "is on a list of items to leave out.".into()),
            (Verdict::Filtered, _) => ("filtered", "fails a filter.".into()),
            (Verdict::Resting, _) => {
                ("resting", "has been shown to this shopper too often, and rests.".into())
            }
            (Verdict::Absent, _) => {
                ("absent", "is in none of the sources, as far as the recipe reads them.".into())
            }
            (Verdict::Capped, _) => ("capped", "would be one too many of its group.".into()),
            (Verdict::Outranked, Some(place)) => {
                ("outranked", format!("comes in place {place}, which is not on the page."))
            }
            (Verdict::Outranked, None) => {
                ("outranked", "comes too far down to find its place quickly.".into())
            }
        };
        html! {
            div .why.panel role="status" {
                p {
                    (badge(if why.verdict == Verdict::Listed { Tone::Good } else { Tone::Warning }, word)) " "
                    (self.cards.mention(&why.id)) " " (sentence)
                    @if let Some(value) = why.score { " Its score is " (score(value)) "." }
                    " " a .note href=(self.here.without(&["why"])) { "Close" }
                }
                @if let Some(rule) = &why.rule { p { "The rule: " code { (rule) } } }
                (notice::blocked_in(self.blocking))
                (self.reasons(&why.id, &why.from))
            }
        }
    }
}
