#pragma once

#include <filesystem>
#include <string>

namespace signpost::testing {

// A folder that is removed with its contents on destruction.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  std::filesystem::path Write(const std::string& name, const std::string& bytes) const;

 private:
  std::filesystem::path path_;
};

std::string ReadFile(const std::filesystem::path& path);
void WriteFile(const std::filesystem::path& path, const std::string& bytes);

// The folder of public maps: $SIGNPOST_TEST_DATA, or ../shared/data beside the checkout.
std::filesystem::path DataFolder();
bool InCi();

}  // namespace signpost::testing

// Skips the test if the public maps are not there, except in CI, where that is a failure.
#define REQUIRE_PUBLIC_MAPS()                                                        \
  if (!std::filesystem::is_directory(::signpost::testing::DataFolder())) {           \
    ASSERT_FALSE(::signpost::testing::InCi()) << "the public maps are missing";      \
    GTEST_SKIP() << "set SIGNPOST_TEST_DATA to a folder of public maps to run this"; \
  }
