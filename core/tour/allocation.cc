#include "core/tour/allocation.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/tour/circuit.h"

namespace signpost {
namespace {

class Allocator {
 public:
  Allocator(std::vector<int64_t> stock, std::vector<Claim>& claims)
      : stock_(std::move(stock)),
        claims_(claims),
        takers_(stock_.size()),
        is_spent_(stock_.size()) {}

  void Serve(size_t index) {
    Claim& claim = claims_[index];
    claim.taken.assign(claim.shelves.size(), 0);
    if (std::ranges::none_of(claim.shelves,
                             [&](int shelf) { return Left(shelf) >= claim.quantity; }))
      ClearAShelfFor(claim);
    for (int64_t wanted = claim.quantity; wanted > 0 && !claim.shelves.empty();) {
      const auto best = std::ranges::max_element(
          claim.shelves, {}, [&](int shelf) { return std::min(Left(shelf), wanted); });
      const int64_t amount = std::min(Left(*best), wanted);
      if (amount > 0) {
        Take({index, static_cast<size_t>(best - claim.shelves.begin())}, amount);
        wanted -= amount;
      } else if (!MakeRoom(claim, wanted)) {
        return;
      }
    }
  }

 private:
  using Share = std::pair<size_t, size_t>;  // A claim, and an index into its shelves.
  // A claim could give up one share for more of another.
  struct Shift {
    Share from;
    Share to;
  };

  int64_t Left(int shelf) const { return shelf == kEndlessShelf ? INT64_MAX : stock_[shelf]; }
  int ShelfOf(Share share) const { return claims_[share.first].shelves[share.second]; }
  int64_t& Taken(Share share) { return claims_[share.first].taken[share.second]; }

  void Take(Share share, int64_t amount) {
    Taken(share) += amount;
    if (ShelfOf(share) == kEndlessShelf) return;
    stock_[ShelfOf(share)] -= amount;
    if (Taken(share) > 0) {
      takers_[ShelfOf(share)].insert(share);
    } else {
      takers_[ShelfOf(share)].erase(share);
    }
  }

  // Spares the claim a split, if moving one of the latest shares whole to another shelf does that.
  void ClearAShelfFor(const Claim& claim) {
    constexpr size_t kSharesTried = 32;
    for (const int shelf : claim.shelves) {
      std::vector<Share> latest(std::min(takers_[shelf].size(), kSharesTried));
      std::copy_n(takers_[shelf].rbegin(), latest.size(), latest.begin());
      for (const Share& from : latest) {
        const int64_t amount = Taken(from);
        if (Left(shelf) + amount < claim.quantity) continue;
        for (Share to(from.first, 0); to.second < claims_[to.first].shelves.size(); ++to.second) {
          if (ShelfOf(to) == shelf || Left(ShelfOf(to)) < amount) continue;
          Take(to, amount);
          Take(from, -amount);
          return;
        }
      }
    }
  }

  // Frees up to `wanted` on one of the claim's empty shelves, by the shortest chain of shifts that
  // ends at a shelf with stock. Returns false if there is no such chain.
  bool MakeRoom(const Claim& claim, int64_t wanted) {
    std::vector<int> queue = claim.shelves;
    const std::set<int> own(queue.begin(), queue.end());
    std::map<int, Shift> reached_by;
    for (size_t next = 0; next < queue.size(); ++next) {
      if (is_spent_[queue[next]]) continue;
      for (const Share& from : takers_[queue[next]]) {
        for (Share to(from.first, 0); to.second < claims_[to.first].shelves.size(); ++to.second) {
          const int shelf = ShelfOf(to);
          if (own.contains(shelf) || !reached_by.try_emplace(shelf, Shift{from, to}).second)
            continue;
          if (Left(shelf) > 0) {
            ShiftTowards(shelf, reached_by, wanted);
            return true;
          }
          queue.push_back(shelf);
        }
      }
    }
    for (const int shelf : queue) is_spent_[shelf] = true;
    return false;
  }

  void ShiftTowards(int shelf, const std::map<int, Shift>& reached_by, int64_t wanted) {
    int64_t amount = std::min(wanted, Left(shelf));
    std::vector<Shift> chain;
    for (; reached_by.contains(shelf); shelf = ShelfOf(chain.back().from)) {
      chain.push_back(reached_by.at(shelf));
      amount = std::min(amount, Taken(chain.back().from));
    }
    for (const Shift& shift : chain) {
      Take(shift.to, amount);
      Take(shift.from, -amount);
    }
  }

  std::vector<int64_t> stock_;
  std::vector<Claim>& claims_;
  std::vector<std::set<Share>> takers_;  // By shelf.
  std::vector<bool> is_spent_;           // By shelf: no chain from it leads to any stock.
};

}  // namespace

void Allocate(std::vector<int64_t> stock, std::vector<Claim>& claims,
              const std::function<bool()>& abandoned) {
  Allocator allocator(std::move(stock), claims);
  for (size_t claim = 0; claim < claims.size() && !abandoned(); ++claim) allocator.Serve(claim);
}

}  // namespace signpost
