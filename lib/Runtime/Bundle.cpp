//===- Bundle.cpp - Queries on bundles and their types --------------------===//

#include "tilering/Runtime/Bundle.h"

#include "tilering/Runtime/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tilering;

namespace {
struct TypeFacts {
  ElementType type;
  StringLiteral name;
  unsigned bytes;
  bool isFloat;
};
} // namespace

static constexpr TypeFacts typeFacts[] = {
    {ElementType::I8, "i8", 1, false},
    {ElementType::I16, "i16", 2, false},
    {ElementType::I32, "i32", 4, false},
    {ElementType::I64, "i64", 8, false},
    {ElementType::F8E4M3FN, "f8E4M3FN", 1, true},
    {ElementType::F8E5M2, "f8E5M2", 1, true},
    {ElementType::F16, "f16", 2, true},
    {ElementType::BF16, "bf16", 2, true},
    {ElementType::F32, "f32", 4, true},
    {ElementType::F64, "f64", 8, true},
};

static const TypeFacts &getFacts(ElementType type) {
  const TypeFacts &facts = ArrayRef(typeFacts)[static_cast<size_t>(type)];
  assert(facts.type == type && "the table must follow the enumeration");
  return facts;
}

StringRef tilering::stringifyElementType(ElementType type) {
  return getFacts(type).name;
}

std::optional<ElementType> tilering::symbolizeElementType(StringRef name) {
  for (const TypeFacts &facts : typeFacts)
    if (facts.name == name)
      return facts.type;
  return std::nullopt;
}

unsigned tilering::getByteWidth(ElementType type) {
  return getFacts(type).bytes;
}

bool tilering::isFloat(ElementType type) { return getFacts(type).isFloat; }

bool Variant::takesGrid() const {
  return !grid || any_of(steps, [](const Step &step) {
    return step.kind == Step::Kind::Grid;
  });
}

std::string tilering::describeArgument(ArrayRef<Argument> arguments,
                                       size_t position) {
  const std::string &name = arguments[position].name;
  if (name.empty())
    return formatv("argument {0}", position);
  return formatv("argument {0} ('{1}')", position, name);
}

Expected<const KernelManifest &> tilering::findKernel(const Bundle &bundle,
                                                      StringRef name) {
  if (bundle.kernels.empty())
    return makeError("there is no kernel to run");
  if (name.empty() && bundle.kernels.size() == 1)
    return bundle.kernels.front();

  SmallVector<StringRef> names;
  for (const KernelManifest &kernel : bundle.kernels) {
    if (kernel.name == name)
      return kernel;
    names.push_back(kernel.name);
  }
  if (name.empty())
    return makeError("there are several kernels; name one of: {0}",
                     join(names, ", "));
  return makeError("there is no kernel '{0}'; name one of: {1}", name,
                   join(names, ", "));
}
