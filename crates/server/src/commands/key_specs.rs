//! Tells the server, and cluster clients, where a command's keys are.

use super::command::Keys;
use super::syntax::Argument;
use crate::acl::key_spec_flags;
use crate::api::kept_c_line;
use reco_base::args::Access;
use redis_module::raw::{self, RedisModuleCommandKeySpec};
use std::ffi::c_int;

pub(super) struct KeySpecs<'a> {
    keys: Keys,
    /// Under [`Keys::AfterKeywords`], each of these has a spec of its own, after that of the first key.
    keywords: Vec<&'a str>,
}

impl<'a> KeySpecs<'a> {
    pub fn new(keys: Keys, arguments: &'a [Argument]) -> Self {
        let keywords = match keys {
            Keys::AfterKeywords(_) => {
                let later_keys = arguments[1..].iter().flat_map(Argument::keys);
                later_keys.map(|key| key.keyword.as_deref().expect("a keyword before the key")).collect()
            }
            _ => Vec::new(),
        };
        Self { keys, keywords }
    }

    pub fn needs_parser(&self) -> bool {
        matches!(self.keys, Keys::Parsed(_) | Keys::AfterKeywords(_))
    }

    /// The spec that stands for an argument that is a key.
    pub fn index_of(&self, key: &Argument) -> usize {
        match self.keys {
            Keys::Parsed(_) => usize::from(key.keyword.is_some() || key.repeats),
            _ => self
                .keywords
                .iter()
                .position(|&word| key.keyword.as_deref() == Some(word))
                .map_or(0, |at| at + 1),
        }
    }

    /// With the blank one that ends the list. `first_option` is the earliest place of a keyword.
    pub fn to_raw(&self, first_option: c_int) -> Vec<RedisModuleCommandKeySpec> {
        let mut specs = match self.keys {
            Keys::None => Vec::new(),
            Keys::First(access) | Keys::AfterKeywords(access) => vec![first_argument(access)],
            Keys::Parsed(access) => vec![first_argument(access), anywhere()],
            Keys::All(access) => vec![every_argument(access)],
        };
        specs.extend(self.keywords.iter().map(|keyword| after(keyword, first_option)));
        specs.push(blank());
        specs
    }
}

fn blank() -> RedisModuleCommandKeySpec {
    // SAFETY: a spec holds integers and nullable pointers.
    unsafe { std::mem::zeroed() }
}

fn first_argument(access: Access) -> RedisModuleCommandKeySpec {
    let mut spec = blank();
    spec.flags = key_spec_flags(access).into();
    spec.begin_search_type = raw::RedisModuleKeySpecBeginSearchType_REDISMODULE_KSPEC_BS_INDEX;
    spec.bs.index.pos = 1;
    spec
}

fn every_argument(access: Access) -> RedisModuleCommandKeySpec {
    let mut spec = first_argument(access);
    spec.find_keys_type = raw::RedisModuleKeySpecFindKeysType_REDISMODULE_KSPEC_FK_RANGE;
    spec.fk.range.lastkey = -1;
    spec.fk.range.keystep = 1;
    spec
}

/// A spec that cannot be followed makes its reader ask the parser.
fn anywhere() -> RedisModuleCommandKeySpec {
    let mut spec = blank();
    spec.flags = (key_spec_flags(Access::Read) | raw::REDISMODULE_CMD_KEY_VARIABLE_FLAGS).into();
    spec.begin_search_type = raw::RedisModuleKeySpecBeginSearchType_REDISMODULE_KSPEC_BS_UNKNOWN;
    spec.find_keys_type = raw::RedisModuleKeySpecFindKeysType_REDISMODULE_KSPEC_FK_UNKNOWN;
    spec
}

/// This one can be followed as far as the keyword. The word may repeat, or be an id, so the rest is unknown.
fn after(keyword: &str, earliest: c_int) -> RedisModuleCommandKeySpec {
    let mut spec = anywhere();
    spec.flags = (key_spec_flags(Access::Read) | raw::REDISMODULE_CMD_KEY_INCOMPLETE).into();
    spec.begin_search_type = raw::RedisModuleKeySpecBeginSearchType_REDISMODULE_KSPEC_BS_KEYWORD;
    spec.bs.keyword.keyword = kept_c_line(keyword);
    spec.bs.keyword.startfrom = earliest;
    spec
}
