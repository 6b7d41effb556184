# Functions that declare the targets that use MLIR.

get_property(mlir_libraries GLOBAL PROPERTY MLIR_ALL_LIBS)
if(TARGET MLIR)
  set(default_libraries MLIR)
else()
  llvm_map_components_to_libnames(nvptx_libraries NVPTX Passes native)
  set(default_libraries ${mlir_libraries} ${nvptx_libraries})
endif()

# Debian's targets for MLIR's archives name the shared LLVM, so a linker script
# lists the files instead.
set(archives "")
foreach(library IN LISTS mlir_libraries LLVM_AVAILABLE_LIBS)
  if(NOT TARGET ${library})
    continue()
  endif()
  get_target_property(file ${library} LOCATION)
  # Some, such as Polly, are in packages of their own.
  if(file MATCHES "\\.a$" AND EXISTS "${file}")
    string(APPEND archives "  \"${file}\"\n")
  endif()
endforeach()
set(archive_script ${PROJECT_BINARY_DIR}/StaticMLIR.ld)
file(CONFIGURE OUTPUT ${archive_script} CONTENT "GROUP(\n${archives})\n")
add_library(TileRingStaticMLIR UNKNOWN IMPORTED GLOBAL)
set_target_properties(TileRingStaticMLIR PROPERTIES
  IMPORTED_LOCATION ${archive_script}
  # This brings the system's libraries, which GNU ld needs after the archives.
  INTERFACE_LINK_LIBRARIES LLVMSupport)

# MLIR, chosen by the final target as TileRingLLVMSupport is.
add_library(TileRingMLIR INTERFACE)
set(is_static $<BOOL:$<TARGET_PROPERTY:TILERING_STATIC_LLVM>>)
target_link_libraries(TileRingMLIR INTERFACE
  "$<BUILD_INTERFACE:$<IF:${is_static},TileRingStaticMLIR,${default_libraries}>>"
  "$<INSTALL_INTERFACE:${default_libraries}>")
tilering_export(TileRingMLIR Compiler)

# Everything that TableGen writes.
add_custom_target(tilering-headers)

# MLIR's headers take most of the time to compile a file, so all targets share
# one precompiled copy.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(TileRingPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
tilering_configure_target(TileRingPrecompiled)
target_precompile_headers(TileRingPrecompiled PRIVATE
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/GPU/IR/GPUDialect.h>
  <mlir/Dialect/LLVMIR/LLVMDialect.h>
  <mlir/Dialect/LLVMIR/NVVMDialect.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Tensor/IR/Tensor.h>
  <mlir/Dialect/UB/IR/UBOps.h>
  <mlir/IR/DialectImplementation.h>
  <mlir/IR/Matchers.h>
  <mlir/Pass/Pass.h>
  <mlir/Pass/PassManager.h>
  <mlir/Transforms/DialectConversion.h>
  <llvm/ADT/TypeSwitch.h>)

# tilering_add_mlir_library(name sources... [LINK libraries...])
function(tilering_add_mlir_library name)
  tilering_add_library(${name} ${ARGN})
  target_link_libraries(${name} PUBLIC TileRingMLIR)
  target_precompile_headers(${name} REUSE_FROM TileRingPrecompiled)
  add_dependencies(${name} tilering-headers)
endfunction()

# tilering_tablegen(input.td "output -flag..."...)
# Runs mlir-tblgen on the input once for each quoted argument.
function(tilering_tablegen input)
  set(LLVM_TARGET_DEFINITIONS ${input})
  foreach(command IN LISTS ARGN)
    separate_arguments(command)
    tablegen(MLIR ${command}
      EXTRA_INCLUDES ${PROJECT_SOURCE_DIR}/include ${MLIR_INCLUDE_DIRS})
  endforeach()
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR}/include
    ${CMAKE_CURRENT_SOURCE_DIR}/${input})
  string(MAKE_C_IDENTIFIER ${path} target)
  add_custom_target(${target} DEPENDS ${TABLEGEN_OUTPUT})
  add_dependencies(tilering-headers ${target})
endfunction()

# Generates the dialect `name` from nameOps.td and nameEnums.td.
function(tilering_add_dialect name)
  string(TOLOWER ${name} dialect)
  tilering_tablegen(${name}Ops.td
    "${name}Dialect.h.inc -gen-dialect-decls -dialect=${dialect}"
    "${name}Dialect.cpp.inc -gen-dialect-defs -dialect=${dialect}"
    "${name}Types.h.inc -gen-typedef-decls -typedefs-dialect=${dialect}"
    "${name}Types.cpp.inc -gen-typedef-defs -typedefs-dialect=${dialect}"
    "${name}Ops.h.inc -gen-op-decls"
    "${name}Ops.cpp.inc -gen-op-defs"
    "${dialect}.md -gen-dialect-doc -dialect=${dialect}")
  tilering_tablegen(${name}Enums.td
    "${name}Enums.h.inc -gen-enum-decls"
    "${name}Enums.cpp.inc -gen-enum-defs")
endfunction()

# Generates the group of passes `name` from Passes.td.
function(tilering_add_passes name)
  tilering_tablegen(Passes.td
    "Passes.h.inc -gen-pass-decls -name=${name}"
    "Passes.md -gen-pass-doc")
endfunction()
