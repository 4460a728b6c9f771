//! Keeps this crate's copy of the server's setting `hide-user-data-from-log` up to date.

use crate::api::{CONFIG, Context, OwnedText, is_redis_before, set_log_hides_user_data};

/// Copies the server's setting `hide-user-data-from-log` to where the logging functions can read it. It is called when
/// the module starts, and after each `CONFIG SET`.
pub(super) fn read_log_setting(context: &Context) {
    set_log_hides_user_data(hides_user_data(context));
}

fn hides_user_data(context: &Context) -> bool {
    let has_the_setting = !is_redis_before(7, 4);
    if !has_the_setting {
        return false;
    }
    let [get, name] = ["GET", "hide-user-data-from-log"].map(OwnedText::new);
    match context.ask(&CONFIG, &[&get, &name]) {
        Ok(reply) => reply.elements().nth(1).is_some_and(|value| value.bytes() == b"yes"),
        // If `CONFIG` is renamed, the setting cannot be read, and it is safer to hide the data.
        Err(_) => true,
    }
}
