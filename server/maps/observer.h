#pragma once

#include <chrono>
#include <string>

#include "server/store/compiled_cache.h"

namespace signpost {

enum class CompileResult : uint8_t { kSucceeded, kFailed, kCancelled };

// Hears what the registry does: for metrics, and for tests that hold a compile at a chosen point.
// Called from several threads. It must not call the registry.
class MapObserver {
 public:
  virtual ~MapObserver() = default;

  // `parent` is empty unless the map is a fork.
  virtual void MapAdded(const std::string& /*map*/, const std::string& /*parent*/) {}
  virtual void MapRemoved(const std::string& /*map*/) {}
  // Called often, on the compile's thread.
  virtual void Compiling(const std::string& /*map*/, LayerKind /*layer*/) {}
  virtual void Compiled(const std::string& /*map*/, CompiledCache::Part /*part*/,
                        CompileResult /*result*/, std::chrono::duration<double> /*time*/) {}
  virtual void LayerGivenUp(const std::string& /*map*/, LayerKind /*layer*/) {}
  virtual void LoadedFromCache(const std::string& /*map*/) {}
};

}  // namespace signpost
