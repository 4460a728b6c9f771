//! Builds a command's *key specs*, which tell the server and cluster clients where in a call the keys are.

use super::command::Keys;
use super::syntax::Argument;
use crate::acl::key_spec_flags;
use crate::api::kept_c_line;
use reco_base::args::Access;
use redis_module::raw::{self, RedisModuleCommandKeySpec};
use std::ffi::c_int;

/// The key specs of one command, before they are put into the API's form.
pub(super) struct KeySpecs<'a> {
    keys: Keys,
    arguments: &'a [Argument],
    /// Under [`Keys::AfterKeywords`], the keywords that a key can follow. Each has a spec of its own, and they come in
    /// this order after the spec of the first key.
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
        Self { keys, arguments, keywords }
    }

    /// Returns true if the specs cannot describe all the keys, so that the server must be able to ask the command's
    /// parser.
    pub fn needs_parser(&self) -> bool {
        matches!(self.keys, Keys::Parsed(_) | Keys::AfterKeywords(_))
    }

    /// Returns the position, in the list of specs, of the spec that covers this key argument. `COMMAND DOCS` shows it.
    pub fn index_of(&self, key: &Argument) -> usize {
        match self.keys {
            Keys::Parsed(_) => usize::from(key.keyword.is_some() || key.repeats),
            Keys::Leading(_) => self.arguments.iter().position(|argument| argument == key).unwrap_or(0),
            _ => self
                .keywords
                .iter()
                .position(|&word| key.keyword.as_deref() == Some(word))
                .map_or(0, |at| at + 1),
        }
    }

    /// Returns the specs as the API takes them, with a blank one at the end. `first_option` is the earliest position in
    /// a call at which a keyword can stand, where the command's name is at 0.
    pub fn to_raw(&self, first_option: c_int) -> Vec<RedisModuleCommandKeySpec> {
        let mut specs = match self.keys {
            Keys::None => Vec::new(),
            Keys::First(access) | Keys::AfterKeywords(access) => vec![argument_at(1, access)],
            Keys::Parsed(access) => vec![argument_at(1, access), anywhere()],
            Keys::Leading(keys) => {
                keys.iter().zip(1..).map(|(&access, position)| argument_at(position, access)).collect()
            }
            Keys::FirstAndThird(access) => vec![from_first_argument(access, 2, 2)],
            Keys::All(access) => vec![from_first_argument(access, -1, 1)],
        };
        specs.extend(self.keywords.iter().map(|keyword| after(keyword, first_option)));
        specs.push(blank());
        specs
    }
}

/// Returns a spec with all its fields zero. It ends a list, and is the starting point for the other specs.
fn blank() -> RedisModuleCommandKeySpec {
    // SAFETY: a spec holds only integers and pointers that may be null, for which zero bytes are valid.
    unsafe { std::mem::zeroed() }
}

/// Returns the spec which says that the argument at this position, from 1, is a key.
fn argument_at(position: c_int, access: Access) -> RedisModuleCommandKeySpec {
    let mut spec = blank();
    spec.flags = key_spec_flags(access).into();
    spec.begin_search_type = raw::RedisModuleKeySpecBeginSearchType_REDISMODULE_KSPEC_BS_INDEX;
    spec.bs.index.pos = position;
    spec
}

/// Returns the spec for a key in the first argument and after every `step` more, up to `last` arguments later. With -1
/// for `last`, they go on to the end.
fn from_first_argument(access: Access, last: c_int, step: c_int) -> RedisModuleCommandKeySpec {
    let mut spec = argument_at(1, access);
    spec.find_keys_type = raw::RedisModuleKeySpecFindKeysType_REDISMODULE_KSPEC_FK_RANGE;
    spec.fk.range.lastkey = last;
    spec.fk.range.keystep = step;
    spec
}

/// Returns the spec for keys that are read and can be anywhere. Nobody can find keys by it, so the server falls back on
/// asking the command's parser.
fn anywhere() -> RedisModuleCommandKeySpec {
    let mut spec = blank();
    spec.flags = (key_spec_flags(Access::Read) | raw::REDISMODULE_CMD_KEY_VARIABLE_FLAGS).into();
    spec.begin_search_type = raw::RedisModuleKeySpecBeginSearchType_REDISMODULE_KSPEC_BS_UNKNOWN;
    spec.find_keys_type = raw::RedisModuleKeySpecFindKeysType_REDISMODULE_KSPEC_FK_UNKNOWN;
    spec
}

/// Returns the spec for keys that follow `keyword`, which is searched for from position `earliest` on. The spec does
/// not say where the keys are once the word is found, because the word may repeat or may really be an id. So the server
/// then asks the command's parser.
fn after(keyword: &str, earliest: c_int) -> RedisModuleCommandKeySpec {
    let mut spec = anywhere();
    spec.flags = (key_spec_flags(Access::Read) | raw::REDISMODULE_CMD_KEY_INCOMPLETE).into();
    spec.begin_search_type = raw::RedisModuleKeySpecBeginSearchType_REDISMODULE_KSPEC_BS_KEYWORD;
    spec.bs.keyword.keyword = kept_c_line(keyword);
    spec.bs.keyword.startfrom = earliest;
    spec
}
