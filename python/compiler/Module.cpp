//===- Module.cpp - The module tilering._compiler -------------------------===//
//
// MLIR's handles cross into Python as they are, and last as long as the Context
// that made them. Names of files and messages cross as bytes, because they need
// not be UTF-8.
//
//===----------------------------------------------------------------------===//

#include "Context.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "tilering-c/Compiler.h"
#include "tilering-c/Dialects.h"
#include <algorithm>
#include <map>
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace tilering::python;

using Integers = std::vector<int64_t>;
using Types = std::vector<MlirType>;
using Values = std::vector<MlirValue>;

static MlirStringRef toRef(const std::string &text) {
  return mlirStringRefCreate(text.data(), text.size());
}

static MlirStringRef toRef(const nb::bytes &text) {
  return mlirStringRefCreate(text.c_str(), text.size());
}

static nb::bytes toBytes(const std::string &text) {
  return nb::bytes(text.data(), text.size());
}

//===----------------------------------------------------------------------===//
// Types and attributes
//===----------------------------------------------------------------------===//

static MlirType getScalarType(Context &context, const std::string &name) {
  static const std::map<std::string, MlirType (*)(MlirContext)> named = {
      {"index", mlirIndexTypeGet},       {"f8E4M3FN", mlirFloat8E4M3FNTypeGet},
      {"f8E5M2", mlirFloat8E5M2TypeGet}, {"f16", mlirF16TypeGet},
      {"bf16", mlirBF16TypeGet},         {"tf32", mlirTF32TypeGet},
      {"f32", mlirF32TypeGet},           {"f64", mlirF64TypeGet}};
  if (auto found = named.find(name); found != named.end())
    return found->second(context.get());
  for (unsigned bits : {1, 8, 16, 32, 64})
    if (name == "i" + std::to_string(bits))
      return mlirIntegerTypeGet(context.get(), bits);
  throw std::invalid_argument("unknown scalar type '" + name + "'");
}

static MlirType getMapType(Context &context, MlirLocation loc, MlirType view,
                           const Integers &batch, const Integers &lowerCorner,
                           const Integers &upperCorner, const Integers &steps,
                           bool padsWithNaN, bool isUnsigned,
                           int64_t promotionBytes) {
  if (lowerCorner.size() != upperCorner.size())
    throw std::invalid_argument("the corners of a map must have the same rank");
  return context.check(tileRingMapTypeGetChecked(
      loc, view, std::ssize(batch), batch.data(), std::ssize(lowerCorner),
      lowerCorner.data(), upperCorner.data(), std::ssize(steps), steps.data(),
      padsWithNaN, isUnsigned, promotionBytes));
}

static void bindTypes(nb::class_<Context> &context) {
  context.def("scalar_type", getScalarType)
      .def("tensor_type",
           [](Context &self, MlirLocation loc, const Integers &shape,
              MlirType element) {
             return self.check(mlirRankedTensorTypeGetChecked(
                 loc, std::ssize(shape), shape.data(), element,
                 mlirAttributeGetNull()));
           })
      .def("memref_type",
           [](Context &self, MlirLocation loc, const Integers &sizes,
              MlirType element, const Integers &strides, int64_t offset) {
             MlirAttribute layout = mlirStridedLayoutAttrGet(
                 self.get(), offset, std::ssize(strides), strides.data());
             return self.check(mlirMemRefTypeGetChecked(
                 loc, element, std::ssize(sizes), sizes.data(), layout,
                 mlirAttributeGetNull()));
           })
      .def("partition_type",
           [](Context &self, MlirLocation loc, const Integers &tile,
              MlirType array) {
             return self.check(tileRingPartitionTypeGetChecked(
                 loc, std::ssize(tile), tile.data(), array));
           })
      .def("view_type",
           [](Context &self, MlirLocation loc, const Integers &shape,
              MlirType element) {
             return self.check(tileRingViewTypeGetChecked(
                 loc, std::ssize(shape), shape.data(), element));
           })
      .def("mbarrier_type",
           [](Context &self) { return tileRingMBarrierTypeGet(self.get()); })
      .def("stages_type",
           [](Context &self, MlirLocation loc, int64_t count,
              const Types &fields) {
             return self.check(tileRingStagesTypeGetChecked(
                 loc, count, std::ssize(fields), fields.data()));
           })
      .def("cluster_type",
           [](Context &self, MlirLocation loc, MlirType pointer) {
             return self.check(tileRingClusterTypeGetChecked(loc, pointer));
           })
      .def("map_type", getMapType)
      .def("ring_type",
           [](Context &self, MlirLocation loc, int64_t count,
              const Types &fields, bool takesTurns) {
             return self.check(tileRingRingTypeGetChecked(
                 loc, count, std::ssize(fields), fields.data(), takesTurns));
           })
      .def("cursor_type", [](Context &self, MlirLocation loc, int64_t count) {
        return self.check(tileRingCursorTypeGetChecked(loc, count));
      });
}

