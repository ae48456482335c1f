#include "server/access/tokens.h"

#include <openssl/crypto.h>

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/formats/text/text_file.h"
#include "server/access/secret_file.h"

namespace signpost {
namespace {

constexpr size_t kMaxTokens = 100;
constexpr size_t kMaxTokenBytes = 1'024;
// Nothing slows down a caller who guesses, so a token must be too long to guess.
constexpr size_t kMinTokenLength = 16;

absl::Status CheckToken(std::string_view token, size_t min_length) {
  if (token.size() > kMaxTokenBytes ||
      !std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; }))
    return Invalid("a token is up to {} ASCII characters, without spaces", kMaxTokenBytes);
  if (token.size() >= min_length) return absl::OkStatus();
  return Invalid(
      "the token is too short; it needs at least {} characters, so make one with \"openssl rand "
      "-hex 32\"",
      min_length);
}

// The time that this takes depends on the lengths alone, and not on how much of `given` is right.
bool IsAmong(std::string_view given, const std::vector<std::string>& tokens) {
  int found = 0;
  for (const std::string& token : tokens) {
    std::string padded(given);
    padded.resize(token.size());
    found |= int{CRYPTO_memcmp(padded.data(), token.data(), token.size()) == 0} &
             int{given.size() == token.size()};
  }
  return found != 0;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadTokenFile(std::string_view flag,
                                                       const std::string& path, size_t min_length) {
  if (path.empty()) return std::vector<std::string>();
  SP_ASSIGN_OR_RETURN(std::string bytes, ReadSecretFile(flag, path));
  SP_ASSIGN_OR_RETURN(const TextFile file, TextFile::Decode(flag, std::move(bytes)));
  std::vector<std::string> tokens;
  for (LineReader lines(file); lines.Next();) {
    const std::string_view token = Trim(lines.line());
    if (token.empty() || token.starts_with('#')) continue;
    SP_RETURN_IF_ERROR(lines.Here(CheckToken(token, min_length)));
    tokens.emplace_back(token);
  }
  if (tokens.empty() || tokens.size() > kMaxTokens)
    return Invalid("{}: the file must have from 1 to {} tokens, one a line", flag, kMaxTokens);
  return tokens;
}

absl::StatusOr<bool> Tokens::Reload() {
  // One bad file must not keep the other from revoking a token.
  const auto read_admin = ReadTokenFile("--admin-token-file", admin_file_, kMinTokenLength);
  const auto read_query = ReadTokenFile("--query-token-file", query_file_, kMinTokenLength);
  const MutexLock lock(mutex_);
  const std::vector<std::string> admin = read_admin.value_or(admin_);
  const std::vector<std::string> query = read_query.value_or(query_);
  if (std::ranges::find_first_of(admin, query) != admin.end())
    return Invalid(
        "--query-token-file: it has an admin token, which could change maps; make another");
  const bool changed = admin_ != admin || query_ != query;
  admin_ = admin;
  query_ = query;
  SP_RETURN_IF_ERROR(read_admin.status());
  SP_RETURN_IF_ERROR(read_query.status());
  return changed;
}

absl::Status Tokens::Check(std::string_view authorization, Right right) const {
  constexpr std::string_view kScheme = "bearer ";
  if (!guards(right)) return absl::OkStatus();
  if (Lower(authorization.substr(0, kScheme.size())) != kScheme)
    return Error(absl::StatusCode::kUnauthenticated,
                 "this needs {} token; send \"authorization: Bearer TOKEN\"",
                 right == Right::kAdmin ? "the admin" : "a");
  const std::string_view given = Trim(authorization.substr(kScheme.size()));
  const MutexLock lock(mutex_);
  const bool is_admin = IsAmong(given, admin_);
  const bool is_query = IsAmong(given, query_);
  if (is_admin || (is_query && right == Right::kQuery)) return absl::OkStatus();
  return is_query ? absl::PermissionDeniedError(
                        "this needs the admin token; the query token changes nothing")
                  : absl::UnauthenticatedError("the token is not valid");
}

}  // namespace signpost
