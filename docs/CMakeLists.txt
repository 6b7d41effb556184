# The reference pages are generated from the definitions of ops and passes, and
# from two tables. They are committed so that they can be read without a build,
# and a test keeps them current.
set(generated ${PROJECT_BINARY_DIR}/include/tilering)
set(pages ${CMAKE_CURRENT_BINARY_DIR}/reference)
set(dialect_pages
  ${generated}/Dialect/Tile/IR/tile.md
  ${generated}/Dialect/Ring/IR/ring.md
  ${generated}/Dialect/Tma/IR/tma.md)
set(pass_pages
  ${generated}/Pipelines/Passes.md
  ${generated}/Dialect/Tile/Transforms/Passes.md
  ${generated}/Dialect/Ring/Transforms/Passes.md
  ${generated}/Dialect/Tma/Transforms/Passes.md
  ${generated}/Conversion/Passes.md)

tilering_add_tool(tilering-write-tables WriteTables.cpp
  LINK TileRingDiffRules TileRingTileIRReader)
target_include_directories(tilering-write-tables PRIVATE ${PROJECT_SOURCE_DIR}/lib)

file(CONFIGURE OUTPUT title.md CONTENT "# Passes\n")
add_custom_command(OUTPUT ${pages}/passes.md
  COMMAND ${CMAKE_COMMAND} -E make_directory ${pages}
  COMMAND ${CMAKE_COMMAND} -E copy ${dialect_pages} ${pages}
  COMMAND ${CMAKE_COMMAND} -E cat title.md ${pass_pages} > reference/passes.md
  COMMAND tilering-write-tables ${pages}
  DEPENDS tilering-headers tilering-write-tables ${dialect_pages} ${pass_pages}
  COMMENT "Collecting the reference pages"
  VERBATIM)
add_custom_target(tilering-docs ALL DEPENDS ${pages}/passes.md)

add_custom_target(tilering-update-docs
  COMMAND ${CMAKE_COMMAND} -E copy_directory
    ${pages} ${CMAKE_CURRENT_SOURCE_DIR}/reference
  VERBATIM)
add_dependencies(tilering-update-docs tilering-docs)
