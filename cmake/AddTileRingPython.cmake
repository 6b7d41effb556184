# The function that declares the package's extension modules.

# The files that the build adds to python/tilering.
set(TILERING_PYTHON_OUTPUT_DIR ${PROJECT_BINARY_DIR}/python/tilering)

# tilering_add_python_module(name sources... [LINK libraries...])
# The module tilering.<name>. What it uses of LLVM is linked statically and
# hidden, so that it can share a process with another LLVM.
function(tilering_add_python_module name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  # nanobind adds its own sources to the build, and they are not ours to lint.
  set(exports_commands ${CMAKE_EXPORT_COMPILE_COMMANDS})
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
  nanobind_add_module(${name} STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
    NB_DOMAIN tilering ${ARG_UNPARSED_ARGUMENTS})
  tilering_configure_target(${name})
  target_compile_options(${name} PRIVATE -fexceptions -frtti)
  target_link_libraries(${name} PRIVATE ${ARG_LINK})
  tilering_export_only(${name} ${PROJECT_SOURCE_DIR}/python/Exports.map)
  set_target_properties(${name} PROPERTIES
    EXPORT_COMPILE_COMMANDS "${exports_commands}"
    LIBRARY_OUTPUT_DIRECTORY ${TILERING_PYTHON_OUTPUT_DIR}
    INSTALL_RPATH $ORIGIN/lib)
  install(TARGETS ${name} DESTINATION tilering COMPONENT python EXCLUDE_FROM_ALL)
endfunction()
