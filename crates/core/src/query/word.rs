//! Lets a query either borrow the words that it was parsed from, or own copies of them.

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
