find_package(Boost 1.74 CONFIG REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
include(GoogleTest)

# Debian's gRPC is installed for the system's Python, which may not be the first on PATH.
find_program(SIGNPOST_PYTHON python3 HINTS /usr/bin REQUIRED)

find_library(DETOUR_LIBRARY Detour REQUIRED)
signpost_library(support PUBLIC signpost::core signpost_crowd signpost_tactics
                 PRIVATE Boost::headers nlohmann_json::nlohmann_json ${DETOUR_LIBRARY})
target_compile_definitions(signpost_support PUBLIC
  SIGNPOST_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SIGNPOST_SANITIZED=$<CONFIG:Sanitize>)

add_library(signpost_test_server STATIC support/server/test_server.cc)
target_link_libraries(signpost_test_server PUBLIC signpost_support signpost_proto)
target_compile_definitions(signpost_test_server PUBLIC
  SIGNPOST_BINARY="$<TARGET_FILE:signpost>"
  SIGNPOST_BOTS="$<TARGET_FILE:bots>"
  SIGNPOST_PYTHON="${SIGNPOST_PYTHON}"
  SIGNPOST_PYTHON_STUBS="${PROJECT_BINARY_DIR}/python")
add_dependencies(signpost_test_server signpost bots)

# Makes <folder>_tests from the folder's sources. Its tests get the folder's name as their label.
function(signpost_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${folder}_tests ${sources})
  target_compile_options(${folder}_tests PRIVATE -O0 -Wno-psabi)  # They mostly wait; this builds faster.
  target_link_libraries(${folder}_tests PRIVATE signpost_support GTest::gmock_main ${ARGN})
  gtest_discover_tests(${folder}_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${folder} TIMEOUT 600)
endfunction()

signpost_tests(core)
signpost_tests(crowd)
signpost_tests(formats ${ZIP_LIBRARY} ${ZSTD_LIBRARY} PNG::PNG ZLIB::ZLIB)
signpost_tests(server signpost_maps)
signpost_tests(e2e signpost_test_server signpost_grpc signpost_http signpost_load
               nlohmann_json::nlohmann_json)

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.py)
foreach(script ${scripts})
  string(REGEX REPLACE "(.*)/(.*)_test.py" "\\1.\\2" name ${script})
  cmake_path(GET script PARENT_PATH folder)
  add_test(NAME ${name} COMMAND ${SIGNPOST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  # The cost makes these long ones start first.
  set_tests_properties(${name} PROPERTIES LABELS ${folder} TIMEOUT 600 COST 100 ENVIRONMENT
    "SIGNPOST_BINARY=$<TARGET_FILE:signpost>;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support:${PROJECT_BINARY_DIR}/python")
endforeach()

if(SIGNPOST_FUZZ)
  # The parser of forms is compiled in, so that the fuzzer needs neither gRPC nor the server.
  add_executable(signpost_fuzz fuzz/fuzz.cc ${PROJECT_SOURCE_DIR}/server/http/multipart.cc)
  target_compile_options(signpost_fuzz PRIVATE -fsanitize=fuzzer-no-link)
  target_link_libraries(signpost_fuzz PRIVATE signpost_support ${ZIP_LIBRARY} -fsanitize=fuzzer)
  foreach(part base map surface recast warehouse text sheets lists readers numbers graphml ros tiled formats)
    target_compile_options(signpost_${part} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  # Tracing their comparisons too would slow the tests that share this build.
  foreach(part graph build index)
    target_compile_options(signpost_${part} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
  endforeach()
else()
  add_library(signpost_fuzz OBJECT fuzz/fuzz.cc)  # So that the compiler and the linter see it.
  target_link_libraries(signpost_fuzz PRIVATE signpost_support)
  target_compile_options(signpost_fuzz PRIVATE -O0)
endif()

file(GLOB_RECURSE bench_sources CONFIGURE_DEPENDS bench/*.cc)
find_library(DETOUR_CROWD_LIBRARY DetourCrowd REQUIRED)
add_executable(signpost_bench ${bench_sources})
target_link_libraries(signpost_bench PRIVATE signpost_test_server signpost_maps signpost_load Boost::headers
                      ${DETOUR_CROWD_LIBRARY})
target_include_directories(signpost_bench SYSTEM PRIVATE ${NANOFLANN_INCLUDE_DIR})
