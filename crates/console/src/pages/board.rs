//! The page of one board: its top, a member's neighbours, and its past periods.

use super::listing::{Line, listing};
use crate::html::tables::{cell, marked_table};
use crate::html::words::{count, counted, score};
use crate::html::{Cards, View, facts, forms, heading, notice, section};
use crate::link::{Link, path};
use crate::visit::Visit;
use anyhow::Result;
use maud::{Markup, html};
use reco_client::browse::{Board, Period, Standing};
use reco_client::datasets::{Dataset, DatasetKind};
use reco_client::messages::units::{duration, size};
use reco_core::board::Every;

const MEMBERS_A_PAGE: usize = 25;
const NEIGHBOURS: usize = 5;

pub fn board(visit: &mut Visit) -> Result<View> {
    let Some(key) = visit.key() else { return all_boards(visit) };
    // A person types this key, and may paste a space with it.
    let mut require = |key| visit.require(key, &[DatasetKind::Board]);
    let (whole, here) = (require(&key).or_else(|_| require(key.trim()))?, visit.here.clone());
    let (dataset, copy_chooser) = visit.chosen_copy(&whole);
    let board = visit.browser.board(&dataset)?;
    let (ago, skip, member) = (here.number("ago")?, here.number("skip")?.unwrap_or(0), here.typed("member"));
    let mut top = visit.browser.top(&board, ago, skip, MEMBERS_A_PAGE + 1)?;
    let has_more = top.len() > MEMBERS_A_PAGE;
    top.truncate(MEMBERS_A_PAGE);
    let around = member.map(|member| visit.browser.around(&board, ago, member, NEIGHBOURS)).transpose()?;

    let catalog = visit.catalog_for_dataset(&whole)?;
    let shown = top.iter().chain(around.iter().flatten()).map(|standing| standing.member.as_str());
    let cards = visit.cards(catalog, shown)?;
    let periods = board.periods()?;
    let fields = html! {
        @if !periods.is_empty() { (period_chooser(&board, &periods, &here)) }
        (forms::text("Neighbours of the member", "member", &here, top.first().map_or("", |first| &first.member)))
    };
    let body = html! {
        (heading("board", &dataset.key, html! {}))
        (copy_chooser)
        (facts_of(&dataset, &board))
        (forms::form(&here.only(&["key", "catalog"]), fields, "Show"))
        div .sides {
            @if let Some((member, around)) = member.zip(around) {
                (section(format!("Around {}", cards.name(member)), html! {
                    @if around.is_empty() {
                        (notice::empty(
                            "This member is not on the board.",
                            "Check the id, or choose another period.",
                            None,
                        ))
                    } @else { (standings(&around, &cards, &here)) }
                }))
            }
            (section("The top", html! {
                @if top.is_empty() && ago.is_some_and(|periods| periods > 0) {
                    (notice::empty("Nobody scored in this period.", "Choose another one above.", None))
                } @else if top.is_empty() {
                    (notice::empty(
                        "Nobody is here yet.",
                        "Members appear as a shop counts events, or through RECO.BOARD.ADD.",
                        None,
                    ))
                } @else { (standings(&top, &cards, &here)) }
                (forms::pager_by_number(&here, skip, MEMBERS_A_PAGE, has_more))
            }))
        }
        (visit.catalog_chooser(&cards))
    };
    Ok(View { title: dataset.key, body })
}

fn all_boards(visit: &mut Visit) -> Result<View> {
    let shops = visit.browser.shops();
    let boards = visit.browser.boards_of(&shops)?;
    let lines = boards.iter().map(|board| Line::of(board, &mut visit.browser)).collect();
    let none = notice::empty(
        "No shop names a board.",
        "Give a board's key above. The server keeps no list of them.",
        None,
    );
    let body = html! {
        (heading("", "Boards", html! {}))
        (forms::form(&Link::to(path::BOARD), forms::text("The key of any board", "key", &visit.here, ""), "Show"))
        (section("The shops' boards", listing(lines, none)))
    };
    Ok(View { title: "Boards".into(), body })
}

fn facts_of(dataset: &Dataset, board: &Board) -> Markup {
    let every =
        board.every.as_ref().map(|every| every.parse().map_or_else(|_| every.to_lowercase(), duration));
    facts([
        ("Members", Some(count(board.members))),
        (
            "Best first",
            Some(board.order.replace("DESC", "highest").replace("ASC", "lowest").replace(',', ", ")),
        ),
        ("Keeps at most", board.cap.map(count)),
        ("Half-life", board.halflife.map(|seconds| duration(seconds as u64))),
        ("Period", every),
        (
            "Window",
            board.window.filter(|&periods| periods > 1).map(|periods| counted(periods, "period", "periods")),
        ),
        ("Time zone", board.zone.clone()),
        ("Memory", Some(size(dataset.bytes()))),
        ("Expires in", dataset.ttl().map(duration)),
    ])
}

fn period_chooser(board: &Board, periods: &[Period], here: &Link) -> Markup {
    let option = |period: &Period| {
        let pattern = match period.every {
            Every::Seconds(_) => "From %Y-%m-%d %H:%M:%S",
            Every::Day => "%a %Y-%m-%d",
            Every::Week => "Week of %Y-%m-%d",
            Every::Month => "%B %Y",
        };
        let note = if period.ago == 0 { " (current)" } else { "" };
        (period.ago.to_string(), format!("{}{note}", period.start.strftime(pattern)))
    };
    let window = board
        .window
        .filter(|&periods| periods > 1)
        .map(|periods| (String::new(), format!("The last {periods} together")));
    forms::select(
        "Period",
        "ago",
        here.typed("ago").unwrap_or(""),
        window.into_iter().chain(periods.iter().map(option)),
    )
}

/// Spells a member's score. A whole number is shown exactly, since it may have more digits than a double.
pub fn scores_of(standing: &Standing) -> String {
    let spell = |text: &String| match (text.parse::<i64>(), text.parse::<f64>()) {
        (Ok(whole), _) => count(whole),
        (_, Ok(number)) if number.abs() >= 100.0 && number.abs() < 1e15 => {
            let fixed = format!("{number:.2}");
            let (whole, cents) = fixed.split_at(fixed.len() - ".00".len());
            count(whole) + cents
        }
        (_, Ok(number)) => score(number),
        _ => text.clone(),
    };
    standing.scores.iter().map(spell).collect::<Vec<_>>().join(" / ")
}

fn standings(standings: &[Standing], cards: &Cards, here: &Link) -> Markup {
    let row = |standing: &Standing| {
        let member = &standing.member;
        let rank = html! {
            a href=(here.with("member", member)) title="Show the neighbours" { (count(standing.rank + 1)) }
        };
        let name = if cards.items.contains_key(member) {
            cards.chip(member)
        } else {
            cards.chip_to(member, &here.with("member", member))
        };
        ([rank, name, cell(scores_of(standing))], here.typed("member") == Some(member))
    };
    html! { div .standings { (marked_table([">Rank", "Member", ">Score"], standings.iter().map(row))) } }
}
