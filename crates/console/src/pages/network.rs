//! The page of one network: an entity's profile, newsfeed and log.

use super::listing::{Line, listing};
use crate::html::words::{ago, count, shortened};
use crate::html::{Tone, View, badge, facts, forms, heading, notice};
use crate::link::Link;
use crate::visit::{Missing, Visit};
use anyhow::{Result, bail};
use maud::{Markup, html};
use reco_client::browse::{Activity, Entity, FeedKind, FeedPage, Network, Story};
use reco_client::messages::units::size;

/// How much of an entity's data stands beside its name, and how much of any data is shown by itself.
const SHORT_DATA: usize = 60;
const LONG_DATA: usize = 1000;

pub fn network(visit: &mut Visit) -> Result<View> {
    let networks = visit.browser.networks();
    let network = match (visit.key(), &networks[..]) {
        (None, [only]) => only,
        (None, _) => return Ok(all_networks(visit, &networks)),
        (Some(key), _) => match networks.iter().find(|network| network.name == key) {
            Some(network) => network,
            None => bail!(Missing {
                cause: format!("there is no network {key:?}"),
                advice: "Choose one under Networks."
            }),
        },
    };
    let here = visit.here.with("key", &network.name);
    let measured = visit.browser.network_size(network)?;
    let entity = here.typed("entity").map(|id| visit.browser.entity(network, id)).transpose()?;
    let body = html! {
        (heading("network", &network.name, html! {}))
        (facts([
            ("Entities", Some(count(measured.entities))),
            ("Connections", Some(count(measured.connections))),
            ("Activities", Some(count(measured.activities))),
            ("Parts", measured.parts.map(count)),
            ("Memory", Some(size(measured.bytes))),
        ]))
        (forms::form(&here.only(&["key"]), forms::text("Entity", "entity", &here, "user:42"), "Show"))
        @match &entity {
            Some(entity) => div .profile { (profile(entity, &here)) (feed(visit, network, entity, &here)) },
            None => (notice::empty(
                "Choose an entity.",
                "Give the name of a user, a shop or a listing, as your application posts it.",
                None,
            )),
        }
    };
    Ok(View { title: entity.map_or(network.name.clone(), |entity| entity.id), body })
}

fn all_networks(visit: &mut Visit, networks: &[Network]) -> View {
    let lines = networks.iter().map(|network| Line::of_network(network, &mut visit.browser)).collect();
    let none = notice::empty(
        "There is no feed network yet.",
        "The first follow or post makes one.",
        Some("redis-cli RECO.FEED.POST net user:1 liked listing:7"),
    );
    View {
        title: "Networks".into(),
        body: html! { (heading("", "Networks", html! {})) (listing(lines, none)) },
    }
}

/// An entity's name as a link to its profile, with the start of its data.
fn mention(id: &str, data: Option<&String>, here: &Link) -> Markup {
    html! {
        a .key href=(here.only(&["key"]).with("entity", id)) { (id) }
        @if let Some(data) = data { " " span .note { (shortened(data, SHORT_DATA)) } }
    }
}

fn profile(entity: &Entity, here: &Link) -> Markup {
    let connections = |title: &str, total: u64, first: &[String]| {
        html! {
            h3 { (title) " " span .note { (count(total)) } }
            ul .chips {
                @for id in first { li { a .chip href=(here.only(&["key"]).with("entity", id)) { span { (id) } } } }
                @if total > first.len() as u64 && !first.is_empty() {
                    li .note { "and " (count(total - first.len() as u64)) " more" }
                }
            }
        }
    };
    html! {
        aside .panel aria-label="Profile" {
            h2 { (entity.id) }
            @if let Some(data) = &entity.data { p .data { (shortened(data, LONG_DATA)) } }
            @if let Some(owner) = &entity.owner { p { "Owned by " (mention(owner, None, here)) } }
            p .note {
                "Activities in its log: " (count(entity.activities)) ". "
                "Entities that it owns: " (count(entity.owned)) "."
            }
            (connections("Following", entity.following, &entity.first_followed))
            (connections("Followers", entity.followers, &entity.first_followers))
        }
    }
}

fn activity(activity: &Activity, here: &Link) -> Markup {
    html! {
        li {
            (mention(&activity.object, activity.object_data.as_ref(), here)) " "
            // Nearly all of a newsfeed is by connections, so only the other flags tell anything.
            @for flag in activity.flags.iter().filter(|flag| *flag != "by_connection") {
                (badge(Tone::Plain, &flag.replace('_', " "))) " "
            }
            @if let Some(data) = &activity.data { p .data { (shortened(data, LONG_DATA)) } }
        }
    }
}

fn story(story: &Story, here: &Link) -> Markup {
    let Some(best) = story.activities.first() else { return html! {} };
    let unshown = story.count.saturating_sub(story.activities.len() as u64);
    html! {
        li .story.panel {
            p {
                span { (mention(&best.subject, best.subject_data.as_ref(), here)) " " strong { (story.verb) } }
                span .note { (ago(best.time)) }
            }
            ul {
                @for each in &story.activities { (activity(each, here)) }
                @if unshown > 0 { li .note { "and " (count(unshown)) " more" } }
            }
        }
    }
}

fn feed(visit: &mut Visit, network: &Network, entity: &Entity, here: &Link) -> Markup {
    let kind = if here.typed("list") == Some("log") { FeedKind::Log } else { FeedKind::Newsfeed };
    let cursor = here.typed("cursor");
    let start = here.only(&["key", "entity"]);
    let tabs = [
        (start.clone(), "Newsfeed".into(), kind == FeedKind::Newsfeed),
        (start.with("list", "log"), "Own log".into(), kind == FeedKind::Log),
    ];
    let stories = |page: FeedPage| {
        html! {
            @if page.stories.is_empty() {
                (notice::empty(
                    "There are no activities here.",
                    "Check the entity's name. A newsfeed fills once those that it follows have posted.",
                    None,
                ))
            }
            ol .stories { @for each in &page.stories { (story(each, here)) } }
            (forms::pager(
                cursor.map(|_| (here.without(&["cursor"]), "First")),
                (page.cursor != "0").then(|| (here.with("cursor", &page.cursor), "Next")),
            ))
        }
    };
    html! {
        div {
            (forms::tabs("Activities", tabs))
            @match visit.browser.feed(network, entity, kind, cursor.unwrap_or("0")) {
                Ok(page) => (stories(page)),
                Err(error) => (notice::error(&format!("{error:#}"))),
            }
            p .note { "Private activities are never shown." }
        }
    }
}
