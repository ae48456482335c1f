// std::mutex with Clang's thread-safety annotations, so that the compiler checks the lock rules.
// absl::Mutex has them too, but ThreadSanitizer cannot see into the system's build of it.
#pragma once

#include <absl/base/thread_annotations.h>

#include <condition_variable>
#include <mutex>

#define SP_GUARDED_BY(mutex) ABSL_GUARDED_BY(mutex)
#define SP_REQUIRES(...) ABSL_EXCLUSIVE_LOCKS_REQUIRED(__VA_ARGS__)
#define SP_EXCLUDES(...) ABSL_LOCKS_EXCLUDED(__VA_ARGS__)

namespace signpost {

// A std::mutex that SP_GUARDED_BY and SP_REQUIRES can name. Lock it with a MutexLock.
class ABSL_LOCKABLE Mutex : public std::mutex {};

// Holds a Mutex until it goes out of scope, except between Unlock() and Lock().
class ABSL_SCOPED_LOCKABLE MutexLock : public std::unique_lock<std::mutex> {
 public:
  explicit MutexLock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : unique_lock(mutex) {}
  ~MutexLock() ABSL_UNLOCK_FUNCTION() = default;

  void Unlock() ABSL_UNLOCK_FUNCTION() { unlock(); }
  void Lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() { lock(); }
};

// Waits with a MutexLock. Write the loop out, or mark the predicate's lambda SP_REQUIRES.
using CondVar = std::condition_variable;

}  // namespace signpost
