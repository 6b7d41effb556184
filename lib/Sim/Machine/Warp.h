//===- Warp.h - Thirty-two threads and where each of them is ----*- C++ -*-===//
//
// Lanes that branch apart run on as separate paths, and merge whenever they are
// at the same instruction. Only an instruction with a rendezvous makes them
// wait for each other, so results do not depend on the layout of the code.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_SIM_MACHINE_WARP_H
#define TILERING_LIB_SIM_MACHINE_WARP_H

#include "DriverError.h"
#include "Machine/AddressSpaces.h"
#include "Machine/AsyncCopy.h"
#include "Machine/CallStack.h"
#include "Machine/Kernel.h"
#include "Machine/Memory.h"
#include "Machine/Observer.h"
#include "Machine/WgmmaQueue.h"

#include "llvm/ADT/DenseMap.h"

#include <map>
#include <memory>

namespace tilering::sim {

class Block;

/// What suspended lanes wait for.
class Wait {
public:
  enum class Kind : uint8_t {
    /// Ends only when it is over.
    Blocking,
    /// Times out when nothing else can happen. Endless timeouts are a deadlock.
    Polling,
    /// Only lets the other threads run.
    Yielding,
  };

  struct Description {
    /// Completes the sentence "these lanes wait for ...".
    std::string what;
    std::string missing;
  };

  virtual ~Wait() = default;

  virtual Kind getKind() const { return Kind::Blocking; }
  /// The lanes resume as soon as this returns true.
  virtual bool tryToEnd() = 0;
  /// Does a piece of the asynchronous work that is waited for, and returns
  /// whether there was any. It is called only when no thread of the block can
  /// run.
  virtual bool advance() { return false; }
  virtual Description describe() const = 0;
};

enum class Access : uint8_t { Read, Write };

class Warp {
public:
  Warp(Block &block, unsigned index);

  Block &getBlock() const { return block; }
  unsigned getIndex() const { return index; }
  /// Counts the warps of the blocks of lower rank too.
  unsigned getIndexInCluster() const { return indexInCluster; }
  /// The same for the first warp of the warpgroup.
  unsigned getWarpgroupInCluster() const {
    return indexInCluster - (index % warpsPerWarpgroup);
  }
  /// The lanes that exist and have not exited.
  LaneMask getLiveLanes() const { return liveLanes; }

  //===--------------------------------------------------------------------===//
  // For instructions
  //===--------------------------------------------------------------------===//

  Row &operator[](Register reg) { return registers[reg]; }
  uint64_t read(const Source &source, unsigned lane) const {
    return source.extract(registers[source.reg][lane]);
  }
  /// Returns those of `lanes` in which `predicate` holds.
  LaneMask select(const Source &predicate, LaneMask lanes) const;
  /// Fails unless `source` has the same value in all `lanes`.
  llvm::Expected<uint64_t> readUniform(const Source &source, LaneMask lanes,
                                       llvm::StringRef what) const;

  Location locate(const Address &address, unsigned lane) const;
  /// Checks an access by `lane`, and returns the bytes. Every access by a
  /// thread or on its behalf passes through here.
  llvm::Expected<uint8_t *> access(unsigned lane, Location location,
                                   uint64_t size, uint64_t alignment,
                                   Access kind);

  /// Passes this warp and `args` to an event of each observer.
  template <typename Event, typename... Args>
  void notify(Event event, Args &&...args) {
    observers.notify(event, *this, args...);
  }

  /// Lanes that none of these is called for go on to the next instruction.
  void jump(LaneMask lanes, unsigned target);
  void suspend(LaneMask lanes, std::unique_ptr<Wait> wait);
  void yield(LaneMask lanes);
  void exit(LaneMask lanes);

  /// Returns an error that names the current instruction and `lane`'s thread.
  template <typename... Args>
  llvm::Error fault(unsigned lane, CUresult result, const char *format,
                    const Args &...args) const {
    return makeFault(lane, result, llvm::formatv(format, args...).str());
  }

  /// Says that `cause` happened to `lane`'s thread at `instruction`.
  std::string makeReport(unsigned instruction, unsigned lane,
                         llvm::StringRef cause) const;

  unsigned getCurrentInstruction() const { return current.next; }
  /// Whether some lanes wait for others at an aligned instruction.
  bool isSplitAtAlignedInstruction() const;
  CallStack &getCallStack(unsigned lane) { return callStacks[lane]; }
  CopyQueue &getCopyQueue(CopyKind kind, unsigned lane) {
    return copyQueues[{kind, lane}];
  }
  WgmmaQueue &getWgmmaQueue() { return wgmmaQueue; }
  /// The lanes whose last test of an mbarrier at this instruction failed.
  LaneMask &getFailedPolls() { return failedPolls[current.next]; }

  /// The carry flag of extended-precision arithmetic.
  LaneMask carries = 0;
  /// The lanes that are at a named barrier ahead of the rest of the warp.
  LaneMask earlyArrivals = 0;
  /// The lanes that have arrived in the current phase of the cluster's barrier.
  LaneMask clusterArrivals = 0;
  /// The lanes whose phase of that barrier has ended, but which have yet to
  /// wait.
  LaneMask clusterReleases = 0;
  /// The registers that each thread owns, as `setmaxnreg` counts them.
  unsigned ownedRegisters = 0;

  //===--------------------------------------------------------------------===//
  // For the scheduler
  //===--------------------------------------------------------------------===//

  /// Resumes lanes whose wait is over. Returns whether any lane can run.
  bool wake();
  /// Runs until no lane can, or until another warp may have been unblocked.
  llvm::Error run(uint64_t maxSteps);
  /// See `Wait::advance`.
  bool advanceAsyncWork();
  /// Resumes the lanes that poll or yield.
  void interrupt();
  bool hasWait(Wait::Kind kind) const;
  void finishCopies();

  struct WaitingLanes {
    LaneMask lanes;
    unsigned instruction;
    Wait::Description description;
  };
  std::vector<WaitingLanes> describeWaits() const;

private:
  struct Path {
    unsigned next = 0;
    LaneMask lanes = 0;
  };

  struct Suspension {
    /// The lanes resume at the instruction after this one.
    Path path;
    std::unique_ptr<Wait> wait;
  };

  ThreadPosition getPosition(unsigned lane) const;
  llvm::Error makeFault(unsigned lane, CUresult result,
                        llvm::StringRef cause) const;

  void makeReady(Path path);
  void resumeIf(llvm::function_ref<bool(Wait &)> predicate);
  LaneMask getMembers(Path path) const;
  llvm::Error step();
  llvm::Error meet(Path path);
  void announceMeetings(llvm::ArrayRef<Path> parts);
  llvm::Error execute(Path path);

  Block &block;
  const Kernel &kernel;
  Observers &observers;
  unsigned index;
  unsigned indexInCluster;
  LaneMask liveLanes;
  std::vector<Row> registers;
  std::vector<CallStack> callStacks;

  /// The executing instruction, and the lanes that will fall through it.
  Path current;
  /// Sorted by falling rank.
  llvm::SmallVector<Path> ready;
  /// At a rendezvous that other lanes have yet to reach.
  llvm::SmallVector<Path> gathering;
  llvm::SmallVector<Suspension> suspended;

  std::map<std::pair<CopyKind, unsigned>, CopyQueue> copyQueues;
  WgmmaQueue wgmmaQueue;
  llvm::DenseMap<unsigned, LaneMask> failedPolls;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_WARP_H
