# Installs the headers, and the files by which find_package finds the targets.

include(CMakePackageConfigHelpers)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include
  DESTINATION .
  FILES_MATCHING PATTERN *.h PATTERN *.td PATTERN *.h.inc
  PATTERN CMakeFiles EXCLUDE)

set(package_dir lib/cmake/TileRing)
foreach(component Compiler Runtime)
  install(EXPORT TileRing${component} NAMESPACE TileRing::
    DESTINATION ${package_dir})
endforeach()
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/TileRingConfig.cmake.in
  ${PROJECT_BINARY_DIR}/package/TileRingConfig.cmake
  INSTALL_DESTINATION ${package_dir})
# Every later release keeps what an earlier one had.
write_basic_package_version_file(
  ${PROJECT_BINARY_DIR}/package/TileRingConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})
