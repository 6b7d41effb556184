# Finds MLIR and the parts of CUDA that the project needs. Installs nothing.

find_package(MLIR REQUIRED CONFIG)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "TileRing needs LLVM 22, but found ${LLVM_VERSION}")
endif()
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

file(GLOB wheel_roots
  ${PROJECT_SOURCE_DIR}/.venv/lib/python*/site-packages/nvidia/cu13)
find_path(TILERING_CUDA_INCLUDE_DIR cuda.h REQUIRED
  HINTS ${wheel_roots} PATHS /usr/local/cuda PATH_SUFFIXES include)
find_program(TILERING_PTXAS ptxas
  HINTS ${wheel_roots} PATHS /usr/local/cuda PATH_SUFFIXES bin)
find_program(TILERING_NVDISASM nvdisasm
  HINTS ${wheel_roots} PATHS /usr/local/cuda PATH_SUFFIXES bin)
