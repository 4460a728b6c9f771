//! Errors, empty states, and the progress of long work.

use crate::background::{Outcome, Progress};
use maud::{Markup, html};
use reco_client::messages::units::duration;

/// How old a result must be, in seconds, for the page to say so.
const NOTEWORTHY_AGE: u64 = 10;

/// Shows an error. The library's errors are clauses, so they are shown as they are, and not as sentences.
pub fn error(text: &str) -> Markup {
    html! { p .notice.bad role="alert" { (text) } }
}

pub fn warning(text: &str) -> Markup {
    html! { p .notice.warning { (text) } }
}

/// Says which indexes block an item, if any do.
pub fn blocked_in(indexes: &[String]) -> Markup {
    html! {
        @if !indexes.is_empty() {
            (warning(&format!("This item is blocked in {}, so no row there shows it.", indexes.join(", "))))
        }
    }
}

/// Says that there is nothing to show, and what to do next. `command` is one that would change that.
pub fn empty(title: &str, advice: &str, command: Option<&str>) -> Markup {
    html! {
        div .empty {
            p { strong { (title) } }
            p { (advice) }
            @if let Some(command) = command { pre { code { (command) } } }
        }
    }
}

fn progress(doing: &str, Progress { subject, percent }: &Progress) -> Markup {
    html! {
        label .working {
            @if subject.is_empty() {
                span { "Starting…" }
                progress {}
            } @else {
                span { (doing) " " (subject) "… " (percent) "%" }
                progress max="100" value=(percent) {}
            }
        }
    }
}

/// Shows the progress of long work, and its result as `show` has it. The part keeps itself up to date until the result
/// is there. `id` must be unique on the page, and `doing` is a word such as `Reading`.
pub fn awaited<T>(id: &str, doing: &str, outcome: &Outcome<T>, show: impl FnOnce(&T) -> Markup) -> Markup {
    let refresh = match (&outcome.progress, &outcome.result) {
        (Some(_), _) => Some("0.5"),
        (None, Some(Err(_))) => Some("5"),
        (None, _) => None,
    };
    let age = outcome.age.as_secs();
    html! {
        div #(id) data-refresh=[refresh] {
            @if let Some(state) = &outcome.progress { (progress(doing, state)) }
            @match &outcome.result {
                Some(Ok(value)) => {
                    (show(value))
                    @if age >= NOTEWORTHY_AGE { p .note { "As of " (duration(age)) " ago." } }
                }
                Some(Err(cause)) if outcome.progress.is_none() => (error(cause)),
                _ => {}
            }
        }
    }
}
