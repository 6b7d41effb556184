//===- TileKernelOps.cpp - Kernels and their launch -----------------------===//

#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "tilering/Dialect/Tile/IR/Tile.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

static std::string getPositionalName(unsigned index) {
  return "arg" + std::to_string(index);
}

ParseResult KernelOp::parse(OpAsmParser &parser, OperationState &state) {
  Builder &builder = parser.getBuilder();
  StringAttr name;
  SmallVector<OpAsmParser::Argument> arguments;
  Region &body = *state.addRegion();
  if (parser.parseSymbolName(name, getSymNameAttrName(state.name),
                             state.attributes) ||
      parser.parseArgumentList(arguments, AsmParser::Delimiter::Paren,
                               /*allowType=*/true, /*allowAttrs=*/true) ||
      parser.parseOptionalAttrDictWithKeyword(state.attributes) ||
      parser.parseRegion(body, arguments))
    return failure();
  ensureTerminator(body, builder, state.location);

  SmallVector<Type> types;
  SmallVector<Attribute> names;
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    types.push_back(argument.type);
    StringRef written = argument.ssaName.name.drop_front();
    names.push_back(builder.getStringAttr(llvm::isDigit(written.front())
                                              ? getPositionalName(index)
                                              : written.str()));
  }
  state.attributes.set(getFunctionTypeAttrName(state.name),
                       TypeAttr::get(builder.getFunctionType(types, {})));
  state.attributes.set(getArgNamesAttrName(state.name),
                       builder.getArrayAttr(names));
  call_interface_impl::addArgAndResultAttrs(
      builder, state, arguments, /*resultAttrs=*/{},
      getArgAttrsAttrName(state.name), getResAttrsAttrName(state.name));
  return success();
}

void KernelOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  printer.printSymbolName(getSymName());
  printer << '(';
  llvm::interleaveComma(getArguments(), printer, [&](BlockArgument argument) {
    printer.printRegionArgument(argument, function_interface_impl::getArgAttrs(
                                              *this, argument.getArgNumber()));
  });
  printer << ')';
  printer.printOptionalAttrDictWithKeyword(
      (*this)->getAttrs(), {getSymNameAttrName(), getFunctionTypeAttrName(),
                            getArgNamesAttrName(), getArgAttrsAttrName()});
  printer << ' ';
  printer.printRegion(getRegion(), /*printEntryBlockArgs=*/false,
                      /*printBlockTerminators=*/false);
}

std::string KernelOp::getArgumentName(unsigned index) {
  ArrayAttr names = getArgNamesAttr();
  if (!names || index >= names.size())
    return getPositionalName(index);
  return cast<StringAttr>(names[index]).str();
}

void KernelOp::getAsmBlockArgumentNames(Region &region,
                                        OpAsmSetValueNameFn setName) {
  for (BlockArgument argument : region.getArguments())
    setName(argument, getArgumentName(argument.getArgNumber()));
}

static bool canBePassed(Type type) {
  if (auto array = dyn_cast<MemRefType>(type))
    return array.isStrided() && !array.getMemorySpace() &&
           tma::isStorable(array.getElementType());
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(type))
    return pointer.getAddressSpace() <= 1; // Generic or global.
  return tma::isStorable(type) || type.isIndex();
}

LogicalResult KernelOp::verify() {
  if (getFunctionType().getNumResults() != 0)
    return emitOpError("cannot have results; outputs are arguments");
  if (getTarget() && !findChip(*getTarget()))
    return emitOpError() << "has an " << describeUnknownChip(*getTarget());

  auto emitError = [&] { return emitOpError(); };
  for (auto [index, type] : llvm::enumerate(getArgumentTypes())) {
    std::string name = getArgumentName(index);
    auto verifyLeaf = [&](Type leaf, tma::FieldPath path) -> LogicalResult {
      if (canBePassed(leaf) || (path.empty() && isa<tma::MapType>(leaf)))
        return success();
      return emitError()
             << "argument '" << tma::nameField(name, path)
             << "' must be an index, a generic or global pointer, or a scalar "
                "or a strided memref of i8, i16, i32, i64, f8E4M3FN, f8E5M2, "
                "f16, bf16, f32 or f64, but is "
             << leaf;
    };
    if (failed(tma::verifyKernelParameter(emitError, name, type)) ||
        failed(tma::verifyLeaves(emitError, type, verifyLeaf)))
      return failure();
  }
  return success();
}

const Chip *KernelOp::requireChip() {
  if (getTarget() && getWarps())
    return findChip(*getTarget());
  emitError("kernel has no target or no warps; run --tile-prepare first");
  return nullptr;
}

LogicalResult GridOp::verify() {
  if (getExtents().empty() || getExtents().size() > 3)
    return emitOpError() << "needs 1 to 3 extents, but has "
                         << getExtents().size();
  return success();
}

LogicalResult SameSizeOp::verify() {
  if (getLhsDim() >= static_cast<uint64_t>(getLhs().getType().getRank()) ||
      getRhsDim() >= static_cast<uint64_t>(getRhs().getType().getRank()))
    return emitOpError("needs a dimension of each array");
  return success();
}

LogicalResult AssumeOp::canonicalize(AssumeOp op, PatternRewriter &rewriter) {
  if (!matchPattern(op.getCondition(), m_One()))
    return rewriter.notifyMatchFailure(op, "may be false");
  rewriter.eraseOp(op);
  return success();
}

OperandRange HelperOp::getEntrySuccessorOperands(RegionSuccessor) {
  return getArguments();
}

void HelperOp::getSuccessorRegions(RegionBranchPoint point,
                                   SmallVectorImpl<RegionSuccessor> &regions) {
  if (point.isParent())
    regions.emplace_back(&getRegion(), getRegion().getArguments());
  else
    regions.emplace_back(getOperation(), getResults());
}
