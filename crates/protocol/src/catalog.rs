//! The options that only `RECO.CATALOG.LOAD` has, and the words that spell that command.

use crate::options::{ChosenColumns, LoadOptions, keyword};
use reco_core::catalog::field_name;
use reco_core::expression::FieldType;

pub const LOAD_COMMAND: &str = "RECO.CATALOG.LOAD";

/// A value of the option `TYPE`: one of the five types, or a type with the form in which a file writes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Declared {
    Number,
    Text,
    Boolean,
    Date,
    List,
    /// Numbers such as `1.299,5`.
    DecimalComma,
    /// Dates such as `31/01/2026`.
    DayFirst,
    /// Dates such as `01/31/2026`.
    MonthFirst,
}

impl Declared {
    /// Each word that `TYPE` takes, with what it stands for.
    pub const CHOICES: [(&str, Self); 8] = [
        ("NUMBER", Self::Number),
        ("TEXT", Self::Text),
        ("BOOLEAN", Self::Boolean),
        ("DATE", Self::Date),
        ("LIST", Self::List),
        ("DECIMALCOMMA", Self::DecimalComma),
        ("DMY", Self::DayFirst),
        ("MDY", Self::MonthFirst),
    ];

    pub fn field_type(self) -> FieldType {
        match self {
            Self::Number | Self::DecimalComma => FieldType::Number,
            Self::Text => FieldType::Text,
            Self::Boolean => FieldType::Boolean,
            Self::Date | Self::DayFirst | Self::MonthFirst => FieldType::Date,
            Self::List => FieldType::List,
        }
    }

    /// Whether dates have their day before their month, if this says so.
    pub fn is_day_first(self) -> Option<bool> {
        matches!(self, Self::DayFirst | Self::MonthFirst).then_some(self == Self::DayFirst)
    }

    fn word(self) -> &'static str {
        Self::CHOICES.iter().find(|(_, declared)| *declared == self).map_or("", |(word, _)| word)
    }
}

/// How a product file is to be loaded, apart from the [`LoadOptions`] that apply.
#[derive(Clone, Debug, Default)]
pub struct CatalogOptions {
    /// The column of ids, by its name or its number from 1.
    pub id: Option<String>,
    /// The only fields to load.
    pub fields: Option<ChosenColumns>,
    /// The fields whose types are given, each as the user has named it.
    pub types: Vec<(String, Declared)>,
    /// Set only the file's fields of the file's items, and keep all else.
    pub is_patch: bool,
}

impl CatalogOptions {
    /// The type that is given for the field with this name, if any.
    pub fn type_of(&self, name: &str) -> Option<Declared> {
        let is_it =
            |(given, _): &&(String, Declared)| field_name(given.as_bytes()).is_ok_and(|given| given == name);
        self.types.iter().find(is_it).map(|&(_, declared)| declared)
    }

    /// Spells the command that loads `file` into the catalogue `key`. A client that sends the file itself adds `DATA`
    /// or `STREAM` at the end.
    pub fn words(&self, key: &str, file: &str, options: &LoadOptions) -> Vec<String> {
        let mut words = vec![LOAD_COMMAND.to_owned(), key.into(), file.into()];
        if let Some(id) = &self.id {
            words.extend([keyword::ID.into(), id.clone()]);
        }
        if let Some(fields) = &self.fields {
            words.extend([keyword::FIELDS.into(), fields.names().join(",")]);
        }
        for (name, declared) in &self.types {
            words.extend([keyword::TYPE, name, declared.word()].map(String::from));
        }
        words.extend(self.is_patch.then(|| keyword::PATCH.into()));
        words.extend(options.words());
        words
    }
}
