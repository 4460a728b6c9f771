//! The page of a shop. `page` reads the URL and asks the servers. `controls` has the forms, `explaining` a page of
//! items with the reasons for each, and `shopper` the history. `choosing` picks the shop.

mod choosing;
mod controls;
mod explaining;
mod page;
mod shopper;

pub use choosing::chosen_shop;
pub use page::shop;
