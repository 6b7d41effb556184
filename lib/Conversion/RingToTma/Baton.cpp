//===- Baton.cpp - The turns at a relayed ring ----------------------------===//

#include "RingToTma/Baton.h"

#include "Common/Threads.h"
#include "RingToTma/Cursors.h"

using namespace mlir;
using namespace tilering;
using tma::Scope;

Baton::Baton(ring::CreateOp ring, int64_t instances) : instances(instances) {
  ImplicitLocOpBuilder b(ring.getLoc(), ring);
  mbarriers = tma::AllocOp::create(
      b, b.getType<tma::StagesType>(
             instances, ArrayRef<Type>{b.getType<tma::MBarrierType>()}));
  auto alloc =
      tma::AllocOp::create(b, b.getType<tma::PointerType>(b.getI32Type()));
  alloc.setCount(instances);
  words = alloc;

  tma::ElectOp::create(b, Scope::Group, [&] {
    auto get = [&](int64_t instance) {
      return emitMBarrier(b, ring, arith::ConstantIndexOp::create(b, instance));
    };
    for (int64_t instance : llvm::seq(instances))
      tma::InitOp::create(b, get(instance), /*count=*/1);
    tma::WriteOp::create(b, emitI32(b, 0), words);
    tma::ArriveOp::create(b, get(0));
  });
}

Value Baton::emitMBarrier(ImplicitLocOpBuilder &b, Operation *user,
                          Value instance) const {
  return tma::StageOp::create(b, ring::makeVisible(mbarriers, user), instance)
      .getResult(0);
}

Value Baton::emitWord(ImplicitLocOpBuilder &b, Operation *user,
                      Value instance) const {
  return tma::OffsetOp::create(b, ring::makeVisible(words, user), instance);
}

void Baton::lower(ring::TakeOp take) const {
  ImplicitLocOpBuilder b(take.getLoc(), take);
  Value instance = ring::InstanceOp::create(b);
  Value own = emitMBarrier(b, take, instance);
  tma::WaitOp::create(b, own, emitI32(b, 0));
  Value place = arith::IndexCastUIOp::create(
      b, b.getIndexType(),
      tma::ReadOp::create(b, b.getI32Type(), emitWord(b, take, instance)));
  // No thread may still wait for the first phase when the second ends.
  tma::SyncOp::create(b, Scope::Group);
  tma::ElectOp::create(b, Scope::Group, [&] { tma::ArriveOp::create(b, own); });

  Type cursor = take.getType();
  take.replaceAllUsesWith(
      ring::AdvanceOp::create(b, cursor, ring::StartOp::create(b, cursor),
                              place)
          .getResult());
  take.erase();
}

void Baton::lower(ring::PassOp pass) const {
  ImplicitLocOpBuilder b(pass.getLoc(), pass);
  auto [index, parity] = getCursorParts(b, pass.getCursor());
  Value lap = emitI32(b, pass.getRing().getType().getCount());
  Value place =
      arith::AddIOp::create(b, arith::MulIOp::create(b, parity, lap), index);
  Value instance = ring::InstanceOp::create(b);
  Value next = arith::RemUIOp::create(
      b,
      arith::AddIOp::create(b, instance, arith::ConstantIndexOp::create(b, 1)),
      arith::ConstantIndexOp::create(b, instances));

  // Nor for the second, when the baton comes back.
  tma::WaitOp::create(b, emitMBarrier(b, pass, instance), emitI32(b, 1));
  tma::SyncOp::create(b, Scope::Group);
  tma::ElectOp::create(b, Scope::Group, [&] {
    tma::WriteOp::create(b, place, emitWord(b, pass, next));
    tma::ArriveOp::create(b, emitMBarrier(b, pass, next));
  });
  pass.erase();
}
