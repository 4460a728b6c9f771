//! What a gateway and the parts of a split network say to each other.
//!
//! A public command is carried out as several *steps*. Each step is one call of `RECO.PART.READ` or `RECO.PART.WRITE`
//! on one part, whose last argument and whose reply are values of the types in this folder.
//!
//! | file | has |
//! |---|---|
//! | `encoding` | the bytes of those values |
//! | `request` | every kind of step, with its reply |
//! | `command` | the public commands, on whose behalf steps run |
//! | `status` | which part of which network a key holds, and how far it has got |
//! | `writes`, `mail` | a write as its origin is given it; what the origin then tells the other parts |
//! | `decree` | a change that every part makes, in one order |
//! | `candidates` | the activities that a part offers for a page |
//! | `facts` | a part's content, for copying and mending |
//!
//! Any client may send a step, so a part trusts none of it. The types in `mail`, `decree`, `facts` and `status` are
//! also stored, so a change to the order of their fields or variants is a change of the stored format.

mod candidates;
mod command;
mod decree;
mod encoding;
mod facts;
mod mail;
mod request;
mod status;
mod writes;

pub use candidates::{Candidate, Candidates, CandidatesRequest, Place, Reach, Twin, ViewerLinks};
pub use command::{Command, Commands};
pub use decree::{Decree, DecreeRequest, Issued, MOST_FORGOTTEN, Rules};
pub use encoding::{FIRST_STAMP, LAST_STAMP, decode, encode, encode_onto, require_name, require_time};
pub use facts::{Fact, Facts, Logged, Position, Statement};
pub use mail::{Delivery, Gap, Inbox, Letter, Message, Number, Parcel};
pub use request::{Envelope, MOST_IN_A_STEP, OwnerLinks, OwnersRequest, Request, Unserved};
pub use status::{Ledger, OutboxState, PartId, Stage, Status};
pub use writes::{Answer, Mending, Originated, Outcome, Write, WritesRequest};
