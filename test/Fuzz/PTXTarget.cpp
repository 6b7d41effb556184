//===- PTXTarget.cpp - Loads PTX into the simulator -----------------------===//
//
// An input that starts with `{` is the body of a kernel, so that mutations fall
// on instructions rather than on declarations. Any other is a whole module.
//
//===----------------------------------------------------------------------===//

#include "PTX/Parser.h"
#include "Target.h"
#include "tilering/Runtime/Error.h"
#include "tilering/Sim/Simulator.h"

using namespace llvm;
using namespace tilering;

/// Declares the names that `test/Sim/simulate.py` gives to a body, and more.
static constexpr StringLiteral beforeBody = R"(.version 8.8
.target sm_90a
.address_size 64
.extern .shared .align 1024 .b8 smem[];
.global .align 8 .b32 table[4] = {5, 6};
.const .f32 half = 0.5;
.entry test(.param .b64 out_param, .param .align 64 .b8 map[128]) {
.reg .pred %p<16>;
.reg .b16 %h<16>;
.reg .b32 %r<300>, %t, %rank, %smem;
.reg .b64 %d<32>, %out, %out_t;
)";

/// Loading fills each global variable, which may rightly have a gibibyte. A
/// module that declares more than this is only parsed.
static constexpr uint64_t maxLoadedBytes = 1 << 20;

static uint64_t countGlobalBytes(const sim::ptx::Module &module) {
  uint64_t bytes = 0;
  for (const auto &variable : module.variables)
    if (variable.second.space != sim::Space::Shared)
      bytes += variable.second.size;
  return bytes;
}

static Error load(const std::string &text, unsigned computeCapability) {
  const DriverTable &driver =
      sim::getDriver({.computeCapability = computeCapability});
  CUcontext context = nullptr;
  cantFail(TILERING_CALL_DRIVER(driver, cuInit, 0));
  cantFail(TILERING_CALL_DRIVER(driver, cuDevicePrimaryCtxRetain, &context, 0));
  cantFail(TILERING_CALL_DRIVER(driver, cuCtxPushCurrent, context));

  CUmodule module = nullptr;
  Error refusal =
      TILERING_CALL_DRIVER(driver, cuModuleLoadData, &module, text.c_str());
  if (!refusal)
    fuzz::require(driver.cuModuleUnload(module) == CUDA_SUCCESS,
                  "a loaded module can be unloaded");

  cantFail(TILERING_CALL_DRIVER(driver, cuCtxPopCurrent, nullptr));
  cantFail(TILERING_CALL_DRIVER(driver, cuDevicePrimaryCtxRelease, 0));
  return refusal;
}

Error fuzz::readInput(StringRef input) {
  if (input.starts_with('{'))
    return readInput((beforeBody + input + "\n}").str());

  // Unlike the driver's text, this has no zero after it to hide an overrun.
  Expected<sim::ptx::Module> module = sim::ptx::parseModule(input);
  if (!module)
    return module.takeError();
  if (countGlobalBytes(*module) > maxLoadedBytes)
    return Error::success();
  return load(input.str(), module->target.computeCapability > 90 ? 120 : 90);
}
