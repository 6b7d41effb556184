add_executable(tilering-compiler-c-test Compiler.c)
tilering_configure_target(tilering-compiler-c-test)
target_link_libraries(tilering-compiler-c-test PRIVATE TileRingShared)
set_target_properties(tilering-compiler-c-test PROPERTIES
  C_STANDARD 99
  C_EXTENSIONS OFF)
