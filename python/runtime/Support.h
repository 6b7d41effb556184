//===- Support.h - Exceptions and the interpreter's lock --------*- C++ -*-===//

#ifndef TILERING_PYTHON_RUNTIME_SUPPORT_H
#define TILERING_PYTHON_RUNTIME_SUPPORT_H

#include "tilering-c/Runtime.h"

#include <nanobind/nanobind.h>

#include <string_view>
#include <unistd.h>

namespace tilering::python {

namespace nb = nanobind;

/// Takes over the result of a function of Python's that returns null on error.
inline nb::object takeResult(PyObject *result) {
  if (!result)
    throw nb::python_error();
  return nb::steal(result);
}

/// Replaces what is not UTF-8.
inline nb::object decode(std::string_view text) {
  return takeResult(PyUnicode_DecodeUTF8(text.data(), text.size(), "replace"));
}

inline nb::object getErrorClass(const char *name) {
  return nb::module_::import_("tilering._errors").attr(name);
}

/// Raises `type`, with the message that Python's `format.format` gives.
template <typename... Values>
[[noreturn]] void raiseError(nb::handle type, const char *format,
                             Values &&...values) {
  nb::str message = nb::str(format).format(std::forward<Values>(values)...);
  PyErr_SetObject(type.ptr(), message.ptr());
  throw nb::python_error();
}

/// Raises a `LaunchError`.
template <typename... Values>
[[noreturn]] void refuse(const char *format, Values &&...values) {
  raiseError(getErrorClass("LaunchError"), format,
             std::forward<Values>(values)...);
}

/// Releases and raises `error`, unless it is null.
inline void check(TileRingError *error) {
  if (!error)
    return;
  const char *type =
      tileRingErrorIsFault(error) ? "KernelFault" : "LaunchError";
  nb::object message = decode(tileRingErrorGetMessage(error));
  tileRingErrorDestroy(error);
  raiseError(getErrorClass(type), "{}", message);
}

/// Runs `body`, which enters the interpreter and throws nothing. At exit,
/// Python before 3.14 ends a daemon thread by unwinding it, which would release
/// our objects without the lock. Later versions park the thread, and so does
/// this.
template <typename Body>
auto parkAtExit(Body body) {
  try {
    return body();
  } catch (...) {
    for (;;)
      pause();
  }
}

/// Calls a function that may be written in Python.
template <typename... Values>
nb::object callPython(nb::handle function, Values &&...values) {
  nb::tuple arguments = nb::make_tuple(std::forward<Values>(values)...);
  return takeResult(parkAtExit(
      [&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); }));
}

/// Calls the function `name` of `module`.
template <typename... Values>
nb::object callModule(const char *module, const char *name,
                      Values &&...values) {
  return callPython(nb::module_::import_(module).attr(name),
                    std::forward<Values>(values)...);
}

/// Lets other threads run during `body`, which must not throw.
template <typename Body>
auto withoutInterpreter(Body body) {
  PyThreadState *state = PyEval_SaveThread();
  auto result = body();
  parkAtExit([&] { PyEval_RestoreThread(state); });
  return result;
}

} // namespace tilering::python

#endif // TILERING_PYTHON_RUNTIME_SUPPORT_H