static MlirAttribute getIntegerAttr(Context &, MlirType type, int64_t value) {
  if (!mlirTypeIsAInteger(type) && !mlirTypeIsAIndex(type))
    throw std::invalid_argument("an integer must have an integer type");
  return mlirIntegerAttrGet(type, value);
}

static MlirAttribute getSplatAttr(Context &, MlirType tensor,
                                  MlirAttribute element) {
  if (!mlirTypeIsARankedTensor(tensor) ||
      !mlirShapedTypeHasStaticShape(tensor) ||
      !mlirTypeEqual(mlirShapedTypeGetElementType(tensor),
                     mlirAttributeGetType(element)))
    throw std::invalid_argument(
        "a splat must be a static tensor of its element's type");
  return mlirDenseElementsAttrSplatGet(tensor, element);
}

static void bindAttributes(nb::class_<Context> &context) {
  context
      .def("unit_attr",
           [](Context &self) { return mlirUnitAttrGet(self.get()); })
      .def("bool_attr",
           [](Context &self, bool value) {
             return mlirBoolAttrGet(self.get(), value);
           })
      .def("string_attr",
           [](Context &self, const nb::bytes &value) {
             return mlirStringAttrGet(self.get(), toRef(value));
           })
      .def("integer_attr", getIntegerAttr)
      .def("float_attr",
           [](Context &self, MlirLocation loc, MlirType type, double value) {
             return self.check(mlirFloatAttrDoubleGetChecked(loc, type, value));
           })
      .def("splat_attr", getSplatAttr)
      .def("i32_array_attr",
           [](Context &self, const std::vector<int32_t> &values) {
             return mlirDenseI32ArrayGet(self.get(), std::ssize(values),
                                         values.data());
           })
      .def("i64_array_attr",
           [](Context &self, const Integers &values) {
             return mlirDenseI64ArrayGet(self.get(), std::ssize(values),
                                         values.data());
           })
      .def("array_attr",
           [](Context &self, const std::vector<MlirAttribute> &elements) {
             return mlirArrayAttrGet(self.get(), std::ssize(elements),
                                     elements.data());
           })
      .def("function_type_attr",
           [](Context &self, const Types &inputs) {
             return mlirTypeAttrGet(mlirFunctionTypeGet(
                 self.get(), std::ssize(inputs), inputs.data(),
                 /*numResults=*/0, /*results=*/nullptr));
           })
      .def("fast_math_attr",
           [](Context &self, MlirLocation loc, uint32_t flags) {
             return self.check(tileRingFastMathAttrGetChecked(loc, flags));
           })
      .def("grid_axis_attr",
           [](Context &self, MlirLocation loc, uint32_t axis) {
             return self.check(tileRingGridAxisAttrGetChecked(loc, axis));
           });
}

//===----------------------------------------------------------------------===//
// Structure
//===----------------------------------------------------------------------===//

/// Returns the op's results, and the one empty block of each of its regions.
static std::pair<Values, std::vector<MlirBlock>>
appendOp(Context &context, MlirBlock parent, MlirLocation loc,
         const std::string &name, const Values &operands, const Types &results,
         const std::map<std::string, MlirAttribute> &attributes,
         unsigned numRegions) {
  if (!mlirContextIsRegisteredOperation(context.get(), toRef(name)))
    throw std::invalid_argument("unknown op '" + name + "'");
  MlirOperationState state = mlirOperationStateGet(toRef(name), loc);
  mlirOperationStateAddOperands(&state, std::ssize(operands), operands.data());
  mlirOperationStateAddResults(&state, std::ssize(results), results.data());
  for (const auto &[key, value] : attributes) {
    MlirNamedAttribute named = mlirNamedAttributeGet(
        mlirIdentifierGet(context.get(), toRef(key)), value);
    mlirOperationStateAddAttributes(&state, 1, &named);
  }
  std::vector<MlirBlock> blocks(numRegions);
  for (MlirBlock &block : blocks) {
    MlirRegion region = mlirRegionCreate();
    block = mlirBlockCreate(/*nArgs=*/0, /*args=*/nullptr, /*locs=*/nullptr);
    mlirRegionAppendOwnedBlock(region, block);
    mlirOperationStateAddOwnedRegions(&state, 1, &region);
  }
  MlirOperation op = mlirOperationCreate(&state);
  mlirBlockAppendOwnedOperation(parent, op);

  // MLIR silently drops an op's own attribute if it is of the wrong kind.
  auto dropped = std::ranges::find_if(attributes, [&](const auto &attribute) {
    const auto &[key, value] = attribute;
    return !mlirAttributeEqual(mlirOperationGetAttributeByName(op, toRef(key)),
                               value);
  });
  if (dropped != attributes.end())
    throw std::invalid_argument("attribute '" + dropped->first + "' of '" +
                                name + "' is of the wrong kind");

  Values values;
  for (intptr_t i = 0; i < std::ssize(results); ++i)
    values.push_back(mlirOperationGetResult(op, i));
  return {values, blocks};
}

