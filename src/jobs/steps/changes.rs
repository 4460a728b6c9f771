//! Turns a plan into changes to row keys. A worker makes each key's name, renders its row as JSON, and sends the
//! changes to the main thread in batches.

use super::plan::{KeyedRows, Plan};
use crate::jobs::runner::{Abandoned, Outlet, Stream};
use reco_base::error::Result;
use reco_base::prefetch::prefetch;
use reco_core::index::{Renderer, RowKeyNames, ViewRow};
use reco_server::{FreshText, LONGEST_EMBEDDED, OwnedText};
use std::collections::VecDeque;

/// The size at which a batch is sent.
const BATCH_BYTES: usize = 128 << 10;
/// How many batches may wait for the main thread before the worker pauses.
const BATCHES_QUEUED: usize = 8;
/// While one row is rendered, up to this many ids of the next are fetched into the processor's cache.
const MOST_IDS_FETCHED_AHEAD: usize = 256;
/// How many rows are looked up in the other versions together, so that their cache misses overlap.
const ROWS_AT_ONCE: usize = 32;
/// The longest row that the main thread copies. A longer one is made into a string by the worker.
const LONGEST_COPIED_ROW: usize = 4 << 10;
/// The bytes that a change takes besides its key and its row: the headers of those strings, and its place in the batch.
const CHANGE_OVERHEAD: usize = 64;

/// Returns an upper bound on the memory that rendered rows take on their way to the main thread. It depends on the
/// longest row, because the row that fills a batch can take it past its usual size.
pub fn most_bytes_in_flight(longest_row_bytes: usize) -> usize {
    /// The batches outside the queue: one that the worker is filling, and one that the main thread is using.
    const BATCHES_IN_HAND: usize = 2;
    (BATCHES_QUEUED + BATCHES_IN_HAND) * (BATCH_BYTES + longest_row_bytes) * 3 / 2
}

/// One row key that is to be written or removed, as the main thread takes it from a batch.
pub struct KeyChange {
    pub key: OwnedText,
    /// The JSON that the key is to hold, or `None` if the key is to be removed.
    pub row: Option<OwnedText>,
    /// The length of the key's name plus that of the row. It is given here so that the main thread need not read a row
    /// that it only stores.
    pub bytes: usize,
    pub earlier: Earlier,
}

/// What the index is known to have written under a key's name before.
#[derive(Clone, Copy, PartialEq)]
pub enum Earlier {
    Nothing,
    /// A row, which may be the same as the new one.
    SomeRow,
    /// Another row than the new one. The worker finds that out only for a short row. The server copies such a string
    /// before a module can read it, so comparing it there would make a load a fifth slower.
    AnotherRow,
}

/// The form in which a row travels to the main thread.
///
/// A row that replaces another is usually copied over it, so its string is freed at once. Making that string on the main
/// thread, from a buffer that is read in order, costs far less than making it on one core and freeing it on another. A
/// new key keeps its string, which the worker therefore makes.
enum SentRow {
    Removed,
    /// The row follows the key in the batch's text.
    InText,
    Ready(FreshText),
}

/// A change within a batch.
struct SentChange {
    key_len: usize,
    row_len: usize,
    row: SentRow,
    earlier: Earlier,
}

/// Some changes on their way to the main thread, which takes them out one by one.
#[derive(Default)]
pub struct Batch {
    changes: VecDeque<SentChange>,
    /// The keys' names and the rows, one after another.
    text: Vec<u8>,
    /// How many bytes of `text` belong to changes that have been taken out.
    taken: usize,
}

impl Batch {
    fn take_text(&mut self, len: usize) -> OwnedText {
        self.taken += len;
        OwnedText::new(&self.text[self.taken - len..self.taken])
    }
}

impl Iterator for Batch {
    type Item = KeyChange;

    #[inline]
    fn next(&mut self) -> Option<KeyChange> {
        let SentChange { key_len, row_len, row, earlier } = self.changes.pop_front()?;
        let key = self.take_text(key_len);
        let row = match row {
            SentRow::Removed => None,
            SentRow::InText => Some(self.take_text(row_len)),
            SentRow::Ready(row) => Some(row.into_owned()),
        };
        // The worker wrote the next change on another core. It is fetched while this one is being stored.
        match self.changes.front() {
            Some(SentChange { row: SentRow::Ready(next), .. }) => next.prefetch(),
            Some(next) => prefetch(&self.text[self.taken..][..next.key_len + next.row_len]),
            None => {}
        }
        Some(KeyChange { key, row, bytes: key_len + row_len, earlier })
    }
}

/// One message from the worker that makes a plan's changes.
pub enum Delivery {
    Batch(Batch),
    /// All the changes have been sent.
    End,
}

/// Starts a worker that sends all the changes of a plan: first the rows to write, and then the keys to remove.
pub fn stream_changes(plan: Plan) -> Result<Stream<Delivery>> {
    Stream::spawn(BATCHES_QUEUED, move |outlet| {
        let mut batches = Batches { outlet, batch: Batch::default(), bytes: 0 };
        add_current_rows(&plan, &mut batches)?;
        add_removals(&plan, &mut batches)?;
        batches.flush()?;
        outlet.send(Delivery::End)
    })
}

