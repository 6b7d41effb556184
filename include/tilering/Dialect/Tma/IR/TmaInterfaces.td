//===- TmaInterfaces.td - Interfaces of the tma dialect ----*- tablegen -*-===//

#ifndef TILERING_DIALECT_TMA_IR_TMAINTERFACES_TD
#define TILERING_DIALECT_TMA_IR_TMAINTERFACES_TD

include "mlir/IR/OpBase.td"

def Tma_SignallingCopyOpInterface : OpInterface<"SignallingCopyOpInterface"> {
  let cppNamespace = "::tilering::tma";
  let description = [{
    A copy into shared memory that credits its bytes to an mbarrier.
  }];
  let methods = [
    InterfaceMethod<"Returns the pointer or the view that is written.",
      "::mlir::Value", "getDestination">,
    InterfaceMethod<"Returns the mbarrier.", "::mlir::Value", "getMbarrier">,
    InterfaceMethod<"Returns the mask of a multicast, or null.",
      "::mlir::Value", "getMulticast", (ins), "", "return nullptr;">,
  ];
  let extraSharedClassDeclaration = [{
    /// Returns true if the copy takes the `.shared::cta` form.
    bool isCtaLocal() {
      return !$_op.getMulticast() &&
             !::llvm::isa<ClusterType>($_op.getDestination().getType());
    }
  }];
  let verify = [{
    return ::tilering::tma::verifySignallingCopy(
        ::llvm::cast<SignallingCopyOpInterface>($_op));
  }];
}

def Tma_GroupedCopyOpInterface : OpInterface<"GroupedCopyOpInterface"> {
  let cppNamespace = "::tilering::tma";
  let description = [{
    A copy out of shared memory that joins a bulk group, for which
    `tma.store_wait` waits.
  }];
}

#endif // TILERING_DIALECT_TMA_IR_TMAINTERFACES_TD
