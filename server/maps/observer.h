// Lets code outside server/maps follow what happens to maps.
#pragma once

#include <string>

#include "server/compile/compile_steps.h"

namespace signpost {

// Hears what happens to maps: for metrics, and for tests that hold a compile at a chosen point.
// Called from several threads. An observer must not call the registry or its parts.
class MapObserver : public CompileObserver {
 public:
  // `parent` is empty unless the map is a fork.
  virtual void MapAdded(const std::string& /*map*/, const std::string& /*parent*/) {}
  virtual void MapRemoved(const std::string& /*map*/) {}
  // Called often, on the compile's thread.
  virtual void Compiling(const std::string& /*map*/, LayerKind /*layer*/) {}
  virtual void LayerGivenUp(const std::string& /*map*/, LayerKind /*layer*/) {}
};

}  // namespace signpost
