//! Keeps workers out of the main thread's way.

/// Makes the calling thread give way to the server's own at once. A high `nice` value is not enough:
/// such a thread still finishes its turn, which costs a waiting client milliseconds.
pub fn lower_thread_priority() {
    // SAFETY: plain system calls on the calling thread; zeroed scheduling parameters are valid.
    unsafe {
        #[cfg(target_os = "linux")]
        libc::pthread_setschedparam(libc::pthread_self(), libc::SCHED_IDLE, &std::mem::zeroed());
        #[cfg(target_os = "macos")]
        libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0);
    }
}
