//! `reco ui`, without a browser. `examples/tests/test_console.py` has the tests in Chromium.

mod guard;
mod pages;
mod servers;
mod shop;
