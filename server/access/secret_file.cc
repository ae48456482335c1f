#include "server/access/secret_file.h"

#include <cerrno>
#include <fstream>

#include "core/base/text.h"

namespace signpost {

absl::StatusOr<std::string> ReadSecretFile(std::string_view flag, const std::string& path) {
  constexpr size_t kMaxBytes = size_t{1} << 20;
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (char byte = 0; bytes.size() <= kMaxBytes && file.get(byte);) bytes += byte;
  if (bytes.size() > kMaxBytes)
    return OverLimit("{}: the file is larger than {}", flag, FormatBytes(kMaxBytes));
  // The error leaves out the path, in case the secret itself was given in its place.
  if (!file.eof())
    return Invalid("{}: cannot read the file: {}", flag, std::generic_category().message(errno));
  return bytes;
}

}  // namespace signpost
