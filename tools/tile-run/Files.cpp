//===- Files.cpp - The files that a run reads and writes ------------------===//

#include "Files.h"

#include "Npy.h"
#include "tilering/Runtime/Error.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"

#include <list>

using namespace llvm;
using namespace tilering;

Expected<std::unique_ptr<MemoryBuffer>> tilering::readFile(StringRef path,
                                                           uint64_t maxBytes) {
  if (path != "-") {
    sys::fs::file_status status;
    if (std::error_code code = sys::fs::status(path, status))
      return createFileError(path, code);
    // A device such as /dev/zero never ends.
    if (!is_regular_file(status) &&
        status.type() != sys::fs::file_type::fifo_file)
      return makeError("'{0}': not a regular file or a pipe", path);
    if (status.getSize() > maxBytes)
      return makeError("'{0}': the file is limited to {1} bytes, but has {2}",
                       path, maxBytes, status.getSize());
  }
  auto buffer = MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return createFileError(path, buffer.getError());
  return std::move(*buffer);
}

Error tilering::saveArrays(StringRef directory, const Outcome &outcome) {
  if (std::error_code code = sys::fs::create_directories(directory))
    return createFileError(directory, code);
  std::map<std::string, const HostArray *> files;
  for (const auto &[position, array] : outcome.arguments)
    files[formatv("{0}/arg{1}.npy", directory, position)] = &array;
  for (auto [position, array] : enumerate(outcome.results))
    files[formatv("{0}/result{1}.npy", directory, position)] = &array;
  std::list<FileRemover> written;
  for (const auto &[path, array] : files) {
    if (Error error = writeToOutput(path, [&](raw_ostream &os) {
          printNpy(*array, os);
          return Error::success();
        }))
      return error;
    written.emplace_back(path);
  }
  for (FileRemover &file : written)
    file.releaseFile();
  return Error::success();
}
