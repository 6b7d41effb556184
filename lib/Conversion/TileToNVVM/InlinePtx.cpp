//===- InlinePtx.cpp - What NVVM cannot say -------------------------------===//

#include "TileToNVVM/InlinePtx.h"

#include "Common/Threads.h"
#include "TileToNVVM/Packing.h"
#include "tilering/Analysis/Scratch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tilering;

static StringRef getConstraint(Value operand) {
  Type type = operand.getType();
  return type.isInteger(1)    ? "b"
         : type.isF32()       ? "f"
         : type.isInteger(32) ? "r"
                              : "l";
}

/// Emits `text`, which reads and writes `updated` as $0 and up, and reads
/// `inputs` as the numbers after those. Returns the new values of `updated`.
static SmallVector<Value> emitPtx(ImplicitLocOpBuilder &b, const Twine &text,
                                  ValueRange updated, ValueRange inputs = {}) {
  std::string constraints;
  for (Value value : updated)
    constraints += ("=" + getConstraint(value) + ",").str();
  for (Value value : inputs)
    constraints += (getConstraint(value) + ",").str();
  for (size_t index : llvm::seq(updated.size()))
    constraints += std::to_string(index) + ",";

  SmallVector<Type, 1> result(updated.getTypes());
  if (updated.size() > 1)
    result = {getStructOf(updated)};
  auto call = LLVM::InlineAsmOp::create(
      b, result, llvm::to_vector(llvm::concat<Value>(inputs, updated)),
      text.str(), constraints + "~{memory}",
      /*has_side_effects=*/true, /*is_align_stack=*/false,
      LLVM::TailCallKind::None, /*asm_dialect=*/nullptr,
      /*operand_attrs=*/nullptr);
  return updated.empty() ? SmallVector<Value>()
                         : unpackStruct(b, call.getRes());
}

/// Returns the vector of `count` operands from number `first` on.
static std::string listOperands(size_t first, size_t count) {
  auto names = llvm::map_range(llvm::seq(first, first + count), [](size_t i) {
    return "$" + std::to_string(i);
  });
  return "{" + llvm::join(names, ", ") + "}";
}

SmallVector<Value> tilering::emitPinned(ImplicitLocOpBuilder &b,
                                        ValueRange registers) {
  return emitPtx(b, "", registers);
}

static Value emitMove(ImplicitLocOpBuilder &b, Value value) {
  StringRef kind = getConstraint(value);
  return LLVM::InlineAsmOp::create(
             b, value.getType(), value, "mov.b32 $0, $1;",
             ("=" + kind + "," + kind).str(),
             /*has_side_effects=*/true, /*is_align_stack=*/false,
             LLVM::TailCallKind::None, /*asm_dialect=*/nullptr,
             /*operand_attrs=*/nullptr)
      .getRes();
}

/// Copies each value that fills several `registers`. LLVM would let one of them
/// be that value's own, and might then have to move it while it is in use. The
/// copies are of a copy, so that the value is dead before any of them is set.
static SmallVector<Value> emitSeparate(ImplicitLocOpBuilder &b,
                                       ValueRange registers) {
  llvm::SmallDenseSet<Value> seen;
  llvm::SmallDenseMap<Value, Value> sources;
  for (Value value : registers)
    if (!seen.insert(value).second && !sources.contains(value) &&
        !value.getDefiningOp<LLVM::UndefOp>())
      sources[value] = emitMove(b, value);
  return llvm::map_to_vector(registers, [&](Value value) {
    Value source = sources.lookup(value);
    return source ? emitMove(b, source) : value;
  });
}

SmallVector<Value> tilering::emitWgmmaFence(ImplicitLocOpBuilder &b,
                                            ValueRange registers) {
  SmallVector<Value> settled = emitPinned(b, emitSeparate(b, registers));
  NVVM::WgmmaFenceAlignedOp::create(b);
  return settled;
}

SmallVector<Value> tilering::emitWgmmaWait(ImplicitLocOpBuilder &b,
                                           ValueRange registers,
                                           int64_t pending) {
  NVVM::WgmmaWaitGroupSyncOp::create(b, pending);
  return emitPinned(b, registers);
}

