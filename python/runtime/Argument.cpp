//===- Argument.cpp - Reads a Python object as an argument ----------------===//
//
// What a launch on a GPU takes is read here, for speed. `_arrays.py` adapts the
// rest.
//
//===----------------------------------------------------------------------===//

#include "Argument.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Sequence.h"

#include <bit>

using namespace tilering;
using namespace tilering::python;
using namespace nb::literals;
using llvm::APFloat;
using Code = nb::dlpack::dtype_code;

static constexpr const char *arrays = "tilering._arrays";

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

namespace {
struct TypeFacts {
  int32_t type;
  const char *name;
  Code code;
  unsigned bits;
  std::optional<APFloat::Semantics> format;
};
} // namespace

static constexpr TypeFacts typeFacts[] = {
    {TileRingTypeI8, "i8", Code::Int, 8},
    {TileRingTypeI16, "i16", Code::Int, 16},
    {TileRingTypeI32, "i32", Code::Int, 32},
    {TileRingTypeI64, "i64", Code::Int, 64},
    {TileRingTypeF16, "f16", Code::Float, 16, APFloat::S_IEEEhalf},
    {TileRingTypeBF16, "bf16", Code::Bfloat, 16, APFloat::S_BFloat},
    {TileRingTypeF32, "f32", Code::Float, 32, APFloat::S_IEEEsingle},
    {TileRingTypeF64, "f64", Code::Float, 64, APFloat::S_IEEEdouble},
    {TileRingTypeF8E4M3FN, "f8E4M3FN", Code::Float8_E4M3FN, 8,
     APFloat::S_Float8E4M3FN},
    {TileRingTypeF8E5M2, "f8E5M2", Code::Float8_E5M2, 8, APFloat::S_Float8E5M2},
    {TileRingTypeI8, "ui8", Code::UInt, 8},
    {TileRingTypeI16, "ui16", Code::UInt, 16},
    {TileRingTypeI32, "ui32", Code::UInt, 32},
    {TileRingTypeI64, "ui64", Code::UInt, 64},
    {TileRingTypeI8, "i1", Code::Bool, 8},
};

static const TypeFacts &getFacts(int32_t type) {
  const TypeFacts &facts = llvm::ArrayRef(typeFacts)[type - TileRingTypeI8];
  assert(facts.type == type && "the table must follow the enumeration");
  return facts;
}

const char *python::getTypeName(int32_t type) { return getFacts(type).name; }

static const TypeFacts &findFacts(nb::handle name) {
  std::string_view text = nb::cast<const char *>(name);
  for (const TypeFacts &facts : typeFacts)
    if (facts.name == text)
      return facts;
  raiseError(PyExc_ValueError, "there is no type {!r}", name);
}

int32_t python::parseTypeName(nb::handle name) { return findFacts(name).type; }

static const TypeFacts &readType(nb::dlpack::dtype dtype, nb::handle array) {
  for (const TypeFacts &facts : typeFacts)
    if (facts.code == Code(dtype.code) && facts.bits == dtype.bits &&
        dtype.lanes == 1)
      return facts;
  raiseError(PyExc_TypeError, "{}", callModule(arrays, "explain_type", array));
}

static void setType(Argument &argument, const TypeFacts &facts) {
  argument.type = facts.type;
  argument.element = facts.name;
}

//===----------------------------------------------------------------------===//
// Argument
//===----------------------------------------------------------------------===//

int Argument::chooseUnitDimension() const {
  // A stride that no element uses still hints at those of larger arrays.
  int rank = sizes.size();
  for (int dimension = rank - 1; dimension >= 0; --dimension)
    if (strides[dimension] == 1)
      return dimension;
  return isEmpty() ? rank - 1 : none;
}

bool Argument::suitsUnitDimension(int dimension) const {
  if (isEmpty())
    return true;
  if (dimension != none)
    return strides[dimension] == 1 || sizes[dimension] == 1;
  return sizes.empty() || sizes.back() == 1 ||
         llvm::none_of(llvm::seq(sizes.size()), [&](size_t each) {
           return strides[each] == 1 && sizes[each] > 1;
         });
}

bool Argument::isSameView(const Argument &other) const {
  if (kind != Kind::Array || other.kind != Kind::Array || bits != other.bits ||
      element != other.element || sizes != other.sizes)
    return false;
  if (isEmpty())
    return value.is(other.value);
  return llvm::all_of(llvm::seq(sizes.size()), [&](size_t each) {
    return sizes[each] == 1 || strides[each] == other.strides[each];
  });
}

