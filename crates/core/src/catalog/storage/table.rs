//! All the items of a catalogue: their ids, and a column for each field.

use super::block::Recut;
use super::column::Column;
use super::field::{Field, MOST_FIELDS, field_name};
use super::ids::{Ids, Item, LONGEST_SEGMENT};
use crate::collections::Lookup;
use crate::expression::FieldType;
use reco_base::error::{Error, Result, error, fail, quoted};
use reco_base::mover::Mover;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// What a table remembers of the last full load, for judging and reading the next file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The name that the file's column of ids would have as a field.
    pub id_column: String,
    /// When the file was read, in Unix milliseconds.
    pub loaded_at: i64,
    /// How long the key lasts after a full load, in seconds. 0 means for ever.
    pub ttl: u64,
    pub has_last_line_end: bool,
}

/// A set of items with their values.
#[derive(Clone)]
pub struct Table {
    ids: Ids,
    columns: Vec<Column>,
    /// The number of each column, by its field's name.
    names: Lookup,
    /// `None` if no file has been loaded.
    pub origin: Option<Origin>,
    /// The length at which a segment is split. Tests lower it.
    pub(in crate::catalog) longest_segment: usize,
}

impl Default for Table {
    fn default() -> Self {
        Self::of(Ids::default(), Vec::new())
    }
}

