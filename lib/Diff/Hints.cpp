//===- Hints.cpp - Compares hints -----------------------------------------===//

#include "Hints.h"

#include "mlir/Support/DebugStringHelper.h"

#include <map>

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;

/// By name, the value for each architecture that differs from the default.
using Hints = std::map<StringRef, std::map<StringRef, Attribute>>;

static constexpr StringLiteral anyArchitecture = "default";

bool diff::isHint(Operation *op, StringRef name) {
  if (auto kernel = dyn_cast<tile::KernelOp>(op))
    return !llvm::is_contained(
        {kernel.getSymNameAttrName(), kernel.getFunctionTypeAttrName(),
         kernel.getArgNamesAttrName(), kernel.getArgAttrsAttrName(),
         kernel.getResAttrsAttrName()},
        name);
  return name == tile::targetHintsAttrName ||
         isa<tile::LoadOp, tile::StoreOp>(op);
}

static Hints getHints(Operation *op, StringRef target) {
  Hints hints;
  if (auto byArchitecture =
          op->getAttrOfType<DictionaryAttr>(tile::targetHintsAttrName)) {
    for (NamedAttribute architecture : byArchitecture) {
      for (NamedAttribute hint :
           cast<DictionaryAttr>(architecture.getValue())) {
        StringRef name = hint.getName(), key = architecture.getName();
        Attribute value =
            tile::findHint(op, name, target.empty() ? key : target);
        // Another front end's name for the same.
        StringRef known = name == "simt_num_warps_in_cta" ? "warps" : name;
        if (value && (!target.empty() ||
                      value == tile::findHint(op, name, anyArchitecture)))
          key = anyArchitecture;
        if (value)
          hints[known][key] = value;
      }
    }
  }
  for (NamedAttribute own : op->getAttrDictionary()) {
    StringRef name = own.getName();
    if (isHint(op, name) && name != tile::targetHintsAttrName &&
        name != tile::unpaddedAttrName && name != "operandSegmentSizes")
      hints[name] = {{anyArchitecture, own.getValue()}};
  }
  return hints;
}

static bool isDimensionFactor(StringRef name) {
  return name.ends_with("dim_factor");
}

static std::string describeHint(StringRef name, const Hints &hints) {
  auto found = hints.find(name);
  if (found == hints.end())
    return ("no hint " + name).str();
  SmallVector<std::string> values;
  for (auto [architecture, value] : found->second) {
    std::string &text = values.emplace_back();
    llvm::raw_string_ostream os(text);
    value.print(os, /*elideType=*/true);
    if (architecture != anyArchitecture)
      os << " on " << architecture;
  }
  return (name + " = " + llvm::join(values, ", ")).str();
}

Attribute diff::getAccessHints(Operation *op, StringRef target) {
  Hints hints = getHints(op, target);
  SmallVector<std::string> texts;
  for (StringRef name : llvm::make_first_range(hints))
    if (!isDimensionFactor(name))
      texts.push_back(describeHint(name, hints));
  return StringAttr::get(op->getContext(), "{" + llvm::join(texts, ", ") + "}");
}

static Rule classify(StringRef name, bool isOnBothSides) {
  if (name == "cluster" || name == "occupancy")
    return Rule::LaunchHint;
  if (name == "warps")
    return isOnBothSides ? Rule::BlockSize : Rule::WarpCount;
  return isDimensionFactor(name) && !isOnBothSides ? Rule::DimensionFactor
                                                   : Rule::OtherHint;
}

static void compare(Both<Operation *> ops, Both<Location> locations,
                    StringRef target, Findings &findings) {
  Both<Hints> hints = {getHints(ops[Old], target), getHints(ops[New], target)};
  Hints all = hints[Old];
  all.insert(hints[New].begin(), hints[New].end());
  for (StringRef name : llvm::make_first_range(all)) {
    Both<std::string> texts = {describeHint(name, hints[Old]),
                               describeHint(name, hints[New])};
    if (texts[Old] != texts[New])
      findings.push_back(
          {classify(name,
                    hints[Old].contains(name) && hints[New].contains(name)),
           {{{locations[Old], texts[Old]}, {locations[New], texts[New]}}}});
  }
}

void diff::compareHints(Both<tile::KernelOp> kernels, StringRef target,
                        Findings &findings) {
  compare({kernels[Old], kernels[New]},
          {kernels[Old].getLoc(), kernels[New].getLoc()}, target, findings);
}

void diff::compareAccessHints(Both<Operation *> accesses, StringRef target,
                              Findings &findings) {
  Both<Location> locations = {accesses[Old]->getLoc(), accesses[New]->getLoc()};
  for (Operation *&op : accesses)
    if (auto ordered = dyn_cast<tile::OrderedOp>(op))
      op = ordered.getAccess();
  compare(accesses, locations, target, findings);
}
