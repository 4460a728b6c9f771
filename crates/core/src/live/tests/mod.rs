//! The unit tests of live indexes. `oracle` holds an index to the brute-force `model`, `behaviour` checks what the
//! method should achieve, and `steps` has the writes and reads that both use.

mod behaviour;
mod model;
mod oracle;
mod steps;
