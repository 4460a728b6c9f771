//! Gives each path its page or its file, and turns a page's error into a page.

use crate::html::{View, document, notice};
use crate::link::{Link, path};
use crate::pages;
use crate::site::Site;
use crate::visit::{Missing, Visit};
use anyhow::{Result, anyhow};
use axum::Router;
use axum::extract::{RawQuery, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Html;
use axum::routing::get;
use maud::html;
use reco_client::browse::Browser;
use reco_client::connection::{Refusal, RefusalKind};
use std::sync::Arc;

/// The header by which the script marks the requests that keep an open page up to date.
const REFRESH_HEADER: &str = "reco-refresh";

type Page = fn(&mut Visit) -> Result<View>;

const PAGES: [(&str, Page); 9] = [
    (path::OVERVIEW, pages::overview),
    (path::INDEX, pages::index),
    (path::COMPARE, pages::compare),
    (path::ITEMS, pages::items),
    (path::ITEM, pages::item),
    (path::SHOP, pages::shop),
    (path::RESULTS, pages::results),
    (path::BOARD, pages::board),
    (path::NETWORK, pages::network),
];

/// The path, the type and the content of each file.
const ASSETS: [(&str, &str, &str); 3] = [
    ("/console.css", "text/css; charset=utf-8", include_str!("../assets/console.css")),
    ("/console.js", "text/javascript; charset=utf-8", include_str!("../assets/console.js")),
    ("/icon.svg", "image/svg+xml", include_str!("../assets/icon.svg")),
];

/// A page that says what is wrong, and replaces itself once that has passed.
fn trouble(status: StatusCode, title: &str, cause: &str, advice: &str) -> (StatusCode, View) {
    let seconds = if status == StatusCode::SERVICE_UNAVAILABLE { 2 } else { 15 };
    let body = html! {
        section #trouble .trouble data-refresh=(seconds) {
            h1 { (title) }
            (notice::error(cause))
            p { (advice) }
            p { a href=(path::OVERVIEW) { "Go to the overview" } }
        }
    };
    (status, View { title: title.into(), body })
}

fn server_is_lost(error: &anyhow::Error) -> (StatusCode, View) {
    let advice = "This page will come back by itself when the server does.";
    trouble(StatusCode::SERVICE_UNAVAILABLE, "The server cannot be reached", &format!("{error:#}"), advice)
}

fn failure(error: &anyhow::Error) -> (StatusCode, View) {
    let cause = format!("{error:#}");
    if let Some(missing) = error.downcast_ref::<Missing>() {
        trouble(StatusCode::NOT_FOUND, "Not found", &cause, missing.advice)
    } else if Refusal::kind_of(error) == Some(RefusalKind::NoPermission) {
        let advice = "Give the console's user the permissions that the manual lists under The console.";
        trouble(StatusCode::FORBIDDEN, "Not allowed", &cause, advice)
    } else {
        trouble(
            StatusCode::BAD_REQUEST,
            "This cannot be shown",
            &cause,
            "Go back, and check what you have asked for.",
        )
    }
}

/// Connects to the servers, and makes one page. It blocks the thread.
fn make(page: Page, site: &Site, here: Link, is_refresh: bool) -> (StatusCode, View) {
    let browser = match Browser::open(&site.impatient_client()) {
        Ok(browser) => browser,
        Err(error) if format!("{error:#}").contains("NOPERM") => {
            return failure(&Refusal(format!("{error:#}")).into());
        }
        Err(error) => return server_is_lost(&error),
    };
    // Any row or key may be on a primary that does not answer, so a page would call things missing that are not. The
    // overview says what it lacks.
    let silent = browser.errors();
    if !silent.is_empty() && here.path != path::OVERVIEW {
        return server_is_lost(&anyhow!(silent.join("; ")));
    }
    let mut visit = Visit { site, here, browser, is_refresh };
    match page(&mut visit) {
        Ok(view) => (StatusCode::OK, view),
        Err(error) if visit.browser.has_lost_a_server() => server_is_lost(&error),
        Err(error) => failure(&error),
    }
}

pub fn router(site: Site) -> Router {
    let mut router = Router::new();
    for (path, page) in PAGES {
        let answer = move |State(site): State<Arc<Site>>, RawQuery(query): RawQuery, headers: HeaderMap| async move {
            let (here, server) = (Link::parse(path, &query.unwrap_or_default()), site.server_name());
            let is_refresh = headers.contains_key(REFRESH_HEADER);
            let made = tokio::task::spawn_blocking(move || make(page, &site, here, is_refresh)).await;
            let (status, view) = made.unwrap_or_else(|_| {
                let cause = "the console has met a fault of its own";
                trouble(
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "This cannot be shown",
                    cause,
                    "Its output has the details.",
                )
            });
            (status, Html(document(&view, path, &server).into_string()))
        };
        router = router.route(path, get(answer));
    }
    for (path, content_type, content) in ASSETS {
        router = router.route(path, get(move || async move { ([(CONTENT_TYPE, content_type)], content) }));
    }
    let unknown = |State(site): State<Arc<Site>>| async move {
        let (status, view) =
            trouble(StatusCode::NOT_FOUND, "Not found", "the console has no such page", "Check the address.");
        (status, Html(document(&view, "", &site.server_name()).into_string()))
    };
    router.fallback(get(unknown)).with_state(Arc::new(site))
}
