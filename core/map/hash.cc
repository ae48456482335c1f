#include "core/map/hash.h"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>

namespace signpost {
namespace {

std::array<uint8_t, SHA256_DIGEST_LENGTH> Sha256(std::string_view bytes) {
  std::array<uint8_t, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), digest.data());
  return digest;
}

}  // namespace

std::string Sha256Hex(std::string_view bytes) {
  return fmt::format("{:02x}", fmt::join(Sha256(bytes), ""));
}

NodeId IdFromName(std::string_view name) {
  const auto digest = Sha256(name);
  uint64_t bits = 0;
  for (size_t i = 0; i < 8; ++i) bits = bits << 8 | digest[i];
  return static_cast<NodeId>(bits >> 11);
}

}  // namespace signpost
