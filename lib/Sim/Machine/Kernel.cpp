//===- Kernel.cpp - A kernel that is ready to run -------------------------===//

#include "Machine/Kernel.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tilering::sim {

static std::optional<std::string> describe(const ptx::SourcePosition &position,
                                           const ptx::FileNames &files) {
  auto file = files.find(position.file);
  if (position.line == 0 || file == files.end())
    return std::nullopt;
  return formatv("{0}:{1}:{2}", file->second, position.line, position.column);
}

std::string Kernel::describePlace(unsigned index) const {
  const Instruction &instruction = instructions[index];
  std::string text = formatv("PTX line {0}", instruction.line);
  auto position = describe(instruction.origin.position, files);
  if (!position)
    return text;
  text += " (" + *position;
  if (auto caller = describe(instruction.origin.inlinedAt, files))
    text += ", inlined at " + *caller;
  return text + ")";
}

} // namespace tilering::sim
