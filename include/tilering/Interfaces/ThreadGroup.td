//===- ThreadGroup.td - Ops that own a group of warps ------*- tablegen -*-===//

#ifndef TILERING_INTERFACES_THREADGROUP_TD
#define TILERING_INTERFACES_THREADGROUP_TD

include "mlir/IR/OpBase.td"

def ThreadGroupOpInterface : OpInterface<"ThreadGroupOpInterface"> {
  let cppNamespace = "::tilering";
  let description = [{
    An op whose body is run by a group of consecutive warps: a kernel, or a
    role within one. Tiles are spread over the threads of the nearest such op,
    and barriers and elections concern those threads.
  }];
  let methods = [
    InterfaceMethod<"Returns the warps in one instance, or 0 if undecided.",
      "int64_t", "getNumWarps">,
    InterfaceMethod<"Returns how many groups, side by side, run the body.",
      "int64_t", "getNumInstances", (ins), "", "return 1;">,
    InterfaceMethod<"Returns the first warp of the first instance.",
      "int64_t", "getFirstWarp", (ins), "", "return 0;">,
    InterfaceMethod<"Returns the named barrier of the first instance.",
      "int64_t", "getFirstBarrier", (ins), "", "return 0;">,
  ];
}

#endif // TILERING_INTERFACES_THREADGROUP_TD
