//! The overview: `page` puts together the findings of `health`, the table of datasets, and the jobs of `jobs`.

mod health;
mod jobs;
mod page;

pub use page::overview;
