//! The page of a shop's results: its experiments, and the click rates of its pages.

use super::shop::chosen_shop;
use crate::html::charts::{Column, columns, interval};
use crate::html::tables::{cell, marked_table, table};
use crate::html::words::{NOTHING, ago, count};
use crate::html::{Tone, View, badge, heading, notice, section};
use crate::link::{Link, path};
use crate::visit::Visit;
use anyhow::Result;
use jiff::ToSpan;
use jiff::civil::Date;
use maud::{Markup, html};
use reco_client::inspect::report::{self, ArmReport, ExperimentReport, PageReport};
use reco_client::messages::units::percent;
use reco_protocol::reports::DayStats;

/// How many days a chart covers, up to the last that has counts.
const DAYS: usize = 100;

pub fn results(visit: &mut Visit) -> Result<View> {
    let shop = match chosen_shop(visit, "Results")? {
        Ok(shop) => shop,
        Err(choice) => return Ok(choice),
    };
    let reported = report::of_dataset(&visit.site.impatient_client(), &shop)?;
    let to_shop = Link::to_key(path::SHOP, &shop.key);
    let has_impressions = reported.pages.iter().any(|page| !page.counts.days.is_empty());
    let body = html! {
        (heading("results of the shop", &shop.key, html! { a href=(to_shop) { "See its pages" } }))
        @for error in &reported.errors { (notice::error(error)) }
        (section("Experiments", html! {
            @for each in &reported.experiments { (experiment(each, &to_shop)) }
            @if reported.experiments.is_empty() {
                (notice::empty(
                    "No page has had an experiment.",
                    "In the shop's definition, give a page an experiment, a goal, and arms in place of its recipe.",
                    None,
                ))
            }
        }))
        (section("Clicks", html! {
            (pages(&reported.pages))
            div .panels {
                @for page in reported.pages.iter().filter(|page| !page.counts.days.is_empty()) { (by_day(page)) }
            }
            @if !has_impressions {
                (notice::empty(
                    "No impressions have been tracked.",
                    "Report what each page shows, and name the page with each click on it.",
                    Some("RECO.TRACK shop shopper:42 shown 2 201 102 PAGE home\n\
                          RECO.TRACK shop shopper:42 view 1 102 PAGE home"),
                ))
            }
        }))
    };
    Ok(View { title: format!("Results of {}", shop.key), body })
}

fn rate(rate: Option<f64>) -> String {
    rate.map_or(NOTHING.into(), |rate| percent(Some(rate)))
}

fn experiment(experiment: &ExperimentReport, to_shop: &Link) -> Markup {
    let ExperimentReport { name, page, goal, running, started_at, winner, arms, .. } = experiment;
    let end = arms.iter().map(|arm| arm.interval[1]).fold(f64::MIN_POSITIVE, f64::max);
    let row = |arm: &ArmReport| {
        let counts = &arm.counts;
        let link = to_shop.with("page", page).with("arm", &counts.name);
        let cells = [
            html! { @if *running { a .key href=(link) { (counts.name) } } @else { span .key { (counts.name) } } },
            cell(format!("{:.0}%", 100.0 * experiment.share_of(arm))),
            cell(count(counts.shoppers)),
            cell(count(counts.converted)),
            cell(rate(arm.rate)),
            html! {
                (interval(arm.interval, arm.rate, end))
                span .note { (arm.interval.map(|end| percent(Some(end))).join(" to ")) }
            },
        ];
        (cells, winner.as_ref() == Some(&counts.name))
    };
    let is_decided = winner.is_some() && experiment.warning().is_none();
    html! {
        article .panel.experiment {
            h3 { (name) " " (badge(if is_decided { Tone::Good } else { Tone::Plain }, &experiment.verdict())) }
            p .note {
                @if *running { "Running" } @else { "Ended" } ". It began " (ago(*started_at)) " on the page " (page)
                ", and counts the shoppers with a " (goal) "."
            }
            @if let Some(warning) = experiment.warning() { (notice::warning(warning)) }
            (marked_table(["Arm", ">Share", ">Shoppers", ">Converted", ">Rate", "95% interval"], arms.iter().map(row)))
            p .note {
                "You may look every day, and stop at the first winner. Its interval may still overlap the others."
            }
        }
    }
}

fn pages(pages: &[PageReport]) -> Markup {
    let row = |PageReport { counts, impressions, clicks, click_rate }: &PageReport| {
        let [served, short, empty] = [counts.served, counts.short, counts.empty].map(count);
        [counts.name.clone(), count(impressions), count(clicks), rate(*click_rate), served, short, empty]
            .map(cell)
    };
    html! {
        (table(
            ["Page", ">Impressions", ">Clicks", ">Click rate", ">Served", ">Short", ">Empty"],
            pages.iter().map(row),
        ))
        p .note {
            "Served, short and empty count this server's pages since it started, without those of any other replica."
        }
    }
}

fn click_rate(day: &DayStats) -> Option<f64> {
    (day.impressions > 0).then(|| day.clicks as f64 / day.impressions as f64)
}

/// A column for each date up to the last with counts, so that a day without any leaves a gap.
fn columns_of(days: &[DayStats]) -> Vec<Column> {
    let date_of = |day: Option<&DayStats>| day?.day.parse::<Date>().ok();
    let (Some(first), Some(last)) = (date_of(days.first()), date_of(days.last())) else { return Vec::new() };
    let column = |date: Date| {
        let (label, text) = (date.strftime("%b %-d").to_string(), date.to_string());
        match days.iter().find(|day| day.day == text) {
            Some(day) => {
                let tip = format!(
                    "{text}: {}, {} of {}",
                    rate(click_rate(day)),
                    count(day.clicks),
                    count(day.impressions)
                );
                Column { label, value: click_rate(day).unwrap_or(0.0), tip }
            }
            None => Column { label, value: 0.0, tip: format!("{text}: no impressions") },
        }
    };
    let mut columns: Vec<_> =
        last.series(-1.day()).take_while(|&date| date >= first).take(DAYS).map(column).collect();
    columns.reverse();
    columns
}

fn by_day(page: &PageReport) -> Markup {
    let (name, days) = (&page.counts.name, &page.counts.days);
    let row = |day: &DayStats| {
        [day.day.clone(), count(day.impressions), count(day.clicks), rate(click_rate(day))].map(cell)
    };
    html! {
        figure .panel {
            figcaption { (name) " " span .note { "clicks over impressions, by day in UTC" } }
            (columns(&columns_of(days), &format!("The click rate of {name} by day"), |most| rate(Some(most))))
            details {
                summary { "The numbers" }
                (table(["Day", ">Impressions", ">Clicks", ">Rate"], days.iter().rev().map(row)))
            }
        }
    }
}
