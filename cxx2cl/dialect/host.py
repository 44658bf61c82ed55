"""What only a host has: its headers, and the names in them, each with what to use instead."""

from __future__ import annotations

import re
from typing import Final

_HEAP = "a kernel has no heap"
_ELSEWHERE = "do this on the host, and pass the results in a buffer"

# A pattern of names, why a kernel lacks them, and a way out.
_GROUPS: Final = (
    (
        r"vector|deque|(forward_)?list|(priority_)?queue|stack|valarray",
        _HEAP,
        "take a std::span<T> (<span>) for a buffer, use std::array<T, N> (<array>) for a fixed "
        "size, or cxx2cl::append_buffer<T> (<cxx2cl/append_buffer>) for push_back",
    ),
    (
        r"(basic_|w|u16|u32)?(string|regex)|to_w?string|sto(i|u?ll?|f|l?d)|(to|from)_chars"
        r"|v?sn?printf|sscanf|ato(i|ll?|f)|strto(u?ll?|f|l?d)|strdup|strerror",
        "a kernel has no string library",
        "use std::array<char, N> or std::string_view (<string_view>) for text, and printf to print",
    ),
    (
        r"(basic_|w)?([io]?(string|f)?stream|iostream|(stream|string|file)buf|ios)|ios_base"
        r"|w?c(out|err|log|in)|endl|set(w|precision|fill)|std(in|out|err)|v?fprintf|f?puts|perror",
        "a kernel has no streams",
        "use printf, which is built in",
    ),
    (
        r"(unordered_)?(multi)?(map|set)",
        _HEAP,
        "use a sorted std::array or std::span with std::lower_bound (<algorithm>)",
    ),
    (
        r"(unique|shared|weak)_ptr|make_(unique|shared)|allocator(_traits)?|any|memory_resource",
        _HEAP,
        "hold the object by value, or in a std::optional, and take buffers as std::span<T>",
    ),
    (r"[mc]alloc|realloc|free|aligned_alloc|posix_memalign|alloca", _HEAP, "pass a buffer"),
    (r"function", _HEAP, "take the callable as a template parameter, or use auto"),
    (r"random_device", "a kernel has no entropy", "seed the engine with a kernel argument"),
    (r"s?rand|[dl]rand48", "its state is the host's", "use an engine of <random>"),
    (
        r"thread|this_thread|(recursive_|timed_|shared_)*mutex|lock_guard|(unique|scoped)_lock"
        r"|condition_variable|future|promise|async|pthread_\w+",
        "work-items are a kernel's threads",
        "use barrier(), and std::atomic_ref (<atomic>)",
    ),
    (
        r"exception(_ptr)?|\w+_error|bad_\w+|invalid_argument|out_of_range|error_code|errno",
        "a kernel has no exceptions, and no errno",
        "return a std::optional (<optional>), or write an error code to a buffer",
    ),
    (
        r"type_in(fo|dex)",
        "a kernel has no run-time type information",
        "use templates, or an enum member that says which type is held",
    ),
    (r"va_(list|start|arg|end)", "a kernel cannot read C's '...'", "use a variadic template"),
    (
        r"FILE|f(open|close|read|write|scanf|gets|flush|seek|tell)|scanf|filesystem|path",
        "a kernel has no files",
        _ELSEWHERE,
    ),
    (
        r"time|clock|clock_gettime|gettimeofday|tm|chrono|duration|\w+_clock|u?sleep",
        "a kernel has no clock",
        "pass the time as a kernel argument",
    ),
    (r"getenv|system|signal|raise|setlocale|locale", "a kernel has no process", _ELSEWHERE),
)
UNLISTED: Final = "a kernel cannot use it", _ELSEWHERE
# With no `std::`, one of these is more likely a slip in the user's own names.
_EVERYDAY: Final = (
    r"list|queue|stack|map|set|any|function|thread|future|promise|path|duration|exception"
    r"|\w+_error|bad_\w+|error_code|out_of_range|mutex|locale|raise|signal|tm|\w+_clock"
)


def advice(name: str, in_std: bool = True) -> tuple[str, str] | None:
    """Why a kernel lacks `name`, and a way out."""
    if not in_std and re.fullmatch(_EVERYDAY, name):
        return None
    return next(((why, way) for names, why, way in _GROUPS if re.fullmatch(names, name)), None)


# With those of later standards, which g++ lets a C++17 program include.
_CXX_HEADERS = """
    any barrier cerrno cfenv charconv chrono clocale codecvt compare concepts condition_variable
    coroutine csetjmp csignal cstdarg cstdio cstdlib ctime cuchar cwchar cwctype deque exception
    execution filesystem format forward_list fstream future iomanip ios iosfwd iostream istream
    latch list locale map memory_resource mutex ostream print queue ranges regex scoped_allocator
    semaphore set shared_mutex source_location spanstream sstream stack stacktrace stdexcept
    stop_token streambuf string strstream syncstream system_error thread typeindex typeinfo
    unordered_map unordered_set valarray vector
"""
_C_HEADERS = """
    complex fenv locale setjmp signal stdarg stdatomic stdio stdlib stdnoreturn threads time uchar
    wchar wctype
"""
_POSIX_HEADERS = """
    aio alloca arpa/inet cpio dirent dlfcn endian fcntl fmtmsg fnmatch ftw glob grp iconv langinfo
    libgen malloc monetary mqueue ndbm net/if netdb netinet/in netinet/tcp nl_types poll pthread pwd
    regex sched search semaphore spawn strings stropts sys/ipc sys/mman sys/msg sys/resource
    sys/select sys/sem sys/shm sys/socket sys/stat sys/statvfs sys/time sys/times sys/types sys/uio
    sys/un sys/utsname sys/wait syslog tar termios trace ulimit unistd utime utmpx wordexp
"""


def stand_in(header: str) -> str | None:
    """The standard header that is read in place of a host's."""
    if header in _CXX_HEADERS.split():
        return "cxx2cl/host/library"
    stem = header.removesuffix(".h")
    known = stem != header and stem in (_C_HEADERS + _POSIX_HEADERS).split()
    return "cxx2cl/host/c_library.h" if known else None
