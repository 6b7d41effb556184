//===- RingOps.cpp - The ops of the ring dialect --------------------------===//

#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "tilering/Dialect/Ring/IR/Ring.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::ring;

/// Parses the type of a view of a tile of `partition`, which is left out when
/// it has the same shape and no layout.
static ParseResult parseViewOf(OpAsmParser &parser, Type &view,
                               Type partition) {
  if (succeeded(parser.parseOptionalComma()))
    return parser.parseType(view);
  auto tiles = dyn_cast<tile::PartitionType>(partition);
  if (!tiles)
    return parser.emitError(parser.getNameLoc(), "expected a partition type");
  view = tma::ViewType::get(tiles.getTileType());
  return success();
}

static void printViewOf(OpAsmPrinter &printer, Operation *, tma::ViewType view,
                        tile::PartitionType partition) {
  if (view != tma::ViewType::get(partition.getTileType()))
    printer << ", " << Type(view);
}

/// Parses `captures(%inner = %outer : type, ...) { ... }`.
static ParseResult
parseRoleBody(OpAsmParser &parser,
              SmallVectorImpl<OpAsmParser::UnresolvedOperand> &captures,
              SmallVectorImpl<Type> &types, Region &body) {
  SmallVector<OpAsmParser::Argument> arguments;
  auto parseCapture = [&]() -> ParseResult {
    OpAsmParser::Argument &argument = arguments.emplace_back();
    if (parser.parseArgument(argument) || parser.parseEqual() ||
        parser.parseOperand(captures.emplace_back()) ||
        parser.parseColonType(argument.type))
      return failure();
    types.push_back(argument.type);
    return success();
  };
  if (succeeded(parser.parseOptionalKeyword("captures")) &&
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, parseCapture))
    return failure();
  // Shadowing lets the body call a capture by its outer name.
  if (parser.parseRegion(body, arguments, /*enableNameShadowing=*/true))
    return failure();
  if (body.empty())
    body.emplaceBlock();
  return success();
}

static void printRoleBody(OpAsmPrinter &printer, Operation *,
                          OperandRange captures, TypeRange, Region &body) {
  if (!captures.empty()) {
    printer << " captures(";
    llvm::interleaveComma(body.getArguments(), printer, [&](BlockArgument arg) {
      printer << arg << " = " << captures[arg.getArgNumber()] << " : "
              << arg.getType();
    });
    printer << ')';
  }
  printer << ' ';
  printer.printRegion(body, /*printEntryBlockArgs=*/false);
}

// NOLINTBEGIN(misc-unused-using-decls): the generated code calls these.
using tile::parseElementOf, tile::printElementOf;
using tile::parseIndices, tile::printIndices;
// NOLINTEND(misc-unused-using-decls)

#define GET_OP_CLASSES
#include "tilering/Dialect/Ring/IR/RingOps.cpp.inc"

//===----------------------------------------------------------------------===//
// Cursors and stages
//===----------------------------------------------------------------------===//

OpFoldResult AdvanceOp::fold(FoldAdaptor adaptor) {
  if (!adaptor.getCount())
    return {};
  if (matchPattern(adaptor.getCount(), m_Zero()))
    return getCursor();
  if (!matchPattern(adaptor.getCount(), m_One()))
    return {};
  getCountMutable().clear();
  return getResult();
}

static LogicalResult inferViews(Value ring, SmallVectorImpl<Type> &types) {
  auto type = dyn_cast<RingType>(ring.getType());
  if (!type)
    return failure();
  llvm::append_range(types, type.getFields());
  return success();
}

LogicalResult AcquireOp::inferReturnTypes(MLIRContext *,
                                          std::optional<Location>,
                                          Adaptor adaptor,
                                          SmallVectorImpl<Type> &types) {
  return inferViews(adaptor.getRing(), types);
}

LogicalResult WaitOp::inferReturnTypes(MLIRContext *, std::optional<Location>,
                                       Adaptor adaptor,
                                       SmallVectorImpl<Type> &types) {
  return inferViews(adaptor.getRing(), types);
}

LogicalResult FillOp::verify() {
  if (!getTile().getDefiningOp<AcquireOp>())
    return emitOpError("must fill a result of 'ring.acquire'");
  if (getMulticast() &&
      getTile().getDefiningOp<AcquireOp>().getRing().getType().getScope() !=
          Scope::Cluster)
    return emitOpError("can be 'multicast' only into a ring of the cluster");
  if (getVia() == tile::CopyEngine::Threads)
    return emitOpError("can go only 'via tma' or 'via cp_async'");
  if (getVia() == tile::CopyEngine::CpAsync)
    return success();

  auto copy = cast<tile::CopyOpInterface>(getOperation());
  if (copy.hasIndexList())
    return emitOpError("must go 'via cp_async' to gather rows");
  if (std::optional<std::string> obstacle =
          tma::findTensorMapObstacle(getPartition().getType().getArray(),
                                     getTile().getType(), copy.getTileDims()))
    return emitOpError() << "is not possible: " << *obstacle;
  return success();
}

void FillOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  effects.emplace_back(MemoryEffects::Write::get(), &getTileMutable());
  effects.emplace_back(MemoryEffects::Read::get(), &getPartitionMutable());
  for (OpOperand &index : getIndicesMutable())
    tile::addReadIfShared(index, effects);
}

