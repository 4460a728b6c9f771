//! Measures how well a call of `RECO.RECOMMEND` foresees what shoppers viewed next.
//!
//! `evaluation` goes through a history. Before each event, `recipe` fills the user's call in with that session's
//! earlier items, and `scores` counts where on the resulting page the event's item was. The same measures are worked
//! out for a fixed page of the most viewed items, as a baseline. `page` does the same for a page of a shop.

mod evaluation;
mod page;
mod recipe;
mod scores;

pub use evaluation::{EvalOptions, Evaluated, Evaluation};
pub use page::{PageEvalOptions, PageEvaluated, PageEvaluation};
pub use scores::Scores;
