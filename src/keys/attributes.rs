//! A hash from id to a JSON object, which `ATTRS` names, and the rules that read it.

use crate::types::wrong_type;
use reco_base::error::{Result, fail};
use reco_base::reply::{Reply, Writer, Written};
use reco_core::expression::{Expression, groups_in, is_object};
use reco_core::list::Membership;
use reco_core::recommend::{Factor, GroupNames, Groups};
use reco_server::{Call, KeyType, SharedKey, Text};
use std::cell::Cell;
use std::ops::RangeInclusive;

/// Under a missing key, no id has attributes.
pub struct AttributesKey<'a> {
    key: SharedKey<'a>,
}

impl<'a> AttributesKey<'a> {
    pub fn open(call: &'a Call, name: &'a Text) -> Result<Self> {
        let key = call.read(name);
        match key.kind() {
            KeyType::Hash | KeyType::Missing => Ok(Self { key }),
            _ => Err(wrong_type(&key, "a hash, which ATTRS needs")),
        }
    }

    pub fn is_missing(&self) -> bool {
        self.key.kind() == KeyType::Missing
    }

    /// The id's attributes as `WITHATTRS` gives them.
    pub fn shown(&self, id: &[u8]) -> impl Reply + use<> {
        let object = self.key.field(id).filter(|text| is_object(text.bytes()));
        Written(move |out| match &object {
            Some(object) => out.json(object.bytes()),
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
    attributes: &'a AttributesKey<'a>,
    expression: Expression<'a>,
    most_checks: usize,
    checks: Cell<usize>,
}

impl<'a> Matching<'a> {
    pub fn new(attributes: &'a AttributesKey<'a>, expression: Expression<'a>, most_checks: usize) -> Self {
        Self { attributes, expression, most_checks, checks: Cell::new(0) }
    }
}

impl Membership for Matching<'_> {
    fn contains(&self, id: &[u8]) -> Result<bool> {
        if self.checks.replace(self.checks.get() + 1) == self.most_checks {
            fail!(
                "FILTER has checked {} entries without filling the page; keep a list of those that pass, or \
                 narrow it with MINSCORE or AMONG",
                self.most_checks
            );
        }
        Ok(self.attributes.key.field(id).is_some_and(|text| self.expression.is_true_of(text.bytes())))
    }
}

/// `FACTOR`.
pub struct ScoreFactor<'a> {
    pub attributes: &'a AttributesKey<'a>,
    pub expression: Expression<'a>,
}

impl Factor for ScoreFactor<'_> {
    fn of(&self, id: &[u8]) -> f64 {
        self.expression.number_of(|| self.attributes.key.field(id)).unwrap_or(1.0)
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
    fn groups_of(&self, id: &[u8]) -> GroupNames {
        self.attributes.key.field(id).map(|text| groups_in(text.bytes(), self.field)).unwrap_or_default()
    }
}
