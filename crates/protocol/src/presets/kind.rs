//! The two kinds of nightly file.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Item to item: each line has an item, its name, and similar items with scores.
    I2i,
    /// Each line has a key such as `platform:pc`, and the items for it.
    Interest,
}

impl Kind {
    /// As `KIND` takes them.
    pub const CHOICES: [(&str, Self); 2] = [("I2I", Self::I2i), ("INTEREST", Self::Interest)];

    /// From its [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        [Self::I2i, Self::Interest].into_iter().find(|kind| kind.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::I2i => "i2i",
            Self::Interest => "interest",
        }
    }

    pub fn file_prefix(self) -> &'static str {
        match self {
            Self::I2i => "i2i_",
            Self::Interest => "interest_aggregation_",
        }
    }

    pub fn load_command(self) -> &'static str {
        match self {
            Self::I2i => "RECO.LOADI2I",
            Self::Interest => "RECO.LOADINTEREST",
        }
    }

    /// What that command calls a preset's name.
    pub fn name_argument(self) -> &'static str {
        match self {
            Self::I2i => "algorithm",
            Self::Interest => "list_type",
        }
    }

    /// In percent. Interest lists swing more from night to night.
    pub fn default_max_shrink(self) -> f64 {
        match self {
            Self::I2i => 50.0,
            Self::Interest => 75.0,
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::I2i => Self::Interest,
            Self::Interest => Self::I2i,
        }
    }
}
