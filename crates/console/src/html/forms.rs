//! Forms and rows of links. A form only leads to another URL.

use crate::link::Link;
use maud::{Markup, html};

/// A form that leads to `target`, with the values of its fields added.
pub fn form(target: &Link, fields: Markup, button: &str) -> Markup {
    html! {
        form .fields action=(target.path) {
            (target.as_hidden_fields())
            (fields)
            button { (button) }
        }
    }
}

/// A field for the parameter `name`, with the value that `here` has for it.
pub fn text(label: &str, name: &str, here: &Link, placeholder: &str) -> Markup {
    html! {
        label {
            span { (label) }
            input name=(name) value=[here.exact(name)] placeholder=(placeholder)
                autocomplete="off" autocapitalize="off" spellcheck="false";
        }
    }
}

/// A list for the parameter `name`. Each option is a value with its label.
pub fn select(
    label: &str,
    name: &str,
    chosen: &str,
    options: impl IntoIterator<Item = (String, String)>,
) -> Markup {
    html! {
        label {
            span { (label) }
            select name=(name) {
                @for (value, label) in options { option value=(value) selected[value == chosen] { (label) } }
            }
        }
    }
}

/// One of several links, with its label and whether it is the present page.
pub type Choice = (Link, String, bool);

fn links(choices: impl IntoIterator<Item = Choice>) -> Markup {
    html! {
        @for (link, label, is_chosen) in choices {
            a href=(link) aria-current=[is_chosen.then_some("true")] { (label) }
        }
    }
}

/// The links between the views of one thing. `label` names them for a screen reader.
pub fn tabs(label: &str, choices: impl IntoIterator<Item = Choice>) -> Markup {
    html! { nav .tabs aria-label=(label) { (links(choices)) } }
}

/// A line of small links after a label.
pub fn choices(label: &str, choices: impl IntoIterator<Item = Choice>) -> Markup {
    html! { p .choices { span { (label) } (links(choices)) } }
}

/// The links to the neighbouring pages of a long list, each with its label.
pub fn pager(back: Option<(Link, &str)>, on: Option<(Link, &str)>) -> Markup {
    html! {
        @if back.is_some() || on.is_some() {
            nav .pager aria-label="More" {
                @if let Some((link, label)) = back { a href=(link) rel="prev" { "← " (label) } }
                @if let Some((link, label)) = on { a href=(link) rel="next" { (label) " →" } }
            }
        }
    }
}

/// The pager of a list that the parameter `skip` moves through.
pub fn pager_by_number(here: &Link, skip: usize, page_length: usize, has_more: bool) -> Markup {
    let back = (skip > 0).then(|| (here.with("skip", skip.saturating_sub(page_length)), "Previous"));
    pager(back, has_more.then(|| (here.with("skip", skip + page_length), "Next")))
}
