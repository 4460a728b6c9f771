//! Lets a query either borrow the words that it was parsed from, or own copies of them.

use reco_base::error::Result;

/// A key's name, an id or an expression's text, as a query holds it: borrowed from the arguments, or copied.
pub trait Word<'a>: AsRef<[u8]> + Clone {
    /// The type of the arguments that are parsed.
    type Argument: AsRef<[u8]> + 'a;

    /// Turns an argument into the form in which a query holds it.
    fn keep(argument: &'a Self::Argument) -> Self;

    fn keep_all(arguments: &'a [Self::Argument]) -> Vec<Self> {
        arguments.iter().map(Self::keep).collect()
    }
}

impl<'a, A: AsRef<[u8]>> Word<'a> for &'a A {
    type Argument = A;

    #[inline]
    fn keep(argument: &'a A) -> Self {
        argument
    }
}

impl<'a> Word<'a> for Vec<u8> {
    type Argument = Self;

    fn keep(argument: &'a Self) -> Self {
        argument.clone()
    }
}

/// What a word is for in its query.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A key from which only a list of ids is read, and at most this many of them.
    Ids(usize),
    /// Any other key.
    Key,
    /// An item's id, or the value of a parameter.
    Id,
    /// The name of a field or of a parameter.
    Name,
    Expression,
}

/// Makes another form of a word, given what the word is for.
pub trait Convert<'q, W: 'q, V>: FnMut(&'q W, Role) -> Result<V> {
    /// Converts several words that have the same role.
    fn all(&mut self, words: &'q [W], role: Role) -> Result<Vec<V>> {
        words.iter().map(|word| self(word, role)).collect()
    }

    fn optional(&mut self, word: &'q Option<W>, role: Role) -> Result<Option<V>> {
        word.as_ref().map(|word| self(word, role)).transpose()
    }
}

impl<'q, W: 'q, V, F: FnMut(&'q W, Role) -> Result<V>> Convert<'q, W, V> for F {}