bool Argument::convert(int32_t to) {
  const TypeFacts &facts = getFacts(to);
  bool isInteger = type == TileRingTypeI64;
  setType(*this, facts);
  if (!facts.format)
    return isInteger &&
           (llvm::isIntN(facts.bits, bits) || llvm::isUIntN(facts.bits, bits));

  const llvm::fltSemantics &format = APFloat::EnumToSemantics(*facts.format);
  constexpr auto rounding = APFloat::rmNearestTiesToEven;
  APFloat number =
      isInteger ? APFloat(format) : APFloat(std::bit_cast<double>(bits));
  bool wasInfinite = number.isInfinity(), isInexact = false;
  APFloat::opStatus status =
      isInteger
          ? number.convertFromAPInt({64, bits}, /*IsSigned=*/true, rounding)
          : number.convert(format, rounding, &isInexact);
  bits = number.bitcastToAPInt().getZExtValue();
  return !(status & APFloat::opOverflow) && wasInfinite == number.isInfinity();
}

//===----------------------------------------------------------------------===//
// ArgumentReader
//===----------------------------------------------------------------------===//

/// The layout of `DLPackExchangeAPI` in version 1 of DLPack, which nanobind
/// does not declare. Its functions return 0, or set a Python exception.
struct ArgumentReader::ExchangeApi {
  uint32_t majorVersion;
  uint32_t minorVersion;
  const void *previousApi;
  const void *owningFunctions[3];
  int (*borrowTensor)(PyObject *object, nb::dlpack::dltensor *tensor);
  int (*getCurrentStream)(int32_t deviceType, int32_t device,
                          TileRingStream *stream);
};

/// For names that every launch looks up. The string is never released.
static nb::handle intern(const char *text) {
  return takeResult(PyUnicode_InternFromString(text)).release();
}

/// Returns what `_arrays.find_adapter` says of `type`, and remembers it.
static nb::handle getAdapter(nb::handle type) {
  static const nb::handle adapters = nb::dict().release();
  if (PyObject *known = PyDict_GetItem(adapters.ptr(), type.ptr()))
    return known;
  return adapters.attr("setdefault")(type,
                                     callModule(arrays, "find_adapter", type));
}

static void readLayout(Argument &argument, const void *data, size_t rank,
                       const int64_t *sizes, const int64_t *strides) {
  argument.kind = Argument::Kind::Array;
  argument.bits = reinterpret_cast<uintptr_t>(data);
  argument.sizes.assign(sizes, sizes + rank);
  argument.strides.assign(strides, strides + rank);
  for (size_t dimension : llvm::seq(rank))
    if (strides[dimension] < 0 && sizes[dimension] > 1 && !argument.isEmpty())
      raiseError(PyExc_ValueError,
                 "the stride of dimension {} is negative; pass a copy, or "
                 "reverse the indices in the kernel",
                 dimension);
}

static nb::str describePlace(int device) {
  return device == host ? nb::str("the host")
                        : nb::str("cuda:{}").format(device);
}

void ArgumentReader::place(nb::dlpack::device location) {
  int found = location.device_id;
  switch (location.device_type) {
  case nb::device::cpu::value:
  case nb::device::cuda_host::value:
    found = host;
    break;
  case nb::device::cuda::value:
  case nb::device::cuda_managed::value:
    if (found >= 0)
      break;
    [[fallthrough]];
  default:
    raiseError(PyExc_ValueError,
               "the array is on DLPack's device ({}, {}); move it to a CUDA "
               "device or to the host",
               location.device_type, location.device_id);
  }
  if (!placedName) {
    placedName = name;
    device = found;
  } else if (found != device) {
    raiseError(PyExc_ValueError,
               "the array is on {}, but {!r} is on {}; move all arrays to one "
               "device",
               describePlace(found), placedName, describePlace(device));
  }
}

void ArgumentReader::readTorchTensor(Argument &argument,
                                     const ExchangeApi &api) {
  static const nb::handle requiresGrad = intern("requires_grad");
  static const nb::handle isNegated = intern("is_neg");
  nb::handle tensor = argument.value;
  // DLPack has no word for either.
  if (tensor.attr(requiresGrad).is(Py_True) ||
      tensor.attr(isNegated)().is(Py_True))
    callModule(arrays, "check_tensor", tensor);

  nb::dlpack::dltensor view;
  if (api.borrowTensor(tensor.ptr(), &view) != 0) {
    nb::python_error failure;
    callModule(arrays, "check_tensor", tensor);
    throw std::move(failure);
  }
  place(view.device);
  setType(argument, readType(view.dtype, tensor));
  readLayout(argument, static_cast<char *>(view.data) + view.byte_offset,
             view.ndim, view.shape, view.strides);
  if (device != host && !stream &&
      api.getCurrentStream(nb::device::cuda::value, device,
                           &stream.emplace()) != 0)
    throw nb::python_error();
}

