//! Opens the key that `ATTRS` names, which is a hash from each item's id to a JSON object.

use crate::types::read_hash;
use reco_base::error::Result;
use reco_base::reply::{Reply, Writer, Written};
use reco_core::expression::{Fields, JsonFields, JsonObjects, as_object};
use reco_core::query::{AttributeOptions, require_attributes};
use reco_core::work::Work;
use reco_server::{Call, OwnedText, SharedKey, Text};

/// An open hash from the ids of items to their attributes as JSON. If the key is missing, no item has attributes.
pub struct AttributesKey<'a>(SharedKey<'a>);

impl JsonObjects for AttributesKey<'_> {
    type Text = OwnedText;

    fn object(&self, id: &[u8]) -> Option<OwnedText> {
        self.0.field(id)
    }

    fn len(&self) -> usize {
        self.0.len()
    }
}

impl AttributesKey<'_> {
    /// An item's attributes as `WITHATTRS` gives them: its object, or nil.
    pub fn shown(&self, id: &[u8]) -> impl Reply + use<> {
        let stored = self.object(id);
        Written(move |out| match stored.as_ref().and_then(|text| as_object(text.bytes())) {
            Some(object) => out.json(&object),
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

/// The attributes that one call reads, for its rules and for its reply. A call without `ATTRS` has none.
pub struct Attributes<'a> {
    fields: Option<JsonFields<'a, AttributesKey<'a>>>,
    /// True under `WITHATTRS`.
    are_shown: bool,
}

impl<'a> Attributes<'a> {
    /// Opens the `ATTRS` key, if one was given. It fails if `WITHATTRS` was given without one.
    #[inline]
    pub fn open(call: &'a Call, options: &AttributeOptions<&'a Text>, work: &'a Work) -> Result<Self> {
        let fields = match options.key {
            Some(name) => Some(JsonFields::new(AttributesKey(read_hash(call, name, "ATTRS")?), work)),
            None => None,
        };
        if options.are_shown {
            require_attributes(fields.as_ref(), "WITHATTRS")?;
        }
        Ok(Self { fields, are_shown: options.are_shown })
    }

    /// The items' fields, for `FILTER`, `FACTOR` and `PERFIELD` to read. `None` if the call has no `ATTRS`.
    #[inline]
    pub fn fields(&self) -> Option<&dyn Fields> {
        Some(self.fields.as_ref()?)
    }

    /// The open `ATTRS` key if the reply is to show attributes, as `WITHATTRS` asks, and otherwise `None`.
    #[inline]
    pub fn shown(&self) -> Option<&AttributesKey<'a>> {
        if self.are_shown { Some(&self.fields.as_ref()?.objects) } else { None }
    }
}
