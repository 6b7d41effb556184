//===- Dispatcher.h - From a Python call to a compiled kernel ---*- C++ -*-===//
//
// Everything that a launch does each time is here. What it does once for each
// signature is in Python, and `_dispatch.py` describes what the two exchange.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_PYTHON_RUNTIME_DISPATCHER_H
#define TILERING_PYTHON_RUNTIME_DISPATCHER_H

#include "Call.h"

#include <memory>
#include <unordered_map>
#include <vector>

namespace tilering::python {

class Dispatcher {
public:
  Dispatcher(nb::str kernelName, const nb::list &parameters,
             nb::object makePlan, nb::object getBucket);

  /// The first of `args` is the grid, a function that gives it, or None.
  void launch(const nb::args &args, const nb::kwargs &kwargs);
  /// Returns the plan of a launch. The first of `args` is a target, or None.
  nb::object findPlan(const nb::args &args, const nb::kwargs &kwargs);

  /// For the garbage collector: a kernel is in its function's globals.
  int traverse(visitproc visit, void *arg) const;
  void clear();

private:
  struct Parameter {
    nb::object name;
    /// Null if there is none.
    nb::object defaultValue;
    bool isConst;
    bool isKeywordOnly;
    bool isHint;
  };
  struct Key;
  struct Entry;
  using Entries = llvm::SmallVector<std::shared_ptr<Entry>, 2>;

  void bind(Call &call, const nb::args &args, const nb::kwargs &kwargs) const;
  size_t findParameter(nb::handle name) const;
  void read(Call &call) const;
  nb::dict getArgumentsByName(const Call &call, bool withHints) const;
  void makeKey(const Call &call, nb::handle target, Key &key) const;

  std::shared_ptr<Entry> findEntry(const Call &call, nb::handle target,
                                   nb::handle grid);
  std::shared_ptr<Entry> makeEntry(const Call &call, const Key &key,
                                   nb::handle grid);
  /// Completes `call` with what `entry` knows of the kernel's arguments.
  void apply(const Entry &entry, Call &call) const;

  nb::str kernelName;
  std::vector<Parameter> parameters;
  nb::object makePlan;
  nb::object getBucket;
  /// By the hash of their keys.
  std::unordered_map<uint64_t, Entries> entries;
};

} // namespace tilering::python

#endif // TILERING_PYTHON_RUNTIME_DISPATCHER_H
