//===- Dispatcher.cpp - From a Python call to a compiled kernel -----------===//

#include "Dispatcher.h"

#include "Constants.h"

#include "llvm/ADT/ArrayRef.h"

#include <functional>
#include <map>

using namespace tilering::python;
using llvm::SmallVector;
using Kind = Argument::Kind;

/// What the code depends on.
struct Dispatcher::Key {
  struct Shape {
    bool operator==(const Shape &) const = default;

    Kind kind;
    const char *element;
    int rank;
    /// The first argument that is the same view.
    int sameAs;
  };

  bool operator==(const Key &other) const {
    return shapes == other.shapes &&
           llvm::equal(constants, other.constants, isSameConstant);
  }

  /// One for each argument.
  SmallVector<Shape, 20> shapes;
  /// Those among the arguments, then the target and the bucket.
  SmallVector<nb::object, 20> constants;
  uint64_t hash = 0;
};

/// A `Plan`, taken apart for speed, and the calls that it serves.
struct Dispatcher::Entry {
  /// A name that the kernel's function reads from outside.
  struct Capture {
    bool isCurrent() const;

    nb::object holder, name, value;
  };

  bool isCurrent() const {
    return llvm::all_of(captures, std::mem_fn(&Capture::isCurrent));
  }
  GpuKernel getKernel(int device);

  Key key;
  /// Not part of the key, since some arrays suit several.
  SmallVector<int> unitDimensions;
  nb::object plan;
  nb::object choices;
  SmallVector<unsigned> sources;
  SmallVector<int32_t> types;
  SmallVector<unsigned> written;
  std::vector<Capture> captures;
  bool needsWorkspace = false;
  std::map<int, GpuKernel> kernels;
};

bool Dispatcher::Entry::Capture::isCurrent() const {
  auto *get =
      PyMapping_Check(holder.ptr()) ? PyObject_GetItem : PyObject_GetAttr;
  nb::object now = nb::steal(get(holder.ptr(), name.ptr()));
  if (!now.is_valid())
    PyErr_Clear();
  return now.is(value);
}

GpuKernel Dispatcher::Entry::getKernel(int device) {
  if (auto known = kernels.find(device); known != kernels.end())
    return known->second;
  auto kernel = nb::cast<GpuKernel>(
      callModule("tilering._cuda", "load", plan.attr("program"), device));
  kernels.emplace(device, kernel);
  return kernel;
}

Dispatcher::Dispatcher(nb::str kernelName, const nb::list &parameters,
                       nb::object makePlan, nb::object getBucket)
    : kernelName(std::move(kernelName)), makePlan(std::move(makePlan)),
      getBucket(std::move(getBucket)) {
  for (nb::handle parameter : parameters) {
    auto get = [&](const char *flag) {
      return nb::cast<bool>(parameter.attr(flag));
    };
    this->parameters.push_back(
        {parameter.attr("name"),
         get("has_default") ? nb::getattr(parameter, "default") : nb::object(),
         get("is_const"), get("is_keyword_only"), get("is_hint")});
  }
}

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//

size_t Dispatcher::findParameter(nb::handle name) const {
  // Names in source code are interned.
  auto found = llvm::find_if(
      parameters, [&](const Parameter &each) { return each.name.is(name); });
  if (found == parameters.end())
    found = llvm::find_if(parameters, [&](const Parameter &each) {
      return each.name.equal(name);
    });
  if (found == parameters.end())
    raiseError(PyExc_TypeError, "{}() got an unexpected keyword argument {!r}",
               kernelName, name);
  return found - parameters.begin();
}

void Dispatcher::bind(Call &call, const nb::args &args,
                      const nb::kwargs &kwargs) const {
  size_t count = args.size() - 1;
  if (count > parameters.size() ||
      (count > 0 && parameters[count - 1].isKeywordOnly))
    raiseError(
        PyExc_TypeError,
        "{}() takes {} positional arguments, but {} were given", kernelName,
        llvm::count_if(parameters, std::not_fn(&Parameter::isKeywordOnly)),
        count);
  call.arguments.resize_for_overwrite(parameters.size());
  for (size_t position = 0; position < count; ++position)
    call.arguments[position].value = nb::borrow(args[position + 1]);
  for (auto [name, value] : kwargs) {
    nb::object &slot = call.arguments[findParameter(name)].value;
    if (slot.is_valid())
      raiseError(PyExc_TypeError, "{}() got multiple values for argument {!r}",
                 kernelName, name);
    slot = nb::borrow(value);
  }
  for (auto [parameter, argument] :
       llvm::zip_equal(parameters, call.arguments)) {
    if (argument.value.is_valid())
      continue;
    if (!parameter.defaultValue.is_valid())
      raiseError(PyExc_TypeError, "{}() is missing the argument {!r}",
                 kernelName, parameter.name);
    argument.value = parameter.defaultValue;
  }
}

