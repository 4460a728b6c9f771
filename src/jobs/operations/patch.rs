//! The job that loads a file with `PATCH`: it lays the file's rows over the current version, and rewrites only their
//! row keys.

use super::load::Load;
use crate::jobs::cluster::{Ownership, Placement, current_version_here};
use crate::jobs::runner::{BUDGET, Effect, Job};
use crate::jobs::steps::{
    Input, Intent, Plan, PublishMode, Publishing, Snapshot, admit, count_removals, read_table,
    stage_and_publish,
};
use reco_base::error::{Result, error, fail, quoted};
use reco_core::index::{Description, PatchFile, Patched, Table, Version, View};
use reco_protocol::options::IdMode;
use reco_protocol::presets::Kind;
use reco_protocol::reports::{Phase, Status};
use reco_protocol::target::Size;
use reco_server::{Access, Keyspace};
use std::sync::Arc;

/// The index that a patch is for, with the version that it is to be laid over.
struct Base<'a> {
    snapshot: Snapshot<'a>,
    version: Version,
    view: View,
}

/// Carries out a load with `PATCH` as `job`, and returns the status that it ends with.
pub async fn patch(mut load: Load, job: &Job) -> Result<Status> {
    // The index is looked up twice: here in order to fail early, and again after the reading, which can take long.
    let Some(base) = job.slice(Effect::Reads, |slice| find_base(&load, slice, job)).await? else {
        return Ok(Status::Elsewhere);
    };
    if base.view.quotes_all() {
        load.options.ids.get_or_insert(IdMode::Text);
    }
    load.options.patches_scored_rows = match load.target.kind() {
        Some(kind) => kind == Kind::I2i,
        None => base.view.is_scored() == Some(true),
    };
    drop(base);
    let input = std::mem::replace(&mut load.input, Input::File);
    let (table, has_last_line_end) =
        read_table(job, &load.path, input, load.target.kind(), &load.options).await?;
    job.enter(Phase::Checking, 0);
    let Some(base) = job.slice(Effect::Reads, |slice| find_base(&load, slice, job)).await? else {
        return Ok(Status::Elsewhere);
    };

    let (version, view) = (base.version.clone(), base.view.clone());
    let keeps_scores_apart = load.target.kind() == Some(Kind::Interest)
        || version.row_keys.as_ref().is_some_and(|keys| !keys.has_scores);
    let is_json = job.report.borrow().layout.as_deref() == Some("json");
    let may_be_cut =
        version.has_last_line_end && !has_last_line_end && !is_json && load.options.max_shrink.is_none();
    let lay_over = move || {
        if may_be_cut {
            require_no_removal_at_the_end(&table)?;
        }
        require_same_form(&table, &view, keeps_scores_apart)?;
        lay_over(table, &version, &view)
    };
    let (patched, digest) = job.on_worker(lay_over).await??;
    require_sound_result(&load, job, &base, &patched)?;
    install(&load, job, base, patched, digest).await
}

/// Finds the key on this node that is to be patched. Gives `None` if the index may be on another node of the cluster.
/// Fails if the index is missing, or if the load asks for other choices than it has.
fn find_base<'a>(load: &Load, keyspace: &mut Keyspace, job: &'a Job) -> Result<Option<Base<'a>>> {
    let index_key = &load.description.key;
    let missing = || error!("there is no index {} to patch; load a whole file first", quoted(index_key));
    let ownership = Ownership::of_this_tick(keyspace)?;
    let Some(current) = current_version_here(keyspace, index_key) else {
        if ownership.is_some_and(|ownership| !ownership.slots.holds(index_key.as_bytes())) {
            return Ok(None);
        }
        // A key of another type has an error of its own.
        return Snapshot::take(keyspace, job, &job.key).and(Err(missing()));
    };
    let description = Description { row_keys: current.row_keys, ..load.description.clone() };
    let Some(key) = Placement::decide(keyspace, &description)?.key else { return Ok(None) };
    job.report.borrow_mut().index = key.bytes().into();
    job.user.grant(keyspace, job.db).require(keyspace, Access::Write, &key)?;
    let snapshot = Snapshot::take(keyspace, job, &key)?.ok_or_else(missing)?;
    snapshot.require_at_home()?;
    snapshot.require_part_of(index_key)?;
    let version = snapshot.manifest.current().ok_or_else(missing)?.clone();
    Ownership::require_suited(ownership.as_deref(), index_key, &version)?;
    load.target.require_choices_of(&version, &load.options)?;
    Ok(Some(Base { view: snapshot.contents.view_of(&version), snapshot, version }))
}