//===----------------------------------------------------------------------===//
// Roles
//===----------------------------------------------------------------------===//

SpecializeOp ring::getSpecialization(tile::KernelOp kernel) {
  return dyn_cast_or_null<SpecializeOp>(
      kernel.getBody()->getTerminator()->getPrevNode());
}

SmallVector<RoleOp> SpecializeOp::getRoles() {
  return llvm::to_vector(getBody()->getOps<RoleOp>());
}

int64_t SpecializeOp::getNumWarps() {
  int64_t warps = 0;
  for (RoleOp role : getRoles())
    warps += role.getNumWarps() * role.getNumInstances();
  return warps;
}

LogicalResult SpecializeOp::verifyRegions() {
  auto kernel = cast<tile::KernelOp>((*this)->getParentOp());
  if (!isa_and_nonnull<tile::ReturnOp>((*this)->getNextNode()))
    return emitOpError("must be the last op of its kernel");
  if (getBody()->empty() || !llvm::all_of(*getBody(), llvm::IsaPred<RoleOp>))
    return emitOpError("must hold one or more roles, and nothing else");
  if (kernel.getWarps() && kernel.getNumWarps() != getNumWarps())
    return emitOpError() << "roles have " << getNumWarps()
                         << " warps, but the kernel has "
                         << kernel.getNumWarps();

  RoleOp first = getRoles().front();
  for (RoleOp role : getRoles()) {
    if (role.getRegisters().has_value() == first.getRegisters().has_value())
      continue;
    InFlightDiagnostic error =
        role.emitOpError("must give 'registers' if and only if all roles do");
    error.attachNote(first.getLoc()) << "the first role is here";
    return error;
  }
  return success();
}

int64_t RoleOp::getNumWarps() { return getWarps(); }
int64_t RoleOp::getNumInstances() { return getInstances(); }

int64_t RoleOp::getFirstWarp() {
  auto previous = cast_or_null<RoleOp>((*this)->getPrevNode());
  return previous ? previous.getFirstWarp() +
                        previous.getNumWarps() * previous.getNumInstances()
                  : 0;
}

int64_t RoleOp::getFirstBarrier() {
  // Barrier 0 is the whole block's.
  auto previous = cast_or_null<RoleOp>((*this)->getPrevNode());
  return previous ? previous.getFirstBarrier() + previous.getNumInstances() : 1;
}

LogicalResult RoleOp::verify() {
  if (!llvm::equal(getCaptures().getTypes(), getBody()->getArgumentTypes()))
    return emitOpError("body must have one argument for each capture");
  if (llvm::any_of(getCaptures().getTypes(), llvm::IsaPred<TensorType>))
    return emitOpError("cannot capture a tile; pass it through a ring");
  if (!getRegisters())
    return success();
  if (*getRegisters() % 8)
    return emitOpError() << "registers must be a multiple of 8, but are "
                         << *getRegisters();
  if (getNumWarps() * getNumInstances() % warpsPerWarpgroup)
    return emitOpError() << "needs a multiple of " << warpsPerWarpgroup
                         << " warps to set its registers, but has "
                         << getNumWarps() * getNumInstances();
  return success();
}

/// Drops unused captures, and moves captured constants into the body.
LogicalResult RoleOp::canonicalize(RoleOp op, PatternRewriter &rewriter) {
  BitVector dropped(op.getNumOperands());
  rewriter.setInsertionPointToStart(op.getBody());
  for (auto [index, outer] : llvm::enumerate(op.getCaptures())) {
    Value inner = op.getBody()->getArgument(index);
    if (!inner.use_empty() && matchPattern(outer, m_Constant()))
      rewriter.replaceAllUsesWith(
          inner, rewriter.clone(*outer.getDefiningOp())->getResult(0));
    dropped[index] = inner.use_empty();
  }
  if (dropped.none())
    return rewriter.notifyMatchFailure(op, "needs all its captures");
  rewriter.modifyOpInPlace(op, [&] {
    op->eraseOperands(dropped);
    op.getBody()->eraseArguments(dropped);
  });
  return success();
}

BlockArgument RoleOp::capture(Value outer) {
  for (OpOperand &operand : getCapturesMutable())
    if (operand.get() == outer)
      return getBody()->getArgument(operand.getOperandNumber());
  getCapturesMutable().append(outer);
  return getBody()->addArgument(outer.getType(), outer.getLoc());
}

Value ring::makeVisible(Value value, Operation *user) {
  auto role = user->getParentOfType<RoleOp>();
  return role && !role.getRegion().isAncestor(value.getParentRegion())
             ? role.capture(value)
             : value;
}

Value ring::lookThroughCapture(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value))
    if (auto role = dyn_cast<RoleOp>(argument.getOwner()->getParentOp()))
      return role.getCaptures()[argument.getArgNumber()];
  return value;
}

LogicalResult InstanceOp::verify() {
  if (!(*this)->getParentOfType<RoleOp>())
    return emitOpError("must be inside a role");
  return success();
}

OpFoldResult InstanceOp::fold(FoldAdaptor) {
  auto role = (*this)->getParentOfType<RoleOp>();
  if (!role || role.getNumInstances() != 1)
    return {};
  return IntegerAttr::get(getType(), 0);
}