/// Adds a change for each row that the plan writes. It is a removal if all the row's entries are blocked.
fn add_current_rows(plan: &Plan, batches: &mut Batches) -> Result<(), Abandoned> {
    let Some(current) = &plan.current else { return Ok(()) };
    let [mut renderer, mut earlier_renderer] = [(); 2].map(|()| Renderer::new(plan.with_scores));
    let replaced = plan.own.first().filter(|own| own.prefix == current.prefix);
    let mut names = RowKeyNames::new(&current.prefix);
    // In a shard, a row without entries stands for a row that another node holds.
    for_each_run(current.rows().filter(|row| row.len() > 0), |rows| {
        let ids: Vec<_> = rows.iter().map(ViewRow::id).collect();
        let is_own = keys_among(&plan.own, &current.prefix, &ids);
        for (at, row) in rows.iter().enumerate() {
            if let Some(next) = rows.get(at + 1) {
                next.prefetch_first_ids(MOST_IDS_FETCHED_AHEAD);
            }
            let json = row.is_shown().then(|| renderer.render(row));
            let mut differs = |json: &[u8]| {
                let old = replaced.and_then(|replaced| replaced.view.row(row.id())).filter(ViewRow::is_shown);
                old.is_some_and(|old| earlier_renderer.render(&old) != json)
            };
            let earlier = match json {
                _ if !is_own[at] => Earlier::Nothing,
                Some(json) if json.len() <= LONGEST_EMBEDDED && differs(json) => Earlier::AnotherRow,
                _ => Earlier::SomeRow,
            };
            batches.add(names.of(row.id()), json, earlier)?;
        }
        Ok(())
    })
}

/// Calls `visit` with the items, up to [`ROWS_AT_ONCE`] at a time.
fn for_each_run<T>(
    mut items: impl Iterator<Item = T>,
    mut visit: impl FnMut(&mut Vec<T>) -> Result<(), Abandoned>,
) -> Result<(), Abandoned> {
    let mut run = Vec::with_capacity(ROWS_AT_ONCE);
    loop {
        run.clear();
        run.extend(items.by_ref().take(ROWS_AT_ONCE));
        if run.is_empty() {
            return Ok(());
        }
        visit(&mut run)?;
    }
}

/// Tells for each id of a run whether, under `prefix`, it names a row key of one of the `versions`.
fn keys_among<'a>(
    versions: impl IntoIterator<Item = &'a KeyedRows>,
    prefix: &str,
    ids: &[&[u8]],
) -> [bool; ROWS_AT_ONCE] {
    let mut marks = [false; ROWS_AT_ONCE];
    for version in versions {
        version.mark_keys(prefix, ids, &mut marks);
    }
    marks
}

/// Adds a removal for each stale row key, unless the current version or the successor has a row for that key. A key
/// that several stale versions have is removed only once.
fn add_removals(plan: &Plan, batches: &mut Batches) -> Result<(), Abandoned> {
    // The versions whose keys need no removal: at first those that stay, and then also each stale one whose keys have
    // been added.
    let mut dealt_with: Vec<_> = plan.current.iter().chain(&plan.successor).collect();
    for stale in &plan.stale {
        let mut names = RowKeyNames::new(&stale.prefix);
        for_each_run(stale.rows().map(|row| row.id()), |ids| {
            let mut is_dealt_with = keys_among(dealt_with.iter().copied(), &stale.prefix, ids).into_iter();
            ids.retain(|_| is_dealt_with.next() == Some(false));
            for (id, is_own) in ids.iter().zip(keys_among(&plan.own, &stale.prefix, ids)) {
                batches.add(names.of(id), None, if is_own { Earlier::SomeRow } else { Earlier::Nothing })?;
            }
            Ok(())
        })?;
        dealt_with.push(stale);
    }
    Ok(())
}

/// The worker's collector of changes, which sends them on whenever they fill a batch.
struct Batches<'a> {
    outlet: &'a Outlet<Delivery>,
    batch: Batch,
    /// The memory that the changes in `batch` take.
    bytes: usize,
}

impl Batches<'_> {
    fn add(&mut self, key: &[u8], row: Option<&[u8]>, earlier: Earlier) -> Result<(), Abandoned> {
        let row_len = row.map_or(0, <[u8]>::len);
        self.batch.text.extend_from_slice(key);
        let row = match row {
            None => SentRow::Removed,
            Some(row) if earlier == Earlier::Nothing || row_len > LONGEST_COPIED_ROW => {
                SentRow::Ready(FreshText::new(row))
            }
            Some(row) => {
                self.batch.text.extend_from_slice(row);
                SentRow::InText
            }
        };
        self.batch.changes.push_back(SentChange { key_len: key.len(), row_len, row, earlier });
        self.bytes += CHANGE_OVERHEAD + key.len() + row_len;
        if self.bytes >= BATCH_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    /// Sends the changes that have been collected, and starts a new batch.
    fn flush(&mut self) -> Result<(), Abandoned> {
        // The next batch will be about as long.
        let changes = VecDeque::with_capacity(self.batch.changes.len() + 16);
        let next =
            Batch { changes, text: Vec::with_capacity(self.batch.text.len() + LONGEST_COPIED_ROW), taken: 0 };
        self.bytes = 0;
        self.outlet.send(Delivery::Batch(std::mem::replace(&mut self.batch, next)))
    }
}
