#pragma once

#include <cerrno>
#include <cstdio>

#include <sys/file.h>

/// Exclusive locks between processes. A lock lasts until its file is closed or its process dies. A
/// file system that has no locks is used without.
namespace pleat {

/// False if another process holds the lock.
inline bool try_lock(FILE* file) {
  return flock(fileno(file), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

inline void wait_for_lock(FILE* file) {
  while (flock(fileno(file), LOCK_EX) != 0 && errno == EINTR) {
  }
}

}  // namespace pleat
