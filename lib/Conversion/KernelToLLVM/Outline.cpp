//===- Outline.cpp - Helpers as functions ---------------------------------===//

#include "KernelToLLVM/Outline.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/PatternMatch.h"
#include "tilering/Dialect/Tile/IR/Tile.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tilering;

std::string tilering::getPtxName(StringRef prefix, StringRef name) {
  std::string identifier = prefix.str();
  for (char c : name)
    identifier += llvm::isAlnum(c) ? c : '_';
  return identifier;
}

static func::FuncOp createFunction(tile::HelperOp helper) {
  OpBuilder builder(helper.getContext());
  auto function = func::FuncOp::create(
      helper.getLoc(), getPtxName("helper_", helper.getCallee()),
      builder.getFunctionType(helper.getOperandTypes(),
                              helper.getResultTypes()));
  function.setPrivate();
  function->setAttr("llvm.linkage", builder.getAttr<LLVM::LinkageAttr>(
                                        LLVM::Linkage::Internal));
  function.getBody().takeBody(helper.getRegion());
  return function;
}

void tilering::outlineHelpers(SymbolTable &symbols) {
  SmallVector<tile::HelperOp> helpers;
  symbols.getOp()->walk([&](tile::HelperOp op) { helpers.push_back(op); });

  // Calls of one helper differ where they got other fences or buffers.
  DenseMap<StringAttr, SmallVector<func::FuncOp, 1>> versions;
  IRRewriter rewriter(symbols.getOp()->getContext());
  for (tile::HelperOp helper : helpers) {
    Operation *exit = helper.getBody()->getTerminator();
    rewriter.setInsertionPoint(exit);
    rewriter.replaceOpWithNewOp<func::ReturnOp>(exit, exit->getOperands());

    SmallVector<func::FuncOp, 1> &known = versions[helper.getCalleeAttr()];
    auto *function = llvm::find_if(known, [&](func::FuncOp earlier) {
      return OperationEquivalence::isRegionEquivalentTo(
          &earlier.getBody(), &helper.getRegion(),
          OperationEquivalence::IgnoreLocations);
    });
    if (function == known.end()) {
      function = &known.emplace_back(createFunction(helper));
      symbols.insert(*function);
    }
    rewriter.setInsertionPoint(helper);
    rewriter.replaceOpWithNewOp<func::CallOp>(helper, *function,
                                              helper.getArguments());
  }
}
