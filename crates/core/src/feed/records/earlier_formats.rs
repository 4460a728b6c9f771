//! All that is needed only to read the files, and replay the commands, of format 1.
//!
//! Format 1 differs from the present format in these ways:
//!
//! - It has no `RESERVE`, so its networks get `RESERVE 0`, under which their logs hold what they always did.
//! - Its header has no settings. They come last, in a record of their own.
//! - It replicates an expiry as a number of activities, and not as a time.
//! - It does not replicate the creation of a network, but leaves that to the first write that is replayed.
//! - A post that repeats an activity replaces its data, or removes the data if it has none, and leaves its privacy
//!   as it was. Edits are still replicated with that meaning for their data, and with `XX`.

use crate::feed::network::Network;
use crate::feed::removal::Contents;
use crate::feed::storage::{Config, Settings, Tuning};
use crate::feed::writing::{DataEdit, Edit, Post};
use reco_base::error::Result;
use reco_base::record::{Reader, damaged};

/// The tag of the record that has the settings, as JSON.
const SETTINGS: u8 = b'S';
/// The tag of the record that says how many of the oldest activities have expired.
const EXPIRY_BY_COUNT: u8 = b'X';

/// The settings of a network of format 1, until a record or a command gives it others.
pub fn initial_settings() -> Settings {
    Settings { reserve: Some(0), ..Settings::default() }
}

impl Network {
    /// The empty network to which a write is applied when its key is missing. Only format 1 leaves it to a replayed
    /// write to create the key, so that write gets a network with `RESERVE 0`.
    pub fn for_first_write(is_replayed: bool) -> Self {
        if is_replayed { Self::without_reserve() } else { Self::default() }
    }

    fn without_reserve() -> Self {
        let config = Config { settings: initial_settings(), ..Config::default() };
        Self::with_contents(Contents::new(config, 0, Tuning::default()))
    }
}

impl<'a> Edit<'a> {
    /// The edit that a post from the primary or the AOF stands for, if an activity of this time exists. Only a post
    /// of format 1 can meet such an activity without `XX`, and that post makes nothing private.
    pub fn replayed(post: &Post<'a>, time: i64, has_xx: bool) -> Self {
        let data = post.data.map_or(DataEdit::Remove, DataEdit::Replace);
        Self { triple: post.triple, time, makes_private: post.is_private && has_xx, data }
    }
}

/// Applies a record whose tag the present format does not have, and fails unless format 1 has it. `reader`
/// has the rest of the record.
pub fn apply_record(network: &mut Network, tag: u8, mut reader: Reader) -> Result<()> {
    match tag {
        SETTINGS => {
            let mut settings: Settings =
                serde_json::from_slice(reader.rest).map_err(|_| damaged("a network's settings"))?;
            settings.reserve.get_or_insert(0);
            network.configure(settings)
        }
        EXPIRY_BY_COUNT => {
            let mut count: usize = reader.uint()?;
            network.change(|change| {
                while count > 0 && change.remove_oldest_activity() {
                    count -= 1;
                }
            });
            Ok(())
        }
        _ => Err(damaged("a record's tag")),
    }
}
