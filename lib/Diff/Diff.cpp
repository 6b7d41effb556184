//===- Diff.cpp - Compares two kernels by meaning -------------------------===//

#include "Diff.h"

#include "Checks.h"
#include "Classes.h"
#include "Dialect/Tile/Transforms/Arithmetic.h"
#include "Hints.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Support/DebugStringHelper.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tilering/Analysis/Memory.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;

/// By position, the number that a parameter shares with its partner.
using Numbering = Both<SmallVector<unsigned>>;

//===----------------------------------------------------------------------===//
// Signatures
//===----------------------------------------------------------------------===//

static Numbering numberParameters(Both<tile::KernelOp> kernels,
                                  ArrayRef<Both<unsigned>> pairs) {
  constexpr unsigned unpaired = ~0u;
  Numbering numbers;
  llvm::append_range(numbers[Old], llvm::seq(kernels[Old].getNumArguments()));
  numbers[New].assign(kernels[New].getNumArguments(), unpaired);
  DenseSet<unsigned> taken;
  for (auto [before, after] : pairs)
    taken.insert(numbers[New][after] = before);
  unsigned next = 0;
  for (unsigned &number : numbers[New]) {
    while (taken.contains(next))
      ++next;
    if (number == unpaired)
      number = next++;
  }
  return numbers;
}

/// A front end may not tell the strides of an array whose sizes alone it uses.
static Type getUsedType(BlockArgument parameter, const MemoryUses &uses) {
  auto array = dyn_cast<MemRefType>(parameter.getType());
  if (!array || !uses.getReaders(parameter).empty() ||
      !uses.getWriters(parameter).empty())
    return parameter.getType();
  return RankedTensorType::get(array.getShape(), array.getElementType());
}

static std::optional<Rule> compareTypes(Type before, Type after) {
  auto one = dyn_cast<MemRefType>(before), other = dyn_cast<MemRefType>(after);
  if (!one || !other || one.getRank() != other.getRank())
    return before == after ? std::nullopt : std::optional(Rule::Parameters);
  SmallVector<int64_t> strides = one.getStridesAndOffset().first;
  SmallVector<int64_t> otherStrides = other.getStridesAndOffset().first;
  for (auto [stride, otherStride] : llvm::zip_equal(strides, otherStrides))
    if ((stride == 1) != (otherStride == 1))
      return Rule::InnermostStride;
  // Without a layout, the launch requires the rows to be packed.
  auto isPacked = [](MemRefType type, ArrayRef<int64_t> steps) {
    return type.getLayout().isIdentity() && ShapedType::isDynamicShape(steps);
  };
  if (one.getShape() != other.getShape() ||
      one.getElementType() != other.getElementType() ||
      strides != otherStrides ||
      isPacked(one, strides) != isPacked(other, otherStrides))
    return Rule::Parameters;
  return std::nullopt;
}

static void compareParameters(Both<tile::KernelOp> kernels,
                              const Numbering &numbers, Findings &findings) {
  auto describe = [&](Side side, unsigned position) -> Remark {
    BlockArgument argument = kernels[side].getArgument(position);
    return {argument.getLoc(), "%" + kernels[side].getArgumentName(position) +
                                   ": " + debugString(argument.getType())};
  };
  if (numbers[Old].size() != numbers[New].size()) {
    auto count = [&](Side side) -> Remark {
      return {kernels[side].getLoc(),
              std::to_string(numbers[side].size()) + " parameters"};
    };
    findings.push_back({Rule::Parameters, {count(Old), count(New)}});
  }
  MemoryRoots oldRoots, newRoots;
  MemoryUses oldUses(kernels[Old], oldRoots), newUses(kernels[New], newRoots);
  for (auto [after, before] : llvm::enumerate(numbers[New])) {
    if (before >= numbers[Old].size())
      continue;
    BlockArgument one = kernels[Old].getArgument(before),
                  other = kernels[New].getArgument(after);
    if (std::optional<Rule> rule = compareTypes(one.getType(), other.getType());
        rule && getUsedType(one, oldUses) != getUsedType(other, newUses))
      findings.push_back(
          {*rule, {describe(Old, before), describe(New, after)}});
  }
}

static void compareTokenCounts(Both<tile::KernelOp> kernels,
                               Findings &findings) {
  auto count = [](tile::KernelOp kernel) {
    Remark remark{kernel.getLoc(), ""};
    size_t tokens = 0;
    kernel.walk([&](tile::TokenOp token) {
      if (token.getAfter().empty() && !token->use_empty() && tokens++ == 0)
        remark.loc = token.getLoc();
    });
    remark.text = std::to_string(tokens) + (tokens == 1 ? " token" : " tokens");
    return remark;
  };
  Both<Remark> remarks = {count(kernels[Old]), count(kernels[New])};
  if (remarks[Old].text != remarks[New].text)
    findings.push_back({Rule::TokenCount, remarks});
}

