//! The seccomp filters, which deny what Landlock does not cover. A denied call fails with an error.

use std::collections::BTreeMap;
use std::ffi::c_long;
use std::hash::{BuildHasher, RandomState};
use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::files::DENIES_TRUNCATION;

/// The same number on every processor. Later calls are absent to a program, and so is x32.
pub const FCHMODAT2: c_long = 452;
const LAST_KNOWN: c_long = FCHMODAT2;

/// Calls that fail as on a kernel that lacks them, so that libraries use older ones.
const ABSENT: &[c_long] = &[
    // A filter cannot see what these do.
    SYS_clone3,
    SYS_openat2,
    SYS_io_uring_setup,
    SYS_io_uring_enter,
    SYS_io_uring_register,
    // These reach other processes by a descriptor.
    SYS_pidfd_send_signal,
    SYS_pidfd_getfd,
];

/// Calls that fail as on a file system that lacks them, which copying tools put up with.
const UNSUPPORTED: &[c_long] = &[
    SYS_setxattr,
    SYS_lsetxattr,
    SYS_fsetxattr,
    SYS_removexattr,
    SYS_lremovexattr,
    SYS_fremovexattr,
    // It takes disk space that a file's length does not show.
    SYS_fallocate,
];

#[rustfmt::skip]
const DENIED: &[c_long] = &[
    SYS_socket, SYS_connect, SYS_bind,
    // What is shared by all of a user's processes, and outlives them.
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
    SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink,
    SYS_add_key, SYS_request_key, SYS_keyctl,
    // What Landlock allows on any file.
    SYS_fchown, SYS_fchownat, SYS_inotify_add_watch, SYS_fanotify_init, SYS_open_by_handle_at,
    SYS_getxattr, SYS_lgetxattr,
    // Other processes.
    SYS_ioprio_set, SYS_migrate_pages, SYS_move_pages, SYS_perf_event_open,
    // Parts of the kernel that no solution needs.
    SYS_unshare, SYS_setns, SYS_mount, SYS_umount2, SYS_pivot_root, SYS_fsopen, SYS_open_tree,
    SYS_bpf, SYS_userfaultfd, SYS_syslog, SYS_quotactl,
];

#[cfg(target_arch = "x86_64")]
mod older {
    //! Calls that newer processors have only in another form.
    use libc::*;
    pub const DENIED: &[c_long] = &[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
    pub const CHMOD: Option<c_long> = Some(SYS_chmod);
    pub const OPEN: Option<c_long> = Some(SYS_open);
}

#[cfg(not(target_arch = "x86_64"))]
mod older {
    use libc::c_long;
    pub const DENIED: &[c_long] = &[];
    pub const CHMOD: Option<c_long> = None;
    pub const OPEN: Option<c_long> = None;
}

pub use older::CHMOD;

/// The first argument of each is the process to signal.
pub const SIGNALS: [c_long; 5] = [
    SYS_kill,
    SYS_tkill,
    SYS_tgkill,
    SYS_rt_sigqueueinfo,
    SYS_rt_tgsigqueueinfo,
];

/// A call matches if all the conditions of one of its rules hold, or if it has no rules.
type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

/// An argument's index, a comparison and a value. The kernel ignores the upper half of an `int`.
fn when(conditions: &[(u8, SeccompCmpOp, c_int)]) -> Result<SeccompRule> {
    let condition = |(index, comparison, value): (u8, SeccompCmpOp, c_int)| {
        let value = u64::from(value as u32);
        SeccompCondition::new(index, SeccompCmpArgLen::Dword, comparison, value)
    };
    let conditions = conditions.iter().cloned().map(condition);
    Ok(SeccompRule::new(conditions.collect::<Result<_, _>>()?)?)
}

fn always(calls: impl IntoIterator<Item = c_long>) -> Rules {
    calls.into_iter().map(|call| (call, Vec::new())).collect()
}

fn compile(rules: Rules, matched: SeccompAction, otherwise: SeccompAction) -> Result<BpfProgram> {
    let processor = std::env::consts::ARCH.try_into()?;
    Ok(SeccompFilter::new(rules, otherwise, matched, processor)?.try_into()?)
}

/// `landlock` is its version, or 0.
pub fn install_denials(landlock: i32) -> Result<()> {
    let fail = |errno: c_int| SeccompAction::Errno(errno as u32);
    let known = always((0..=LAST_KNOWN).filter(|call| !ABSENT.contains(call)));
    let mut unsupported = always(UNSUPPORTED.iter().copied());
    unsupported.insert(SYS_ioctl, vec![unknown_ioctl()?]);
    let allow = || SeccompAction::Allow;
    for filter in [
        compile(known, allow(), fail(ENOSYS))?,
        compile(unsupported, fail(EOPNOTSUPP), allow())?,
        compile(denied(landlock)?, fail(EPERM), allow())?,
    ] {
        seccompiler::apply_filter(&filter)?;
    }
    Ok(())
}

/// Any other request could type into a terminal, or change a file that is only open for reading.
fn unknown_ioctl() -> Result<SeccompRule> {
    let harmless = [
        TCGETS, TCGETS2, TIOCGWINSZ, TIOCGPGRP, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX,
    ];
    // The reaper is under this filter too. These need its listener, which no program inherits.
    let of_supervisor = [SECCOMP_IOCTL_NOTIF_RECV, SECCOMP_IOCTL_NOTIF_SEND];
    let allowed = harmless.into_iter().chain(of_supervisor);
    #[allow(
        clippy::unnecessary_cast,
        reason = "their type differs between C libraries"
    )]
    when(&Vec::from_iter(
        allowed.map(|request| (1, Ne, request as c_int)),
    ))
}

