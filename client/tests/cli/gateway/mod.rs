//! `reco gateway` and the split networks behind it.

mod cluster;
mod commands;
mod maintaining;
mod networks;
mod protocol;
mod rights;
mod storage;
