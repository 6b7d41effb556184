# Finds MLIR and the parts of CUDA that the project needs. Installs nothing.

# Asking for a version here would replace the reason below with CMake's message.
find_package(MLIR QUIET CONFIG HINTS /usr/lib/llvm-22)
if(NOT MLIR_FOUND)
  message(FATAL_ERROR
    "Building TileRing needs LLVM and MLIR 22, and they were not found. Install "
    "Debian's libmlir-22-dev, mlir-22-tools, llvm-22-dev and clang-22, or "
    "conda-forge's mlir=22 and llvmdev=22. If they are elsewhere, set the "
    "environment variable MLIR_DIR to the lib/cmake/mlir folder. "
    "${MLIR_NOT_FOUND_MESSAGE}")
endif()
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR
    "TileRing needs LLVM and MLIR 22, but ${MLIR_DIR} holds "
    "${LLVM_PACKAGE_VERSION}. Older releases turn the CTA-local copy intrinsic "
    "into a call to an external function, without a diagnostic, and MLIR's API "
    "changes with every release. Set MLIR_DIR to the lib/cmake/mlir folder of "
    "MLIR 22, or run `make` to install it.")
endif()
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

if(EXISTS ${PROJECT_SOURCE_DIR}/.venv/bin/python AND NOT Python_EXECUTABLE)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()

# The pinned wheels win over any toolkit: a search that has succeeded is not
# repeated.
file(GLOB wheel_root
  ${PROJECT_SOURCE_DIR}/.venv/lib/python*/site-packages/nvidia/cu13)
set(in_wheels PATHS ${wheel_root} NO_DEFAULT_PATH)
set(in_toolkit HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH PATHS /usr/local/cuda)
foreach(where IN ITEMS in_wheels in_toolkit)
  find_path(TILERING_CUDA_INCLUDE_DIR cuda.h ${${where}}
    PATH_SUFFIXES include nvidia/cu13/include DOC "The folder that holds cuda.h")
  # A wheel looks for the rest where it runs.
  if(SKBUILD)
    continue()
  endif()
  find_program(TILERING_PTXAS ptxas ${${where}} PATH_SUFFIXES bin
    DOC "The PTX assembler")
  find_file(TILERING_LIBDEVICE libdevice.10.bc ${${where}}
    PATH_SUFFIXES nvvm/libdevice DOC "NVIDIA's math library, as LLVM bitcode")
  find_program(TILERING_NVDISASM nvdisasm ${${where}} PATH_SUFFIXES bin
    DOC "The disassembler that the tests use")
endforeach()
if(NOT TILERING_CUDA_INCLUDE_DIR)
  message(FATAL_ERROR
    "TileRing needs cuda.h. Set TILERING_CUDA_INCLUDE_DIR to its folder, or "
    "run `make` to install it.")
endif()
