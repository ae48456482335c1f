#include "server/maps/registry.h"

#include "server/compile/swap_policy.h"

namespace signpost {

absl::StatusOr<std::unique_ptr<Registry>> Registry::Open(const Options& options) {
  SP_ASSIGN_OR_RETURN(auto store, Store::Open(options.data_folder, options.store_url));
  SP_ASSIGN_OR_RETURN(std::vector<StoredMap> rows, store->List());
  std::unique_ptr<Registry> registry(new Registry(options, std::move(store)));
  registry->compiler_.LoadAll(std::move(rows));
  return registry;
}

Registry::Registry(const Options& options, std::unique_ptr<Store> store)
    : limits_(options.limits),
      observer_(options.observer != nullptr ? *options.observer : silent_observer_),
      store_(std::move(store)),
      budget_(std::make_shared<MemoryBudget>(options.memory_budget, limits_.budget_floor,
                                             kBudgetAdvice)),
      compiles_(options.data_folder / "compiled", *store_, budget_),
      catalog_(options.prefixes, observer_) {}

// Every thread stops before any part is destroyed, since the parts call each other.
Registry::~Registry() {
  expiry_thread_.Stop();
  catalog_.ForEach([](const MapEntry& entry) { entry.job->stop.request_stop(); });
  layers_.Stop();
  runner_.index_pool().Stop();
  runner_.table_pool().Stop();
  catalog_.memory_thread().Stop();
}

}  // namespace signpost
