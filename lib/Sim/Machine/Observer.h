//===- Observer.h - Watches a launch without changing it --------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_OBSERVER_H
#define TILERING_LIB_SIM_MACHINE_OBSERVER_H

#include "Machine/AddressSpaces.h"
#include "Machine/AsyncCopy.h"
#include "Machine/Kernel.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/MathExtras.h"

namespace tilering::sim {

class Block;
class Cluster;
class Warp;
struct SharedMatrix;
struct WgmmaForm;

/// The threads that an operation can synchronize with. A weak one has none.
enum class Scope : uint8_t { None, Block, Cluster, Grid };

struct Ordering {
  Scope scope = Scope::None;
  bool acquires = false;
  bool releases = false;
};

/// Bytes that move between memory and one lane of a register.
struct AccessPart {
  bool isLoaded;
  /// From the start of the access.
  unsigned offset;
  unsigned size;
  Register reg;
  unsigned lane;
  unsigned firstByteInRegister = 0;
};
using PartVisitor = llvm::function_ref<void(const AccessPart &)>;

/// Visits the elements of a vector that fills `size` bytes.
inline void visitVector(llvm::ArrayRef<Register> elements, unsigned size,
                        unsigned lane, bool isLoaded, PartVisitor visit) {
  for (unsigned index = 0; index < elements.size(); ++index) {
    unsigned width = size / elements.size();
    visit({isLoaded, index * width, width, elements[index], lane});
  }
}

/// An access that is part of a thread's program order.
struct ThreadAccess {
  enum class Kind : uint8_t { Load, Store, Exchange, Atomic, Reduction };

  bool writes() const { return kind != Kind::Load; }
  /// Whether a thread learns the old value.
  bool reads() const { return kind != Kind::Store && kind != Kind::Reduction; }

  Kind kind;
  /// The one that gives the address.
  unsigned lane;
  /// Those that hold the data.
  LaneMask owners;
  Location location;
  unsigned size;
  Ordering ordering;
  /// Visits what is stored, and then what is loaded. It is null if the machine
  /// itself consumes the bytes.
  llvm::function_ref<void(PartVisitor)> forEachPart;
  /// Whether a store finds its bytes there already.
  bool changesNothing = false;
};

struct CopyIssue {
  enum class Completion : uint8_t { PlainGroup, BulkGroup, MBarrier };

  const AsyncCopy &copy;
  unsigned lane;
  Completion completion;
  /// The shared address of the mbarrier, if there is one.
  uint64_t barrier = 0;
};

struct ProductIssue {
  const WgmmaForm &form;
  /// Empty if A is in registers.
  const SharedMatrix &a;
  const SharedMatrix &b;
  /// The lanes that add to their accumulators' values.
  LaneMask accumulating;
};

struct BarrierId {
  enum class Kind : uint8_t { Named, Cluster, MBarrier };

  static BarrierId getNamed(unsigned rank, unsigned number) {
    return {Kind::Named, static_cast<uint32_t>(getSharedBase(rank) + number)};
  }
  static BarrierId getMBarrier(uint64_t address) {
    return {Kind::MBarrier, static_cast<uint32_t>(address)};
  }
  uint64_t getKey() const { return llvm::Make_64(unsigned(kind), address); }
  std::string describe() const;

  Kind kind;
  /// A named barrier has its number in the place of the offset.
  uint32_t address = 0;
};

/// What lanes do to the current phase of a barrier.
enum class Signal : uint8_t {
  Arrival,
  /// An arrival that follows once the lane's `cp.async`s have landed.
  ArrivalAfterCopies,
  /// A change to the bytes that the phase expects.
  Bytes,
};

/// Hears of what the machine does, once the machine has found it legal.
class Observer {
public:
  virtual ~Observer() = default;

  virtual void willRunCluster(Cluster &cluster) {}
  /// The block's work in flight is still there.
  virtual void didExit(Block &block) {}
  /// The cluster is still there.
  virtual void didFault() {}
  /// Comes after a fault too.
  virtual void didEndLaunch() {}

  /// Lanes have come to an instruction with a guard, which holds in `enabled`.
  virtual void didTestGuard(Warp &warp, const Instruction &instruction,
                            LaneMask lanes, LaneMask enabled) {}
  virtual void didMeet(Warp &warp, const Rendezvous &rendezvous,
                       LaneMask lanes) {}
  virtual void willExecute(Warp &warp, const Instruction &instruction,
                           LaneMask lanes) {}
  /// A call or a return reads some slots, and then writes others.
  virtual void willReadSlots(Warp &warp, unsigned lane,
                             llvm::ArrayRef<Slot> slots) {}
  virtual void didWriteSlots(Warp &warp, unsigned lane,
                             llvm::ArrayRef<Slot> slots) {}
  virtual void willResizeRegisters(Warp &warp, unsigned count, bool grows) {}

  virtual void didAccess(Warp &warp, const ThreadAccess &access) {}
  virtual void didFence(Warp &warp, LaneMask lanes, Ordering ordering) {}
  /// `space` is generic if the fence covers all.
  virtual void didFenceProxy(Warp &warp, LaneMask lanes, Space space) {}
  virtual void didFenceInitializations(Warp &warp, LaneMask lanes) {}

  virtual void willInitializeMBarrier(Warp &warp, unsigned lane,
                                      BarrierId barrier) {}
  virtual void willInvalidateMBarrier(Warp &warp, unsigned lane,
                                      BarrierId barrier) {}
  virtual void willSignal(Warp &warp, LaneMask lanes, BarrierId barrier,
                          Signal signal, Ordering ordering) {}
  virtual void didCompletePhase(BarrierId barrier) {}
  virtual void didFailTest(Warp &warp, LaneMask lanes, BarrierId barrier) {}
  /// The lanes have seen that the barrier's previous phase is complete.
  virtual void didPass(Warp &warp, LaneMask lanes, BarrierId barrier,
                       Ordering ordering) {}

  virtual void willIssueCopy(Warp &warp, const CopyIssue &issue) {}
  /// The lane goes on once its first `count` copies of the kind are complete,
  /// or have read their source.
  virtual void willAwaitCopies(Warp &warp, unsigned lane, CopyKind kind,
                               uint64_t count, bool onlyReads) {}

  virtual void willMultiplyTf32(Warp &warp, llvm::ArrayRef<Source> operands) {}
  virtual void didFenceProducts(Warp &warp) {}
  virtual void willIssueProduct(Warp &warp, const ProductIssue &issue) {}
  virtual void didAwaitProducts(Warp &warp, uint64_t count) {}
};

/// Those of one launch. They hear of each event in the order of their adding.
class Observers {
public:
  void add(std::unique_ptr<Observer> observer) {
    list.push_back(std::move(observer));
  }

  template <typename Event, typename... Args>
  void notify(Event event, Args &&...args) const {
    if (isMuted)
      return;
    for (const std::unique_ptr<Observer> &observer : list)
      (*observer.*event)(args...);
  }

  /// Set while an observer tries an instruction out.
  bool isMuted = false;

  /// Ends the launch after the current step. Only the first report counts.
  void raiseFault(std::string report) {
    if (!fault)
      fault = std::move(report);
  }
  bool hasFault() const { return fault.has_value(); }
  llvm::Error getFault() const;

private:
  std::vector<std::unique_ptr<Observer>> list;
  std::optional<std::string> fault;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_OBSERVER_H
