# The toolchain file of a wheel. Unless CXX names a compiler, it takes the one
# that the project is tested with, which is also the faster on MLIR's headers.

if(NOT DEFINED ENV{CXX})
  find_program(clang NAMES clang++-22 NO_CACHE)
  if(clang)
    set(CMAKE_CXX_COMPILER ${clang})
    string(REPLACE "clang++-22" "clang-22" CMAKE_C_COMPILER ${clang})
  endif()
endif()
