//! What `RECO.INFO` says of a catalogue.

use reco_base::reply::{Reply, Writer};
use reco_core::catalog::Table;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The name and the type of each field of a catalogue, in their order. A reply has them as a map.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldTypes(pub Vec<(String, String)>);

impl FieldTypes {
    pub fn of(table: &Table) -> Self {
        Self(table.fields().map(|field| (field.name.clone(), field.field_type.name().into())).collect())
    }
}

impl Reply for FieldTypes {
    fn write(&self, out: &mut dyn Writer) {
        out.map(self.0.len());
        for (name, field_type) in &self.0 {
            out.key(name);
            field_type.write(out);
        }
    }
}

impl Serialize for FieldTypes {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(name, field_type)| (name, field_type)))
    }
}

impl<'de> Deserialize<'de> for FieldTypes {
    /// Reads the alternating names and types as which RESP2 sends the map.
    fn deserialize<D: Deserializer<'de>>(reply: D) -> Result<Self, D::Error> {
        let flat = Vec::<String>::deserialize(reply)?;
        Ok(Self(
            flat.as_chunks().0.iter().map(|[name, field_type]| (name.clone(), field_type.clone())).collect(),
        ))
    }
}

/// The description of a catalogue's key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CatalogInfo {
    pub bytes: u64,
    pub items: u64,
    pub fields: FieldTypes,
    /// The column from which the last full load took the ids, named as a field would be.
    pub id_column: Option<String>,
    /// When that load's file was read, in Unix milliseconds.
    pub loaded_at: Option<i64>,
    pub expires_at: Option<i64>,
    /// How many items a load has staged, which no read sees.
    pub staged_items: u64,
}

impl Reply for CatalogInfo {
    fn write(&self, out: &mut dyn Writer) {
        out.fields(&[
            ("type", &"catalog"),
            ("bytes", &self.bytes),
            ("items", &self.items),
            ("fields", &self.fields),
            ("id_column", &self.id_column),
            ("loaded_at", &self.loaded_at),
            ("expires_at", &self.expires_at),
            ("staged_items", &self.staged_items),
        ]);
    }
}
