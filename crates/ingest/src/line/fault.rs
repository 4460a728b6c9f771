//! Why a line cannot be a row.

#[derive(Debug)]
pub enum Fault {
    Bad(String),
    /// Refuses the whole file.
    Fatal(String),
}

/// Returns a `Fault::Bad`, with a cause written as for `format!`.
macro_rules! bad {
    ($($format:tt)+) => { return Err(Fault::Bad(format!($($format)+))) };
}
pub(in crate::line) use bad;
