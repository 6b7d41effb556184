//===- SplitRoles.cpp - Warp specialization -------------------------------===//
//
// Each role is a slice of the sequential kernel: the effects that it owns, and
// all that they depend on. The split comes before any layout, so each role
// spreads its own work over its own threads.
//
//===----------------------------------------------------------------------===//

#include "Slice.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Analysis/MmaTiling.h"
#include "tilering/Analysis/RingUses.h"
#include "tilering/Dialect/Ring/Transforms/Passes.h"

namespace tilering::ring {
#define GEN_PASS_DEF_RINGSPLITROLESPASS
#include "tilering/Dialect/Ring/Transforms/Passes.h.inc"
} // namespace tilering::ring

using namespace mlir;
using namespace tilering;
using namespace tilering::ring;

/// Registers change by whole warpgroups, so one is the smallest role.
static constexpr int64_t loadWarps = warpsPerWarpgroup;
/// What a role that only issues copies needs.
static constexpr int64_t scalarRoleRegisters = 40;

/// What it needs besides if its threads copy tiles themselves.
static constexpr int64_t copyRegisters = 16;

static bool isBuffer(Value root) { return root.getDefiningOp<tma::AllocOp>(); }

namespace {
class RoleSplitter {
public:
  explicit RoleSplitter(tile::KernelOp kernel)
      : kernel(kernel), uses(kernel, roots), launch(kernel), load(kernel),
        math(kernel) {}

  /// Decides what each role does. Returns the op that rules a split out, if
  /// any.
  Operation *plan();

  /// Returns a product whose sums need the registers that "load" would take.
  Operation *findCrowdedProduct(const Chip &chip);

  void split(const Chip &chip);

private:
  void seed();
  void addWritersOfBuffers(Slice &slice, function_ref<bool(Operation *)> owns);
  void growLoadRole(bool mayWriteBuffers);
  void repeatAssertions();
  Operation *findUnclonable(const Slice &slice);
  void buildRole(OpBuilder &builder, StringRef name, int64_t warps,
                 IntegerAttr registers, const Slice &slice);
  int64_t estimateLoadRegisters(const Chip &chip) const;
  int64_t getEntryRegisters(const Chip &chip, int64_t extraWarps);
  int64_t getMathRegisters(const Chip &chip);

  tile::KernelOp kernel;
  MemoryRoots roots;
  MemoryUses uses;
  Slice launch, load, math;
  /// Writes by "math" to buffers that "load" reads.
  DenseSet<Operation *> guardedWrites;
  /// The rings and buffers that both roles use.
  SetVector<Operation *> common;
};
} // namespace

/// Returns true if `view` may be of a stage that a producer holds.
static bool isProducerView(Value view) {
  SetVector<Value> seen;
  seen.insert(view);
  for (size_t next = 0; next < seen.size(); ++next) {
    Value value = seen[next];
    if (value.getDefiningOp<AcquireOp>())
      return true;
    if (auto permute = value.getDefiningOp<tma::PermuteOp>())
      seen.insert(permute.getSource());
    seen.insert_range(getForwardedValues(value));
  }
  return false;
}

/// Gives an owner to every op with an effect, except writes to shared buffers,
/// which follow their readers.
void RoleSplitter::seed() {
  kernel.walk([&](Operation *op) {
    auto effects = dyn_cast<MemoryEffectOpInterface>(op);
    if (!effects || !effects.hasEffect<MemoryEffects::Write>())
      return;
    SmallVector<MemoryEffects::EffectInstance> onLaunch;
    effects.getEffectsOnResource(tile::LaunchResource::get(), onLaunch);
    if (!onLaunch.empty())
      return launch.add(op);
    if (isa<AcquireOp, CommitOp>(op) ||
        llvm::any_of(op->getOperands(), [](Value operand) {
          return isa<tma::ViewType>(operand.getType()) &&
                 isProducerView(operand);
        }))
      return load.add(op);
    SmallVector<Access, 2> accesses = roots.getAccesses(op);
    if (accesses.empty() || llvm::any_of(accesses, [](const Access &access) {
          return access.isWrite && !isBuffer(access.root);
        }))
      math.add(op);
  });
}

/// Adds the writers of every buffer that the slice touches, if it `owns` them.
void RoleSplitter::addWritersOfBuffers(Slice &slice,
                                       function_ref<bool(Operation *)> owns) {
  DenseSet<Value> done;
  for (size_t next = 0; next < slice.getOps().size(); ++next)
    for (const Access &access : roots.getAccesses(slice.getOps()[next]))
      if (isBuffer(access.root) && done.insert(access.root).second)
        for (Operation *writer : uses.getWriters(access.root))
          if (owns(writer))
            slice.add(writer);
}

void RoleSplitter::growLoadRole(bool mayWriteBuffers) {
  addWritersOfBuffers(load, [&](Operation *writer) {
    if (mayWriteBuffers && !math.contains(writer))
      return true;
    guardedWrites.insert(writer);
    load.addControlOf(writer);
    return false;
  });
}