static void compareDebugLocations(Both<tile::KernelOp> kernels,
                                  Findings &findings) {
  auto hasLines = [](tile::KernelOp kernel) {
    return kernel
        ->walk([](Operation *op) {
          auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
          return place && place.getLine() ? WalkResult::interrupt()
                                          : WalkResult::advance();
        })
        .wasInterrupted();
  };
  for (Side side : sides)
    if (hasLines(kernels[side]) && !hasLines(kernels[getOther(side)]))
      findings.push_back(
          Finding::of(Rule::DebugLocations, side,
                      {kernels[side].getLoc(), "debug locations"},
                      {kernels[getOther(side)].getLoc(), "none"}));
}

//===----------------------------------------------------------------------===//
// Bodies
//===----------------------------------------------------------------------===//

static Findings compareBodies(Both<tile::KernelOp> kernels,
                              const Numbering &numbers, StringRef target) {
  // A fact can change the form of a value that another fact is about.
  constexpr int maxRounds = 3;
  Graph graph(kernels[Old].getContext());
  Both<Dataflow> flows;
  for (int round = 1;; ++round) {
    graph.startRound();
    for (Side side : sides)
      flows[side] =
          buildDataflow(graph, side, kernels[side], numbers[side], target);
    if (round == maxRounds || llvm::count_if(flows, applyFacts) == 0)
      break;
  }
  findClasses(graph);

  Findings findings;
  findMismatches({flows[Old].root, flows[New].root}, findings);
  if (flows[Old].grid && flows[New].grid)
    findMismatches({flows[Old].grid, flows[New].grid}, findings);
  compareFacts(flows, findings);
  findEquivalences(flows, target, findings);
  return findings;
}

static OwningOpRef<tile::KernelOp>
canonicalize(tile::KernelOp original, const FrozenRewritePatternSet &patterns) {
  OwningOpRef kernel(original.clone());
  // MLIR's folders overflow fp8, where the kernel saturates.
  tile::promoteFp8Arithmetic(*kernel);
  // Those of `memref` misjudge which dimensions a subview drops.
  SmallVector<Operation *> ops;
  kernel->getBody()->walk([&](Operation *op) {
    if (!isa<memref::MemRefDialect>(op->getDialect()))
      ops.push_back(op);
  });
  (void)applyOpPatternsGreedily(
      ops, patterns,
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
  return kernel;
}

static FrozenRewritePatternSet
getCanonicalizationPatterns(MLIRContext *context) {
  RewritePatternSet patterns(context);
  // Those of casts can drop a rounding, or a cast to a narrower type.
  for (RegisteredOperationName name : context->getRegisteredOperations())
    if (llvm::is_contained({"arith", "math", "scf"},
                           name.getDialectNamespace()) &&
        !name.hasInterface<CastOpInterface>())
      name.getCanonicalizationPatterns(patterns, context);
  // This one visits every use of a condition for each branch on it.
  llvm::erase_if(patterns.getNativePatterns(), [](const auto &pattern) {
    return pattern->getDebugName().ends_with("::ConditionPropagation");
  });
  return patterns;
}

static bool mustMatch(const Finding &finding) {
  return getInfo(finding.rule).kind == Class::MustMatch;
}

Findings diff::compareKernels(Both<tile::KernelOp> kernels,
                              const Options &options) {
  Numbering numbers = numberParameters(kernels, options.parameters);
  Findings findings = compareBodies(kernels, numbers, options.target);

  // Folding hides how the kernels are written, so it is only a second try.
  if (auto first = llvm::find_if(findings,
                                 [](const Finding &finding) {
                                   return finding.rule == Rule::Computation ||
                                          finding.rule == Rule::Grid;
                                 });
      first != findings.end()) {
    FrozenRewritePatternSet patterns =
        getCanonicalizationPatterns(kernels[Old].getContext());
    Findings folded = compareBodies({*canonicalize(kernels[Old], patterns),
                                     *canonicalize(kernels[New], patterns)},
                                    numbers, options.target);
    if (llvm::none_of(folded, mustMatch)) {
      folded.push_back({Rule::Folding, first->remarks});
      findings = std::move(folded);
    }
  }
  compareParameters(kernels, numbers, findings);
  compareHints(kernels, options.target, findings);
  compareTokenCounts(kernels, findings);
  compareDebugLocations(kernels, findings);
  return findings;
}
