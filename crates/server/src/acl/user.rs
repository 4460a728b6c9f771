//! Finds out which ACL user makes a call, and remembers that for the job which the call starts.

use super::grant::Grant;
use crate::api::{Context, Flag, OwnedText, Text, last_errno};
use redis_module::raw;
use smallvec::SmallVec;
use std::rc::Rc;

/// Returns the name of the user who makes the running call. It is `None` if no rules apply to the call, because it is
/// replayed or because another module makes it without a user.
fn user_name(context: &Context) -> Option<OwnedText> {
    // The server replays the AOF as the default user, whose rules must not refuse a command that was accepted before.
    if context.is_replayed() {
        return None;
    }
    context.user_of_connection().or_else(|| {
        if !runs_as_a_user(context) {
            return None;
        }
        // SAFETY: the client has a user, as `runs_as_a_user` has shown. Without one, servers up to Redis 7.4 crash
        // here.
        let name = unsafe { api!(RedisModule_GetCurrentUserName)(context.0) };
        (!name.is_null()).then(|| OwnedText(Text(name)))
    })
}

/// Returns true if a caller that has no connection of its own still has a user. A script does, and so does a module
/// that calls on behalf of a user.
fn runs_as_a_user(context: &Context) -> bool {
    // SAFETY: the function pointer is only read, and nothing writes it after the module has started.
    if unsafe { raw::RedisModule_SetContextUser }.is_none() {
        // Before Redis 7.0.6 the test below does not work, since the server looks for the command before the user.
        return context.is(Flag::InScript);
    }
    // The option "C" runs a command as the caller's user. The server looks for that user first, and then for the
    // command. So it complains of the empty command name, with `ENOENT`, only if there is a user.
    context.run(c"", c"Cv", &[]).is_none() && last_errno() == libc::ENOENT
}

/// The caller of a command, as a job remembers it. It keeps the user's name and not its permissions, because the rules
/// can change, and the user can be deleted, while the job runs.
#[derive(Clone)]
pub struct User {
    /// The ACL user's name, or `None` if no rules apply to the call.
    name: Option<Rc<OwnedText>>,
    /// The first words of the call, which are enough to ask the server again whether the user may make it.
    command: Rc<[OwnedText]>,
}

impl User {
    /// Remembers who makes the running call. `words` are the command's name and its arguments.
    pub(crate) fn calling(context: &Context, words: &[Text]) -> Self {
        /// How many words of the call are copied. Three cover the name and the required arguments of every command that
        /// starts or watches a job, except for the bytes of `RECO.UPLOAD`. If the call has more words, one empty word
        /// stands for them, since the server also checks that there are enough.
        const WORDS_KEPT: usize = 3;
        let kept = words.iter().take(WORDS_KEPT).map(|word| OwnedText::new(word.bytes()));
        let command = kept.chain(words.get(WORDS_KEPT).map(|_| OwnedText::new(""))).collect();
        Self { name: user_name(context).map(Rc::new), command }
    }

    /// Returns the caller for work that the module starts by itself. It may use every key.
    pub fn the_module() -> Self {
        Self { name: None, command: Rc::default() }
    }

    /// Returns true if both callers are the same ACL user, or if neither has a user.
    pub fn is(&self, other: &Self) -> bool {
        self.name.as_ref().map(|name| name.bytes()) == other.name.as_ref().map(|name| name.bytes())
    }

    /// Looks up what the user's present rules allow the remembered call to do in database `db`.
    pub fn grant(&self, context: &Context, db: i32) -> Grant {
        let command: SmallVec<[&Text; 8]> = self.command.iter().map(|word| &**word).collect();
        Grant::new(context, self.name.as_ref().map(|name| name.retain()), &command, db)
    }
}

/// Looks up what the caller's rules allow the running command to do. `words` are the command's name and its arguments.
pub(crate) fn grant_of_call(context: &Context, words: &[Text]) -> Grant {
    grant_of_command(context, &words.iter().collect::<SmallVec<[_; 8]>>())
}

/// Looks up what the caller's rules would allow a command to do, which need not be the running one.
pub(crate) fn grant_of_command(context: &Context, words: &[&Text]) -> Grant {
    Grant::new(context, user_name(context), words, context.db())
}
