# The libraries that a game can link. Neither uses gRPC, protobuf, SQL or Prometheus.
#   signpost::routing  builds maps that are described in code, compiles them and finds routes.
#   signpost::core     adds the readers of files, Embree for linking nodes, and Recast for baking levels.
find_package(nlohmann_json CONFIG REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_path(NANOFLANN_INCLUDE_DIR nanoflann.hpp REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

signpost_library(base PUBLIC absl::status absl::statusor absl::strings fmt::fmt Threads::Threads
                 PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(signpost_base SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
signpost_library(map PUBLIC signpost_base absl::flat_hash_map PRIVATE OpenSSL::Crypto)
signpost_library(surface PUBLIC signpost_map absl::function_ref)
signpost_library(graph PUBLIC signpost_surface)
signpost_library(build PUBLIC signpost_graph)
signpost_library(search PUBLIC signpost_graph)
signpost_library(index PUBLIC signpost_graph
                 PRIVATE signpost_search ${METIS_LIBRARY} ${XXHASH_LIBRARY})
target_include_directories(signpost_index SYSTEM PRIVATE ${NANOFLANN_INCLUDE_DIR})
# Vectors cross no call between translation units, so the warning about their ABI does not apply.
target_compile_options(signpost_index PRIVATE -Wno-psabi)
target_compile_options(signpost_index PRIVATE $<$<CONFIG:Release>:-O3>)
target_compile_options(signpost_index PRIVATE $<$<CONFIG:Sanitize>:-O1>)  # Or its tests take too long.
signpost_library(walk PUBLIC signpost_index)
signpost_library(query PUBLIC signpost_walk signpost_search)
signpost_library(query/steering PUBLIC signpost_query PRIVATE absl::hash absl::function_ref)
signpost_library(crowd PUBLIC signpost_steering)
signpost_library(tactics PUBLIC signpost_query)
signpost_library(tour PUBLIC signpost_query PRIVATE absl::hash)
signpost_library(routing PUBLIC signpost_build signpost_steering signpost_tour)
add_library(signpost::routing ALIAS signpost_routing)
set_target_properties(signpost_routing PROPERTIES EXPORT_NAME routing)

if(NOT SIGNPOST_WITH_READERS)
  return()
endif()
find_library(CSV_LIBRARY csv REQUIRED)
find_library(EMBREE_LIBRARY NAMES embree4 embree3 REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
signpost_library(build/embree PUBLIC signpost_build PRIVATE ${EMBREE_LIBRARY})
# Embree's headers are in a folder that is named like its library.
string(REGEX REPLACE ".*embree([34])[^/]*$" "\\1" embree_version ${EMBREE_LIBRARY})
target_compile_definitions(signpost_embree PRIVATE SIGNPOST_EMBREE_VERSION=${embree_version})
find_library(RECAST_LIBRARY Recast REQUIRED)
find_library(TINYGLTF_LIBRARY tinygltf REQUIRED)
signpost_library(build/recast PUBLIC signpost_build PRIVATE ${RECAST_LIBRARY})
signpost_library(warehouse PUBLIC signpost_graph)
signpost_library(formats/text PUBLIC signpost_map PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml yaml-cpp)
signpost_library(formats/sheets PUBLIC signpost_text PRIVATE absl::time pugixml::pugixml ${CSV_LIBRARY} ${ZIP_LIBRARY})
signpost_library(formats/lists PUBLIC signpost_sheets PRIVATE absl::hash)
signpost_library(formats/readers PUBLIC signpost_lists signpost_warehouse
                 PRIVATE nlohmann_json::nlohmann_json ${TINYGLTF_LIBRARY})
find_library(ZSTD_LIBRARY zstd REQUIRED)
signpost_library(formats/numbers PUBLIC signpost_readers)
signpost_library(formats/graphml PUBLIC signpost_readers PRIVATE pugixml::pugixml)
signpost_library(formats/ros PUBLIC signpost_numbers PRIVATE PNG::PNG)
signpost_library(formats/tiled PUBLIC signpost_numbers PRIVATE pugixml::pugixml ZLIB::ZLIB ${ZSTD_LIBRARY})
signpost_library(formats PUBLIC signpost_graphml signpost_ros signpost_tiled signpost_embree signpost_recast
                 PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)

add_library(signpost_core INTERFACE)
target_link_libraries(signpost_core INTERFACE signpost_formats signpost_routing)
add_library(signpost::core ALIAS signpost_core)
set_target_properties(signpost_core PROPERTIES EXPORT_NAME core)
