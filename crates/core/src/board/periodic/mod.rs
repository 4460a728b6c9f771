//! Periodic boards, which start afresh every day, week, month or number of seconds.
//!
//! Each *period* has a number, and a plain board of its own. Only those boards are stored. A read gives the period that
//! the clock is in or, under `WINDOW`, a *window*: a board that each server derives from the last few periods, and
//! keeps up to date with every write. With `WINDOW 3`, in period 12:
//!
//! ```text
//! periods            9    10   11   12   13
//!                  gone   ------------          the window that reads see
//!                              ------------     the spare window, which takes its place at the turn
//! ```
//!
//! A window moves by working out again the members of the periods that it loses or gains. Where those are many, upkeep
//! does that ahead of time in a *spare* window, so that the *turn* of the period is only a swap. A read finishes any
//! work that is left, so no answer depends on the upkeep.
//!
//! A period that is past `HISTORY` is hidden by the clock alone. But only the primary removes it: every record that it
//! sends names the *latest* period that it has reached, and no server goes back behind that.
//!
//! - `schedule` has the settings, and `calendar` turns times into periods and back.
//! - `board` has the [`Periodic`] board with its reads and writes, and `records` and `stored` its stored form.
//! - `window` derives one window from the periods, and `turning` decides which windows there are, and when they move.

mod board;
mod calendar;
mod records;
mod schedule;
mod stored;
#[cfg(test)]
mod tests;
mod turning;
mod window;

pub use board::{Periodic, Shown};
pub use calendar::{Calendar, Every, zone_named};
pub use schedule::{MOST_PERIODS, Schedule};
