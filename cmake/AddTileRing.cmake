# Functions that declare the project's targets.

# Gives `target` the project's language, include paths and warnings.
function(tilering_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    CXX_SCAN_FOR_MODULES OFF
    POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # Generated code counts as system code, so that it raises no warnings.
  set(system ${PROJECT_BINARY_DIR}/include ${LLVM_INCLUDE_DIRS}
    ${MLIR_INCLUDE_DIRS} ${TILERING_CUDA_INCLUDE_DIR})
  target_include_directories(${target} SYSTEM PUBLIC
    "$<BUILD_INTERFACE:${system}>")
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
    -fno-exceptions
    $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
    $<$<BOOL:${TILERING_ENABLE_ASSERTIONS}>:-UNDEBUG>)
endfunction()

# Installs TileRingName as TileRing::Name, in the `Runtime` or the `Compiler`
# component of the package. A parent project knows it by the same name.
function(tilering_export target component)
  string(REGEX REPLACE "^TileRing" "" name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(TileRing::${name} ALIAS ${target})
  else()
    add_library(TileRing::${name} ALIAS ${target})
    target_include_directories(${target} INTERFACE
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  endif()
  install(TARGETS ${target} EXPORT TileRing${component}
    ARCHIVE DESTINATION lib LIBRARY DESTINATION lib RUNTIME DESTINATION bin
    INCLUDES DESTINATION include)
endfunction()

# LLVM's Support library. A process may hold only one copy, so the final target
# chooses: the shared LLVM by default, or the archive if it sets the property
# TILERING_STATIC_LLVM in order to run on a machine without LLVM.
add_library(TileRingLLVMSupport INTERFACE)
if(LLVM_LINK_LLVM_DYLIB)
  target_link_libraries(TileRingLLVMSupport INTERFACE
    $<IF:$<BOOL:$<TARGET_PROPERTY:TILERING_STATIC_LLVM>>,LLVMSupport,LLVM>)
else()
  target_link_libraries(TileRingLLVMSupport INTERFACE LLVMSupport)
endif()
tilering_export(TileRingLLVMSupport Compiler)

# Links LLVM into `target`, and drops whatever it does not use.
function(tilering_link_llvm_statically target)
  set_target_properties(${target} PROPERTIES TILERING_STATIC_LLVM ON)
  target_link_options(${target} PRIVATE LINKER:--as-needed LINKER:--gc-sections)
endfunction()

# Gives a shared library its own LLVM, and hides every symbol that the version
# script `exports` does not list.
function(tilering_export_only target exports)
  tilering_link_llvm_statically(${target})
  target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
endfunction()

# tilering_add_library(name sources... [LINK libraries...])
# A library that uses no more of LLVM than Support.
function(tilering_add_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  tilering_configure_target(${name})
  target_link_libraries(${name} PUBLIC ${ARG_LINK} TileRingLLVMSupport)
  set(lib ${PROJECT_SOURCE_DIR}/lib)
  cmake_path(IS_PREFIX lib ${CMAKE_CURRENT_SOURCE_DIR} is_public)
  if(is_public)
    tilering_export(${name} Compiler)
  endif()
endfunction()

# tilering_add_tool(name sources... [LINK libraries...])
function(tilering_add_tool name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  tilering_configure_target(${name})
  target_link_libraries(${name} PRIVATE ${ARG_LINK} TileRingLLVMSupport)
endfunction()

# tilering_add_command(name sources... [LINK libraries...])
# A tool for users. It runs on a machine without LLVM, and is in the wheel.
function(tilering_add_command name)
  tilering_add_tool(${name} ${ARGN})
  tilering_link_llvm_statically(${name})
  set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
  install(TARGETS ${name} DESTINATION tilering/bin
    COMPONENT python EXCLUDE_FROM_ALL)
  tilering_export(${name} Runtime)
endfunction()

# tilering_add_unittest(name sources... [LINK libraries...])
# A GoogleTest program, which lit finds by the `Tests` that ends its name.
function(tilering_add_unittest name)
  tilering_add_tool(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gmock_main)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unittests)
endfunction()

if(TILERING_BUILD_COMPILER)
  include(AddTileRingMLIR)
endif()
