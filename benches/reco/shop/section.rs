//! Runs the measurements of a shop in their order.

use super::market::Market;
use super::{accuracy, memory, pages, tracking};

pub fn run() {
    let mut market = Market::open();
    pages::against_recommend(&mut market);
    tracking::against_a_pipeline(&mut market);
    pages::whole_views(&mut market);
    drop(market);
    memory::of_a_shopper();
    accuracy::against_a_live_index();
}