void Dispatcher::read(Call &call) const {
  ArgumentReader reader;
  for (auto [parameter, argument] : llvm::zip_equal(parameters, call.arguments))
    if (!parameter.isConst)
      reader.read(argument, parameter.name);
  call.device = reader.getDevice();
  call.stream = reader.getStream();
}

nb::dict Dispatcher::getArgumentsByName(const Call &call,
                                        bool withHints) const {
  nb::dict result;
  for (auto [parameter, argument] : llvm::zip_equal(parameters, call.arguments))
    if (withHints || !parameter.isHint)
      result[parameter.name] = argument.value;
  return result;
}

//===----------------------------------------------------------------------===//
// The cache
//===----------------------------------------------------------------------===//

static nb::object getTarget(int device) {
  if (device == host)
    return callModule("tilering._simulator", "get_target");
  // The strings are never released.
  static std::map<int, nb::handle> targets;
  if (!targets.contains(device))
    targets.emplace(
        device, callModule("tilering._cuda", "get_target", device).release());
  return nb::borrow(targets[device]);
}

void Dispatcher::makeKey(const Call &call, nb::handle target, Key &key) const {
  auto addConstant = [&](nb::handle value, const char *role, nb::handle name) {
    key.constants.push_back(nb::borrow(value));
    try {
      key.hash = combineHashes(key.hash, hashConstant(value));
    } catch (nb::python_error &error) {
      if (!error.matches(PyExc_TypeError))
        throw;
      refuse("{} {!r}: the value must be hashable, as numbers, strings and "
             "tuples are ({})",
             role, name, error.value());
    }
  };
  llvm::ArrayRef<Argument> arguments = call.arguments;
  for (auto [position, argument] : llvm::enumerate(arguments)) {
    int sameAs = none;
    if (argument.kind == Kind::Constant)
      addConstant(argument.value, "argument", parameters[position].name);
    if (argument.kind == Kind::Array)
      for (int earlier = position - 1; earlier >= 0; --earlier)
        if (argument.isSameView(arguments[earlier]))
          sameAs = earlier;
    int rank = argument.sizes.size();
    key.shapes.push_back({argument.kind, argument.element, rank, sameAs});
    key.hash = combineHashes(key.hash, (rank << 8) + argument.type);
  }
  addConstant(target.is_none() ? getTarget(call.device) : target,
              "the target of", kernelName);
  addConstant(getBucket.is_none()
                  ? getBucket
                  : callPython(getBucket,
                               getArgumentsByName(call, /*withHints=*/false)),
              "the bucket of", kernelName);
}

std::shared_ptr<Dispatcher::Entry>
Dispatcher::findEntry(const Call &call, nb::handle target, nb::handle grid) {
  Key key;
  makeKey(call, target, key);
  // This is a copy, because comparing constants may let other threads run.
  Entries candidates = entries[key.hash];
  std::shared_ptr<Entry> suitable;
  for (const std::shared_ptr<Entry> &entry : candidates) {
    if (entry->key != key)
      continue;
    if (!entry->isCurrent()) {
      llvm::erase(entries[key.hash], entry);
      continue;
    }
    bool isBest = true, suits = true;
    for (auto [argument, dimension] :
         llvm::zip_equal(call.arguments, entry->unitDimensions))
      if (argument.kind == Kind::Array &&
          argument.chooseUnitDimension() != dimension) {
        isBest = false;
        suits &= argument.suitsUnitDimension(dimension);
      }
    if (isBest)
      return entry;
    if (suits && !suitable)
      suitable = entry;
  }
  return suitable ? suitable : makeEntry(call, key, grid);
}

static nb::object noneOr(int value) {
  return value == none ? nb::none() : nb::cast(value);
}

static nb::object getSpec(const Argument &argument, int sameAs) {
  constexpr const char *specs = "tilering._signature";
  if (argument.kind == Kind::Constant)
    return callModule(specs, "ConstSpec", argument.value);
  const char *element = argument.element;
  if (argument.kind == Kind::Array)
    return callModule(specs, "ArraySpec", element, argument.sizes.size(),
                      noneOr(argument.chooseUnitDimension()), noneOr(sameAs));
  bool isWeak = argument.kind == Kind::Number;
  if (isWeak && argument.type == TileRingTypeI64)
    element = "index";
  return callModule(specs, "ScalarSpec", element, isWeak);
}

