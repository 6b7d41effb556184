//===- Translator.cpp - From Tile IR to the tile dialect ------------------===//

#include "Translator.h"

#include "Coverage.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::importer;

Translator::Translator(const tileir::Kernel &source, StringAttr file)
    : source(source), file(file),
      b(UnknownLoc::get(file.getContext()), file.getContext()) {
  b.setListener(this);
}

Location Translator::locate(const tileir::Place *place, size_t offset) {
  if (!place)
    return NameLoc::get(b.getStringAttr("byte " + Twine(offset)),
                        FileLineColLoc::get(file, 0, 0));
  if (LocationAttr known = locations.lookup(place))
    return known;
  Location loc = place->callee
                     ? Location(CallSiteLoc::get(locate(place->callee, offset),
                                                 locate(place->caller, offset)))
                     : FileLineColLoc::get(b.getStringAttr(place->file),
                                           place->line, place->column);
  return locations[place] = loc;
}

void Translator::refuse(const SourceOp &op, const Twine &reason) {
  if (!std::exchange(hasFailed, true))
    emitError(locate(op.place, op.offset))
        << "the Tile IR op '" << op.info->name << "' at byte " << op.offset
        << " cannot be lowered: " << reason;
}

void Translator::checkCoverage(const tileir::Block &block) {
  for (const SourceOp *op : block.ops) {
    if (std::optional<std::string> obstacle = findObstacle(*op))
      refuse(*op, *obstacle);
    if (hasFailed)
      return;
    for (const tileir::Block &region : op->regions)
      checkCoverage(region);
  }
}

//===----------------------------------------------------------------------===//
// Types and attributes
//===----------------------------------------------------------------------===//

Type Translator::convertNumber(const SourceType &number) {
  switch (number.kind) {
  case SourceType::F8E4M3FN:
    return b.getType<Float8E4M3FNType>();
  case SourceType::F8E5M2:
    return b.getType<Float8E5M2Type>();
  case SourceType::F16:
    return b.getF16Type();
  case SourceType::BF16:
    return b.getBF16Type();
  case SourceType::TF32:
  case SourceType::F32:
    return b.getF32Type();
  case SourceType::F64:
    return b.getF64Type();
  default:
    return b.getIntegerType(number.getWidth());
  }
}

Type Translator::convertStored(const SourceType &number) {
  return number.kind == SourceType::I1 ? b.getI8Type() : convertNumber(number);
}

Type Translator::convertTile(const SourceType &tile) {
  return getTileType(tile.shape, tile.holdsPointers()
                                     ? b.getI64Type()
                                     : convertNumber(*tile.element));
}

/// These numbers are unsigned, but one of 32 bits that sets the highest is out
/// of any range, and signed casts are easier to see through.
Value Translator::getIndex(SourceValue value) {
  Type type = getTileType(value->type->shape, b.getIndexType());
  if (value->type->element->getWidth() < 32)
    return arith::IndexCastUIOp::create(b, type, get(value));
  return arith::IndexCastOp::create(b, type, get(value));
}

static Attribute convertHint(Builder &b, const tileir::Attribute &hint) {
  if (hint.kind == tileir::Attribute::Bool)
    return b.getBoolAttr(hint.number);
  if (hint.kind == tileir::Attribute::String)
    return b.getStringAttr(hint.text);
  if (hint.items.empty())
    return b.getI64IntegerAttr(hint.number);
  return b.getArrayAttr(llvm::map_to_vector(
      hint.items, [&](const auto &item) { return convertHint(b, item); }));
}

