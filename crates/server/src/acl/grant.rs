//! Which keys a call may use.
//!
//! As for a built-in, one selector of the user must allow the command, its database and all its keys.

use super::access::verb_for;
use super::selectors::{AclUser, selectors_of};
use crate::api::{Context, OwnedText, Text};
use reco_base::args::Access;
use reco_base::error::{Result, fail, quoted};
use std::rc::Rc;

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
    pub(super) fn new(context: &Context, name: Option<OwnedText>, command: &[&Text], db: i32) -> Self {
        let Some(name) = name else { return Self(Rules::Everything) };
        let Some(user) = AclUser::named(&name).filter(|user| user.may_run(context, command, db)) else {
            return Self(Rules::Nothing(name));
        };
        let Some(mut selectors) = selectors_of(context, &user) else { return Self(Rules::Whole(name)) };
        selectors.retain(|selector| selector.may_run(context, command, db));
        Self(Rules::Selectors(name, selectors))
    }

    /// True for a user that cannot be looked up: a deleted one, or one that another module made.
    pub(crate) fn is_of_unknown_user(&self) -> bool {
        matches!(&self.0, Rules::Nothing(name) if AclUser::named(name).is_none())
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
