find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(PostgreSQL REQUIRED GLOBAL)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED GLOBAL)
find_package(SQLite3 REQUIRED GLOBAL)
find_package(ZLIB REQUIRED)

# The store and the registry stay free of gRPC, so that ThreadSanitizer can check them.
signpost_library(runtime PUBLIC signpost_base Threads::Threads PRIVATE spdlog::spdlog)
signpost_library(store PUBLIC signpost_base PRIVATE signpost_map PostgreSQL::PostgreSQL SQLite::SQLite3 spdlog::spdlog)
signpost_library(compile PUBLIC signpost_runtime signpost_store signpost::core PRIVATE spdlog::spdlog)
signpost_library(maps PUBLIC signpost_compile PRIVATE spdlog::spdlog)
signpost_library(metrics PUBLIC signpost_maps prometheus-cpp::core PRIVATE spdlog::spdlog)
signpost_library(access PUBLIC signpost_base PRIVATE signpost_text OpenSSL::SSL)
signpost_library(api/messages PUBLIC signpost_maps signpost_protobuf)
signpost_library(api/queries PUBLIC signpost_messages signpost_metrics signpost_crowd signpost_tactics)
signpost_library(api/queries/tours PUBLIC signpost_queries)
signpost_library(api/changes PUBLIC signpost_messages PRIVATE spdlog::spdlog)
signpost_library(api PUBLIC signpost_access signpost_changes signpost_tours)
# Reflection registers itself when its library is loaded, so the linker must not drop it.
signpost_library(grpc PUBLIC signpost_api gRPC::grpc++ PRIVATE gRPC::grpc++_reflection spdlog::spdlog)

# The pages, and the layout of the demo warehouse.
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS web/*.html web/*.css web/*.js web/*.svg)
list(APPEND embedded ${PROJECT_SOURCE_DIR}/client_examples/warehouse/layout.yaml)
add_custom_command(OUTPUT embedded.cc DEPENDS ${embedded} web/embed.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded.cc "-DFILES=${embedded}" -P ${CMAKE_CURRENT_SOURCE_DIR}/web/embed.cmake)
add_library(signpost_web STATIC embedded.cc)
target_include_directories(signpost_web PUBLIC ${PROJECT_SOURCE_DIR})
set_target_properties(signpost_web PROPERTIES UNITY_BUILD OFF)

# The protos with their comments, for the OpenAPI document.
file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/signpost/v1/*.proto)
add_custom_command(OUTPUT proto_descriptors.cc BYPRODUCTS api.binpb DEPENDS ${protos} http/proto_descriptors.cmake VERBATIM
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}/proto ${protos}
          --descriptor_set_out=api.binpb --include_imports --include_source_info
  COMMAND ${CMAKE_COMMAND} -DINPUT=api.binpb -DOUTPUT=proto_descriptors.cc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/http/proto_descriptors.cmake)
add_library(signpost_descriptors STATIC proto_descriptors.cc)
target_include_directories(signpost_descriptors PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(signpost_descriptors PROPERTIES UNITY_BUILD OFF)

signpost_library(http PUBLIC signpost_api PRIVATE signpost_descriptors signpost_web Boost::headers
                 nlohmann_json::nlohmann_json OpenSSL::SSL spdlog::spdlog ZLIB::ZLIB)
target_compile_definitions(signpost_http PRIVATE SIGNPOST_API_VERSION="${PROJECT_VERSION}")
signpost_library(app PUBLIC signpost_grpc signpost_http PRIVATE signpost_web gRPC::grpc++ spdlog::spdlog)
target_compile_definitions(signpost_app PUBLIC SIGNPOST_VERSION="${PROJECT_VERSION}")
signpost_library(cli/load PUBLIC signpost_base gRPC::grpc++)
signpost_library(cli/svg PUBLIC signpost_messages)
signpost_library(cli/shell PUBLIC signpost_app signpost_proto CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cc)
add_executable(signpost ${cli_sources})
target_link_libraries(signpost PRIVATE signpost_shell signpost_load signpost_svg)
foreach(target signpost signpost_shell)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)  # Nothing here is hot.
endforeach()
