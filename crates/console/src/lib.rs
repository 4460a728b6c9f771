//! The console of `reco ui`: web pages that show what the servers hold, what a shopper gets, and why. It only reads.
//!
//! Every page is HTML that is made here, from the typed results of `reco-client`. A page's whole state is in its URL.
//! One small script keeps progress and lost servers up to date, and everything else works without it.
//!
//! | part | holds |
//! |---|---|
//! | `listening` | the socket and the runtime |
//! | `guard` | what a request must pass, and the headers that confine every page |
//! | `routes` | the page for each path, the files in `assets/`, and the pages for errors |
//! | `pages` | one file or folder for each kind of page |
//! | `visit` | one request for a page: its URL, its connections, and the catalogue that names its items |
//! | `site` | what all requests share |
//! | `html` | the pieces that pages are made of, which never ask a server anything |
//! | `background` | work that takes too long for a request, and the results that it leaves |
//! | `link` | the URLs of the pages |
//!
//! The templates are `maud`'s, which escapes every value. Nothing here builds HTML from strings.

mod background;
mod guard;
mod html;
mod link;
mod listening;
mod pages;
mod routes;
mod site;
mod visit;

pub use guard::Access;
pub use listening::Console;
pub use site::Site;