/// Returns true if two copies of `op` could round differently, after which the
/// roles could take different branches.
static bool mayDiffer(Operation *op) {
  if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(op))
    return flagged.getFastMathFlagsAttr() &&
           flagged.getFastMathFlagsAttr().getValue() !=
               arith::FastMathFlags::none;
  return isa<tile::ReduceOp, tile::ScanOp>(op) &&
         llvm::any_of(op->getRegion(0).getArgumentTypes(),
                      llvm::IsaPred<FloatType>);
}

/// Returns an op of `slice` that only "math" may run.
Operation *RoleSplitter::findUnclonable(const Slice &slice) {
  for (Operation *op : slice.getOps()) {
    // A layout is for the kernel's present warps.
    if (isa<WaitOp, tile::JoinOp, tile::MmaOp>(op) || mayDiffer(op) ||
        (!isControlFlow(op) &&
         llvm::any_of(op->getResultTypes(), tile::getLayout)))
      return op;
    for (const Access &access : roots.getAccesses(op))
      if (isGlobal(access.root) && !uses.getWriters(access.root).empty())
        return op;
  }
  return nullptr;
}

/// A check of scalars may guard an unmasked access, which "load" would reach
/// first.
void RoleSplitter::repeatAssertions() {
  if (llvm::none_of(load.getOps(), isUnmasked))
    return;
  kernel.walk([&](tile::AssertOp check) {
    Slice inputs(kernel);
    inputs.add(check);
    if (!findUnclonable(inputs) &&
        llvm::none_of(inputs.getOps(), [](Operation *op) {
          return isa<tma::AllocOp>(op) ||
                 llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>);
        }))
      load.add(check);
  });
}

Operation *RoleSplitter::plan() {
  seed();
  auto ownsAll = [](Operation *) { return true; };
  addWritersOfBuffers(math, ownsAll);

  Slice seeded = load;
  growLoadRole(/*mayWriteBuffers=*/true);
  if (findUnclonable(load)) {
    // What "load" cannot compute, "math" may still write to a buffer for it.
    load = seeded;
    guardedWrites.clear();
    growLoadRole(/*mayWriteBuffers=*/false);
    for (Operation *writer : guardedWrites)
      math.add(writer);
    addWritersOfBuffers(math, ownsAll);
  }
  if (Operation *obstacle = findUnclonable(load))
    return obstacle;
  repeatAssertions();

  AcquireOrder atomics(kernel);
  for (Operation *op : load.getOps()) {
    if (isa<AcquireOp>(op) && (math.contains(op) || atomics.mayPrecede(op)))
      return op;
    bool isSharedBuffer = isa<tma::AllocOp>(op) && math.contains(op);
    // A helper sees nothing of what its role captures.
    if (isSharedBuffer && op->getParentOfType<tile::HelperOp>())
      return op;
    if (isa<CreateOp>(op) || isSharedBuffer)
      common.insert(op);
  }
  for (Operation *op : math.getOps())
    if (isa<CreateOp>(op))
      common.insert(op);
  return nullptr;
}

int64_t RoleSplitter::estimateLoadRegisters(const Chip &chip) const {
  int64_t largestTile = 0;
  for (Operation *op : load.getOps())
    for (Type type : op->getResultTypes())
      if (auto tensor = dyn_cast<RankedTensorType>(type);
          tensor && !op->getNumRegions())
        largestTile = std::max(largestTile, tensor.getNumElements());
  // A thread may have an element and its address in flight at once.
  int64_t perThread = 2 * (largestTile / (loadWarps * threadsPerWarp));
  if (llvm::any_of(load.getOps(), [](Operation *op) {
        return isa<FillOp>(op) && needsThreads(cast<FillOp>(op));
      }))
    perThread += copyRegisters;
  return scalarRoleRegisters + llvm::alignDown(perThread, chip.registerGranule);
}

int64_t RoleSplitter::getEntryRegisters(const Chip &chip, int64_t extraWarps) {
  return chip.getEntryRegisters(kernel.getNumWarps() + extraWarps,
                                kernel.getBlocksPerMultiprocessor());
}

int64_t RoleSplitter::getMathRegisters(const Chip &chip) {
  int64_t warps = kernel.getNumWarps();
  int64_t entry = getEntryRegisters(chip, loadWarps);
  int64_t spare = (entry - estimateLoadRegisters(chip)) * loadWarps;
  if (spare <= 0 || warps % warpsPerWarpgroup)
    return entry;
  return std::max<int64_t>(entry,
                           llvm::alignDown(std::min(entry + spare / warps,
                                                    chip.maxRegistersPerThread),
                                           chip.registerGranule));
}

Operation *RoleSplitter::findCrowdedProduct(const Chip &chip) {
  int64_t threads = kernel.getNumWarps() * threadsPerWarp;
  for (Operation *op : math.getOps()) {
    auto mma = dyn_cast<tile::MmaOp>(op);
    if (!mma)
      continue;
    int64_t needed =
        mma.getType().getNumElements() / threads + mmaOverheadRegisters;
    if (needed > getMathRegisters(chip) && needed <= getEntryRegisters(chip, 0))
      return op;
  }
  return nullptr;
}

