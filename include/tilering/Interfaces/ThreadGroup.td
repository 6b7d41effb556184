//===- ThreadGroup.td - Ops that own a group of warps ------*- tablegen -*-===//

#ifndef TILERING_INTERFACES_THREADGROUP_TD
#define TILERING_INTERFACES_THREADGROUP_TD

include "mlir/IR/OpBase.td"

def ThreadGroupOpInterface : OpInterface<"ThreadGroupOpInterface"> {
  let cppNamespace = "::tilering";
  let description = [{
    An op whose body is run by a group of consecutive warps: a kernel, or a
    role within one. Tiles are spread over the threads of the nearest such op,
    and barriers and elections concern those threads. The op's operands, if it
    has any, become the arguments of its body.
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
    InterfaceMethod<"Returns the blocks of the kernel's cluster.",
      "int64_t", "getClusterSize", (ins), "", [{
        return $_op->template getParentOfType<ThreadGroupOpInterface>()
            .getClusterSize();
      }]>,
  ];
}

#endif // TILERING_INTERFACES_THREADGROUP_TD
