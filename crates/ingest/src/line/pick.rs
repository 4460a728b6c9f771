//! What to take from a JSON value.

use super::entries::Scoring;
use super::list::ListSyntax;

#[derive(Clone, Debug, PartialEq)]
pub enum Pick {
    Key,
    Id,
    Score,
    /// A string that holds a whole list, such as `"21:0.9,22:0.8"`.
    List(ListSyntax, Scoring),
    /// From each element of an array.
    Each(Box<Pick>),
    /// From these fields of an object.
    Fields(Vec<(String, Pick)>),
    /// `[id, score]`, or `[id]`.
    Tuple,
    IdOrTuple,
    /// `{id: score, …}`
    ScoresById,
}
