//! Tests of shops and shoppers that need no server.

mod damage;
mod definitions;
mod model;
mod oracle;