Value tilering::emitWgmmaFromRegisters(ImplicitLocOpBuilder &b,
                                       const Wgmma &form, Value sums,
                                       ValueRange lhs, Value descriptor) {
  using enum NVVM::WGMMATypes;
  SmallVector<Value> updated = unpackStruct(b, sums), inputs(lhs);
  inputs.push_back(descriptor);
  std::string text =
      llvm::formatv("wgmma.mma_async.sync.aligned.m{0}n{1}k{2}.{3}.{4}.{5} "
                    "{6}, {7}, ${8}, {9}",
                    form.shape.getM(), form.shape.getN(), form.shape.getK(),
                    stringifyEnum(form.sums), stringifyEnum(form.lhs),
                    stringifyEnum(form.rhs), listOperands(0, updated.size()),
                    listOperands(updated.size(), lhs.size()),
                    updated.size() + lhs.size(), form.addsToSums ? 1 : 0);
  if (form.sums != s32) // The signs of the operands.
    text += ", 1, 1";
  if (form.rhs == f16 || form.rhs == bf16)
    text += form.transposesRhs ? ", 1" : ", 0";
  return packStruct(b, emitPtx(b, text + ";", updated, inputs));
}

/// Returns the registers of an access to `elements`. An element is never cut in
/// two, whose halves could be ordered apart.
static SmallVector<Value> packAccess(ImplicitLocOpBuilder &b,
                                     ValueRange elements) {
  if (getStorageBytes(elements.front().getType()) < 8)
    return packWords(b, elements);
  return llvm::map_to_vector(elements, [&](Value element) {
    return b.createOrFold<LLVM::BitcastOp>(b.getI64Type(),
                                           toStorage(b, element));
  });
}

/// Returns the suffix of an access to `count` elements of `type`.
static std::string getAccessType(Value pointer, Type type, int64_t count) {
  int64_t bits = 8 * getStorageBytes(type);
  int64_t registerBits = std::max(bits, std::min<int64_t>(count * bits, 32));
  int64_t registers = count * bits / registerBits;
  bool isShared = pointer.getType() == getSharedPointerType(type.getContext());
  return llvm::formatv("{0}{1}.u{2}", isShared ? "shared" : "global",
                       registers > 1 ? ".v" + std::to_string(registers) : "",
                       registerBits);
}

SmallVector<Value> tilering::emitLoadIf(ImplicitLocOpBuilder &b,
                                        Value condition, Value pointer,
                                        Value padding, int64_t count) {
  Type type = padding.getType();
  SmallVector<Value> registers =
      packAccess(b, SmallVector<Value>(count, padding));
  std::string text =
      llvm::formatv("@${0} ld.{1} {2}, [${3}];", registers.size(),
                    getAccessType(pointer, type, count),
                    listOperands(0, registers.size()), registers.size() + 1);
  registers = emitPtx(b, text, registers, {condition, pointer});
  if (getStorageBytes(type) < 8)
    return unpackWords(b, registers, type, count);
  return llvm::map_to_vector(registers, [&](Value bits) {
    return fromStorage(
        b, b.createOrFold<LLVM::BitcastOp>(getStorageType(type), bits), type);
  });
}

void tilering::emitStoreIf(ImplicitLocOpBuilder &b, Value condition,
                           Value pointer, ValueRange elements) {
  SmallVector<Value> inputs = {condition, pointer};
  llvm::append_range(inputs, packAccess(b, elements));
  emitPtx(
      b,
      "@$0 st." +
          getAccessType(pointer, elements.front().getType(), elements.size()) +
          " [$1], " + listOperands(2, inputs.size() - 2) + ";",
      /*updated=*/{}, inputs);
}

Value tilering::emitFloatInstruction(ImplicitLocOpBuilder &b, StringRef name,
                                     ValueRange operands) {
  Type type = operands.front().getType();
  SmallVector<StringRef> constraints(1 + operands.size(),
                                     type.isF32() ? "f" : "d");
  std::string list = listOperands(0, constraints.size());
  return LLVM::InlineAsmOp::create(
             b, type, operands,
             (name + " " + StringRef(list).trim("{}") + ";").str(),
             "=" + llvm::join(constraints, ","), /*has_side_effects=*/false,
             /*is_align_stack=*/false, LLVM::TailCallKind::None,
             /*asm_dialect=*/nullptr, /*operand_attrs=*/nullptr)
      .getRes();
}
