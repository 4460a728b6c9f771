//! All that the client prints. Keys, labels and errors are other people's text, so they are escaped here.

mod escaping;
mod grouping;
mod printing;
mod progress;
mod table;
pub mod units;

pub use escaping::metric_label;
pub use grouping::{distinct, grouped};
pub use printing::{
    complain, conclude, has_no_reader, json, json_lines, json_result, log, metric_line, say, was_lost,
};
pub use progress::{Progress, Task};
pub use table::{table, table_of_some};
