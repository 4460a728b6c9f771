//! All that the command line prints goes through here.
//!
//! Keys, labels and errors are text that other people have chosen, and could hold codes that steer a terminal. So
//! `printing`, which alone writes to standard output and standard error, passes text through `escaping`. `table`
//! aligns columns, and `progress` shows the library's progress and warnings.

mod escaping;
mod printing;
mod progress;
mod table;

pub use escaping::metric_label;
pub use printing::{
    complain, conclude, has_no_reader, json, json_lines, json_result, log, metric_line, report_lost_output,
    say,
};
pub use progress::Progress;
pub use table::{table, table_of_some};
