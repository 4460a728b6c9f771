//! Keeps the panics that the library catches off standard error.

use reco_client::input::is_catching_panics;
use std::panic;

/// Installs a panic hook that prints nothing for a panic which the library turns into an error, as it does for a
/// damaged Parquet file. Any other panic is printed as usual.
pub fn silence_caught_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !is_catching_panics() {
            print(panic);
        }
    }));
}
