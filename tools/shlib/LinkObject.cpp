//===- LinkObject.cpp - Runs host code in the process ---------------------===//

#include "Tools.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace tilering;

static Expected<std::vector<const void *>>
linkAndLookUp(const Output &object,
              const std::map<std::string, const void *> &imports) {
  Expected<std::unique_ptr<orc::LLJIT>> created =
      orc::LLJITBuilder().setPlatformSetUp(orc::setUpInactivePlatform).create();
  if (!created)
    return created.takeError();
  orc::LLJIT &jit = **created;
  BuryPointer(std::move(*created));

  orc::SymbolMap symbols;
  for (const auto &[name, address] : imports)
    symbols[jit.mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                          JITSymbolFlags::Exported};
  if (Error error = jit.getMainJITDylib().define(
          orc::absoluteSymbols(std::move(symbols))))
    return error;
  if (Error error =
          jit.addObjectFile(MemoryBuffer::getMemBufferCopy(object.contents)))
    return error;

  std::vector<const void *> addresses;
  for (const std::string &symbol : object.symbols) {
    Expected<orc::ExecutorAddr> address = jit.lookup(symbol);
    if (!address)
      return address.takeError();
    addresses.push_back(address->toPtr<const void *>());
  }
  return addresses;
}

std::optional<std::vector<const void *>>
tools::linkObject(const Output &object,
                  const std::map<std::string, const void *> &imports) {
  Expected<std::vector<const void *>> addresses =
      linkAndLookUp(object, imports);
  if (addresses)
    return std::move(*addresses);
  WithColor::error() << toString(addresses.takeError()) << '\n';
  return std::nullopt;
}
