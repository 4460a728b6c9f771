//! The steps that jobs are made of.
//!
//! An index has two parts in the keyspace. Its *index key* holds a *table* of rows for each kept version, and a
//! *manifest* that lists those versions and names the current one. Its *row keys* are ordinary strings, each a copy of
//! one row of the current version. A job works out a new manifest, and then makes the row keys match it.
//!
//! A job holds a [`Snapshot`] of the index key, from `snapshot`, and makes all its writes to that key through it. A
//! load takes these steps, and the other jobs take some of them:
//!
//! 1. `reading` turns the file into a table. `pieces` brings it a file that is streamed.
//! 2. `guards` measures how much that table differs from the current one, and `overlap` checks that no other index has
//!    the same keys.
//! 3. `plan` works out from the new manifest which row keys are to be written and which removed.
//! 4. `admission` checks the [`Plan`] against the user's permissions, against the free memory with `footprint`, and
//!    against the application's own keys with `foreign`.
//! 5. `staging` puts the table into the index key, where readers do not see it yet.
//! 6. `publish` makes the *switch*, which is the one write that replaces the manifest, and then carries out the plan.
//!
//! Every step that goes through the row keys uses `visit`, which takes them from a worker in `changes` and hands them
//! to the step a slice at a time. `audit` compares one key with what it should hold, and `row_writer` puts it right.
//!
//! Nothing scans the keyspace, because the names of the row keys follow from the tables. For example, if the old
//! version has the rows 1 and 2, and the new one has 2 and 3, the plan writes the keys of 2 and 3 and removes the key
//! of 1. The manifest lists the old version's row keys as *stale* until that is done, so a job that is interrupted can
//! be finished later. A patch or a block narrows its plan down to the rows that it changes.
//!
//! The load of a catalogue shares only `reading`, and makes its writes through `catalog_key`.

mod admission;
mod audit;
mod catalog_key;
mod changes;
mod footprint;
mod foreign;
mod guards;
mod overlap;
mod pieces;
mod plan;
mod publish;
mod reading;
mod row_writer;
mod snapshot;
mod staging;
mod visit;

pub use admission::{Intent, admit, require_access};
pub use audit::examine;
pub use catalog_key::CatalogKey;
pub use guards::measure_change;
pub use overlap::require_no_overlap;
pub use plan::{KeyedRows, Plan};
pub use publish::{PublishMode, Publishing, SLOTS_MOVED, count_removals, publish, retire};
pub use reading::{Input, data_dir, read_catalog, read_table};
pub use row_writer::remove_if_stale;
pub use snapshot::{Snapshot, event_of};
pub use staging::stage_and_publish;
pub use visit::RowKey;
