//===- Observer.cpp - Watches a launch without changing it ----------------===//

#include "Machine/Observer.h"

#include "DriverError.h"

using namespace llvm;

namespace tilering::sim {

std::string BarrierId::describe() const {
  if (kind == Kind::Cluster)
    return "the cluster's barrier";
  if (kind == Kind::Named)
    return formatv("barrier {0}", address % getSharedBase(1));
  return formatv("the mbarrier at shared address {0:x}", address);
}

Error Observers::getFault() const {
  if (!fault)
    return Error::success();
  return make_error<DriverError>(CUDA_ERROR_LAUNCH_FAILED, *fault);
}

} // namespace tilering::sim
