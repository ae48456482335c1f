#include "core/index/order.h"

#include <metis.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "core/base/mutex.h"

namespace signpost {
namespace {

static_assert(std::is_same_v<idx_t, int32_t>, "METIS must be built with 32-bit indexes");

// METIS orders pieces up to this size in one call. Larger ones are cut here, a separator a call,
// so that a compile can be cancelled and a small map never waits long for the lock.
constexpr int32_t kWholePieceSize = 20'000;
constexpr idx_t kSeparator = 2;

Mutex metis_mutex;  // METIS keeps global state.

// Part of the graph, renumbered from 0, that owns the places from `first_place` on in the order.
struct Piece {
  Adjacency adjacency;
  std::vector<int32_t> nodes;
  size_t first_place = 0;
};

std::array<idx_t, METIS_NOPTIONS> MetisOptions() {
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = 1;
  // Sides may be uneven: a doorway off centre beats a long cut through the middle of a hall.
  options[METIS_OPTION_UFACTOR] = 500;
  return options;
}

absl::Status MetisStatus(int result) {
  if (result == METIS_OK) return absl::OkStatus();
  return Error(absl::StatusCode::kInternal, "METIS failed with code {}", result);
}

// Orders a graph piece by piece. A separator takes the last places of its piece, and the parts that
// it leaves become pieces with the places before those.
class Dissection {
 public:
  explicit Dissection(const Adjacency& adjacency) : order_(adjacency.size()) {
    Piece whole{adjacency, std::vector<int32_t>(adjacency.size())};
    std::iota(whole.nodes.begin(), whole.nodes.end(), 0);
    Split(whole, std::vector<idx_t>(adjacency.size(), 0));
  }

  absl::StatusOr<std::vector<int32_t>> Run(const Progress& progress) && {
    while (!pieces_.empty()) {
      SP_RETURN_IF_ERROR(Advance(progress, placed_, order_.size()));
      Piece piece = std::move(pieces_.back());
      pieces_.pop_back();
      SP_RETURN_IF_ERROR(piece.adjacency.size() > kWholePieceSize ? Cut(piece) : OrderWhole(piece));
    }
    return std::move(order_);
  }

 private:
  absl::Status OrderWhole(Piece& piece) {
    idx_t size = piece.adjacency.size();
    std::vector<idx_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    if (size > 2) {
      std::vector<idx_t> inverse(size);
      const MutexLock lock(metis_mutex);
      SP_RETURN_IF_ERROR(MetisStatus(
          METIS_NodeND(&size, piece.adjacency.first.data(), piece.adjacency.neighbors.data(),
                       nullptr, MetisOptions().data(), order.data(), inverse.data())));
    }
    for (idx_t i = 0; i < size; ++i) order_[piece.first_place + i] = piece.nodes[order[i]];
    placed_ += size;
    return absl::OkStatus();
  }

  absl::Status Cut(Piece& piece) {
    idx_t size = piece.adjacency.size();
    idx_t separator_size = 0;
    std::vector<idx_t> sides(size);
    {
      const MutexLock lock(metis_mutex);
      SP_RETURN_IF_ERROR(MetisStatus(METIS_ComputeVertexSeparator(
          &size, piece.adjacency.first.data(), piece.adjacency.neighbors.data(), nullptr,
          MetisOptions().data(), &separator_size, sides.data())));
    }
    if (std::ranges::count(sides, kSeparator) == 0) return OrderWhole(piece);
    Split(piece, sides);
    return absl::OkStatus();
  }

  // Queues each connected part that is left without the separator, and places the separator last.
  void Split(const Piece& piece, const std::vector<idx_t>& sides) {
    std::vector<int32_t> renumbered(sides.size(), -1);
    size_t place = piece.first_place;
    for (int32_t seed = 0; seed < piece.adjacency.size(); ++seed) {
      if (sides[seed] == kSeparator || renumbered[seed] >= 0) continue;
      Piece part{{}, {seed}, place};
      renumbered[seed] = 0;
      for (size_t done = 0; done < part.nodes.size(); ++done) {
        for (const int32_t neighbor : piece.adjacency[part.nodes[done]]) {
          if (sides[neighbor] == kSeparator) continue;
          if (renumbered[neighbor] < 0) {
            renumbered[neighbor] = static_cast<int32_t>(part.nodes.size());
            part.nodes.push_back(neighbor);
          }
          part.adjacency.neighbors.push_back(renumbered[neighbor]);
        }
        part.adjacency.first.push_back(static_cast<int32_t>(part.adjacency.neighbors.size()));
      }
      for (int32_t& node : part.nodes) node = piece.nodes[node];
      place += part.nodes.size();
      pieces_.push_back(std::move(part));
    }
    for (size_t node = 0; node < sides.size(); ++node) {
      if (sides[node] != kSeparator) continue;
      order_[place++] = piece.nodes[node];
      ++placed_;
    }
  }

  std::vector<int32_t> order_;
  std::vector<Piece> pieces_;
  size_t placed_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<int32_t>> DissectionOrder(const Adjacency& adjacency,
                                                     const Progress& progress) {
  return Dissection(adjacency).Run(progress);
}

}  // namespace signpost

#ifdef __GLIBC__

// METIS draws all its random numbers through the three functions below, which it builds on srand()
// and rand(). That would reset the program's sequence, and let any thread that calls rand() change
// the order. The dynamic linker prefers these definitions, which draw the same sequence from a
// state that belongs to the calling thread.
//
// They are in this file so that they are linked whenever METIS is called. They are weak so that a
// static METIS, which cannot be overridden, still links.
namespace {

struct MetisRandom {
  MetisRandom() noexcept { initstate_r(1, state.data(), state.size(), &data); }

  alignas(int32_t) std::array<char, 128> state{};  // The size that rand() has.
  random_data data{};
};

thread_local MetisRandom metis_random;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are METIS's.
extern "C" [[gnu::weak, gnu::used, gnu::visibility("default")]] void gk_randinit(uint64_t seed) {
  srandom_r(static_cast<unsigned>(seed), &metis_random.data);
}

extern "C" [[gnu::weak, gnu::used, gnu::visibility("default")]] uint32_t gk_randint32() {
  int32_t value = 0;
  random_r(&metis_random.data, &value);
  return value;
}

extern "C" [[gnu::weak, gnu::used, gnu::visibility("default")]] uint64_t gk_randint64() {
  const uint64_t high = gk_randint32();
  return high << 32 | gk_randint32();
}
// NOLINTEND(readability-identifier-naming)

#endif
