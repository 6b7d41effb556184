//===- Argument.h - Reads a Python object as an argument --------*- C++ -*-===//

#ifndef TILERING_PYTHON_RUNTIME_ARGUMENT_H
#define TILERING_PYTHON_RUNTIME_ARGUMENT_H

#include "Support.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <nanobind/ndarray.h>

#include <optional>

namespace tilering::python {

/// Converts a `TileRingType` constant to its name in MLIR, and back.
const char *getTypeName(int32_t type);
int32_t parseTypeName(nb::handle name);

/// In the place of a dimension or of a parameter's position.
inline constexpr int none = -1;

/// In the place of a GPU's ordinal.
inline constexpr int host = -1;

struct Argument {
  /// A `Number` is Python's, and a `Scalar` has a type of its own.
  enum class Kind : uint8_t { Constant, Number, Scalar, Array };

  bool isEmpty() const { return llvm::is_contained(sizes, 0); }

  /// Returns the dimension whose stride the code had best take to be 1.
  int chooseUnitDimension() const;
  /// Whether code that takes that stride to be 1 is right for the array, and
  /// not needlessly slow.
  bool suitsUnitDimension(int dimension) const;

  /// Whether both are arrays with the same elements at the same indices.
  bool isSameView(const Argument &other) const;

  /// Gives a number the type `to`. Returns false if it does not fit.
  bool convert(int32_t to);

  nb::object value;
  Kind kind = Kind::Constant;
  bool isReadOnly = false;
  /// What the runtime sees. It knows neither signs nor bools.
  int32_t type = 0;
  /// The type's name in MLIR, such as `ui8`. Equal names have one address.
  const char *element = nullptr;
  /// A scalar in the low bits, or the address of an array's first element.
  uint64_t bits = 0;
  llvm::SmallVector<int64_t, 5> sizes;
  llvm::SmallVector<int64_t, 5> strides;
  /// Keeps an array's export alive.
  nb::ndarray<nb::ro> exported;
};

/// Reads the arguments of one launch, and finds where it runs.
class ArgumentReader {
public:
  /// Fills in `argument` from its `value`.
  void read(Argument &argument, nb::handle name);

  int getDevice() const { return device; }
  TileRingStream getStream() const { return stream.value_or(nullptr); }

private:
  struct ExchangeApi;

  void readObject(Argument &argument, nb::handle object);
  void readTorchTensor(Argument &argument, const ExchangeApi &api);
  void readExport(Argument &argument, nb::handle array);
  /// Checks that all arrays are in one place.
  void place(nb::dlpack::device location);

  nb::handle name;
  /// The first array's name, and its device.
  nb::handle placedName;
  int device = host;
  std::optional<TileRingStream> stream;
};

} // namespace tilering::python

#endif // TILERING_PYTHON_RUNTIME_ARGUMENT_H
