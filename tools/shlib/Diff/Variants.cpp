//===- Variants.cpp - Picks the kernels to compare ------------------------===//

#include "Variants.h"

#include "mlir/Pass/PassManager.h"
#include "tilering/Compiler/Parse.h"
#include "tilering/Compiler/Source.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"
#include "tilering/Pipelines/Pipelines.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;
using llvm::createStringError;
using llvm::Error;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

static Error readFile(Input &input, const std::string &file,
                      MLIRContext &context) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> contents =
      readSource(file);
  if (!contents)
    return contents.takeError();
  OwningOpRef<ModuleOp> module;
  if (std::unique_ptr<llvm::MemoryBuffer> admitted = admitSource(**contents)) {
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(std::move(admitted), SMLoc());
    SourceMgrDiagnosticHandler handler(sources, &context);
    module = parseModule(sources, &context);
    PassManager pm(&context);
    buildTensorToTilePipeline(pm);
    pm.addPass(tile::createTileInlinePass());
    if (module && failed(pm.run(*module)))
      module = nullptr;
  }
  if (!module)
    return createStringError(file + " cannot be read");
  for (auto kernel : module->getOps<tile::KernelOp>())
    input.variants.push_back({file, kernel});
  input.modules.push_back(std::move(module));
  return Error::success();
}

static llvm::Expected<std::vector<std::string>> listDumps(StringRef folder) {
  std::vector<std::string> files;
  std::error_code code;
  for (fs::directory_iterator entry(folder, code), end; !code && entry != end;
       entry.increment(code))
    if (llvm::is_contained({".bc", ".mlir", ".mlirbc", ".tilebc", ".tileirbc"},
                           path::extension(entry->path())))
      files.push_back(entry->path());
  if (code)
    return llvm::createFileError(folder, code);
  if (files.empty())
    return createStringError(
        folder + " has no file that ends in .tileirbc, .tilebc, .bc, "
                 ".mlir or .mlirbc");
  llvm::sort(files);
  return files;
}

Error diff::readVariants(Input &input, MLIRContext &context) {
  std::vector<std::string> files = {input.path};
  if (fs::is_directory(input.path))
    if (Error error = listDumps(input.path).moveInto(files))
      return error;
  for (const std::string &file : files)
    if (Error error = readFile(input, file, context))
      return error;
  if (input.variants.empty())
    return createStringError(input.path + " has no kernel");
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Picking
//===----------------------------------------------------------------------===//

static StringRef getName(Variant variant) {
  return variant.kernel.getSymName();
}

/// Returns the name without the signature that cuTile Python appends.
static StringRef getBaseName(const Variant &variant) {
  auto [base, signature] = getName(variant).rsplit("_K");
  return signature.size() > 1 && llvm::isDigit(signature[1]) ? base
                                                             : getName(variant);
}

static std::string getFullName(const Variant &variant) {
  return (path::filename(variant.file) + ":" + getName(variant)).str();
}

static std::string list(ArrayRef<Variant> variants) {
  std::string text;
  for (const Variant &variant : variants)
    text += "\n  " + getFullName(variant);
  return text;
}

static std::vector<Variant> findEntry(ArrayRef<Variant> variants,
                                      StringRef entry) {
  std::vector<Variant> exact, alike;
  for (const Variant &variant : variants) {
    if (entry == getName(variant) || entry == getFullName(variant))
      exact.push_back(variant);
    if (entry == getBaseName(variant) || entry == path::filename(variant.file))
      alike.push_back(variant);
  }
  return exact.empty() ? alike : exact;
}

static llvm::Expected<std::vector<Variant>> narrow(const Input &input,
                                                   const Input &other) {
  std::vector<Variant> variants = input.variants;
  // One entry for both sides may be meant for the side that has a choice.
  bool isForOther = variants.size() == 1 && input.entry == other.entry &&
                    !findEntry(other.variants, other.entry).empty();
  if (!input.entry.empty() && !isForOther) {
    variants = findEntry(variants, input.entry);
    if (variants.empty())
      return createStringError(input.path + " has no kernel '" + input.entry +
                               "'; it has:" + list(input.variants));
  }
  // A trace of the CPU alone says nothing about which kernel ran.
  if (!input.profile || input.profile->isEmpty())
    return variants;
  std::vector<Variant> launched;
  llvm::copy_if(variants, std::back_inserter(launched),
                [&](const Variant &variant) {
                  return input.profile->hasRun(getName(variant));
                });
  if (launched.empty())
    return createStringError(input.profile->getPath() +
                             " has no launch of these kernels of " +
                             input.path + ":" + list(variants));
  return launched;
}

llvm::Expected<std::vector<Both<Variant>>>
diff::pairVariants(const Both<Input> &inputs) {
  Both<std::vector<Variant>> left;
  for (Side side : sides)
    if (Error error =
            narrow(inputs[side], inputs[getOther(side)]).moveInto(left[side]))
      return error;
  if (left[Old].size() == 1 && left[New].size() == 1)
    return std::vector<Both<Variant>>{{left[Old].front(), left[New].front()}};

  // Different kernels pair up by name, but variants of one do not.
  llvm::StringMap<Variant> byName;
  for (const Variant &variant : left[New])
    byName.try_emplace(getBaseName(variant), variant);
  std::vector<Both<Variant>> pairs;
  for (const Variant &variant : left[Old]) {
    if (auto partner = byName.find(getBaseName(variant));
        partner != byName.end()) {
      pairs.push_back({variant, partner->second});
      byName.erase(partner);
    }
  }
  if (pairs.size() == left[Old].size() && pairs.size() == left[New].size())
    return pairs;
  return createStringError(
      "there are several kernels to choose from; pick with --entry\n" +
      inputs[Old].path + " has:" + list(left[Old]) + "\n" + inputs[New].path +
      " has:" + list(left[New]));
}
