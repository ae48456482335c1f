cmake_minimum_required(VERSION 3.25)
project(signpost VERSION 0.1.0 LANGUAGES C CXX)

option(SIGNPOST_BUILD_SERVER "Build the server, the CLI and the examples" ${PROJECT_IS_TOP_LEVEL})
option(SIGNPOST_BUILD_TESTS "Build the tests and benchmarks" ${SIGNPOST_BUILD_SERVER})
option(SIGNPOST_WERROR "Treat warnings as errors" OFF)
option(SIGNPOST_FUZZ "Build the fuzz targets; needs Clang" OFF)
set(SIGNPOST_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# One translation unit a folder builds several times faster, since most of the time goes on headers.
# It is no cache entry, which would reach the targets of a project that includes this one.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Fused multiply-adds would give an edge's length, and so a map's hash, a different last bit on
# different processors.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 raises the first wrongly inside std::string; the second takes unity builds for headers.
  add_compile_options(-Wno-restrict -Wno-subobject-linkage)
endif()
add_compile_options($<$<CONFIG:Release>:-O2>)  # Only the index gains from -O3.
if(SIGNPOST_WERROR)
  add_compile_options(-Werror)
endif()
if(SIGNPOST_SANITIZE)
  add_compile_options(-fsanitize=${SIGNPOST_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SIGNPOST_SANITIZE})
endif()

# Makes signpost_<folder> from the folder's sources. The other arguments are what it links.
function(signpost_library folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_library(signpost_${folder} STATIC ${sources})
  target_compile_features(signpost_${folder} PUBLIC cxx_std_20)
  target_include_directories(signpost_${folder} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(signpost_${folder} ${ARGN})
endfunction()

include(core/dependencies.cmake)
add_subdirectory(core)
if(SIGNPOST_BUILD_SERVER)
  add_subdirectory(proto)
  add_subdirectory(server)
  add_subdirectory(client_examples)
endif()
if(SIGNPOST_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(deploy)
endif()
