//! Reads single rows of an index, and its blocked ids.

use super::browser::Browser;
use crate::connection::reply;
use crate::datasets::versions::{self, Choice, Labels};
use crate::datasets::{Dataset, Part};
use anyhow::{Context, Result};
use reco_core::list::{End, JsonList, RankedList, go_on_if};
use redis::cmd;

/// One id in a row.
#[derive(Debug, PartialEq)]
pub struct Entry {
    pub id: String,
    pub score: Option<f64>,
}

/// The first entries of one row. A missing row has none.
#[derive(Debug)]
pub struct RowHead {
    /// The id that picks the row.
    pub key: String,
    pub entries: Vec<Entry>,
    /// Whether the row goes on after `entries`.
    pub has_more: bool,
}

impl RowHead {
    fn of_json(key: &str, json: &str, count: usize) -> Result<Self> {
        let mut entries = Vec::new();
        JsonList(json.as_bytes()).scan(End::Top, 0, &mut |entry| {
            entries.push(Entry {
                id: String::from_utf8_lossy(&entry.id).into(),
                score: entry.score.first_column(),
            });
            go_on_if(entries.len() <= count)
        })?;
        let has_more = entries.len() > count;
        entries.truncate(count);
        Ok(Self { key: key.into(), entries, has_more })
    }

    /// The ids of the entries.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.id.as_str())
    }
}

/// The option that picks a part's version, or `None` for the current one.
fn version_option<'l>(labels: &Labels<'l>, part: &Part) -> Option<(&'static str, &'l str)> {
    labels.get(&*part.key).map(|&label| ("VERSION", label))
}

impl Browser {
    /// What each part calls the kept version with this label. Without a label, each part is read as it is.
    fn labels<'d>(&self, index: &'d Dataset, label: Option<&'d str>) -> Result<Labels<'d>> {
        let Some(label) = label else { return Ok(Labels::new()) };
        versions::labels(&self.survey, index, Choice::Labelled(label))
            .with_context(|| format!("cannot read version {label:?} of {:?}", index.key))
    }

    fn scan_rows(
        &mut self,
        part: &Part,
        options: impl redis::ToRedisArgs,
        count: usize,
    ) -> Result<Vec<RowHead>> {
        let page = self.ask(&part.key, cmd("RECO.SCAN").arg(&part.key).arg(0).arg(options))?;
        let (_cursor, rows): (String, Vec<(String, String)>) = reply::plain(page)?;
        rows.iter().map(|(key, json)| RowHead::of_json(key, json, count)).collect()
    }

    /// Reads the first `count` entries of one row, in the kept version with `label` or in the current one.
    pub fn row(&mut self, index: &Dataset, key: &str, label: Option<&str>, count: usize) -> Result<RowHead> {
        let labels = self.labels(index, label)?;
        for part in index.parts_to_read() {
            let version = version_option(&labels, part);
            if part.info.loaded().is_none_or(|info| info.shard_of.is_none()) {
                let mut top = cmd("RECO.TOPN");
                top.arg(&part.key).arg(count + 1).arg("OF").arg(key).arg(version).arg("JSON");
                return RowHead::of_json(key, &reply::plain::<String>(self.ask(&part.key, &top)?)?, count);
            }
            // A shard keeps the rows of the slots that its node had at the load, so any shard may have this one.
            if let Some(row) = self.scan_rows(part, (("ROW", key), version), count)?.pop() {
                return Ok(row);
            }
        }
        RowHead::of_json(key, "[]", count)
    }

    /// Reads the first `count` entries of up to `rows` rows, as examples.
    pub fn some_rows(
        &mut self,
        index: &Dataset,
        label: Option<&str>,
        rows: usize,
        count: usize,
    ) -> Result<Vec<RowHead>> {
        let (labels, mut found) = (self.labels(index, label)?, Vec::new());
        for part in index.parts_to_read() {
            if found.len() < rows {
                found.extend(self.scan_rows(
                    part,
                    (("COUNT", rows - found.len()), version_option(&labels, part)),
                    count,
                )?);
            }
        }
        Ok(found)
    }

    /// Lists the first `count` blocked ids after `after`, in byte order, from the part that blocks the most.
    pub fn blocked(&mut self, index: &Dataset, after: impl AsRef<[u8]>, count: usize) -> Result<Vec<String>> {
        let part = index.parts.iter().max_by_key(|part| part.info.blocked()).expect("a dataset has a part");
        let mut list = cmd("RECO.BLOCKED");
        list.arg(&part.key).arg("AFTER").arg(after.as_ref()).arg("COUNT").arg(count);
        reply::plain(self.ask(&part.key, &list)?)
    }

    /// Lists the keys of the indexes that block an id.
    pub fn indexes_blocking(&mut self, id: &str) -> Result<Vec<String>> {
        // `RECO.BLOCKED` only lists the ids after a given one, so it is asked for the first after bytes that sort
        // just before `id`. UTF-8 never has the byte 255, so no other text can lie in between.
        let just_before = match id.as_bytes() {
            [start @ .., 0] => start.to_vec(),
            [start @ .., last] => [start, &[last - 1, u8::MAX]].concat(),
            [] => return Ok(Vec::new()),
        };
        let blocking: Vec<_> = self.datasets().iter().filter(|index| index.blocked() > 0).cloned().collect();
        let mut keys = Vec::new();
        for index in blocking {
            if self.blocked(&index, &just_before, 1)? == [id] {
                keys.push(index.key);
            }
        }
        Ok(keys)
    }
}
