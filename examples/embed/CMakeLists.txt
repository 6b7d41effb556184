# A small compiler that lowers its own op through TileRing, and a C program that
# runs what it compiles.
cmake_minimum_required(VERSION 3.22)
project(Toy LANGUAGES C CXX)

find_package(MLIR REQUIRED CONFIG)
if(TILERING_SOURCE_DIR)
  add_subdirectory(${TILERING_SOURCE_DIR} tilering EXCLUDE_FROM_ALL)
else()
  find_package(TileRing REQUIRED)
endif()

list(APPEND CMAKE_MODULE_PATH ${LLVM_CMAKE_DIR})
include(TableGen)
set(LLVM_TARGET_DEFINITIONS Toy.td)
set(includes EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS} ${TileRing_INCLUDE_DIRS})
tablegen(MLIR ToyDialect.h.inc -gen-dialect-decls -dialect=toy ${includes})
tablegen(MLIR ToyDialect.cpp.inc -gen-dialect-defs -dialect=toy ${includes})
tablegen(MLIR ToyOps.h.inc -gen-op-decls ${includes})
tablegen(MLIR ToyOps.cpp.inc -gen-op-defs ${includes})

add_executable(toy-compile toy-compile.cpp ${TABLEGEN_OUTPUT})
target_include_directories(toy-compile PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(toy-compile PRIVATE TileRing::Pipelines TileRing::Target)

add_custom_command(OUTPUT model.o model.h
  COMMAND toy-compile ${PROJECT_SOURCE_DIR}/model.mlir model.o model.h
  DEPENDS toy-compile model.mlir VERBATIM)

find_path(CUDA_INCLUDE_DIR cuda.h REQUIRED PATHS /usr/local/cuda/include)
set(CUDA_DRIVER TileRing::SimDriver CACHE STRING "For a GPU, the path of libcuda")
add_executable(toy-run toy-run.c model.o model.h)
target_include_directories(toy-run PRIVATE ${PROJECT_BINARY_DIR} ${CUDA_INCLUDE_DIR})
target_link_libraries(toy-run PRIVATE TileRing::RuntimeShared ${CUDA_DRIVER})