std::shared_ptr<Dispatcher::Entry>
Dispatcher::makeEntry(const Call &call, const Key &key, nb::handle grid) {
  auto entry = std::make_shared<Entry>();
  entry->key = key;
  nb::list signature, isEmpty;
  for (auto [argument, shape] : llvm::zip_equal(call.arguments, key.shapes)) {
    signature.append(getSpec(argument, shape.sameAs));
    isEmpty.append(argument.isEmpty());
    entry->unitDimensions.push_back(argument.chooseUnitDimension());
  }
  nb::handle target = key.constants.end()[-2], bucket = key.constants.back();
  nb::object plan = entry->plan = callPython(
      makePlan, callModule("tilering._dispatch", "Request",
                           nb::tuple(signature), nb::tuple(isEmpty),
                           getArgumentsByName(call, /*withHints=*/true), grid,
                           target, noneOr(call.device), bucket));

  nb::object program = plan.attr("program");
  entry->needsWorkspace = nb::cast<bool>(program.attr("needs_workspace"));
  for (nb::handle argument : program.attr("arguments"))
    entry->types.push_back(parseTypeName(argument.attr("element")));
  for (nb::handle position : plan.attr("sources"))
    entry->sources.push_back(nb::cast<unsigned>(position));
  for (nb::handle position : plan.attr("written"))
    entry->written.push_back(nb::cast<unsigned>(position));
  for (nb::handle capture : plan.attr("captures"))
    entry->captures.push_back({capture[0], capture[1], capture[2]});
  entry->choices = plan.attr("choices");
  if (nb::cast<bool>(plan.attr("is_final")))
    entries[key.hash].push_back(entry);
  return entry;
}

//===----------------------------------------------------------------------===//
// Launches
//===----------------------------------------------------------------------===//

void Dispatcher::apply(const Entry &entry, Call &call) const {
  for (unsigned position : entry.written)
    if (call.arguments[position].isReadOnly)
      refuse("argument {!r}: the kernel writes the array, but it is read-only; "
             "pass a writable one",
             parameters[position].name);
  call.sources.assign(entry.sources);
  for (auto [position, type] : llvm::zip_equal(entry.sources, entry.types)) {
    Argument &argument = call.arguments[position];
    if (argument.kind == Kind::Number && argument.type != type &&
        !argument.convert(type))
      refuse("argument {!r}: {!r} is not a value of {}",
             parameters[position].name, argument.value, getTypeName(type));
  }
}

void Dispatcher::launch(const nb::args &args, const nb::kwargs &kwargs) {
  Call call;
  bind(call, args, kwargs);
  read(call);
  nb::handle grid = args[0];
  bool isFunction = PyCallable_Check(grid.ptr());
  if (!isFunction && !grid.is_none())
    call.setGrid(grid);

  std::shared_ptr<Entry> entry = findEntry(call, /*target=*/nb::none(), grid);
  apply(*entry, call);
  if (isFunction) {
    nb::dict byName = getArgumentsByName(call, /*withHints=*/false);
    byName.update(entry->choices);
    call.setGrid(callPython(grid, byName));
  }
  if (call.device != host)
    return call.launch(entry->getKernel(call.device), entry->needsWorkspace);
  callModule("tilering._simulator", "run", entry->plan.attr("program"),
             nb::cast(std::move(call)));
}

nb::object Dispatcher::findPlan(const nb::args &args,
                                const nb::kwargs &kwargs) {
  Call call;
  bind(call, args, kwargs);
  read(call);
  return findEntry(call, /*target=*/args[0], /*grid=*/nb::none())->plan;
}

int Dispatcher::traverse(visitproc visit, void *arg) const {
  Py_VISIT(makePlan.ptr());
  Py_VISIT(getBucket.ptr());
  for (const Parameter &parameter : parameters)
    Py_VISIT(parameter.defaultValue.ptr());
  for (const Entries &alike : llvm::make_second_range(entries))
    for (const std::shared_ptr<Entry> &entry : alike) {
      Py_VISIT(entry->plan.ptr());
      Py_VISIT(entry->choices.ptr());
      for (const nb::object &constant : entry->key.constants)
        Py_VISIT(constant.ptr());
      for (const Entry::Capture &capture : entry->captures) {
        Py_VISIT(capture.holder.ptr());
        Py_VISIT(capture.value.ptr());
      }
    }
  return 0;
}

void Dispatcher::clear() {
  // Releasing an object may run any code, so first it leaves the dispatcher.
  auto released =
      std::tuple(std::exchange(entries, {}), std::exchange(parameters, {}),
                 std::exchange(makePlan, nb::none()),
                 std::exchange(getBucket, nb::none()));
}
