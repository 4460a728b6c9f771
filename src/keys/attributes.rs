//! A hash from id to a JSON object, which `ATTRS` names, and the rules that read it.

use crate::types::read_hash;
use reco_base::error::{Result, fail};
use reco_base::reply::{Reply, Writer, Written};
use reco_core::expression::{Expression, as_object, groups_in};
use reco_core::list::Membership;
use reco_core::recommend::{Factor, GroupNames, Groups};
use reco_server::{Call, KeyType, SharedKey, Text};
use std::cell::Cell;
use std::ops::RangeInclusive;

/// What one call's rules may read and evaluate, which takes a few tenths of a second.
const MOST_BYTES: usize = 50_000_000;
/// What finding an id in the hash counts as.
const BYTES_FOR_A_LOOK_UP: usize = 100;

/// Under a missing key, no id has attributes.
pub struct AttributesKey<'a> {
    key: SharedKey<'a>,
    bytes_read: Cell<usize>,
}

impl<'a> AttributesKey<'a> {
    pub fn open(call: &'a Call, name: &'a Text) -> Result<Self> {
        Ok(Self { key: read_hash(call, name, "ATTRS")?, bytes_read: Cell::new(0) })
    }

    pub fn is_missing(&self) -> bool {
        self.key.kind() == KeyType::Missing
    }

    /// Lends the id's attributes to a rule of `rule_bytes`. They are empty, and so no object, if it has none.
    fn read<T>(&self, id: &[u8], rule_bytes: usize, rule: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let stored = self.key.field(id);
        let attributes = stored.as_ref().map_or(&[][..], |text| text.bytes());
        self.bytes_read.update(|read| read + BYTES_FOR_A_LOOK_UP + attributes.len() + rule_bytes);
        if self.bytes_read.get() > MOST_BYTES {
            fail!(
                Limit,
                "one call may read at most {MOST_BYTES} bytes of attributes and expressions; shorten them, or \
                 test fewer entries"
            );
        }
        Ok(rule(attributes))
    }

    /// The id's attributes as `WITHATTRS` gives them.
    pub fn shown(&self, id: &[u8]) -> impl Reply + use<> {
        let stored = self.key.field(id);
        Written(move |out| match stored.as_ref().and_then(|text| as_object(text.bytes())) {
            Some(object) => out.json(&object),
            None => out.nil(),
        })
    }

    /// As `[id, attributes]` or `[id, score, attributes]`.
    pub fn write_entry(&self, id: &[u8], score: Option<impl Reply>, out: &mut dyn Writer) {
        out.array(2 + usize::from(score.is_some()));
        out.text(id);
        if let Some(score) = score {
            score.write(out);
        }
        self.shown(id).write(out);
    }
}

/// `FILTER`: the ids whose attributes make an expression true.
pub struct Matching<'a> {
    pub attributes: &'a AttributesKey<'a>,
    pub expression: Expression<'a>,
}

impl Membership for Matching<'_> {
    fn contains(&self, id: &[u8]) -> Result<bool> {
        self.attributes.read(id, self.expression.bytes(), |attributes| self.expression.is_true_of(attributes))
    }
}

/// `FACTOR`.
pub struct ScoreFactor<'a> {
    pub attributes: &'a AttributesKey<'a>,
    pub expression: Expression<'a>,
}

impl Factor for ScoreFactor<'_> {
    fn of(&self, id: &[u8]) -> Result<f64> {
        let factor = |attributes: &[u8]| self.expression.number_of(attributes).unwrap_or(1.0);
        self.attributes.read(id, self.expression.bytes(), factor)
    }

    fn bounds(&self) -> Option<RangeInclusive<f64>> {
        let bounds = self.expression.bounds()?;
        Some(bounds.start().min(1.0)..=bounds.end().max(1.0))
    }
}

/// `PERFIELD`.
pub struct FieldGroups<'a> {
    pub attributes: &'a AttributesKey<'a>,
    pub field: &'a [u8],
}

impl Groups for FieldGroups<'_> {
    fn groups_of(&self, id: &[u8]) -> Result<GroupNames> {
        self.attributes.read(id, 0, |attributes| groups_in(attributes, self.field))
    }
}