void Translator::keepHints(Operation *op, const tileir::Attribute *hints) {
  if (!hints)
    return;
  NamedAttrList byArchitecture;
  for (const tileir::Attribute &architecture : hints->items) {
    NamedAttrList converted;
    for (const tileir::Attribute &hint : architecture.items)
      if (!hint.name.empty())
        converted.set(StringSwitch<StringRef>(hint.name)
                          .Case("allow_tma", "tma")
                          .Case("num_cta_in_cga", "cluster")
                          .Case("num_worker_warps_per_cta", "warps")
                          .Default(hint.name),
                      convertHint(b, hint));
    if (!converted.empty() && !architecture.name.empty())
      byArchitecture.set(architecture.name, b.getDictionaryAttr(converted));
  }
  if (!byArchitecture.empty())
    op->setAttr(tile::targetHintsAttrName, b.getDictionaryAttr(byArchitecture));
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

/// A fact about a pointer is kept only as the alignment of an argument.
void Translator::translateFact(const SourceOp &op) {
  bind(op, values.at(op.operands[0]));
  const tileir::Attribute &fact = *op.attribute;
  if (!op.getType().holdsIntegers())
    return;
  Value number = checkedExtents.lookup(tileir::skipFacts(op.operands[0]));
  if (!number)
    number = emitIntegerCast(b, get(op.operands[0]), b.getIndexType());
  auto assume = [&](arith::CmpIPredicate predicate, Value lhs, int64_t rhs,
                    const Twine &claim) {
    Value holds = arith::CmpIOp::create(b, predicate, lhs,
                                        emitInteger(b, lhs.getType(), rhs));
    tile::AssumeOp::create(b, holds, ("a value must be " + claim).str());
  };
  using enum arith::CmpIPredicate;
  if (fact.kind == tileir::Attribute::Bounded) {
    if (fact.first)
      assume(sge, number, *fact.first, "at least " + Twine(*fact.first));
    if (fact.second)
      assume(sle, number, *fact.second, "at most " + Twine(*fact.second));
  } else if (fact.kind == tileir::Attribute::DivisibleBy &&
             fact.first.value_or(1) == 1) {
    Value rest = arith::RemSIOp::create(
        b, number, emitInteger(b, number.getType(), fact.number));
    assume(eq, rest, 0, "a multiple of " + Twine(fact.number));
  }
}

/// Takes the next conversion of a `printf` format, and returns the text before
/// it as a label, and its letter.
static std::pair<std::string, StringRef> takeConversion(StringRef &format) {
  std::string label;
  StringRef letter;
  while (!format.empty() && letter.empty()) {
    if (format.consume_front("%%")) {
      label += '%';
    } else if (format.consume_front("%")) {
      format = format.ltrim("+- #.0123456789lh");
      letter = format.take_front();
      format = format.substr(1);
    } else {
      label += format.front() == '\n' ? ' ' : format.front();
      format = format.drop_front();
    }
  }
  return {StringRef(label).trim(" ,:=").str(), letter};
}

void Translator::translatePrint(const SourceOp &op) {
  Value token = op.token ? get(op.token) : Value();
  auto print = [&](StringRef label, Value value) {
    Operation *printing = tile::PrintOp::create(b, label, value);
    if (!op.results.empty())
      token = tile::OrderedOp::create(b, printing, token).getToken();
  };
  StringRef format = op.text;
  for (SourceValue operand : op.operands) {
    auto [label, letter] = takeConversion(format);
    Value value = get(operand);
    if (llvm::is_contained({"u", "x", "X", "o"}, letter) &&
        operand->type->holdsIntegers() &&
        operand->type->element->getWidth() < 64)
      value = arith::ExtUIOp::create(
          b, tile::withElementType(value.getType(), b.getI64Type()), value);
    print(label, value);
  }
  if (std::string rest = takeConversion(format).first;
      !rest.empty() || op.operands.empty())
    print(rest, nullptr);
  if (!op.results.empty())
    bind(op, {token});
}

void Translator::translateOp(const SourceOp &op) {
  using enum Opcode;
  switch (op.info->opcode) {
  case Assert:
    tile::AssertOp::create(b, get(op.operands[0]), op.text);
    return;
  case Assume:
    return translateFact(op);
  case AtomicCas:
  case AtomicRedView:
  case AtomicRmw:
  case LoadPtr:
  case LoadView:
  case StorePtr:
  case StoreView:
    return translateAccess(op);
  case Broadcast:
  case Cat:
  case Extract:
  case Insert:
  case Offset:
  case Permute:
  case Reshape:
  case Select:
    return bind(op, translateRearrangement(op));
  case Constant:
    return bind(op, {translateConstant(op)});
  case For:
    return translateFor(op);
  case GdcLaunchDependents:
  case GdcWait:
  case JoinTokens:
  case MakeToken:
    return bind(op, {tile::TokenOp::create(
                        b, flatten(op.token ? ArrayRef(op.token)
                                            : ArrayRef(op.operands)))});
  case GetIndexSpaceShape:
  case GetTensorShape:
    return translateShapeQuery(op);
  case GetNumTileBlocks:
  case GetTileBlockId:
    for (auto [number, result] : llvm::enumerate(op.results)) {
      auto axis = static_cast<gpu::Dimension>(number);
      Value index = op.is(GetTileBlockId)
                        ? Value(gpu::BlockIdOp::create(b, axis))
                        : gpu::GridDimOp::create(b, axis);
      values[result] = {emitIntegerCast(b, index, b.getI32Type())};
    }
    return;
  case Iota:
    return bind(op, {tile::IotaOp::create(b, convertTile(op.getType()), 0)});
  case MakeGatherScatterView:
  case MakePartitionView:
  case MakeStridedView:
  case PtrToPtr:
    return bind(op, values.at(op.operands[0]));
  case MakeTensorView:
    return bind(op, {translateTensorView(op)});
  case MmaF:
  case MmaI:
    return bind(op, {translateProduct(op)});
  case Pack:
  case Unpack:
    return bind(op, {translateBytes(op)});
  case Print:
    return translatePrint(op);
  case Reduce:
  case Scan:
    return translateCombination(op);
  default:
    return bind(op, {translateElementwise(op)});
  }
}

OwningOpRef<tile::KernelOp> Translator::translate(size_t &opBudget) {
  Location loc = locate(source.place, source.offset);
  for (auto [position, parameter] : llvm::enumerate(source.body.arguments))
    if (std::optional<std::string> obstacle = findObstacle(*parameter->type)) {
      emitError(loc) << "parameter " << position << " of the Tile IR kernel '"
                     << source.name << "' cannot be lowered: " << *obstacle;
      return nullptr;
    }
  checkCoverage(source.body);
  if (hasFailed)
    return nullptr;

  b.setLoc(loc);
  OperationState state(loc, tile::KernelOp::getOperationName());
  state.addRegion();
  OwningOpRef kernel(cast<tile::KernelOp>(b.OpBuilder::create(state)));
  kernel->setSymName(source.name);
  keepHints(*kernel, &source.hints);
  maxOps = opBudget;
  addArguments(*b.createBlock(&kernel->getRegion()));
  auto end = [](ValueRange) { return Values(); };
  translateOps(source.body.ops, end, end);
  tile::ReturnOp::create(b);
  opBudget -= std::min(numOps, opBudget);
  if (hasFailed)
    return nullptr;
  return kernel;
}
