//===- Ptxas.cpp - Running NVIDIA's assembler -----------------------------===//

#include "Ptxas.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace tilering;

static Expected<std::string> readFile(const std::string &path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  return (*file)->getBuffer().str();
}

/// `writeToOutput` would take over the signals of a host such as Python.
static Error writeFile(const std::string &path, StringRef contents) {
  std::error_code code;
  raw_fd_ostream file(path, code);
  if (!code) {
    file << contents;
    file.close();
    code = file.error();
    file.clear_error();
  }
  return code ? createFileError(path, code) : Error::success();
}

/// Runs a program, leaving its output in `logPath`. Returns its exit status.
static Expected<int> run(ArrayRef<StringRef> command, StringRef logPath) {
  std::string problem;
  int status =
      sys::ExecuteAndWait(command.front(), command, /*Env=*/std::nullopt,
                          {StringRef(), logPath, logPath},
                          /*SecondsToWait=*/0, /*MemoryLimit=*/0, &problem);
  if (status < 0)
    return createStringError("cannot run ptxas at '" + command.front() +
                             "': " + problem);
  return status;
}

static Expected<VersionTuple> readVersion(StringRef program,
                                          const std::string &logPath) {
  if (Error error = run({program, "--version"}, logPath).takeError())
    return error;
  Expected<std::string> log = readFile(logPath);
  if (!log)
    return log.takeError();
  // "Cuda compilation tools, release 13.3, V13.3.73"
  VersionTuple version;
  if (version.tryParse(StringRef(*log).split(", V").second.split('\n').first))
    return createStringError("'" + program + "' gives no version of ptxas");
  return version;
}

Expected<Assembly> tilering::assemble(StringRef ptxas, StringRef ptx,
                                      StringRef chip) {
  ErrorOr<std::string> program =
      ptxas.empty() ? std::make_error_code(std::errc::invalid_argument)
                    : sys::findProgramByName(ptxas);
  if (!program || !sys::fs::can_execute(*program))
    return createStringError("cannot find ptxas at '" + ptxas +
                             "'; install NVIDIA's wheel nvidia-cuda-nvcc, or "
                             "name another with --ptxas");

  SmallString<128> folder;
  if (std::error_code code = sys::fs::createUniqueDirectory("tilering", folder))
    return createStringError("cannot make a temporary folder for ptxas: " +
                             code.message());
  // A folder that is left behind is no reason to fail.
  scope_exit removeFolder(
      [&] { std::ignore = sys::fs::remove_directories(folder); });
  auto inFolder = [&](StringRef name) { return (folder + "/" + name).str(); };
  std::string input = inFolder("kernels.ptx"), log = inFolder("log"),
              output = inFolder("kernels.cubin");

  Assembly assembly;
  if (Error error =
          readVersion(*program, inFolder("version")).moveInto(assembly.version))
    return error;
  if (Error error = writeFile(input, ptx))
    return error;
  Expected<int> status = run(
      {*program, "--verbose", "--gpu-name", chip, input, "-o", output}, log);
  if (!status)
    return status.takeError();
  if (Error error = readFile(log).moveInto(assembly.log))
    return error;
  if (*status == 0)
    if (Error error = readFile(output).moveInto(assembly.cubin))
      return error;
  return assembly;
}
