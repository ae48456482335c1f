// Gives each thread a rand() of its own, with the C library's sequence.
//
// METIS seeds and draws from rand(), and gRPC draws from it for every new connection. If they
// shared it, a client that connects during a compile would change the choice among equally good
// routes.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <random>

#ifdef __GLIBC__

namespace {

struct ThreadRandom {
  ThreadRandom() { initstate_r(std::random_device()(), state.data(), state.size(), &data); }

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
