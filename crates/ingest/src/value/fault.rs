//! The error type of the line parsers, and a macro that returns it.

/// The reason why a line cannot be read, as a message for the user.
#[derive(Debug)]
pub enum Fault {
    /// The line is left out and counted. The file is still accepted if few of its lines are bad.
    Bad(String),
    /// The whole file is refused because of this line.
    Fatal(String),
}

/// Returns a [`Fault::Bad`] from the enclosing function. Its arguments make the message, as for `format!`.
macro_rules! bad {
    ($($format:tt)+) => { return Err(Fault::Bad(format!($($format)+))) };
}
pub(crate) use bad;
