//! Opens the key that `ATTRS` names, which is a catalogue, or a hash from each item's id to a JSON object.

use super::word::KeyWord;
use crate::types::{CatalogType, wrong_type};
use reco_base::error::Result;
use reco_base::reply::{Reply, Writer, Written};
use reco_core::catalog::{CatalogFields, Filter, json_of};
use reco_core::expression::{Fields, JsonFields, JsonObjects, as_object};
use reco_core::list::Filters;
use reco_core::query::{AttributeOptions, require_attributes};
use reco_core::work::Work;
use reco_server::{Call, KeyType, OwnedText, SharedKey};
use std::rc::Rc;

/// The open `ATTRS` key. If it is missing, no item has attributes.
pub struct AttributesKey<'a>(SharedKey<'a>);

impl JsonObjects for &AttributesKey<'_> {
    type Text = OwnedText;

    fn object(&self, id: &[u8]) -> Option<OwnedText> {
        self.0.field(id)
    }

    fn len(&self) -> usize {
        self.0.len()
    }
}

impl<'a> AttributesKey<'a> {
    /// Opens the `ATTRS` key, if the call has one. It fails if `WITHATTRS` was given without one.
    #[inline]
    pub fn open(call: &'a Call, options: &'a AttributeOptions<impl KeyWord>) -> Result<Option<Self>> {
        if options.are_shown {
            require_attributes(options.key.as_ref(), "WITHATTRS")?;
        }
        let Some(name) = &options.key else { return Ok(None) };
        let key = call.read(name.key()?);
        if !matches!(key.kind(), KeyType::Hash | KeyType::Missing) && key.value::<CatalogType>().is_none() {
            return Err(wrong_type(key.name, "a hash or a catalogue, which ATTRS needs"));
        }
        Ok(Some(Self(key)))
    }

    /// Whether the key has this item at all.
    pub fn has(&self, id: &[u8]) -> bool {
        match self.0.value::<CatalogType>() {
            Some(catalog) => catalog.live.ids().find(id).is_some(),
            None => self.0.has_field(id),
        }
    }

    /// An item's attributes as `WITHATTRS` gives them: its object, or nil.
    pub fn shown(&self, id: &[u8]) -> impl Reply + use<> {
        let json = match self.0.value::<CatalogType>() {
            Some(catalog) => catalog.live.ids().find(id).map(|item| json_of(&catalog.live, item)),
            None => self.object(id).and_then(|text| Some(as_object(text.bytes())?.into_owned())),
        };
        Written(move |out| match &json {
            Some(object) => out.json(object),
            None => out.nil(),
        })
    }

    /// Writes an item as `[id, attributes]` or, given a score, as `[id, score, attributes]`.
    pub fn write_entry(&self, id: &[u8], score: Option<impl Reply>, out: &mut dyn Writer) {
        out.array(2 + usize::from(score.is_some()));
        out.text(id);
        if let Some(score) = score {
            score.write(out);
        }
        self.shown(id).write(out);
    }
}

/// The attributes that one call's rules read.
pub enum Attributes<'a> {
    /// The call has no `ATTRS`.
    None,
    Hash(JsonFields<'a, &'a AttributesKey<'a>>),
    Catalog(CatalogFields<'a>),
}

impl<'a> Attributes<'a> {
    #[inline]
    pub fn of(key: Option<&'a AttributesKey<'a>>, work: &'a Work) -> Self {
        let Some(key) = key else { return Self::None };
        let now = reco_server::unix_millis();
        match key.0.value::<CatalogType>() {
            Some(catalog) => Self::Catalog(CatalogFields { table: &catalog.live, work, now }),
            None => Self::Hash(JsonFields::new(key, work, now)),
        }
    }

    /// The items' fields, for `FACTOR` and `PERFIELD` to read. `None` if the call has no `ATTRS`.
    #[inline]
    pub fn fields(&self) -> Option<&dyn Fields> {
        match self {
            Self::None => None,
            Self::Hash(fields) => Some(fields),
            Self::Catalog(fields) => Some(fields),
        }
    }

    /// Adds the call's `FILTER` to `filters`, if it has one. If that is over a catalogue, it is given back too.
    #[inline]
    pub fn add_filter<'q>(
        &'q self,
        options: &'q AttributeOptions<impl KeyWord>,
        filters: &mut Filters<'q>,
    ) -> Result<Option<Rc<Filter<'q>>>> {
        match self {
            Self::Catalog(fields) => options.add_catalog_filter(fields, filters),
            _ => options.add_filter(self.fields(), filters).map(|()| None),
        }
    }
}