/// Fails if the last row is a removal. A line that is cut off right after its key looks the same as one.
fn require_no_removal_at_the_end(patch: &Table) -> Result<()> {
    if let Some(last) = patch.rows().last().filter(|row| row.is_removal()) {
        fail!(
            "it seems to be cut off, as it ends in the middle of a line that would remove the row {}; copy it again \
             or, if it is whole, end its last line",
            quoted(last.id)
        );
    }
    Ok(())
}

/// Fails if readers would get the patched rows in another form than the others: with their ids spelled differently, or
/// with scores where those have none, or the other way round. The scores do not matter if the index
/// `keeps_scores_apart` from its row keys.
fn require_same_form(patch: &Table, current: &View, keeps_scores_apart: bool) -> Result<()> {
    if patch.shape.quotes_all != current.quotes_all() {
        let loaded = if current.quotes_all() { "with" } else { "without" };
        fail!("the live version was loaded {loaded} IDS TEXT, and a patch cannot change that; leave IDS out");
    }
    let Some(is_scored) = current.is_scored().filter(|_| !keeps_scores_apart) else { return Ok(()) };
    if let Some(odd) = patch.rows().find(|row| row.len > 0 && row.score(0).is_some() != is_scored) {
        let (its, theirs) = if is_scored { ("no scores", "have them") } else { ("scores", "have none") };
        fail!(
            "its row {} has {its}, and the live version's rows {theirs}; give a patch the columns and the options of \
             the full load",
            quoted(odd.id)
        );
    }
    Ok(())
}

/// Lays a patch over a version, after cutting it down to the same shard if the version is one. It also gives the digest
/// of the whole patch.
fn lay_over(patch: Table, version: &Version, view: &View) -> Result<(Patched, u64)> {
    let (patch, digest) = match (version.slots(), &version.row_keys) {
        (Some(slots), Some(keys)) => {
            let (patch, shard) = patch.into_shard(&keys.prefix, slots.clone(), &BUDGET)?;
            (patch, shard.digest)
        }
        _ => {
            let digest = patch.digest(&BUDGET)?;
            (patch, digest)
        }
    };
    Ok((view.patched(patch, &BUDGET)?, digest))
}

/// Notes in the report what the patch changes, and fails if `MAXSHRINK` or `MAXCHANGE` forbids that.
fn require_sound_result(load: &Load, job: &Job, base: &Base, patched: &Patched) -> Result<()> {
    let mut report = job.report.borrow_mut();
    report.note_change(patched.change);
    report.affected = Some(patched.changed_rows as u64);
    if patched.counts.all_rows() == 0 {
        fail!("it would leave no row; RECO.DROP removes an index");
    }
    let (old, mut new) = (Size::of_version(&base.version, base.view.counts), Size::from(patched.counts));
    if let Some(shard) = &base.version.shard {
        load.require_no_limit_on_change()?;
        new.entries = shard.entries_with_rows(old.rows as usize, new.rows as usize) as u64;
    }
    load.target.require_no_shrinking(&load.options, old, new, false)?;
    load.options.require_little_change(report.changed)
}

/// Makes the patched version the current one, and publishes the patch's rows. A dry run stops after the checks.
async fn install(load: &Load, job: &Job, base: Base<'_>, patched: Patched, digest: u64) -> Result<Status> {
    let Base { mut snapshot, version, view } = base;
    let (mut manifest, serial) = (snapshot.manifest.clone(), snapshot.manifest.unused_serial());
    let file =
        PatchFile { label: load.options.version.clone(), digest, loaded_at: reco_server::unix_millis() };
    manifest.patch(&patched, serial, view.counts, file);
    job.report.borrow_mut().previous = Some(version.label);
    if let Some(version) = manifest.current() {
        job.report.borrow_mut().note_version(version, patched.counts);
    }

    let intent =
        Intent { refuses_foreign_keys: !load.options.overwrite, staged_bytes: patched.layer.bytes() };
    snapshot.contents.tables.insert(serial, patched.layer);
    let mode = PublishMode::Amend(Arc::new(patched.row_ids));
    let plan = Plan::new(&manifest, &snapshot, mode.rows());
    admit(job, &snapshot, &plan, intent).await?;
    if load.options.dry_run {
        count_removals(job, &snapshot, plan).await?;
        return Ok(Status::Checked);
    }
    drop(plan);
    let publishing =
        Publishing { overwrites: load.options.overwrite, rate: load.options.rate, ..mode.into() };
    stage_and_publish(job, &mut snapshot, Some(serial), manifest, publishing).await?;
    Ok(Status::Loaded)
}
