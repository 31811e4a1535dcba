#include "server/decoder/confinement.h"

#include <seccomp.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

#include "common/files.h"

namespace akin {

absl::Status Confine(int socket) {
  const rlimit none{0, 0};
  if (setrlimit(RLIMIT_CORE, &none) != 0) return ErrnoStatus("cannot set a limit");
#ifndef AKIN_SANITIZED  // Sanitizers reserve terabytes of addresses.
  rlimit memory{};
  getrlimit(RLIMIT_AS, &memory);
  memory.rlim_cur = memory.rlim_max = std::min(memory.rlim_cur, rlim_t{4} << 30);
  if (setrlimit(RLIMIT_AS, &memory) != 0) return ErrnoStatus("cannot set a limit");
#endif

  // Other calls fail rather than kill, since libraries try some that they can do without.
  const std::unique_ptr<void, decltype(&seccomp_release)> filter(
      seccomp_init(SCMP_ACT_ERRNO(EPERM)), seccomp_release);
  int error = filter == nullptr ? -ENOMEM : 0;
  const auto allow = [&](const char* name, std::initializer_list<scmp_arg_cmp> conditions = {}) {
    if (error != 0) return;
    error = seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(name),
                                   conditions.size(), conditions.begin());
  };
  for (const char* name : {"brk",          "clock_gettime",  "close",        "exit",
                           "exit_group",   "futex",          "getpid",       "getrandom",
                           "gettid",       "gettimeofday",   "lseek",        "madvise",
                           "mremap",       "munmap",         "pread64",      "restart_syscall",
                           "rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sched_yield"}) {
    allow(name);
  }
  for (const char* name : {"recvfrom", "recvmsg", "sendto"}) {
    allow(name, {{0, SCMP_CMP_EQ, static_cast<scmp_datum_t>(socket), 0}});
  }
  for (const char* name : {"mmap", "mprotect"})
    allow(name, {{2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0}});
  // For abort().
  allow("tgkill", {{0, SCMP_CMP_EQ, static_cast<scmp_datum_t>(getpid()), 0}});
#ifdef AKIN_SANITIZED  // Sanitizers look at the signal stack, and test addresses with a pipe.
  for (const char* name : {"pipe", "pipe2", "sigaltstack", "write"}) allow(name);
#endif
  if (error == 0) error = seccomp_load(filter.get());
  return absl::ErrnoToStatus(-error, "cannot install a seccomp filter");
}

}  // namespace akin
