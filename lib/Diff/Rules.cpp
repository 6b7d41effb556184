//===- Rules.cpp - The kinds of difference --------------------------------===//

#include "Rules.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tilering;
using namespace tilering::diff;

static constexpr RuleInfo rules[] = {
    {Rule::LaunchHint, "launch-hint", Class::MustMatch,
     "The hints for cluster size and occupancy"},
    {Rule::InnermostStride, "innermost-stride", Class::MustMatch,
     "A constant stride of 1 against any other"},
    {Rule::Accumulator, "accumulator", Class::MustMatch,
     "The type of a product's accumulator"},
    {Rule::StoreConversion, "store-conversion", Class::MustMatch,
     "The conversion before a store"},
    {Rule::ProductOperands, "product-operands", Class::MustMatch,
     "The types of a product's operands"},
    {Rule::TokenCount, "token-count", Class::MustMatch,
     "The number of new tokens that are used"},
    {Rule::Ordering, "ordering", Class::MustMatch,
     "Which accesses tokens, or program order, put before which"},
    {Rule::LoopStep, "loop-step", Class::MustMatch, "The step of a loop"},
    {Rule::TileShape, "tile-shape", Class::MustMatch,
     "The shape of the tiles of a partition"},
    {Rule::Padding, "padding", Class::MustMatch,
     "What elements outside an array read as. Unspecified is not zero"},
    {Rule::Rounding, "rounding", Class::MustMatch,
     "A rounding mode, a flush or a fast-math flag, even on an exact op such "
     "as max or min"},
    {Rule::Grid, "grid", Class::MustMatch,
     "The grid, as the kernels state it or as it was launched"},
    {Rule::BlockSize, "block-size", Class::MustMatch,
     "The size of a block as it was launched, or warp counts that both sides "
     "give"},
    {Rule::LostDivisibility, "lost-divisibility", Class::MustMatch,
     "A multiple that TMA needs, of an address, a stride, a row or an offset, "
     "which OLD assumes and NEW does not"},
    {Rule::Assumption, "assumption", Class::MustMatch,
     "An assumption that is false; one that limits a block id, a grid size or "
     "a loop index; another bound or an unrelated multiple for the same value; "
     "or any other condition that the launch cannot check"},
    {Rule::Parameters, "parameters", Class::MustMatch,
     "The number and the types of the parameters"},
    {Rule::OtherHint, "other-hint", Class::MustMatch,
     "Any other hint, of a kernel or of an access"},
    {Rule::Computation, "computation", Class::MustMatch,
     "Any other difference in what is computed"},
    {Rule::CeilDivision, "ceil-division", Class::Equivalent,
     "Division rounding up against `(a + b - 1) / b`, where `b` is not "
     "negative and, unless the division rounds down, neither is `a`"},
    {Rule::MinMax, "min-max", Class::Equivalent,
     "A minimum or a maximum of integers against a comparison and a select or "
     "an if"},
    {Rule::IndexSpace, "index-space", Class::Equivalent,
     "A count of tiles against the same division by hand"},
    {Rule::FloorRemainder, "floor-remainder", Class::Equivalent,
     "A remainder with its correction of the sign against a plain one, where "
     "neither operand is negative"},
    {Rule::AssumedValue, "assumed-value", Class::Equivalent,
     "A value against the same value with any other assumption"},
    {Rule::OpOrder, "op-order", Class::Equivalent,
     "The order of independent ops"},
    {Rule::OperandOrder, "operand-order", Class::Equivalent,
     "The order of commutative operands"},
    {Rule::Spelling, "spelling", Class::Equivalent,
     "Other casts, sums or rearrangements that give the same integers or "
     "elements, and an if against a select"},
    {Rule::Folding, "folding", Class::Equivalent,
     "What MLIR's canonicalizer makes the same, such as arithmetic on "
     "constants"},
    {Rule::DeadCode, "dead-code", Class::Noise,
     "Constants and other ops that nothing uses"},
    {Rule::NeedlessBound, "needless-bound", Class::Noise,
     "A bound on a block id, a grid size or a loop index that holds anyway"},
    {Rule::StridedView, "strided-view", Class::KnownGap,
     "A strided view against the partition view that addresses the same "
     "elements"},
    {Rule::DimensionFactor, "dimension-factor", Class::KnownGap,
     "A hint whose name ends in `dim_factor`, on one side only"},
    {Rule::WarpCount, "warp-count", Class::KnownGap,
     "A warp count on one side only, and the block size that follows from it"},
    {Rule::DebugLocations, "debug-locations", Class::KnownGap,
     "Debug locations on one side only"},
};

static_assert(std::ranges::all_of(rules, [](const RuleInfo &info) {
  return to_underlying(info.rule) == &info - rules;
}));

ArrayRef<RuleInfo> diff::getRules() { return rules; }

StringRef diff::getName(Class kind) {
  constexpr StringLiteral names[] = {"must-match", "equivalent", "noise",
                                     "known-gap"};
  return names[to_underlying(kind)];
}

void diff::printRules(raw_ostream &os) {
  os << "# The rules of tile-diff\n\n"
        "Written from the tool's table. The [manual](../tile-diff.md) says "
        "what "
        "each class means.\n\n| Class | Rule | Difference |\n|---|---|---|\n";
  for (const RuleInfo &info : rules)
    os << formatv("| {0} | `{1}` | {2} |\n", getName(info.kind), info.name,
                  info.summary);
}
