//! Decides which keys a call may use.
//!
//! The rule is the same as for the server's own commands: a single one of the user's sets of rules, which are its main
//! rules and its selectors, must allow the command, its database and all of its keys.

use super::access::verb_for;
use super::selectors::{AclUser, selectors_of};
use crate::api::{Context, OwnedText, Text};
use reco_base::args::Access;
use reco_base::error::{Result, fail, quoted};
use std::rc::Rc;

/// The permissions of one user for one call of a command. It tells which keys the call may read or write.
pub struct Grant(Rules);

/// The rules that a [`Grant`] applies. The text in a variant is the user's name.
enum Rules {
    /// The call has no user, so it may use every key. It is replayed, or a module made it on its own behalf.
    Everything,
    /// The user has no selectors, or the server cannot tell them apart, so the server is asked about the user as a
    /// whole. The user is looked up by name for each check, since it can be deleted at any time.
    Whole(OwnedText),
    /// The user has selectors. The list has the sets of rules that allow the command, and every key that has been
    /// required so far.
    Selectors(OwnedText, Vec<Rc<AclUser>>),
    /// The user does not exist or may not run the command, so the call may use no key.
    Nothing(OwnedText),
}

impl Grant {
    /// Works out what the user of this name may do in a call of `command` in database `db`. `command` is the command's
    /// name followed by its arguments. A `name` of `None` means that the call has no user.
    pub(super) fn new(context: &Context, name: Option<OwnedText>, command: &[&Text], db: i32) -> Self {
        let Some(name) = name else { return Self(Rules::Everything) };
        let Some(user) = AclUser::named(&name).filter(|user| user.may_run(context, command, db)) else {
            return Self(Rules::Nothing(name));
        };
        let Some(mut selectors) = selectors_of(context, &user) else { return Self(Rules::Whole(name)) };
        selectors.retain(|selector| selector.may_run(context, command, db));
        Self(Rules::Selectors(name, selectors))
    }

    /// Returns true if the grant's user cannot be looked up by name, because it was deleted or another module made it.
    pub(crate) fn is_of_unknown_user(&self) -> bool {
        matches!(&self.0, Rules::Nothing(name) if AclUser::named(name).is_none())
    }

    /// Returns true if a single set of rules allows this access to all of these keys.
    pub(crate) fn allows(&self, context: &Context, access: Access, keys: &[&Text]) -> bool {
        let is_enough = |rules: &AclUser| keys.iter().all(|key| rules.may_use(context, access, key));
        match &self.0 {
            Rules::Everything => true,
            Rules::Whole(name) => AclUser::named(name).is_some_and(|user| is_enough(&user)),
            Rules::Selectors(_, selectors) => selectors.iter().any(|selector| is_enough(selector)),
            Rules::Nothing(_) => false,
        }
    }

    /// Returns true if the user may read the key or may write it.
    pub fn may_see(&self, context: &Context, key: &Text) -> bool {
        self.allows(context, Access::Read, &[key]) || self.allows(context, Access::Write, &[key])
    }

    /// Returns true if the user has this access to every key, as with the pattern `~*`, so that keys need not be
    /// checked one by one. It tests the empty name and an unusual one, which no narrower pattern matches together.
    pub fn covers_all_keys(&self, context: &Context, access: Access) -> bool {
        self.allows(context, access, &[&OwnedText::new(""), &OwnedText::new(b"\xff\0 any:{key}")])
    }

    /// Does what [`Self::require`] does for each of these keys, with one look-up of the user if all are allowed.
    pub fn require_all(&mut self, context: &Context, keys: &[(&Text, Access)]) -> Result<()> {
        if let Rules::Whole(name) = &self.0
            && let Some(user) = AclUser::named(name)
            && keys.iter().all(|&(key, access)| user.may_use(context, access, key))
        {
            return Ok(());
        }
        keys.iter().try_for_each(|&(key, access)| self.require(context, access, key))
    }

    /// Checks that one set of the user's rules allows this access to the key, and also allows all that earlier calls of
    /// this method have required. If none does, it fails with `NOPERM` and adds an entry to `ACL LOG`.
    pub fn require(&mut self, context: &Context, access: Access, key: &Text) -> Result<()> {
        if self.allows(context, access, &[key]) {
            if let Rules::Selectors(_, selectors) = &mut self.0 {
                selectors.retain(|selector| selector.may_use(context, access, key));
            }
            return Ok(());
        }
        let name = match &self.0 {
            Rules::Whole(name) | Rules::Selectors(name, _) | Rules::Nothing(name) => name,
            Rules::Everything => return Ok(()),
        };
        if let Some(user) = AclUser::named(name) {
            user.log_denial(context, key);
        }
        fail!(
            NoPerm,
            "user {} may not {} the key {}",
            quoted(name.bytes()),
            verb_for(access),
            quoted(key.bytes())
        )
    }
}
