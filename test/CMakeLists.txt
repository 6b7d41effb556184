if(EXISTS ${PROJECT_SOURCE_DIR}/.venv/bin/python AND NOT Python3_EXECUTABLE)
  set(Python3_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()
find_package(Python3 COMPONENTS Interpreter)
find_package(GTest CONFIG QUIET)
# conda-forge keeps LLVM's test utilities apart from its tools.
find_path(TILERING_LLVM_UTILITIES_DIR FileCheck NO_DEFAULT_PATH
  PATHS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm
  DOC "The folder that holds FileCheck, count, not and split-file")

set(missing "")
if(NOT TILERING_LLVM_UTILITIES_DIR)
  list(APPEND missing "FileCheck")
endif()
if(NOT TARGET GTest::gmock_main)
  list(APPEND missing "GoogleTest with GoogleMock")
endif()
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import lit.main"
  RESULT_VARIABLE lit_import_status OUTPUT_QUIET ERROR_QUIET)
if(NOT lit_import_status EQUAL 0)
  list(APPEND missing "Python's lit package")
endif()
if(missing)
  list(JOIN missing ", " missing)
  message(STATUS "TileRing's tests are off; not found: ${missing}")
  return()
endif()

if(TILERING_BUILD_COMPILER)
  add_subdirectory(CAPI)
endif()
add_subdirectory(Fuzz)
add_subdirectory(Layout)
add_subdirectory(Runtime)
add_subdirectory(Sim)

set(has_plugin False)
if(TARGET TileRingPlugin)
  set(has_plugin True)
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(Unit/lit.site.cfg.py.in Unit/lit.site.cfg.py @ONLY)

add_custom_target(check-tilering
  COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/utils/run_tests.py
    ${CMAKE_CURRENT_BINARY_DIR}
  COMMENT "Running TileRing's tests"
  USES_TERMINAL VERBATIM)

# Any program or library in or below `directory` may be under test.
function(tilering_build_before_tests directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY)$")
      add_dependencies(check-tilering ${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    tilering_build_before_tests(${child})
  endforeach()
endfunction()
tilering_build_before_tests(${PROJECT_SOURCE_DIR})
