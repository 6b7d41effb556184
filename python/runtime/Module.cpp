//===- Module.cpp - The module tilering._runtime --------------------------===//

#include "Constants.h"
#include "Dispatcher.h"
#include "Simulation.h"

using namespace tilering::python;
using namespace nb::literals;

static int traverseDispatcher(PyObject *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE(self));
  if (!nb::inst_ready(self))
    return 0;
  return nb::inst_ptr<Dispatcher>(self)->traverse(visit, arg);
}

static int clearDispatcher(PyObject *self) {
  if (nb::inst_ready(self))
    nb::inst_ptr<Dispatcher>(self)->clear();
  return 0;
}

static int getComputeCapability(int device) {
  int capability = 0;
  check(withoutInterpreter(
      [&] { return tileRingDeviceGetComputeCapability(device, &capability); }));
  return capability;
}

static void verifyBundle(const nb::bytes &bundle, const char *name) {
  check(tileRingBundleVerify(bundle.c_str(), bundle.size(), name));
}

NB_MODULE(_runtime, module) {
  // Kernels are often still alive at exit, in other libraries' registries.
  nb::set_leak_warnings(false);

  static const PyType_Slot collectorSlots[] = {
      {Py_tp_traverse, reinterpret_cast<void *>(traverseDispatcher)},
      {Py_tp_clear, reinterpret_cast<void *>(clearDispatcher)},
      {0, nullptr}};
  nb::class_<Dispatcher>(module, "Dispatcher", nb::type_slots(collectorSlots))
      .def(nb::init<nb::str, nb::list, nb::object, nb::object>(), "name"_a,
           "parameters"_a, "make_plan"_a, "get_bucket"_a = nb::none())
      .def("launch", &Dispatcher::launch)
      .def("find_plan", &Dispatcher::findPlan);

  nb::class_<Call> call(module, "Call");
  nb::class_<GpuKernel>(module, "GpuKernel")
      .def(nb::init<nb::bytes, const char *, int>());
  nb::class_<SimulatedKernel>(module, "SimulatedKernel")
      .def(nb::init<nb::bytes, const char *, int>())
      .def("run", &SimulatedKernel::run);

  module.def("verify_bundle", verifyBundle);
  module.def("get_compute_capability", getComputeCapability);
  module.def("is_same_constant", isSameConstant, "lhs"_a.none(),
             "rhs"_a.none());
}
