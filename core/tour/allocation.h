// Shares out stock among the lines that want it.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace signpost {

// What one line wants, and what it gets.
struct Claim {
  int64_t quantity = 0;
  std::vector<int> shelves;      // Those that it may take from, or kEndlessShelf.
  std::vector<int64_t> taken{};  // From each of `shelves`.
};

// Sets what each claim takes, first come first served. A claim goes whole to the first of its
// shelves that has enough, or else is split, the fullest shelf first. Earlier claims move aside if
// that makes room, so a claim is left short only if no sharing could serve it too. It stops early
// once `abandoned` returns true.
void Allocate(std::vector<int64_t> stock, std::vector<Claim>& claims,
              const std::function<bool()>& abandoned);

}  // namespace signpost