fn denied(landlock: i32) -> Result<Rules> {
    const F_SETOWN_EX: c_int = 15;
    const SOCKET_TYPE: u64 = 0xf;
    let mut rules = always(DENIED.iter().chain(older::DENIED).copied());
    let mut deny = |call, conditions: &[_]| -> Result<()> {
        rules.entry(call).or_default().push(when(conditions)?);
        Ok(())
    };
    // Without a user namespace, no other can be made.
    let new_user = MaskedEq(CLONE_NEWUSER as u64);
    deny(SYS_clone, &[(0, new_user, CLONE_NEWUSER)])?;
    // A pair of datagram sockets can send to any address. SOCK_RAW is the same to AF_UNIX.
    deny(SYS_socketpair, &[(0, Ne, AF_UNIX)])?;
    for kind in [SOCK_DGRAM, SOCK_RAW] {
        deny(SYS_socketpair, &[(1, MaskedEq(SOCKET_TYPE), kind)])?;
    }
    // The owner of a descriptor gets signals, and a lease makes others wait for the file.
    for command in [F_SETOWN, F_SETOWN_EX, F_SETLEASE] {
        deny(SYS_fcntl, &[(1, Eq, command)])?;
    }
    // These work on any process of the user's, and 0 is the caller.
    for call in [
        SYS_prlimit64,
        SYS_sched_setaffinity,
        SYS_sched_setscheduler,
        SYS_sched_setparam,
        SYS_sched_setattr,
    ] {
        deny(call, &[(0, Ne, 0)])?;
    }
    // The first argument 0 is PRIO_PROCESS.
    deny(SYS_setpriority, &[(0, Ne, 0)])?;
    deny(SYS_setpriority, &[(1, Ne, 0)])?;
    // A process may start a group and join none, so no signal to a group reaches the reaper.
    deny(SYS_setpgid, &[(1, Ne, 0)])?;
    if landlock < DENIES_TRUNCATION {
        let mode = MaskedEq((O_ACCMODE | O_TRUNC) as u64);
        let opens = older::OPEN.map(|call| (call, 1)).into_iter();
        // Neither mode asks for the right to write.
        for (call, flags) in opens.chain([(SYS_openat, 2)]) {
            deny(call, &[(flags, mode.clone(), O_RDONLY | O_TRUNC)])?;
            deny(call, &[(flags, mode.clone(), O_ACCMODE | O_TRUNC)])?;
        }
        rules.extend(always([SYS_truncate]));
    }
    if landlock == 0 {
        let tracing = [SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev];
        rules.extend(always(tracing));
    }
    Ok(rules)
}

/// A supervised call with this as its sixth argument goes through, which lets the reaper work under
/// its own filter. A program can read neither the filter nor the reaper's memory.
static KEY: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(0));

/// Makes a call of up to four arguments that would otherwise wait for the caller itself.
///
/// # Safety
///
/// The arguments have to be valid for the call.
pub unsafe fn unsupervised(call: c_long, [first, second, third, fourth]: [c_long; 4]) -> c_long {
    // SAFETY: the caller's promise. The kernel ignores further arguments.
    unsafe { syscall(call, first, second, third, fourth, 0_u64, *KEY) }
}

/// Has the calls that change a file's permissions or times wait for the returned listener.
pub fn install_supervision(with_signals: bool) -> Result<OwnedFd> {
    let of_files = [SYS_fchmod, SYS_fchmodat, FCHMODAT2, SYS_utimensat].into_iter();
    let signals = SIGNALS.into_iter().filter(|_| with_signals);
    let lacks_key = SeccompCondition::new(5, SeccompCmpArgLen::Qword, Ne, *KEY)?;
    let rule = SeccompRule::new(vec![lacks_key])?;
    let calls = of_files.chain(CHMOD).chain(signals);
    let rules = calls.map(|call| (call, vec![rule.clone()])).collect();
    // The crate has no action for a listener, so another stands in until the filter is compiled.
    let mut filter = compile(rules, SeccompAction::Trace(0), SeccompAction::Allow)?;
    for step in &mut filter {
        if u32::from(step.code) == BPF_RET | BPF_K && step.k == SECCOMP_RET_TRACE {
            step.k = SECCOMP_RET_USER_NOTIF;
        }
    }
    let program = sock_fprog {
        len: filter.len().try_into()?,
        filter: filter.as_mut_ptr().cast(),
    };
    let install = |flags: c_ulong| {
        let (mode, flags) = (
            SECCOMP_SET_MODE_FILTER,
            SECCOMP_FILTER_FLAG_NEW_LISTENER | flags,
        );
        // SAFETY: `program` points to `filter`, whose steps are laid out as the kernel's.
        unsafe { syscall(SYS_seccomp, c_ulong::from(mode), flags, &raw const program) }
    };
    // From Linux 5.19 on, a signal need not interrupt a call that is being answered.
    let listener = match install(SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV) {
        ..0 => install(0),
        listener => listener,
    };
    ensure!(listener >= 0, std::io::Error::last_os_error());
    // SAFETY: the descriptor is new, and closes on exec.
    Ok(unsafe { OwnedFd::from_raw_fd(listener as c_int) })
}
