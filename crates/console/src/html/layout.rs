//! The document around every page, and the frames that pages are divided by.

use crate::link::path;
use maud::{DOCTYPE, Markup, Render, html};

/// Each entry of the menu, with the paths that belong under it. It leads to the first.
const MENU: [(&str, &[&str]); 7] = [
    ("Overview", &[path::OVERVIEW]),
    ("Indexes", &[path::INDEX, path::COMPARE]),
    ("Items", &[path::ITEMS, path::ITEM]),
    ("Shops", &[path::SHOP]),
    ("Results", &[path::RESULTS]),
    ("Boards", &[path::BOARD]),
    ("Networks", &[path::NETWORK]),
];

/// What a page has to show.
pub struct View {
    pub title: String,
    pub body: Markup,
}

/// The colour of a badge.
#[derive(Clone, Copy)]
pub enum Tone {
    Plain,
    Good,
    Busy,
    Warning,
    Bad,
}

/// Puts a view into the document. `here` is the page's path, and `server` the name of the server.
pub fn document(view: &View, here: &str, server: &str) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (view.title) " · Reco" }
                link rel="icon" href="/icon.svg";
                link rel="stylesheet" href="/console.css";
                script src="/console.js" defer {}
            }
            body {
                a .skip href="#main" { "Skip to the content" }
                header .bar {
                    a .brand href=(path::OVERVIEW) { img src="/icon.svg" alt="" width="24" height="24"; "Reco" }
                    nav aria-label="Console" {
                        @for (label, paths) in MENU {
                            a href=(paths[0]) aria-current=[paths.contains(&here).then_some("page")] { (label) }
                        }
                    }
                    span .server title="The console only reads this server" { (server) }
                }
                p #offline .notice.bad role="alert" hidden {
                    "The console does not answer, so this page is out of date. It keeps trying."
                }
                main #main tabindex="-1" { (view.body) }
            }
        }
    }
}

/// The heading of a page: the kind of thing, its name, and anything that belongs beside them.
pub fn heading(kind: &str, name: &str, beside: Markup) -> Markup {
    html! {
        header .heading {
            div { @if !kind.is_empty() { p .kind { (kind) } } h1 { (name) } }
            div .beside { (beside) }
        }
    }
}

pub fn section(title: impl Render, content: Markup) -> Markup {
    html! { section { h2 { (title) } (content) } }
}

/// A row of figures with their labels. One without a value is left out.
pub fn facts<'l>(facts: impl IntoIterator<Item = (&'l str, Option<String>)>) -> Markup {
    html! {
        dl .facts {
            @for (label, value) in facts {
                @if let Some(value) = value { div { dt { (label) } dd { (value) } } }
            }
        }
    }
}

pub fn badge(tone: Tone, text: &str) -> Markup {
    let class = match tone {
        Tone::Plain => "plain",
        Tone::Good => "good",
        Tone::Busy => "busy",
        Tone::Warning => "warning",
        Tone::Bad => "bad",
    };
    html! { span .badge.(class) { (text) } }
}
