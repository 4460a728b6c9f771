//! Registers commands with the server, together with their keys, ACL categories and documentation.

use super::command::{Command, Keys};
use super::key_specs::KeySpecs;
use super::later_keys;
use super::probe_commands::PROBE_COMMANDS;
use super::syntax::{self, Argument, Form};
use crate::api::{Context, OK, kept_c_line};
use reco_base::error::{Result, fail};
use redis_module::raw;
use std::ffi::c_int;
use std::ptr::{null, null_mut};

impl Context {
    /// Registers these commands and the two probe commands. Where the server allows it, they all go into a new ACL
    /// category, `@reco`. This is only possible while the module starts.
    pub fn register_commands(&self, commands: &[Command]) -> Result<()> {
        // SAFETY: the function is called only if the server has it. The context is valid, and the module is still
        // starting, which is the only time at which a category may be added.
        let has_own_category =
            unsafe { raw::RedisModule_AddACLCategory.is_some_and(|add| add(self.0, c"reco".as_ptr()) == OK) };
        later_keys::decide_who_finds_them(self);
        for command in commands.iter().chain(&PROBE_COMMANDS) {
            if !self.register(command, has_own_category) {
                fail!("cannot register {}", command.name);
            }
        }
        Ok(())
    }

    /// Registers one command, and returns false if the server refuses it. `has_own_category` says whether `@reco`
    /// exists.
    fn register(&self, command: &Command, has_own_category: bool) -> bool {
        let name = kept_c_line(&command.name.to_lowercase());
        let keys = match command.keys {
            Keys::Parsed(access) | Keys::AfterKeywords(access) if !later_keys::server_finds_them(access) => {
                Keys::First(access)
            }
            keys => keys,
        };
        let arguments = syntax::parse(command.syntax);
        let specs = KeySpecs::new(keys, &arguments);
        let mut flags = command.flags.to_owned();
        if specs.needs_parser() {
            flags += " getkeys-api";
        }
        let mut categories = command.categories.to_owned();
        if has_own_category {
            categories += " reco";
        }
        let (first_key, last_key, key_step) = keys.range();
        let shortest_call = 1 + least_words(&arguments) as c_int;
        let is_fixed = !command.syntax.contains(['[', '.']);
        let mut key_specs = specs.to_raw(shortest_call);
        let info = raw::RedisModuleCommandInfo {
            version: &raw::RedisModuleCommandInfoVersion {
                version: 1,
                sizeof_historyentry: size_of::<raw::RedisModuleCommandHistoryEntry>(),
                sizeof_keyspec: size_of::<raw::RedisModuleCommandKeySpec>(),
                sizeof_arg: size_of::<raw::RedisModuleCommandArg>(),
            },
            summary: kept_c_line(command.summary),
            complexity: kept_c_line(command.complexity),
            since: c"0.1.0".as_ptr(),
            history: null_mut(),
            tips: if command.tips.is_empty() { null() } else { kept_c_line(command.tips) },
            // A negative arity means "at least this many words".
            arity: if is_fixed { shortest_call } else { -shortest_call },
            key_specs: if keys == Keys::None { null_mut() } else { key_specs.as_mut_ptr() },
            args: if arguments.is_empty() { null_mut() } else { raw_arguments(&arguments, &specs) },
        };
        // SAFETY: every pointer is valid for these calls, and each array ends with a zeroed element.
        unsafe {
            let create = api!(RedisModule_CreateCommand);
            if create(
                self.0,
                name,
                command.handler.0,
                kept_c_line(flags.trim()),
                first_key,
                last_key,
                key_step,
            ) != OK
            {
                return false;
            }
            let created = api!(RedisModule_GetCommand)(self.0, name);
            api!(RedisModule_SetCommandInfo)(created, &info) == OK
                && raw::RedisModule_SetCommandACLCategories
                    .is_none_or(|set| set(created, kept_c_line(&categories)) == OK)
        }
    }
}

/// Returns the fewest words with which a call can give all the required ones of these arguments.
fn least_words(arguments: &[Argument]) -> usize {
    let words = |argument: &Argument| {
        usize::from(argument.keyword.is_some())
            + match &argument.form {
                Form::Keyword => 0,
                Form::Value => 1,
                Form::OneOf(choices) => choices.chunks(1).map(least_words).min().unwrap_or(0),
                Form::Block(parts) => least_words(parts),
            }
    };
    arguments.iter().filter(|argument| !argument.optional).map(words).sum()
}

/// Converts arguments into the array that the API takes for `COMMAND DOCS`. The array is never freed.
fn raw_arguments(arguments: &[Argument], specs: &KeySpecs) -> *mut raw::RedisModuleCommandArg {
    // SAFETY: the struct holds only integers and pointers that may be null, for which zero bytes are valid.
    let blank: raw::RedisModuleCommandArg = unsafe { std::mem::zeroed() };
    let described = arguments.iter().map(|argument| {
        let (type_, subargs) = match &argument.form {
            Form::Keyword => (raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_PURE_TOKEN, null_mut()),
            Form::Value if argument.is_key() => {
                (raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_KEY, null_mut())
            }
            Form::Value => (value_type(&argument.name), null_mut()),
            Form::Block(parts) => {
                (raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_BLOCK, raw_arguments(parts, specs))
            }
            Form::OneOf(parts) => {
                (raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_ONEOF, raw_arguments(parts, specs))
            }
        };
        let flags = u32::from(argument.optional) * raw::REDISMODULE_CMD_ARG_OPTIONAL
            + u32::from(argument.repeats) * raw::REDISMODULE_CMD_ARG_MULTIPLE
            + u32::from(argument.keyword_repeats) * raw::REDISMODULE_CMD_ARG_MULTIPLE_TOKEN;
        raw::RedisModuleCommandArg {
            name: kept_c_line(&argument.name),
            type_,
            key_spec_index: if argument.is_key() { specs.index_of(argument) as c_int } else { -1 },
            token: argument.keyword.as_deref().map_or(null(), kept_c_line),
            flags: flags as c_int,
            subargs,
            ..blank
        }
    });
    described.chain([blank]).collect::<Vec<_>>().leak().as_mut_ptr()
}

/// Returns the type that `COMMAND DOCS` shows for a value, which follows from the value's name in the syntax line.
fn value_type(name: &str) -> raw::RedisModuleCommandArgType {
    match name {
        "n" | "k" | "d" | "start" | "stop" | "max" | "count" | "seconds" | "job" | "unix_ms"
        | "keys_per_second" => raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_INTEGER,
        "score" | "affinity" | "percent" | "s" | "w" => {
            raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_DOUBLE
        }
        _ => raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_STRING,
    }
}
