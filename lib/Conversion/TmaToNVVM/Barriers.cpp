//===- Barriers.cpp - Barriers and fences ---------------------------------===//

#include "TmaToNVVM/Patterns.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tilering/Chip/Chip.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

//===----------------------------------------------------------------------===//
// mbarriers
//===----------------------------------------------------------------------===//

static NVVM::MemScopeKind getScope(bool isCluster) {
  return isCluster ? NVVM::MemScopeKind::CLUSTER : NVVM::MemScopeKind::CTA;
}

static NVVM::MemScopeKind getScope(Value mbarrier) {
  return getScope(isa<ClusterType>(mbarrier.getType()));
}

static Values lowerInit(Emitter &b, InitOp op, InitOp::Adaptor adaptor) {
  NVVM::MBarrierInitOp::create(b, adaptor.getMbarrier(),
                               emitI32(b, op.getArrivals()),
                               /*predicate=*/Value());
  return {};
}

static Values lowerExpect(Emitter &b, ExpectOp op, ExpectOp::Adaptor adaptor) {
  Value bytes = op.getBytes() ? emitI32(b, *op.getBytes())
                              : b.narrow(adaptor.getDynamicBytes());
  NVVM::MBarrierExpectTxOp::create(b, adaptor.getMbarrier(), bytes,
                                   getScope(op.getMbarrier()));
  return {};
}

static Values lowerArrive(Emitter &b, ArriveOp op, ArriveOp::Adaptor adaptor) {
  NVVM::MemScopeKind scope = getScope(op.getMbarrier());
  bool isRelaxed = (op.getShared() || op.getRelaxed()) &&
                   scope == NVVM::MemScopeKind::CLUSTER;
  if (isRelaxed && op.getShared())
    NVVM::FenceSyncRestrictOp::create(b, NVVM::MemOrderKind::RELEASE);
  if (op.getBytes())
    NVVM::MBarrierArriveExpectTxOp::create(
        b, /*res=*/Type(), adaptor.getMbarrier(), emitI32(b, *op.getBytes()),
        scope, isRelaxed, /*predicate=*/Value());
  else
    NVVM::MBarrierArriveOp::create(b, /*res=*/Type(), adaptor.getMbarrier(),
                                   /*count=*/Value(), scope, isRelaxed);
  return {};
}

static Values lowerWait(Emitter &b, WaitOp op, WaitOp::Adaptor adaptor) {
  bool isRelaxed = op.getShared() && op.getCluster();
  scf::WhileOp::create(
      b, TypeRange(), ValueRange(),
      [&](OpBuilder &, Location, ValueRange) {
        Value isDone = NVVM::MBarrierTryWaitOp::create(
            b, b.getI1Type(), adaptor.getMbarrier(), adaptor.getParity(),
            /*ticks=*/Value(), getScope(op.getCluster()), isRelaxed);
        Value again = arith::XOrIOp::create(
            b, isDone, arith::ConstantIntOp::create(b, 1, /*width=*/1));
        scf::ConditionOp::create(b, again, ValueRange());
      },
      [&](OpBuilder &, Location, ValueRange) { scf::YieldOp::create(b); });
  if (isRelaxed)
    NVVM::FenceSyncRestrictOp::create(b, NVVM::MemOrderKind::ACQUIRE);
  return {};
}

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

static Values lowerElect(Emitter &b, ElectOp op, ElectOp::Adaptor) {
  if (op.getScope() == Scope::Group) {
    Value warp = b.state.places.get(b, op).warp;
    Value isFirst =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, warp, emitI32(b, 0));
    b.setInsertionPoint(
        scf::IfOp::create(b, isFirst, /*withElseRegion=*/false).thenYield());
  }
  Value isElected =
      NVVM::ElectSyncOp::create(b, b.getI1Type(), /*membermask=*/Value());
  auto branch = scf::IfOp::create(b, isElected, /*withElseRegion=*/false);
  b.rewriter.inlineBlockBefore(op.getBody(), branch.thenYield());
  return {};
}

static Values lowerClusterArrive(Emitter &b, ClusterArriveOp,
                                 ClusterArriveOp::Adaptor) {
  NVVM::ClusterArriveOp::create(b, /*aligned=*/nullptr);
  return {};
}

static Values lowerClusterWait(Emitter &b, ClusterWaitOp,
                               ClusterWaitOp::Adaptor) {
  NVVM::ClusterWaitOp::create(b, /*aligned=*/nullptr);
  return {};
}

/// `nvvm.barrier` has only the `.aligned` form, and does not parse back from
/// its own text.
static void emitBarrier(Emitter &b, StringRef form, ValueRange operands) {
  LLVM::CallIntrinsicOp::create(
      b, b.getStringAttr("llvm.nvvm.barrier.cta.sync." + form), operands);
}

static void emitNamedBarrier(Emitter &b, SyncOp op,
                             ThreadGroupOpInterface group) {
  ThreadGroupOpInterface outer = getThreadGroup(group);
  Value barrier = emitI32(b, 0);
  int64_t warps = (outer ? outer : group).getNumWarps();
  if (op.getScope() == Scope::Group) {
    barrier =
        b.createOrFold<arith::AddIOp>(b.state.places.get(b, op).instance,
                                      emitI32(b, group.getFirstBarrier()));
    warps = group.getNumWarps();
  }
  // `.aligned` promises that the whole block runs this very instruction, which
  // a role cannot.
  emitBarrier(b, outer ? "count" : "aligned.count",
              {barrier, emitI32(b, warps * threadsPerWarp)});
}

static Values lowerSync(Emitter &b, SyncOp op, SyncOp::Adaptor) {
  if (op.getScope() == Scope::Warp) {
    NVVM::SyncWarpOp::create(b, emitI32(b, -1));
  } else if (op.getScope() == Scope::Cluster) {
    NVVM::ClusterArriveOp::create(b, /*aligned=*/nullptr);
    NVVM::ClusterWaitOp::create(b, /*aligned=*/nullptr);
  } else if (ThreadGroupOpInterface group = getThreadGroup(op)) {
    emitNamedBarrier(b, op, group);
  } else {
    emitBarrier(b, "all", emitI32(b, 0));
  }
  return {};
}

static Values lowerProxyFence(Emitter &b, ProxyFenceOp op,
                              ProxyFenceOp::Adaptor) {
  using enum NVVM::ProxyKind;
  Memory memory = op.getMemory();
  if (memory == Memory::All || memory == Memory::Global)
    NVVM::FenceProxyOp::create(b, memory == Memory::All ? async : async_global,
                               /*space=*/nullptr);
  else
    NVVM::FenceProxyOp::create(b, async_shared,
                               b.getAttr<NVVM::SharedSpaceAttr>(
                                   memory == Memory::Block
                                       ? NVVM::SharedSpace::shared_cta
                                       : NVVM::SharedSpace::shared_cluster));
  return {};
}

void tma::addBarrierLowerings(Lowerings &lowerings) {
  lowerings.add(lowerArrive)
      .add(lowerClusterArrive)
      .add(lowerClusterWait)
      .add(lowerElect)
      .add(lowerExpect)
      .add(lowerInit)
      .add(lowerProxyFence)
      .add(lowerSync)
      .add(lowerWait);
}
