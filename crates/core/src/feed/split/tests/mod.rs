//! A split network on simulated servers, against a network in one key.

mod damage;
mod faults;
mod lines;
mod oracle;
mod servers;
