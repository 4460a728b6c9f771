//! Describes where a line of JSON has its key, its ids and its scores.

use super::entries::Scoring;
use super::list::ListSyntax;

/// An instruction on what to take from a JSON value. Picks nest as the values do. For
/// `{"item":11,"similar":[[21,0.9]]}`, the pick is `Fields`, with `Key` for `item` and `Each(Tuple)` for `similar`.
#[derive(Clone, Debug, PartialEq)]
pub enum Pick {
    /// The value is the row's key.
    Key,
    /// The value is one entry's id.
    Id,
    /// The value is one entry's score.
    Score,
    /// The value is a string that holds a whole list, such as `"21:0.9,22:0.8"`.
    List(ListSyntax, Scoring),
    /// The value is an array, and the inner pick applies to each element.
    Each(Box<Pick>),
    /// The value is an object, and each of these fields has its own pick. Other fields are passed over.
    Fields(Vec<(String, Pick)>),
    /// The value is one entry as an array: `[id, score]` or `[id]`.
    Tuple,
    /// The value is either an id or `[id, score]`, as the lines of an interest file may choose.
    IdOrTuple,
    /// The value is an object whose names are ids and whose values are their scores, such as `{"21":0.9}`.
    ScoresById,
}
