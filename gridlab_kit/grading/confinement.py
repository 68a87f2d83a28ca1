"""What a notebook's process may touch. Linux enforces it: Landlock for files, and seccomp for the rest."""

import errno
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from gridlab.course.folder import PACKAGE
from gridlab.errors import InputError

_SYSTEM_FILES = [
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/etc/ld.so.cache",
    "/dev/urandom",
]
_IMPORTABLE = ["*.py", "*.so", "*.libs", "*.dist-info"]
# Any other system call fails. That rules out sockets, new processes, signals to others, and changes of owner.
_SYSTEM_CALLS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2
    flock fsync fdatasync ftruncate getcwd chdir fchdir umask
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents64 mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    mmap munmap mremap mprotect madvise brk
    futex set_robust_list rseq membarrier sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause alarm getitimer setitimer
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday times getrusage getrlimit sysinfo uname
    getpid gettid getppid getuid geteuid getgid getegid getrandom exit exit_group
    select pselect6 poll ppoll epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom getsockname getsockopt
"""
_CLONE_THREAD, _STREAM_SOCKET = 0x10000, 1
_HARMLESS_FCNTLS = [*range(8), 1030]  # not F_SETOWN, which would send signals to another process


def why_unavailable() -> str:
    """Return what this system lacks to confine a notebook, or an empty text."""
    if sys.platform != "linux":
        return "Only Linux can confine the students' code."
    import landlockpy

    if not landlockpy.supported():
        return "This kernel or container has no Landlock, which came with Linux 5.13."
    return "" if _has_seccomp() else "The library libseccomp is missing."


def readable_paths(secrets: Sequence[Path]) -> list[str]:
    """Return the files and folders that hold Python's libraries. None of them holds any of the `secrets`."""
    python = [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib"), f"{sys.base_prefix}/lib"]
    packages = [*site.getsitepackages(), site.getusersitepackages()]
    candidates = [*map(Path, _SYSTEM_FILES + python + packages), PACKAGE, Path(__file__).parents[1]]
    paths = [path.resolve() for path in candidates if path.exists()]
    for secret in secrets:
        if _holds_any(paths, secret):
            raise InputError(f"{secret} lies among Python's libraries, which a notebook can read. Move it.")
    for folder in further_import_folders(secrets):
        modules = [path for pattern in _IMPORTABLE for path in folder.glob(pattern)]
        paths += modules + [path.parent for path in folder.glob("*/__init__.py")]
    return [str(path) for path in paths]


def further_import_folders(secrets: Sequence[Path]) -> list[Path]:
    """Return the folders of PYTHONPATH, except those that hold a secret or lie in one."""
    folders = [Path(each).resolve() for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
    return [
        folder
        for folder in folders
        if folder.is_dir()
        and not any(_holds_any([folder], secret) or _holds_any([secret], folder) for secret in secrets)
    ]


def limit_files(scratch: str, readable: Iterable[str], listable: Iterable[str]) -> None:
    """From now on this process can change only `scratch`, and read only that and the `readable` paths."""
    from landlockpy import AccessFS, Ruleset

    writing = AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    making = (
        AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR | AccessFS.REFER
    )
    with Ruleset() as rules:
        for path in readable:
            is_folder = Path(path).is_dir()
            rules.allow_path(path, AccessFS.READ_FILE | (AccessFS.READ_DIR if is_folder else AccessFS.NONE))
        for path in listable:
            rules.allow_path(path, AccessFS.READ_DIR)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | writing)
        rules.allow_path(scratch, AccessFS.READ_FILE | AccessFS.READ_DIR | writing | making)
        rules.restrict()


def limit_system_calls() -> None:
    """From now on this process can't open a connection, start a process or reach another one."""
    import termios

    import pyseccomp
    from pyseccomp import ALLOW, EQ, MASKED_EQ, Arg

    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    for name in _SYSTEM_CALLS.split():
        rules.add_rule(ALLOW, name)
    # Before Linux 6.2, Landlock lets a process empty a file that it opens only for reading.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "clone3")  # the C library then uses clone
    rules.add_rule(ALLOW, "socketpair", Arg(1, MASKED_EQ, 0xF, _STREAM_SOCKET))  # asyncio needs one
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # to read its limits, not to set them
    for name in ("kill", "tgkill"):
        rules.add_rule(ALLOW, name, Arg(0, EQ, os.getpid()))
    for command in _HARMLESS_FCNTLS:
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, request))
    rules.load()


def become_nobody(scratch: str) -> None:
    """For root in a container without Landlock: go on as a user who owns nothing but `scratch`."""
    nobody = 65_534
    os.chown(scratch, nobody, nobody)
    os.setgroups([])
    os.setgid(nobody)
    os.setuid(nobody)
    if _has_seccomp():
        with suppress(OSError):  # the container may not allow that either
            limit_system_calls()


def _has_seccomp() -> bool:
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, OSError, RuntimeError):
        return False
    return True


def _holds_any(folders: Iterable[Path], path: Path) -> bool:
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in folders)