static void bindStructure(nb::class_<Context> &context) {
  context
      .def(
          "location",
          [](Context &self, const nb::bytes &file, unsigned line,
             unsigned column, std::optional<MlirLocation> caller) {
            MlirLocation loc = mlirLocationFileLineColGet(
                self.get(), toRef(file), line, column);
            return caller ? mlirLocationCallSiteGet(loc, *caller) : loc;
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("create_module",
           [](Context &self, MlirLocation loc) {
             MlirModule module = self.adopt(mlirModuleCreateEmpty(loc));
             return std::pair(module, mlirModuleGetBody(module));
           })
      .def("add_argument",
           [](Context &, MlirBlock block, MlirLocation loc, MlirType type) {
             return mlirBlockAddArgument(block, type, loc);
           })
      .def("append_op", appendOp);
}

//===----------------------------------------------------------------------===//
// Compilation
//===----------------------------------------------------------------------===//

static std::optional<MlirModule> parse(Context &context, const nb::bytes &text,
                                       const nb::bytes &name) {
  MlirStringRef textRef = toRef(text), nameRef = toRef(name);
  nb::gil_scoped_release release;
  MlirModule module =
      context.adopt(tileRingModuleCreateParse(context.get(), textRef, nameRef));
  return mlirModuleIsNull(module) ? std::nullopt : std::optional(module);
}

static std::optional<nb::bytes>
compile(Context &, MlirModule module, TileRingOutput output,
        const std::string &target, unsigned stages, bool warpSpecialize,
        const nb::bytes &ptxas, const nb::bytes &libdevice) {
  TileRingOptions options = tileRingOptionsCreate(toRef(target));
  tileRingOptionsSetStages(options, stages);
  tileRingOptionsSetWarpSpecialize(options, warpSpecialize);
  tileRingOptionsSetPtxas(options, toRef(ptxas));
  tileRingOptionsSetLibdevice(options, toRef(libdevice));
  std::string contents;
  MlirLogicalResult result;
  {
    nb::gil_scoped_release release;
    result = tileRingModuleCompile(module, options, output, appendToString,
                                   &contents);
  }
  tileRingOptionsDestroy(options);
  if (mlirLogicalResultIsFailure(result))
    return std::nullopt;
  return toBytes(contents);
}

static const char *getName(MlirDiagnosticSeverity severity) {
  switch (severity) {
  case MlirDiagnosticWarning:
    return "warning";
  case MlirDiagnosticNote:
    return "note";
  case MlirDiagnosticRemark:
    return "remark";
  default:
    return "error";
  }
}

static nb::list toList(const std::vector<Diagnostic> &diagnostics) {
  nb::list list;
  for (const Diagnostic &diagnostic : diagnostics) {
    nb::list places;
    for (const Place &place : diagnostic.places)
      places.append(
          nb::make_tuple(toBytes(place.file), place.line, place.column));
    list.append(nb::make_tuple(places, getName(diagnostic.severity),
                               toBytes(diagnostic.message),
                               toList(diagnostic.notes)));
  }
  return list;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): as nanobind declares it.
NB_MODULE(_compiler, module) {
  // NOLINTBEGIN(bugprone-unused-raii): these register their types.
  nb::class_<MlirAttribute>(module, "Attribute");
  nb::class_<MlirBlock>(module, "Block");
  nb::class_<MlirLocation>(module, "Location");
  nb::class_<MlirModule>(module, "Module");
  nb::class_<MlirType>(module, "Type");
  nb::class_<MlirValue>(module, "Value");
  // NOLINTEND(bugprone-unused-raii)
  nb::enum_<TileRingOutput>(module, "Output")
      .value("tile", TileRingOutputTile)
      .value("ring", TileRingOutputRing)
      .value("tma", TileRingOutputTma)
      .value("nvvm", TileRingOutputNVVM)
      .value("llvm", TileRingOutputLLVM)
      .value("bundle", TileRingOutputBundle);
  module.attr("DYNAMIC") = mlirShapedTypeGetDynamicSize();

  nb::class_<Context> context(module, "Context");
  context.def(nb::init())
      .def("parse", parse)
      .def("compile", compile)
      .def("diagnostics",
           [](Context &self) { return toList(self.getDiagnostics()); });
  bindTypes(context);
  bindAttributes(context);
  bindStructure(context);
}
