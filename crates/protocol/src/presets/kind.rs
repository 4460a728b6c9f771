//! The two kinds of nightly file.

/// The kind of a preset, which decides how its file is named and read, and how its keys are named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Item to item: each line has an item, its name, and similar items with scores.
    I2i,
    /// Each line has a key such as `platform:pc`, and the items for it.
    Interest,
}

impl Kind {
    /// Each word that the option `KIND` takes, with the kind that the word stands for.
    pub const CHOICES: [(&str, Self); 2] = [("I2I", Self::I2i), ("INTEREST", Self::Interest)];

    /// Finds the kind that has this [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        [Self::I2i, Self::Interest].into_iter().find(|kind| kind.name() == name)
    }

    /// The kind as an index key spells it, such as the `i2i` in `reco:i2i:swing`.
    pub fn name(self) -> &'static str {
        match self {
            Self::I2i => "i2i",
            Self::Interest => "interest",
        }
    }

    /// What the name of a file of this kind starts with.
    pub fn file_prefix(self) -> &'static str {
        match self {
            Self::I2i => "i2i_",
            Self::Interest => "interest_aggregation_",
        }
    }

    /// The name of the command that loads one file of this kind.
    pub fn load_command(self) -> &'static str {
        match self {
            Self::I2i => "RECO.LOADI2I",
            Self::Interest => "RECO.LOADINTEREST",
        }
    }

    /// What the syntax of the [`load_command`](Self::load_command) calls the argument that holds the preset's
    /// name. Error messages use the same word.
    pub fn name_argument(self) -> &'static str {
        match self {
            Self::I2i => "algorithm",
            Self::Interest => "list_type",
        }
    }

    /// The default of `MAXSHRINK`, in percent. It is higher for interest files, whose size varies more from night
    /// to night.
    // If this is inlined, the compiler tests the kind of a target that has none, which valgrind reports.
    #[inline(never)]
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
