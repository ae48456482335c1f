// Bearer tokens: how they are read from files, and what each allows.
#pragma once

#include <string>
#include <vector>

#include "core/base/mutex.h"
#include "core/base/status.h"

namespace signpost {

// What a call needs: kQuery to read maps, or kAdmin to change them.
enum class Right : uint8_t { kQuery, kAdmin };

// Returns the tokens in a file, or none if `path` is empty. Errors start with `flag`. The file has
// one token a line, and may have several while one replaces another. A line that starts with `#` is
// a comment.
absl::StatusOr<std::vector<std::string>> ReadTokenFile(std::string_view flag,
                                                       const std::string& path,
                                                       size_t min_length = 1);

// Decides which callers have which Right. An admin token also allows queries. With no token file of
// either kind, anyone may do anything. No error message repeats a token.
//
// Thread-safe.
class Tokens {
 public:
  // Either path may be empty. With only admin tokens, `anyone_may_query` says whether queries are
  // open or need one of those.
  Tokens(std::string admin_file, std::string query_file, bool anyone_may_query)
      : admin_file_(std::move(admin_file)),
        query_file_(std::move(query_file)),
        anyone_may_query_(anyone_may_query) {}

  // Reads the files, and returns whether they have changed. A bad file's old tokens stay. Until
  // the first success there are none, and every guarded call is refused.
  absl::StatusOr<bool> Reload();

  // Whether a call that needs this right needs a token.
  bool guards(Right right) const {
    if (!query_file_.empty()) return true;
    return !admin_file_.empty() && (right == Right::kAdmin || !anyone_may_query_);
  }
  // Returns OK if the caller has `right`, and otherwise UNAUTHENTICATED or PERMISSION_DENIED.
  // `authorization` is the header's value, such as "Bearer abc".
  absl::Status Check(std::string_view authorization, Right right) const;

 private:
  const std::string admin_file_;
  const std::string query_file_;
  const bool anyone_may_query_;
  mutable Mutex mutex_;
  std::vector<std::string> admin_ SP_GUARDED_BY(mutex_);
  std::vector<std::string> query_ SP_GUARDED_BY(mutex_);
};

}  // namespace signpost
