//! The pages. Each is a function that reads its parameters from the URL, asks the library, and gives a view.
//!
//! A page without the parameter `key` lists the keys that it could show, in the table of `listing`.

mod board;
mod index;
mod item;
mod items;
mod listing;
mod network;
mod overview;
mod results;
mod shop;

pub use board::board;
pub use index::{compare, index};
pub use item::item;
pub use items::items;
pub use network::network;
pub use overview::overview;
pub use results::results;
pub use shop::shop;
