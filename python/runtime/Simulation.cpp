//===- Simulation.cpp - Runs a kernel on arrays of the host ---------------===//
//
// The simulator gets a thread that never runs Python, since Python's code could
// come back to the simulator while that holds its lock. The caller's thread
// handles signals and passes on the output.
//
//===----------------------------------------------------------------------===//

#include "Simulation.h"

#include <atomic>
#include <future>
#include <mutex>
#include <string>
#include <vector>

using namespace tilering::python;

/// How long a signal or a print may have to wait.
static constexpr std::chrono::milliseconds pollingInterval{20};

namespace {
/// What the two threads tell each other.
class Mailbox {
public:
  TileRingSimulatorHooks getHooks() {
    return {print, warn, isInterrupted, this};
  }
  void interrupt() { mustStop = true; }
  void deliver(nb::handle onPrint, nb::handle onWarning);

private:
  static void print(const char *text, size_t bytes, void *self) {
    auto &mailbox = *static_cast<Mailbox *>(self);
    std::scoped_lock lock(mailbox.mutex);
    mailbox.printed.append(text, bytes);
  }
  static void warn(const char *report, void *self) {
    auto &mailbox = *static_cast<Mailbox *>(self);
    std::scoped_lock lock(mailbox.mutex);
    mailbox.warnings.emplace_back(report);
  }
  static bool isInterrupted(void *self) {
    return static_cast<Mailbox *>(self)->mustStop;
  }

  std::atomic<bool> mustStop = false;
  std::mutex mutex;
  std::string printed;
  std::vector<std::string> warnings;
};
} // namespace

void Mailbox::deliver(nb::handle onPrint, nb::handle onWarning) {
  std::unique_lock lock(mutex);
  std::string text = std::exchange(printed, {});
  std::vector<std::string> reports = std::exchange(warnings, {});
  lock.unlock();
  if (!text.empty())
    callPython(onPrint, decode(text));
  for (const std::string &report : reports)
    callPython(onWarning, decode(report));
}

SimulatedKernel::SimulatedKernel(const nb::bytes &bundle, const char *name,
                                 int capability) {
  std::string_view text(bundle.c_str(), bundle.size());
  check(withoutInterpreter([&] {
    return tileRingSimulatedKernelLoad(text.data(), text.size(), name,
                                       capability, &kernel);
  }));
}

SimulatedKernel::~SimulatedKernel() { tileRingSimulatedKernelDestroy(kernel); }

void SimulatedKernel::run(const Call &call, nb::handle onPrint,
                          nb::handle onWarning) const {
  auto values = call.getKernelArguments();
  Mailbox mailbox;
  TileRingSimulatorHooks hooks = mailbox.getHooks();
  std::future<TileRingError *> result = std::async(std::launch::async, [&] {
    return tileRingSimulatedKernelRun(kernel, values.data(), values.size(),
                                      call.getGrid(), &hooks);
  });
  try {
    std::future_status status;
    do {
      status =
          withoutInterpreter([&] { return result.wait_for(pollingInterval); });
      mailbox.deliver(onPrint, onWarning);
      if (PyErr_CheckSignals() != 0)
        throw nb::python_error();
    } while (status != std::future_status::ready);
  } catch (const std::exception &) {
    mailbox.interrupt();
    tileRingErrorDestroy(withoutInterpreter([&] { return result.get(); }));
    throw;
  }
  check(result.get());
}
