//! Who makes a call.

use super::grant::Grant;
use crate::api::{Context, Flag, OwnedText, Text, last_errno};
use redis_module::raw;
use smallvec::SmallVec;
use std::rc::Rc;

/// The name of the caller's user. Another module may have none.
fn user_name(context: &Context) -> Option<OwnedText> {
    // The AOF is replayed as the default user, whose rules have no say over what was accepted once.
    if context.is_replayed() {
        return None;
    }
    // SAFETY: the context is valid. The name is ours, or null unless a connection with a user has that id.
    let mut name = unsafe {
        api!(RedisModule_GetClientUserNameById)(context.0, api!(RedisModule_GetClientId)(context.0))
    };
    if name.is_null() && runs_as_a_user(context) {
        // SAFETY: the client has a user, without which servers up to Redis 7.4 crash here.
        name = unsafe { api!(RedisModule_GetCurrentUserName)(context.0) };
    }
    if name.is_null() { None } else { Some(OwnedText(Text(name))) }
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
    /// `words` are the command's name and arguments.
    pub(crate) fn calling(context: &Context, words: &[Text]) -> Self {
        /// The name and the required arguments of any command that starts or watches a job, but for the
        /// bytes of an upload. An empty word stands for those, since the server also counts the words.
        const WORDS_KEPT: usize = 3;
        let kept = words.iter().take(WORDS_KEPT).map(|word| OwnedText::new(word.bytes()));
        let command = kept.chain(words.get(WORDS_KEPT).map(|_| OwnedText::new(""))).collect();
        Self { name: user_name(context).map(Rc::new), command }
    }

    /// For work that the module starts by itself, which may use every key.
    pub fn the_module() -> Self {
        Self { name: None, command: Rc::default() }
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

/// What the caller's rules allow the command that is running.
pub(crate) fn grant_of_call(context: &Context, words: &[Text]) -> Grant {
    let command: SmallVec<[&Text; 8]> = words.iter().collect();
    Grant::new(context, user_name(context), &command, context.db())
}