impl Table {
    /// Joins ids and columns that have the same segments. The columns must have different names.
    pub fn of(ids: Ids, columns: Vec<Column>) -> Self {
        let mut names = Lookup::default();
        (0..).zip(&columns).for_each(|(number, column)| names.insert(column.field.name.as_bytes(), number));
        Self { ids, columns, names, origin: None, longest_segment: LONGEST_SEGMENT }
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// True if the table has neither items nor fields, as while a first load is under way. It then reads as a missing
    /// key does.
    pub fn is_blank(&self) -> bool {
        self.len() == 0 && self.columns.is_empty()
    }

    #[inline(always)]
    pub fn ids(&self) -> &Ids {
        &self.ids
    }

    #[inline(always)]
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub(in crate::catalog) fn columns_mut(&mut self) -> &mut [Column] {
        &mut self.columns
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.columns.iter().map(|column| &column.field)
    }

    /// The number of the column whose field has exactly this name.
    pub fn number_of(&self, name: &str) -> Option<usize> {
        let name_of = |number: u32| self.columns[number as usize].field.name.as_bytes();
        self.names.find(name.as_bytes(), name_of).map(|number| number as usize)
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        Some(&self.columns[self.number_of(name)?])
    }

    /// The number of the column that a user means by a name. If there is none, the error names the nearest.
    pub fn require_field(&self, given: &[u8]) -> Result<usize> {
        let name = field_name(given)?;
        self.number_of(&name).ok_or_else(|| self.no_such_field(given, &name))
    }

    #[cold]
    fn no_such_field(&self, given: &[u8], name: &str) -> Error {
        /// How much of each name is compared, which bounds the time that a thousand long names take.
        const COMPARED: usize = 40;
        let start = |name: &str| name.chars().take(COMPARED).collect::<String>();
        let unlikeness = |field: &&Field| {
            let edits = strsim::osa_distance(&start(name), &start(&field.name));
            // `price` is nearer to `variant_price` than to `title`, but not nearer than to `prize`.
            if field.name.contains(name) { edits.min(2) } else { edits }
        };
        let advice = match self.fields().min_by_key(unlikeness) {
            _ if self.origin.as_ref().is_some_and(|origin| origin.id_column == name) => {
                "that column holds the ids, so use AMONG or EXCLUDE".into()
            }
            Some(nearest) => format!("the nearest is {}", quoted(&nearest.name)),
            None => "it has none".into(),
        };
        error!("the catalogue has no field {}; {advice}", quoted(given))
    }

    pub fn require_room_for_fields(&self, more: usize) -> Result<()> {
        if self.columns.len() + more > MOST_FIELDS {
            fail!("a catalogue may have at most {MOST_FIELDS} fields");
        }
        Ok(())
    }

    /// Adds a field, or gives its type to one that has none yet. Fails if the table has the field with another type, or
    /// has too many.
    pub(in crate::catalog) fn add_field(&mut self, field: Field) -> Result<usize> {
        let segments = self.ids.segment_lens().len();
        let Some(number) = self.number_of(&field.name) else {
            self.require_room_for_fields(1)?;
            self.names.insert(field.name.as_bytes(), self.columns.len() as u32);
            self.columns.push(Column::new(field, segments));
            return Ok(self.columns.len() - 1);
        };
        match (&self.columns[number].field, field.field_type) {
            (old, new_type) if new_type == old.field_type || new_type == FieldType::Empty => {}
            (&Field { field_type: FieldType::Empty, is_in_file, .. }, _) => {
                self.columns[number] = Column::new(Field { is_in_file, ..field }, segments);
            }
            (old, new_type) => {
                fail!(
                    "the field {} is of type {}, not {}",
                    quoted(&old.name),
                    old.field_type.name(),
                    new_type.name()
                )
            }
        }
        Ok(number)
    }

    /// Adds a segment of items without values at the end. Its ids must rise, and come after all the others.
    pub(in crate::catalog) fn append(&mut self, ids: &[&[u8]]) {
        self.ids.append(ids);
        self.columns.iter_mut().for_each(Column::append);
    }

    /// Adds an item without values, whose id is not in the table yet.
    pub(in crate::catalog) fn insert(&mut self, id: &[u8]) -> Item {
        if self.len() == 0 {
            self.append(&[id]);
            return Item::default();
        }
        let segment = self.ids.segment_for(id);
        let len = self.ids.segment_len(segment);
        if len >= self.longest_segment {
            self.recut(segment..segment + 1, vec![len / 2, len - len / 2]);
        }
        let item = self.ids.place_after(id);
        self.ids.insert(item, id);
        self.columns.iter_mut().for_each(|column| column.open(item));
        item
    }

    /// Removes an item. A segment that has become very short is joined to a neighbour that is short too.
    pub(in crate::catalog) fn remove(&mut self, item: Item) {
        self.columns.iter_mut().for_each(|column| column.remove(item));
        self.ids.remove(item);
        let segment = item.segment as usize;
        if self.ids.segment_len(segment) == 0 {
            return self.recut(segment..segment + 1, Vec::new());
        }
        let last = self.ids.segment_lens().len() - 1;
        for first in segment.saturating_sub(1)..(segment + 1).min(last) {
            let len = self.ids.segment_len(first) + self.ids.segment_len(first + 1);
            if len <= self.longest_segment / 2 {
                return self.recut(first..first + 2, vec![len]);
            }
        }
    }

    fn recut(&mut self, segments: Range<usize>, new_lens: Vec<usize>) {
        let old_lens = segments.clone().map(|segment| self.ids.segment_len(segment)).collect();
        let recut = Recut { segments, old_lens, new_lens };
        self.ids.recut(&recut);
        self.columns.iter_mut().for_each(|column| column.recut(&recut));
    }

    pub fn bytes(&self) -> usize {
        self.ids.bytes() + self.names.bytes() + self.columns.iter().map(Column::bytes).sum::<usize>()
    }

    pub fn allocations(&self) -> usize {
        4 * self.ids.segment_lens().len() + self.columns.iter().map(Column::allocations).sum::<usize>()
    }

    /// Takes one step of defragmentation. Returns false once there are no more.
    pub(in crate::catalog) fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        if step == 0 {
            mover.vec(&mut self.columns);
            self.names.defragment(step, mover);
        }
        self.ids.defragment(step, mover);
        let mut has_more = (step as usize) < self.ids.segment_lens().len();
        for column in &mut self.columns {
            has_more |= column.defragment(step, mover);
        }
        has_more
    }
}
