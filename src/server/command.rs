//! Registering commands, and the boundary at which the server calls them.

use super::reply::Resp;
use super::syntax::{self, Argument, Form};
use super::{Access, Args, Context, OK, OwnedText, Text, c_line, guard, internal_error};
use crate::error::{Result, error, fail};
use crate::reply::Reply;
use redis_module::raw::{self, RedisModuleCtx, RedisModuleString};
use std::ffi::{CStr, c_char, c_int};
use std::ops::Deref;
use std::ptr::{null, null_mut};

/// One row of the command table.
pub struct Command {
    pub name: &'static str,
    /// The arguments, in the notation of [`syntax`].
    pub syntax: &'static str,
    pub summary: &'static str,
    pub complexity: &'static str,
    pub flags: &'static str,
    /// Besides `@reco`. Servers before 7.2 have no categories for modules.
    pub categories: &'static str,
    pub keys: Keys,
    pub handler: Handler,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Keys {
    None,
    /// The first argument, and no other.
    First(Access),
    /// The first argument, and whatever else the command's own parser finds.
    Parsed(Access),
}

#[derive(Clone, Copy)]
pub struct Handler(raw::RedisModuleCmdFunc);

/// Gives a function an entry point of its own, so that a call costs no look-up by name.
pub const fn handler<F: Fn(&Call) -> Result<()> + Copy>(_function: F) -> Handler {
    const { assert!(size_of::<F>() == 0, "a handler is a plain function") };
    Handler(Some(dispatch::<F>))
}

unsafe extern "C" fn dispatch<F: Fn(&Call) -> Result<()> + Copy>(
    context: *mut RedisModuleCtx,
    argv: *mut *mut RedisModuleString,
    argc: c_int,
) -> c_int {
    guard(|| {
        // SAFETY: `F` has no bytes, and `handler` was shown a value of it. The server passes `argc`
        // live strings, which `Text` wraps transparently.
        let (function, args, wants_keys) = unsafe {
            let args = std::slice::from_raw_parts(argv.cast::<Text>(), argc as usize);
            (std::mem::zeroed::<F>(), args, api!(RedisModule_IsKeysPositionRequest)(context) != 0)
        };
        let call = Call { context: Context(context), args, wants_keys };
        if let Err(error) = guard(|| function(&call)).unwrap_or_else(|| Err(internal_error()))
            && !wants_keys
        {
            Resp::new(&call).error(&error);
        }
    });
    OK
}

/// One invocation of a command. A handler starts with [`Call::parse`], and ends by replying or
/// by returning an error.
pub struct Call<'a> {
    context: Context,
    args: &'a [Text],
    wants_keys: bool,
}

impl Deref for Call<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}

impl<'a> Call<'a> {
    /// Parses all the arguments. When the server only asks which of them are keys, this tells it,
    /// and ends the handler with an error that nobody sees.
    #[inline]
    pub fn parse<T>(&self, parser: impl FnOnce(&mut Args<'a>) -> Result<T>) -> Result<T> {
        let mut args = Args::new(self.args);
        args.keys = self.wants_keys.then(Vec::new);
        let parsed = parser(&mut args);
        if let Some(keys) = args.keys {
            for (position, access) in keys {
                // SAFETY: this is a request for keys, and the position is within the arguments.
                unsafe {
                    api!(RedisModule_KeyAtPosWithFlags)(self.0, position as c_int, key_flags(access) as c_int)
                };
            }
            return Err(error!(""));
        }
        if parsed.is_ok() && args.more() { Err(args.unexpected()) } else { parsed }
    }

    /// Sends this very command to replicas and the AOF.
    pub fn replicate_verbatim(&self) {
        // SAFETY: the context is that of a command.
        unsafe { api!(RedisModule_ReplicateVerbatim)(self.0) };
    }

    /// The same with more arguments, which settle what the command left to the clock.
    pub fn replicate_with(&self, name: &CStr, more: &[OwnedText]) {
        let args: smallvec::SmallVec<[_; 8]> =
            self.args[1..].iter().chain(more.iter().map(Deref::deref)).collect();
        self.replicate(name, &args);
    }

    #[inline]
    pub fn reply(&self, reply: impl Reply) -> Result<()> {
        reply.write(&mut Resp::new(self));
        Ok(())
    }
}

fn key_flags(access: Access) -> u32 {
    raw::REDISMODULE_CMD_KEY_ACCESS
        | match access {
            Access::Read => raw::REDISMODULE_CMD_KEY_RO,
            Access::Write => raw::REDISMODULE_CMD_KEY_RW | raw::REDISMODULE_CMD_KEY_UPDATE,
        }
}

impl Context {
    pub fn register_commands(&self, commands: &[Command]) -> Result<()> {
        // SAFETY: the pointer is only read, and called while the module loads, as it must be.
        let has_own_category =
            unsafe { raw::RedisModule_AddACLCategory.is_some_and(|add| add(self.0, c"reco".as_ptr()) == OK) };
        for command in commands {
            if !self.register(command, has_own_category) {
                fail!("cannot register {}", command.name);
            }
        }
        Ok(())
    }

