//! A server that may not change its priority or its resources, as under Debian's systemd unit.

use crate::helpers::indexes::FIRST;
use crate::helpers::tour::tour_with;
use crate::support::Server;
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use std::fs;

/// systemd's `@resources`, and those of `@privileged` that a library could call in passing.
const FORBIDDEN: [i64; 19] = [
    libc::SYS_ioprio_set,
    libc::SYS_mbind,
    libc::SYS_migrate_pages,
    libc::SYS_move_pages,
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setattr,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setscheduler,
    libc::SYS_set_mempolicy,
    libc::SYS_set_mempolicy_home_node,
    libc::SYS_setpriority,
    libc::SYS_setrlimit,
    libc::SYS_bpf,
    libc::SYS_capset,
    libc::SYS_chroot,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_setgroups,
    libc::SYS_setuid,
];

/// A process inherits the filter of the thread that starts it.
fn sandboxed_server() -> Server {
    let start = || {
        let rules = FORBIDDEN.into_iter().map(|call| (call, Vec::new())).collect();
        let machine = std::env::consts::ARCH.try_into().unwrap();
        let filter = SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::KillProcess, machine);
        seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
        Server::start()
    };
    let server = std::thread::spawn(start).join().unwrap();
    let status = fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
    assert!(status.contains("Seccomp:\t2"), "{status}");
    server
}

#[test]
fn a_seccomp_filter() {
    let (primary, replica) = (sandboxed_server(), sandboxed_server());
    tour_with(&primary, &replica, |_| primary.client());
}

#[test]
fn workers_have_the_servers_own_priority_so_a_busy_host_cannot_starve_them() {
    let server = Server::start();
    FIRST.load(&mut server.client(), "");
    let process = format!("/proc/{}", server.process.id());
    let scheduling = |stat: &str| {
        let fields: Vec<_> = stat.rsplit_once(") ").unwrap().1.split(' ').collect();
        let (nice, policy) = (fields[16], fields[38]);
        format!("nice {nice}, policy {policy}")
    };
    let threads = fs::read_dir(format!("{process}/task")).unwrap();
    let stats = threads.flat_map(|thread| fs::read_to_string(thread.unwrap().path().join("stat")));
    let workers: Vec<_> = stats.filter(|stat| stat.contains("(reco-")).collect();
    assert!(!workers.is_empty());
    for worker in workers {
        assert_eq!(scheduling(&worker), scheduling(&fs::read_to_string(format!("{process}/stat")).unwrap()));
    }
}
