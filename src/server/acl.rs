//! Permissions for the keys that the server does not check, such as an index's row keys.
//!
//! As for a built-in, one selector of the user must allow the command, its database and all its keys.

use super::selectors::{AclUser, selectors_of};
use super::{Call, Context, Flag, OwnedText, Text, last_errno};
use crate::error::{Result, fail, quoted};
use redis_module::raw;
use smallvec::SmallVec;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
}

impl Access {
    /// The flags that ACL rules look at.
    pub(super) fn permission_flags(self) -> u32 {
        match self {
            Self::Read => raw::REDISMODULE_CMD_KEY_ACCESS,
            Self::Write => raw::REDISMODULE_CMD_KEY_UPDATE,
            Self::ReadWrite => raw::REDISMODULE_CMD_KEY_ACCESS | raw::REDISMODULE_CMD_KEY_UPDATE,
        }
    }

    pub(super) fn key_spec_flags(self) -> u32 {
        let kind = if self == Self::Read { raw::REDISMODULE_CMD_KEY_RO } else { raw::REDISMODULE_CMD_KEY_RW };
        kind | self.permission_flags()
    }

    fn verb(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::ReadWrite => "read and write",
        }
    }
}

/// The name of the caller's user. Another module may have none.
fn user_name(context: &Context) -> Option<OwnedText> {
    // The AOF is replayed as the default user, whose rules have no say over what was accepted once.
    if context.is_replayed() {
        return None;
    }
    // SAFETY: the context is live. The name is ours, or null unless a connection with a user has that id.
    let mut name = unsafe {
        api!(RedisModule_GetClientUserNameById)(context.0, api!(RedisModule_GetClientId)(context.0))
    };
    if name.is_null() && runs_as_a_user(context) {
        // SAFETY: the client has a user, without which servers up to Redis 7.4 crash here.
        name = unsafe { api!(RedisModule_GetCurrentUserName)(context.0) };
    }
    (!name.is_null()).then(|| OwnedText(Text(name)))
}

/// For a caller without a connection: true for a script, and for a module that calls as a user.
fn runs_as_a_user(context: &Context) -> bool {
    // SAFETY: the pointer is only read.
    if unsafe { raw::RedisModule_SetContextUser }.is_none() {
        // Before Redis 7.0.6, the test below finds the missing command first.
        return context.is(Flag::InScript);
    }
    // "C" runs a command as the caller's user, whom the server looks for before the command.
    context.run(c"", c"Cv", &[]).is_none() && last_errno() == libc::ENOENT
}

/// The caller of a command, kept for later: its rules can change, and it can be deleted, while its job runs.
#[derive(Clone)]
pub struct User {
    name: Option<Rc<OwnedText>>,
    /// Enough of the call to ask again whether the user may make it.
    command: Rc<[OwnedText]>,
}

impl User {
    pub fn calling(call: &Call) -> Self {
        /// The name and the required arguments of any command that starts or watches a job.
        const WORDS_KEPT: usize = 3;
        let command = call.words.iter().take(WORDS_KEPT).map(|word| OwnedText::new(word.bytes())).collect();
        Self { name: user_name(call).map(Rc::new), command }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.name.as_ref().map(|name| name.bytes()) == other.name.as_ref().map(|name| name.bytes())
    }

    /// What the user's rules allow that call now, in this database.
    pub fn grant(&self, context: &Context, db: i32) -> Grant {
        let command: SmallVec<[&Text; 8]> = self.command.iter().map(|word| &**word).collect();
        Grant::new(context, self.name.as_ref().map(|name| name.retain()), &command, db)
    }
}

impl Call<'_> {
    pub(super) fn grant(&self) -> Grant {
        let command: SmallVec<[&Text; 8]> = self.words.iter().collect();
        Grant::new(self, user_name(self), &command, self.db())
    }

    /// For an option that makes a write reveal what its key holds, as `GET` does in `SET`.
    pub fn require_readable(&self, key: &Text) -> Result<()> {
        let mut grant = self.grant();
        // A user that another module made cannot be looked up. It keeps what the server gave it.
        if let Rules::Nothing(name) = &grant.0
            && AclUser::named(name).is_none()
        {
            return Ok(());
        }
        grant.require(self, Access::ReadWrite, key)
    }
}

/// The keys that one call may use.
pub struct Grant(Rules);

enum Rules {
    /// There is no user.
    Everything,
    /// Those of a user without selectors, which is looked up for each key.
    Whole(OwnedText),
    /// The user's selectors that allow the command and every key that has been required.
    Selectors(OwnedText, Vec<Rc<AclUser>>),
    /// The user is gone, or may not run the command.
    Nothing(OwnedText),
}

impl Grant {
    fn new(context: &Context, name: Option<OwnedText>, command: &[&Text], db: i32) -> Self {
        let Some(name) = name else { return Self(Rules::Everything) };
        let Some(user) = AclUser::named(&name).filter(|user| user.may_run(context, command, db)) else {
            return Self(Rules::Nothing(name));
        };
        let Some(mut selectors) = selectors_of(context, &user) else { return Self(Rules::Whole(name)) };
        selectors.retain(|selector| selector.may_run(context, command, db));
        Self(Rules::Selectors(name, selectors))
    }

    fn allows(&self, context: &Context, access: Access, keys: &[&Text]) -> bool {
        let is_enough = |rules: &AclUser| keys.iter().all(|key| rules.may_use(context, access, key));
        match &self.0 {
            Rules::Everything => true,
            Rules::Whole(name) => AclUser::named(name).is_some_and(|user| is_enough(&user)),
            Rules::Selectors(_, selectors) => selectors.iter().any(|selector| is_enough(selector)),
            Rules::Nothing(_) => false,
        }
    }

    /// True if the user may read the key or write it.
    pub fn may_see(&self, context: &Context, key: &Text) -> bool {
        self.allows(context, Access::Read, &[key]) || self.allows(context, Access::Write, &[key])
    }

    /// True for `~*`, which spares checking keys one by one. No narrower pattern matches both probes.
    pub fn covers_all_keys(&self, context: &Context, access: Access) -> bool {
        self.allows(context, access, &[&OwnedText::new(""), &OwnedText::new(b"\xff\0 any:{key}")])
    }

    /// Fails with `NOPERM`, and leaves an entry in `ACL LOG`, unless one selector allows this key and
    /// all that were required before.
    pub fn require(&mut self, context: &Context, access: Access, key: &Text) -> Result<()> {
        let is_allowed = self.allows(context, access, &[key]);
        match &mut self.0 {
            Rules::Selectors(_, selectors) if is_allowed => {
                selectors.retain(|selector| selector.may_use(context, access, key));
            }
            Rules::Whole(name) | Rules::Selectors(name, _) | Rules::Nothing(name) if !is_allowed => {
                if let Some(user) = AclUser::named(name) {
                    user.log_denial(context, key);
                }
                let (name, key) = (quoted(name.bytes()), quoted(key.bytes()));
                fail!(NoPerm, "user {name} may not {} the key {key}", access.verb());
            }
            _ => {}
        }
        Ok(())
    }
}