void RoleSplitter::buildRole(OpBuilder &builder, StringRef name, int64_t warps,
                             IntegerAttr registers, const Slice &slice) {
  OpBuilder::InsertionGuard guard(builder);
  auto role = RoleOp::create(builder, kernel.getLoc(), name, warps,
                             /*instances=*/1, registers, ValueRange());
  builder.createBlock(&role.getRegion());
  IRMapping mapping;
  for (Value argument : kernel.getArguments())
    mapping.map(argument, role.capture(argument));
  for (Operation *op : common)
    mapping.map(op->getResult(0), role.capture(op->getResult(0)));

  slice.clone(*kernel.getBody(), builder, mapping, [&](Operation *op) {
    if (!guardedWrites.contains(op))
      return common.contains(op);
    // The first barrier lets earlier reads finish; the second holds later ones.
    tma::SyncOp::create(builder, op->getLoc(), tma::Scope::Block);
    if (slice.contains(op))
      builder.clone(*op, mapping);
    tma::SyncOp::create(builder, op->getLoc(), tma::Scope::Block);
    return true;
  });
}

void RoleSplitter::split(const Chip &chip) {
  Block &body = *kernel.getBody();
  for (Operation *op : common)
    if (op != &body.front())
      op->moveBefore(&body.front());

  int64_t mathWarps = kernel.getNumWarps();
  int64_t loadRegisters = estimateLoadRegisters(chip);
  int64_t mathRegisters = getMathRegisters(chip);
  bool movesRegisters = mathRegisters > getEntryRegisters(chip, loadWarps);

  auto builder = OpBuilder::atBlockTerminator(&body);
  auto count = [&](int64_t registers) {
    return movesRegisters ? builder.getI64IntegerAttr(registers) : nullptr;
  };
  auto specialize = SpecializeOp::create(builder, kernel.getLoc());
  builder.createBlock(&specialize.getRegion());
  buildRole(builder, "load", loadWarps, count(loadRegisters), load);
  buildRole(builder, "math", mathWarps, count(mathRegisters), math);
  kernel.setWarps(loadWarps + mathWarps);

  for (Operation *op = specialize->getPrevNode(); op;) {
    Operation *sequential = std::exchange(op, op->getPrevNode());
    if (!launch.contains(sequential) && sequential->use_empty())
      sequential->erase();
  }
}

/// Drops the carried values and the captures that a role does not use.
static LogicalResult dropUnusedValues(tile::KernelOp kernel) {
  MLIRContext *context = kernel.getContext();
  RewritePatternSet patterns(context);
  scf::ForOp::getCanonicalizationPatterns(patterns, context);
  scf::IfOp::getCanonicalizationPatterns(patterns, context);
  scf::WhileOp::getCanonicalizationPatterns(patterns, context);
  RoleOp::getCanonicalizationPatterns(patterns, context);
  return applyPatternsGreedily(kernel, std::move(patterns));
}

/// Returns an op that is written for the kernel's present threads, if any.
static Operation *findThreadLevelOp(tile::KernelOp kernel) {
  Operation *found = nullptr;
  kernel.walk([&](Operation *op) {
    if (isa<SpecializeOp>(op) ||
        (isa_and_nonnull<tma::TmaDialect>(op->getDialect()) &&
         !isa<tma::AllocOp, tma::DeallocOp, tma::PermuteOp, tma::SliceOp,
              tma::StageOp, tma::TensorMapOp>(op)))
      found = op;
  });
  return found;
}

namespace {
struct SplitRolesPass : ring::impl::RingSplitRolesPassBase<SplitRolesPass> {
  using Base::Base;

  void runOnOperation() override {
    tile::KernelOp kernel = getOperation();
    const Chip *chip = kernel.requireChip();
    if (!chip)
      return signalPassFailure();
    if (kernel.getSpecialize() == false || kernel.getOps<CreateOp>().empty() ||
        getSpecialization(kernel))
      return;
    int64_t warps = kernel.getNumWarps() + loadWarps;
    if (warps > chip->maxWarpsPerBlock ||
        warps * kernel.getBlocksPerMultiprocessor() >
            chip->maxWarpsPerMultiprocessor)
      return decline(kernel, "the block has no warps to spare");
    if (Operation *op = findThreadLevelOp(kernel))
      return decline(op, "the kernel synchronizes its own threads");

    RoleSplitter splitter(kernel);
    if (Operation *op = splitter.plan())
      return decline(op, "both the loads and the rest depend on this op");
    if (Operation *op = splitter.findCrowdedProduct(*chip))
      return decline(op, "this product needs the registers of the other warps");
    splitter.split(*chip);
    if (failed(dropUnusedValues(kernel))) {
      kernel.emitError("the roles did not simplify");
      signalPassFailure();
    }
  }

  void decline(Operation *op, StringRef reason) {
    if (remarks && !getOperation().getVariantOf())
      emitRemark(op->getLoc()) << "not specialized: " << reason;
  }
};
} // namespace