    fn register(&self, command: &Command, has_own_category: bool) -> bool {
        let name = kept(&command.name.to_lowercase());
        let flags = format!(
            "{}{}",
            command.flags,
            if matches!(command.keys, Keys::Parsed(_)) { " getkeys-api" } else { "" }
        );
        let categories = format!("{}{}", command.categories, if has_own_category { " reco" } else { "" });
        let first_key = c_int::from(command.keys != Keys::None);
        let arguments = syntax::parse(command.syntax);
        let least = 1 + least_words(&arguments) as c_int;
        let is_fixed = !command.syntax.contains(['[', '.']);
        let mut key_specs = key_specs(command.keys);
        let info = raw::RedisModuleCommandInfo {
            version: &raw::RedisModuleCommandInfoVersion {
                version: 1,
                sizeof_historyentry: size_of::<raw::RedisModuleCommandHistoryEntry>(),
                sizeof_keyspec: size_of::<raw::RedisModuleCommandKeySpec>(),
                sizeof_arg: size_of::<raw::RedisModuleCommandArg>(),
            },
            summary: kept(command.summary),
            complexity: kept(command.complexity),
            since: c"0.1.0".as_ptr(),
            history: null_mut(),
            tips: null(),
            arity: if is_fixed { least } else { -least },
            key_specs: if command.keys == Keys::None { null_mut() } else { key_specs.as_mut_ptr() },
            args: if arguments.is_empty() { null_mut() } else { documented(&arguments) },
        };
        // SAFETY: every pointer is live for these calls, and each array ends with a zeroed element.
        unsafe {
            let create = api!(RedisModule_CreateCommand);
            if create(self.0, name, command.handler.0, kept(flags.trim()), first_key, first_key, first_key)
                != OK
            {
                return false;
            }
            let created = api!(RedisModule_GetCommand)(self.0, name);
            api!(RedisModule_SetCommandInfo)(created, &info) == OK
                && raw::RedisModule_SetCommandACLCategories
                    .is_none_or(|set| set(created, kept(&categories)) == OK)
        }
    }
}

/// A C string for as long as the module is loaded.
fn kept(text: &str) -> *const c_char {
    c_line(text).into_raw()
}

fn least_words(arguments: &[Argument]) -> usize {
    let words = |argument: &Argument| {
        usize::from(argument.keyword.is_some())
            + match &argument.form {
                Form::Keyword => 0,
                Form::Value | Form::OneOf(_) => 1,
                Form::Block(parts) => least_words(parts),
            }
    };
    arguments.iter().filter(|argument| !argument.optional).map(words).sum()
}

fn key_specs(keys: Keys) -> [raw::RedisModuleCommandKeySpec; 3] {
    // SAFETY: a spec holds integers and a nullable pointer; a zeroed one ends the list.
    let mut specs: [raw::RedisModuleCommandKeySpec; 3] = unsafe { std::mem::zeroed() };
    let access = if let Keys::First(access) | Keys::Parsed(access) = keys { access } else { Access::Read };
    specs[0].flags = key_flags(access).into();
    specs[0].begin_search_type = raw::RedisModuleKeySpecBeginSearchType_REDISMODULE_KSPEC_BS_INDEX;
    specs[0].bs.index.pos = 1;
    if matches!(keys, Keys::Parsed(_)) {
        // A spec that cannot be followed makes the server, and cluster clients, ask the parser.
        specs[1].flags = (key_flags(Access::Read) | raw::REDISMODULE_CMD_KEY_VARIABLE_FLAGS).into();
        specs[1].begin_search_type = raw::RedisModuleKeySpecBeginSearchType_REDISMODULE_KSPEC_BS_UNKNOWN;
        specs[1].find_keys_type = raw::RedisModuleKeySpecFindKeysType_REDISMODULE_KSPEC_FK_UNKNOWN;
    }
    specs
}

fn documented(arguments: &[Argument]) -> *mut raw::RedisModuleCommandArg {
    // SAFETY: an argument holds integers and nullable pointers; a zeroed one ends the list.
    let blank: raw::RedisModuleCommandArg = unsafe { std::mem::zeroed() };
    let described = arguments.iter().map(|argument| {
        let (type_, subargs) = match &argument.form {
            Form::Keyword => (raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_PURE_TOKEN, null_mut()),
            Form::Value => (value_type(&argument.name), null_mut()),
            Form::Block(parts) => {
                (raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_BLOCK, documented(parts))
            }
            Form::OneOf(parts) => {
                (raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_ONEOF, documented(parts))
            }
        };
        let is_key = type_ == raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_KEY;
        let flags = u32::from(argument.optional) * raw::REDISMODULE_CMD_ARG_OPTIONAL
            + u32::from(argument.repeats) * raw::REDISMODULE_CMD_ARG_MULTIPLE
            + u32::from(argument.keyword_repeats) * raw::REDISMODULE_CMD_ARG_MULTIPLE_TOKEN;
        raw::RedisModuleCommandArg {
            name: kept(&argument.name),
            type_,
            key_spec_index: if is_key { argument.keyword.is_some().into() } else { -1 },
            token: argument.keyword.as_deref().map_or(null(), kept),
            flags: flags as c_int,
            subargs,
            ..blank
        }
    });
    described.chain([blank]).collect::<Vec<_>>().leak().as_mut_ptr()
}

fn value_type(name: &str) -> raw::RedisModuleCommandArgType {
    match name {
        "key" | "index" => raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_KEY,
        "n" | "k" | "d" | "max" | "count" | "seconds" | "job" | "unix_ms" | "keys_per_second" => {
            raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_INTEGER
        }
        "score" | "affinity" | "percent" | "s" | "w" => {
            raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_DOUBLE
        }
        _ => raw::RedisModuleCommandArgType_REDISMODULE_ARG_TYPE_STRING,
    }
}
