// Gives each thread a rand() of its own, with the C library's sequence.
//
// METIS seeds and draws from rand(), and gRPC draws from it for every new connection. If they
// shared it, a client that connects during a compile would change the choice among equally good
// routes.
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__

namespace {

struct ThreadRandom {
  ThreadRandom() noexcept {
    const auto seed = std::chrono::steady_clock::now().time_since_epoch().count();
    initstate_r(static_cast<unsigned>(seed), state.data(), state.size(), &data);
  }

  alignas(int32_t) std::array<char, 128> state{};
  random_data data{};
};

thread_local ThreadRandom thread_random;

}  // namespace

extern "C" void srand(unsigned seed) noexcept { srandom_r(seed, &thread_random.data); }

extern "C" int rand() noexcept {
  int32_t value = 0;
  random_r(&thread_random.data, &value);
  return value;
}

#endif
