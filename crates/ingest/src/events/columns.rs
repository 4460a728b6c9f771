//! Decides which columns hold an event's session, its item, its time and its kind: by the user's choice, else by the header,
//! and else by the values.

use super::clock::{Clock, holds_times};
use super::kinds::{Weights, is_usual_kind};
use crate::names::{Meaning, Role, role_of};
use crate::table::Table;
use crate::value::{has_digit, is_date, is_proper_fraction};
use reco_base::error::{Result, fail, quoted};
use std::cmp::Reverse;

/// The columns that make an event, counted from 0.
pub struct Columns {
    pub session: usize,
    /// The column of the user, if the session's id means nothing without it.
    pub user: Option<usize>,
    pub item: usize,
    pub clock: Option<Clock>,
    pub kind: Option<usize>,
}

impl Columns {
    /// Finds the columns. `chosen` are the names that the user gave for the session, the item and the time, if any. Fails if
    /// one of those is missing, if there is no safe guess, or if there are `weights` but no kinds.
    pub fn of(table: &Table, chosen: &[String], weights: Option<&Weights>) -> Result<Self> {
        let mut kind = column_of_kinds(table, weights);
        // Kinds that a shop calls otherwise must still be noticed, or purchases and removals would pass for views.
        if kind.is_none() && weights.is_some_and(|weights| weights.are_a_shops) {
            kind = column_of_kinds(table, None);
        }
        let used = if chosen.is_empty() { guessed(table, kind)? } else { table.find_all(chosen)? };
        let [session, item, ref times @ ..] = used[..] else {
            fail!("COLUMNS must name the session and the item")
        };
        let kind = kind.filter(|kind| !used.contains(kind));
        if weights.is_some_and(|weights| !weights.are_a_shops) && kind.is_none() {
            fail!("no column has the kinds of event that are to be weighed; {}", table.description());
        }
        // Google Analytics numbers a session by the second in which it starts, so two users can share that number.
        let is_of_one_user =
            table.name_of(session).to_lowercase().replace([' ', '_'], "").ends_with("gasessionid");
        let user = if is_of_one_user { named(table, &[Role::Visitor, Role::User], false)? } else { None };
        let clock = times.split_first().map(|(&main, parts)| Clock::new(table, main, parts)).transpose()?;
        Ok(Self { session, user, item, clock, kind })
    }

    /// Returns the columns of the time, with the date first.
    pub fn times(&self) -> impl Iterator<Item = usize> {
        self.clock
            .iter()
            .flat_map(|clock| [clock.main].into_iter().chain(clock.parts.iter().map(|&(column, _)| column)))
    }
}

/// Returns true for the name of a column that may be read although `COLUMNS` does not name it: a kind's or a user's. A
/// column of text may hold the kinds whatever its name is.
pub fn may_be_read_unasked(name: &str) -> bool {
    matches!(role_of(name.as_bytes()), Some(Role::Kind | Role::Visitor | Role::User))
}

fn undecided<T>(table: &Table) -> Result<T> {
    fail!(
        "its columns cannot be told apart ({}); name them, as in COLUMNS session,item,time",
        table.description()
    )
}

/// Returns the column whose name suits one of these roles best. Fails if two suit equally well.
fn named(table: &Table, roles: &[Role], may_be_loose: bool) -> Result<Option<usize>> {
    let preference = |column: usize| {
        let meaning = table.columns[column].meaning.filter(|meaning| may_be_loose || !meaning.is_loose)?;
        let is_usable = !has_digit(table.columns[column].name.as_bytes())
            && (table.rows.is_empty() || !table.cells(column).is_empty());
        // A loose name for a session, such as `domain_sessionid`, is still better than a sure one for a user.
        let is_last_resort = meaning.is_loose && meaning.role != Role::Session;
        let place = roles.iter().position(|&role| role == meaning.role).filter(|_| is_usable)?;
        Some(((is_last_resort, place, meaning.is_loose, table.columns[column].is_list), column))
    };
    let mut found: Vec<_> = (0..table.columns.len()).filter_map(preference).collect();
    found.sort_unstable();
    match found[..] {
        [(best, _), (rival, _), ..] if best == rival => undecided(table),
        _ => Ok(found.first().map(|&(_, column)| column)),
    }
}

