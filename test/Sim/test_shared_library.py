# RUN: %python %s %sim_driver 2>&1 | FileCheck %s --check-prefixes=READY,WARNED,HOPPER
# RUN: env TILERING_SIM_CC=120 TILERING_SIM_STEP_LIMIT=77 \
# RUN:   TILERING_SIM_SCHEDULE=high-warps-first %python %s %sim_driver \
# RUN:   | FileCheck %s --check-prefixes=READY,TUNED
# RUN: env TILERING_SIM_SANITIZE=strict TILERING_SIM_SEED=4 %python %s %sim_driver 2>&1 \
# RUN:   | FileCheck %s --check-prefix=STRICT
# RUN: env TILERING_SIM_SANITIZE=false %python %s %sim_driver 2>&1 \
# RUN:   | FileCheck %s --check-prefixes=READY,HOPPER --implicit-check-not=warning
# RUN: env TILERING_SIM_CC=80 TILERING_SIM_STEP_LIMIT=many TILERING_SIM_SCHEDULE=any \
# RUN:   TILERING_SIM_SEED=-1 TILERING_SIM_SANITIZE=on %python %s %sim_driver 2>&1 | FileCheck %s --check-prefix=BAD
"""The simulator in the place of libcuda, with options from the environment."""

import ctypes
import sys

PTX = b""".version 8.0 .target sm_90 .address_size 64
.entry spin() { .shared .b32 word; st.shared.b32 [word], 1; l: bra l; }"""
COMPUTE_CAPABILITY_MAJOR = 75

driver = ctypes.CDLL(sys.argv[1])
assert hasattr(driver, "cuTensorMapEncodeIm2col")
assert not hasattr(driver, "cuMemAlloc")
assert not hasattr(driver, "LLVMGetErrorMessage")


def report(result):
    text = ctypes.c_char_p()
    assert driver.cuGetErrorString(result, ctypes.byref(text)) == 0
    print(text.value.decode(), flush=True)
    return result


def get(function, *arguments):
    value = ctypes.c_void_p()
    assert function(ctypes.byref(value), *arguments) == 0
    return value


# READY: cuInit has not been called
# READY-NEXT: CUDA_SUCCESS
# BAD: TILERING_SIM_CC must be 90 or 120, but is '80'
# BAD: TILERING_SIM_SEED must be a number, but is '-1'
# BAD: TILERING_SIM_SCHEDULE must be low-warps-first, high-warps-first or random, but is 'any'
# BAD: TILERING_SIM_SANITIZE must be true, false or strict, but is 'on'
# BAD: TILERING_SIM_STEP_LIMIT must be a number, but is 'many'
# BAD: CUDA_ERROR_INVALID_VALUE
report(driver.cuStreamSynchronize(None))
if report(driver.cuInit(0)):
    sys.exit()

# HOPPER: major 9
# TUNED: major 12
major = get(driver.cuDeviceGetAttribute, COMPUTE_CAPABILITY_MAJOR, 0).value
print("major", major, flush=True)

# WARNED: warning: PTX line 2: several threads store the same value
# STRICT: {{^}}PTX line 2: several threads store the same value
# HOPPER: step limit of 5000000;
# HOPPER-NEXT: thread (0, 0, 0)
# TUNED: step limit of 77;
# TUNED-NEXT: thread (32, 0, 0)
assert driver.cuCtxPushCurrent_v2(get(driver.cuDevicePrimaryCtxRetain, 0)) == 0
kernel = get(driver.cuModuleGetFunction, get(driver.cuModuleLoadData, PTX), b"spin")
launch_config = (ctypes.c_uint * 16)(1, 1, 1, 64, 1, 1)
assert driver.cuLaunchKernelEx(launch_config, kernel, None, None) == 0
report(driver.cuStreamSynchronize(None))
