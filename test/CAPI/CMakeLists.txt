find_package(Threads REQUIRED)
foreach(name Compiler Threads)
  string(TOLOWER tilering-${name}-c-test target)
  add_executable(${target} ${name}.c)
  tilering_configure_target(${target})
  target_link_libraries(${target} PRIVATE TileRingShared Threads::Threads)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 99
    C_EXTENSIONS OFF)
endforeach()
