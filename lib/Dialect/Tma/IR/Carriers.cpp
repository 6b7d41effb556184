//===- Carriers.cpp - What can hold a pointer -----------------------------===//

#include "tilering/Dialect/Tma/IR/Carriers.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tilering/Dialect/Tma/IR/Tma.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

bool tma::isAggregate(Type type) {
  auto record = dyn_cast<LLVM::LLVMStructType>(type);
  return record ? !record.isOpaque()
                : isa<TupleType, LLVM::LLVMArrayType>(type);
}

SmallVector<Type> tma::getFieldTypes(Type aggregate) {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(aggregate))
    return SmallVector<Type>(
        std::min<uint64_t>(array.getNumElements(), maxFields + 1),
        array.getElementType());
  if (auto tuple = dyn_cast<TupleType>(aggregate))
    return llvm::to_vector(tuple.getTypes());
  return llvm::to_vector(cast<LLVM::LLVMStructType>(aggregate).getBody());
}

std::string tma::nameField(StringRef whole, FieldPath path) {
  std::string name = whole.str();
  for (int64_t position : path)
    name += '.' + std::to_string(position);
  return name;
}

bool tma::fitsLimits(Type type) {
  size_t numFields = 0;
  auto visit = [&](auto &self, Type current, size_t depth) -> bool {
    if (!isAggregate(current))
      return true;
    SmallVector<Type> fields = getFieldTypes(current);
    numFields += fields.size();
    return numFields <= maxFields && depth < maxFieldDepth &&
           llvm::all_of(
               fields,
               [&](Type field) { return self(self, field, depth + 1); });
  };
  return visit(visit, type, 0);
}

static LogicalResult
visitLeaves(Type type, SmallVectorImpl<int64_t> &path,
            function_ref<LogicalResult(Type, FieldPath)> visit) {
  if (!isAggregate(type))
    return visit(type, path);
  for (auto [position, field] : llvm::enumerate(getFieldTypes(type))) {
    path.push_back(position);
    if (failed(visitLeaves(field, path, visit)))
      return failure();
    path.pop_back();
  }
  return success();
}

LogicalResult
tma::verifyLeaves(ErrorEmitter emitError, Type type,
                  function_ref<LogicalResult(Type, FieldPath)> verifyLeaf) {
  if (!fitsLimits(type))
    return emitError() << "an aggregate may have at most " << maxFields
                       << " fields and " << maxFieldDepth << " levels";
  SmallVector<int64_t> path;
  return visitLeaves(type, path, verifyLeaf);
}

static bool isPointer(Type type) {
  return isa<LLVM::LLVMPointerType>(type) || isa<TmaDialect>(type.getDialect());
}

bool tma::holdsPointer(Type type) {
  return type
      .walk([](Type part) -> WalkResult {
        return failure(isPointer(part) || isa<BaseMemRefType>(part));
      })
      .wasInterrupted();
}

static bool canBeStored(Type leaf) {
  return isStorable(leaf) || leaf.isIndex() || leaf.isSignlessInteger(1) ||
         isPointer(leaf);
}

bool tma::canBeField(Type type) {
  SmallVector<int64_t> path;
  return fitsLimits(type) &&
         succeeded(visitLeaves(type, path, [](Type leaf, FieldPath) {
           return success(hasLayouts(leaf) &&
                          (canBeStored(leaf) || isa<MemRefType>(leaf)));
         }));
}

static LogicalResult verifyCarried(ErrorEmitter emitError, Type type,
                                   bool allowsMemRefs) {
  return verifyLeaves(
      emitError, type, [&](Type leaf, FieldPath) -> LogicalResult {
        if (!hasLayouts(leaf))
          return emitError() << "a view in an aggregate or in memory needs its "
                                "'order', which "
                             << leaf << " lacks";
        if (canBeStored(leaf) || (allowsMemRefs && isa<MemRefType>(leaf)))
          return success();
        return emitError() << (allowsMemRefs ? "an aggregate" : "memory")
                           << " cannot hold a value of type " << leaf;
      });
}

LogicalResult tma::verifyField(ErrorEmitter emitError, Type type) {
  return verifyCarried(emitError, type, /*allowsMemRefs=*/true);
}

