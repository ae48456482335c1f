#include "server/runtime/keyed_mutex.h"

#include <gtest/gtest.h>

#include <thread>

namespace signpost::testing {
namespace {

using TestKeys = KeyedMutex<struct TestOwner>;

TEST(KeyedMutex, HoldsUpOnlyTheSameKeyAndOnlyUntilAStop) {
  TestKeys keys;
  const TestKeys::Lock first(keys, "a");
  EXPECT_TRUE(TestKeys::Lock(keys, "b").held());
  // The thread's destructor requests the stop.
  const std::jthread waiter(
      [&](const std::stop_token& stop) { EXPECT_FALSE(TestKeys::Lock(keys, "a", stop).held()); });
}

}  // namespace
}  // namespace signpost::testing
