# Unless the user names a compiler, takes the one that the project is tested
# with, if it is installed.

if(NOT DEFINED ENV{CXX})
  find_program(CMAKE_C_COMPILER NAMES clang-22 cc)
  find_program(CMAKE_CXX_COMPILER NAMES clang++-22 c++)
endif()
