tilering_add_python_module(_compiler Context.cpp Module.cpp LINK TileRingShared)

# The cache of kernels reads this, so that it need not load the compiler.
set(id ${TILERING_PYTHON_OUTPUT_DIR}/_compiler.sha256)
add_custom_command(OUTPUT ${id}
  COMMAND ${CMAKE_COMMAND} -E sha256sum lib/$<TARGET_FILE_NAME:TileRingShared>
    python/tilering/$<TARGET_FILE_NAME:_compiler> > ${id}
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
  DEPENDS TileRingShared _compiler
  VERBATIM)
add_custom_target(tilering-compiler-id ALL DEPENDS ${id})
install(FILES ${id} DESTINATION tilering COMPONENT python EXCLUDE_FROM_ALL)
