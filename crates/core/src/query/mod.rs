//! The grammar of `RECO.RECOMMEND` with its limits and defaults, and the options that other commands share with it.
//!
//! A query is parsed from plain words, and opens no key. It holds each name and id as a [`Word`], which is the type
//! parameter `W` of the types here. A command uses references to its own arguments, so no text is copied. A query whose
//! words are `Vec<u8>` borrows nothing, and so can be stored and run many times.
//! [`RecommendQuery::converted`] changes the form of all the words, and tells the [`Role`] of each.
//!
//! To run a [`RecommendQuery`], a caller opens the keys that it names, and hands them back:
//!
//! 1. Each [`SourceQuery`] turns its opened list or index into a source of the blend. If the source has a
//!    [`SeedOption`], the caller supplies the ids that the option stands for. If it has a [`CatalogView`], the
//!    caller makes that view of its catalogue.
//! 2. [`FilterOptions`] starts the filters, to which the caller adds the `IN` and `NOTIN` keys.
//! 3. [`AttributeOptions`] and the query bind `FILTER`, `FACTOR` and `PERFIELD` to the fields of the `ATTRS` key.
//!    `rules` lets the bound expressions serve as a filter, a factor and groups.
//! 4. [`RecommendQuery::blend`] joins the sources, filters, factor and caps into a blend, which is ready to run.

mod attributes;
mod filters;
mod recommend;
mod rules;
mod seeds;
mod source;
#[cfg(test)]
mod tests;
mod view;
mod word;

pub use attributes::{AttributeOptions, require_attributes};
pub use filters::FilterOptions;
pub use recommend::{Grouping, RecommendQuery};
pub use seeds::SeedOption;
pub use source::SourceQuery;
pub use view::CatalogView;
pub use word::{Role, Word};
