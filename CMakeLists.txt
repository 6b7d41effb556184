cmake_minimum_required(VERSION 3.22)
if(SKBUILD)
  include(cmake/PreferClang.cmake)
endif()
project(TileRing VERSION 0.1.0 LANGUAGES C CXX)

option(TILERING_BUILD_COMPILER
  "Build the compiler, beside the runtime and the simulator" ON)
option(TILERING_BUILD_PYTHON "Build the Python package's modules"
  ${PROJECT_IS_TOP_LEVEL})
option(TILERING_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TILERING_ENABLE_ASSERTIONS "Keep assertions in optimized builds" ON)
option(TILERING_BUILD_FUZZERS
  "Build the fuzzers, and everything else with their sanitizers" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(TileRingDependencies)

if(TILERING_BUILD_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined
    -fno-sanitize-recover=all -fno-omit-frame-pointer -gline-tables-only)
  add_link_options(-fsanitize=address,undefined)
endif()

include(AddTileRing)

if(TILERING_BUILD_COMPILER)
  add_subdirectory(docs)
  add_subdirectory(include/tilering)
endif()
add_subdirectory(lib)
add_subdirectory(tools)
include(InstallTileRing)
if(NOT PROJECT_IS_TOP_LEVEL)
  set(TileRing_INCLUDE_DIRS ${PROJECT_SOURCE_DIR}/include PARENT_SCOPE)
endif()
if(TILERING_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(TILERING_BUILD_TESTS)
  add_subdirectory(test)
endif()
