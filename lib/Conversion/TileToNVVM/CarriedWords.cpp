//===- CarriedWords.cpp - Narrow elements across steps --------------------===//

#include "TileToNVVM/CarriedWords.h"

#include "TileToNVVM/Packing.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace tilering;

namespace {
/// A vector of 32 bits, and the positions of its elements among those that a
/// loop carries.
struct Word {
  Value vector;
  SmallVector<unsigned, 4> positions;
};
} // namespace

/// Matches what `packVector` emits, from its last op.
static std::optional<Word> matchWord(scf::ForOp loop,
                                     LLVM::InsertElementOp insert) {
  auto type = cast<VectorType>(insert.getType());
  if (type.getNumElements() * type.getElementTypeBitWidth() != 32)
    return std::nullopt;
  Word word{insert, {}};
  for (; insert;
       insert = insert.getVector().getDefiningOp<LLVM::InsertElementOp>()) {
    Value element = insert.getValue();
    if (auto stored = element.getDefiningOp<arith::BitcastOp>())
      element = stored.getIn();
    auto carried = dyn_cast<BlockArgument>(element);
    if (!carried || !loop.getTiedLoopInit(carried) || !carried.hasOneUse())
      return std::nullopt;
    word.positions.insert(word.positions.begin(),
                          loop.getTiedLoopResult(carried).getResultNumber());
  }
  if (std::ssize(word.positions) != type.getNumElements())
    return std::nullopt;
  return word;
}

static SmallVector<Value> packAll(ImplicitLocOpBuilder &b, ArrayRef<Word> words,
                                  ValueRange values) {
  return llvm::map_to_vector(words, [&](const Word &word) {
    return packVector(b, llvm::map_to_vector(word.positions, [&](unsigned at) {
                        return values[at];
                      }));
  });
}

void tilering::carryWords(scf::ForOp loop) {
  SmallVector<Word> words;
  for (auto insert : loop.getOps<LLVM::InsertElementOp>())
    if (std::optional<Word> word = matchWord(loop, insert))
      words.push_back(std::move(*word));
  if (words.empty())
    return;

  // The narrow values stay, unused, for LLVM to remove.
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  SmallVector<Value> inits = packAll(b, words, loop.getInits());
  b.setInsertionPoint(loop.getBody()->getTerminator());
  SmallVector<Value> next = packAll(b, words, loop.getYieldedValues());
  IRRewriter rewriter(loop);
  loop = cast<scf::ForOp>(*loop.replaceWithAdditionalYields(
      rewriter, inits, /*replaceInitOperandUsesInLoop=*/false,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument>) { return next; }));

  b.setInsertionPointAfter(loop);
  for (auto [word, carried] : llvm::zip_equal(
           words, loop.getRegionIterArgs().take_back(words.size()))) {
    word.vector.replaceAllUsesWith(carried);
    Type element = loop.getResult(word.positions.front()).getType();
    for (auto [position, last] : llvm::zip_equal(
             word.positions,
             unpackVector(b, loop.getTiedLoopResult(carried), element)))
      loop.getResult(position).replaceAllUsesWith(last);
  }
}