LogicalResult tma::verifyElement(ErrorEmitter emitError, Type type) {
  return verifyCarried(emitError, type, /*allowsMemRefs=*/false);
}

/// Returns "shared" or "local" for those address spaces, and else nothing.
static StringRef nameSpace(int64_t number) {
  using enum NVVM::NVVMMemorySpace;
  auto space = static_cast<NVVM::NVVMMemorySpace>(number);
  return space == Shared || space == SharedCluster ? "shared"
         : space == Local                          ? "local"
                                                   : "";
}

static StringRef nameSpace(Attribute space) {
  return TypeSwitch<Attribute, StringRef>(space)
      .Case([](IntegerAttr number) {
        return nameSpace(number.getValue().getLimitedValue(UINT8_MAX));
      })
      .Case([](NVVM::NVVMMemorySpaceAttr named) {
        return nameSpace(named.getAddressSpace());
      })
      .Case([](gpu::AddressSpaceAttr named) {
        return named.getValue() == gpu::AddressSpace::Workgroup ? "shared"
               : named.getValue() == gpu::AddressSpace::Private ? "local"
                                                                : "";
      })
      .Default(StringRef());
}

/// Returns "shared" or "local" if `type` points into such memory.
static StringRef nameSpace(Type type) {
  if (type.hasTrait<InSharedMemory>())
    return "shared";
  return TypeSwitch<Type, StringRef>(type)
      .Case([](LocalType) { return "local"; })
      .Case([](LLVM::LLVMPointerType pointer) {
        return nameSpace(std::min(pointer.getAddressSpace(), 255u));
      })
      .Case([](BaseMemRefType array) {
        return array.getMemorySpace() ? nameSpace(array.getMemorySpace()) : "";
      })
      .Case(
          [](VectorType vector) { return nameSpace(vector.getElementType()); })
      .Default(StringRef());
}

/// Returns the first field that points into shared or local memory, and appends
/// its path. A parameter of another compiler's kernel may be over our limits,
/// so this looks at each type once.
static Type findUnpassable(Type type, SmallVectorImpl<int64_t> &path,
                           DenseSet<Type> &seen) {
  if (!isAggregate(type))
    return nameSpace(type).empty() ? nullptr : type;
  for (auto [position, field] : llvm::enumerate(getFieldTypes(type))) {
    if (!seen.insert(field).second)
      continue;
    path.push_back(position);
    if (Type found = findUnpassable(field, path, seen))
      return found;
    path.pop_back();
  }
  return nullptr;
}

LogicalResult tma::verifyKernelParameter(ErrorEmitter emitError, StringRef name,
                                         Type type) {
  SmallVector<int64_t> path;
  DenseSet<Type> seen;
  Type field = findUnpassable(type, path, seen);
  if (!field)
    return success();
  InFlightDiagnostic error = emitError();
  if (!path.empty())
    error << "field '" << nameField(name, path) << "' of ";
  return error << "argument '" << name << "' is a " << field
               << ", but a launch cannot pass " << nameSpace(field)
               << " memory; allocate it in the kernel";
}

Extent tma::getExtent(Type element) {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(element)) {
    Extent one = getExtent(array.getElementType());
    return {one.bytes * static_cast<int64_t>(array.getNumElements()),
            one.alignment};
  }
  if (auto vector = dyn_cast<VectorType>(element)) {
    auto bytes = static_cast<int64_t>(llvm::PowerOf2Ceil(
        vector.getNumElements() * getExtent(vector.getElementType()).bytes));
    return {bytes, bytes};
  }
  if (!isAggregate(element)) {
    int64_t bytes = element.isIntOrFloat()
                        ? llvm::bit_ceil(llvm::divideCeil(
                              element.getIntOrFloatBitWidth(), 8))
                        : 8;
    return {bytes, bytes};
  }

  auto record = dyn_cast<LLVM::LLVMStructType>(element);
  Extent whole{0, 1};
  for (Type type : getFieldTypes(element)) {
    Extent field = getExtent(type);
    if (record && record.isPacked())
      field.alignment = 1;
    whole.bytes = llvm::alignTo(whole.bytes, field.alignment) + field.bytes;
    whole.alignment = std::max(whole.alignment, field.alignment);
  }
  whole.bytes = llvm::alignTo(whole.bytes, whole.alignment);
  return whole;
}