/// Returns a capsule whose producer has made `stream` wait for its work.
static nb::object exportOnStream(nb::handle array, TileRingStream stream) {
  static const nb::handle method = intern("__dlpack__");
  static const nb::handle version = nb::make_tuple(1, 1).release();
  static const nb::handle keywords =
      nb::make_tuple(intern("stream"), intern("max_version")).release();
  // DLPack's name for the default stream is 1.
  nb::int_ number(stream ? reinterpret_cast<uintptr_t>(stream) : 1);
  PyObject *arguments[] = {array.ptr(), number.ptr(), version.ptr()};
  if (PyObject *capsule = parkAtExit([&] {
        return PyObject_VectorcallMethod(method.ptr(), arguments, 1,
                                         keywords.ptr());
      }))
    return nb::steal(capsule);
  // This is how the protocol tells a producer from before version 1.
  if (!PyErr_ExceptionMatches(PyExc_TypeError))
    throw nb::python_error();
  PyErr_Clear();
  return array.attr(method)("stream"_a = number);
}

void ArgumentReader::readExport(Argument &argument, nb::handle array) {
  static const nb::handle getLocation = intern("__dlpack_device__");
  nb::tuple location(callPython(array.attr(getLocation)));
  if (location.size() != 2)
    raiseError(PyExc_TypeError, "__dlpack_device__ must return two integers");
  place({nb::cast<int32_t>(location[0]), nb::cast<int32_t>(location[1])});

  nb::object source = nb::borrow(array);
  if (device != host) {
    static nb::handle getStream;
    if (!getStream)
      getStream =
          nb::getattr(nb::module_::import_("tilering._cuda"), "current_stream")
              .release();
    if (!stream)
      stream = reinterpret_cast<TileRingStream>(
          nb::cast<uintptr_t>(callPython(getStream, device)));
    source = exportOnStream(array, *stream);
  }

  nb::ndarray<> writable;
  argument.isReadOnly = !nb::try_cast(source, writable, /*convert=*/false);
  nb::ndarray<nb::ro> &exported = argument.exported;
  if (!argument.isReadOnly)
    exported = nb::ndarray<nb::ro>(writable);
  else if (!nb::try_cast(source, exported, /*convert=*/false))
    raiseError(PyExc_BufferError, "the {} cannot be exported by DLPack",
               nb::inst_name(array));
  if (!argument.type)
    setType(argument, readType(exported.dtype(), array));
  readLayout(argument, exported.data(), exported.ndim(), exported.shape_ptr(),
             exported.stride_ptr());
}

void ArgumentReader::readObject(Argument &argument, nb::handle object) {
  if (object.is_none() || PyBool_Check(object.ptr())) {
    argument.value = nb::borrow(object);
    return;
  }
  if (PyLong_CheckExact(object.ptr())) {
    int overflows = 0;
    argument.kind = Argument::Kind::Number;
    setType(argument, getFacts(TileRingTypeI64));
    argument.bits = PyLong_AsLongLongAndOverflow(object.ptr(), &overflows);
    if (overflows)
      raiseError(PyExc_OverflowError, "the integer does not fit in 64 bits");
    return;
  }
  if (PyFloat_CheckExact(object.ptr())) {
    argument.kind = Argument::Kind::Number;
    setType(argument, getFacts(TileRingTypeF64));
    argument.bits = std::bit_cast<uint64_t>(PyFloat_AsDouble(object.ptr()));
    return;
  }

  nb::handle adapter = getAdapter(object.type());
  if (adapter.is_none())
    return readExport(argument, object);
  if (PyCapsule_CheckExact(adapter.ptr())) {
    const auto *api = static_cast<const ExchangeApi *>(
        nb::borrow<nb::capsule>(adapter).data("dlpack_exchange_api"));
    if (api->majorVersion == 1 && api->borrowTensor)
      return readTorchTensor(argument, *api);
    adapter = nb::module_::import_(arrays).attr("adapt_tensor");
  }

  nb::object adapted = callPython(adapter, object);
  if (!PyTuple_Check(adapted.ptr()))
    return readObject(argument, adapted);
  nb::object data = adapted[0], element = adapted[1];
  if (!element.is_none())
    setType(argument, findFacts(element));
  if (!PyLong_Check(data.ptr()))
    return readExport(argument, data);
  argument.kind = Argument::Kind::Scalar;
  argument.bits = nb::cast<uint64_t>(data);
}

void ArgumentReader::read(Argument &argument, nb::handle name) {
  this->name = name;
  try {
    readObject(argument, argument.value);
  } catch (nb::python_error &error) {
    if (!error.matches(PyExc_Exception))
      throw;
    refuse("argument {!r}: {}", name, error.value());
  }
}