/// Returns the column with the kind of each event. It has a name such as `event_type`, or mostly holds usual kinds. With
/// `weights`, it is the column that has the user's kinds.
fn column_of_kinds(table: &Table, weights: Option<&Weights>) -> Option<usize> {
    let merit = |column: usize| {
        let values = table.values(column);
        let is_known =
            |kind: &[u8]| weights.map_or_else(|| is_usual_kind(kind), |weights| weights.of(kind).is_some());
        let known =
            values.iter().filter(|kind| kind.len() < 32 && !kind.contains(&b'/') && is_known(kind)).count();
        let is_named = table.columns[column].meaning == Some(Meaning { role: Role::Kind, is_loose: false });
        let may_be_kinds =
            table.columns.len() > 2 && matches!(table.role(column), None | Some(Role::Kind | Role::Title));
        let has_kinds = may_be_kinds && known > if weights.is_some() { 0 } else { values.len() / 2 };
        (is_named || has_kinds).then_some((has_kinds, is_named, known, Reverse(column)))
    };
    (0..table.columns.len()).filter_map(merit).max().map(|(.., Reverse(column))| column)
}

/// Returns the columns of the time that the header names: one with whole times, or a date and what refines it.
fn named_times(table: &Table) -> Result<Vec<usize>> {
    let with_role = |role| named(table, &[role], false);
    let (time, date) = (named(table, &[Role::Time, Role::Created], false)?, with_role(Role::Date)?);
    let Some(date) = date.filter(|_| !time.is_some_and(|time| holds_times(table, time))) else {
        return Ok(Vec::from_iter(time));
    };
    if let Some(month) = with_role(Role::Month)?.filter(|_| !holds_times(table, date)) {
        fail!(
            "its dates are split into {} and {}; join them in one column, or name only the session and the item with COLUMNS \
             if the lines are in order",
            quoted(table.name_of(month)),
            quoted(table.name_of(date))
        );
    }
    let clock: Vec<_> = [with_role(Role::Hour)?, with_role(Role::Minute)?, with_role(Role::Second)?]
        .into_iter()
        .flatten()
        .collect();
    // A date may come with its time of day already, and the other columns then only repeat a part of it.
    let parts = match time.or(with_role(Role::Step)?.filter(|_| clock.is_empty())) {
        _ if table.mostly(date, |date| date.contains(&b':') && !date.ends_with(b"00:00")) => Vec::new(),
        Some(part) => vec![part],
        None => clock,
    };
    Ok([vec![date], parts].concat())
}

/// Returns the columns of the session, the item and any time, first by their names. Failing a name, the time is a column whose
/// values look like times, and the session and the item are the first of the columns that are left.
fn guessed(table: &Table, kind: Option<usize>) -> Result<Vec<usize>> {
    let session = named(table, &[Role::Session, Role::Visitor, Role::User, Role::Order], true)?;
    let item = named(table, &[Role::Item, Role::Variant], true)?;
    let mut times = named_times(table)?;
    let is_free = |&at: &usize| {
        ![session, item, kind].contains(&Some(at))
            && !times.contains(&at)
            && table.role(at) != Some(Role::RowNumber)
    };
    let mut free: Vec<_> = (0..table.columns.len()).filter(is_free).collect();
    if free.iter().any(|&at| !table.columns[at].is_list) {
        free.retain(|&at| !table.columns[at].is_list);
    }
    let unnamed = usize::from(session.is_none()) + usize::from(item.is_none());

    if times.is_empty() {
        // A long id can pass for a Unix time, so a number counts as one only after the session and the item.
        let may_be_a_number = |place, at| {
            table.role(at) == Some(Role::Time) || (place >= unnamed && (unnamed > 0 || free.len() == 1))
        };
        let is_time = |&(place, &at): &(usize, &usize)| {
            table.mostly(at, is_date) || (may_be_a_number(place, at) && holds_times(table, at))
        };
        times = free.iter().enumerate().filter(is_time).map(|(_, &at)| at).collect();
        if times.len() > 1 {
            return undecided(table);
        }
        free.retain(|at| !times.contains(at));
    }
    if times.is_empty() && unnamed == 0 {
        times.extend(named(table, &[Role::Step], false)?);
    }
    // Further columns, such as a rating, are ignored if there is a time, no name says otherwise, and they do not have more
    // different values than the supposed items.
    let variety = |&at: &usize| table.values(at).into_iter().collect::<ahash::AHashSet<_>>().len();
    let is_settled_by_order = unnamed == 2
        && free.len() > 2
        && !times.is_empty()
        && free.iter().all(|&at| table.role(at).is_none_or(|role| !role.is_id()))
        && !table.mostly(free[1], is_proper_fraction)
        && (variety(&free[1]) > 10
            || table.rows.len() < 30
            || free[2..].iter().all(|at| variety(at) <= variety(&free[1])));
    if unnamed > 0 && free.len() != unnamed && !is_settled_by_order {
        return undecided(table);
    }
    let mut free = free.into_iter();
    Ok([session.or_else(|| free.next()), item.or_else(|| free.next())]
        .into_iter()
        .flatten()
        .chain(times)
        .collect())
}
