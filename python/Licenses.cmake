# Copies into the wheel the licences of the code that it holds, from the packages
# that the build uses. Debian's are the only ones that install LLVM's and zstd's.

function(tilering_install_license name pattern)
  file(GLOB files ${pattern})
  if(files)
    list(GET files 0 file)
    file(REAL_PATH ${file} file)
    install(FILES ${file} DESTINATION tilering/licenses RENAME ${name}.txt
      COMPONENT python EXCLUDE_FROM_ALL)
  elseif(SKBUILD)
    message(WARNING "There is no ${pattern}, so the wheel lacks the licence "
      "of ${name}. Add it before you distribute the wheel.")
  endif()
endfunction()

tilering_install_license(LLVM
  /usr/share/doc/llvm-${LLVM_VERSION_MAJOR}-dev/copyright)
# LLVM's only refers to this text.
tilering_install_license(Apache-2.0 /usr/share/common-licenses/Apache-2.0)
tilering_install_license(zstd /usr/share/doc/libzstd-dev/copyright)
tilering_install_license(nanobind
  ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)

# nanobind's hash table has its licence only at the top of each header.
set(header ${nanobind_DIR}/../ext/robin_map/include/tsl/robin_map.h)
set(notice ${CMAKE_CURRENT_BINARY_DIR}/robin-map.txt)
if(EXISTS ${header})
  file(READ ${header} text)
  string(FIND "${text}" "#ifndef" end)
  string(SUBSTRING "${text}" 0 ${end} text)
  file(WRITE ${notice} "${text}")
endif()
tilering_install_license(robin-map ${notice})
