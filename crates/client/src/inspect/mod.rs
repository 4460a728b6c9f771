//! The operations that change nothing, and so also work on a replica and for a user who may only read.
//!
//! | operation | tells |
//! |---|---|
//! | [`status`] | which indexes there are, with their sizes and states |
//! | [`check`] | what is wrong with them, or with any of Reco's keys, and how serious that is |
//! | [`diff`] | how two versions of an index differ, or a version and a file |
//! | [`profile`] | how an index's row lengths and scores are spread, and how much of a catalogue it reaches |
//! | [`export`] | the rows of an index |
//! | [`report`] | a shop's click rates, and the verdicts on its experiments |

pub mod check;
pub mod diff;
pub mod export;
pub mod profile;
pub mod report;
pub mod status;
