//===- KernelDecoder.cpp - Turns syntax into a kernel ---------------------===//

#include "Instructions/KernelDecoder.h"

#include "Instructions/Decoder.h"

using namespace llvm;

namespace tilering::sim {

using Successors = SmallVector<unsigned, 2>;

namespace {
/// Many names, such as `add`, have both an integer and a floating-point form.
struct InstructionSets {
  InstructionSets() {
    addFloatInstructions(floats);
    for (auto *add :
         {addAddressInstructions, addAtomicInstructions, addBarrierInstructions,
          addBitInstructions, addBulkCopyInstructions, addCallInstructions,
          addClusterBarrierInstructions, addComparisonInstructions,
          addControlInstructions, addConversionInstructions,
          addCopyInstructions, addIntegerInstructions, addMBarrierInstructions,
          addMmaInstructions, addMoveInstructions, addWarpInstructions,
          addWgmmaInstructions})
      add(others);
  }

  const InstructionSet::value_type *find(StringRef opcode) const {
    std::optional<Type> type = parseType(opcode.rsplit('.').second);
    auto found = floats.find(opcode.split('.').first);
    if (type && isFloat(*type) && found != floats.end())
      return &*found;
    // No name is longer, and an opcode may be of any length.
    constexpr size_t maxNameLength = 64;
    for (StringRef name = opcode.take_front(maxNameLength);;
         name = name.rsplit('.').first) {
      if (found = others.find(name); found != others.end())
        return &*found;
      if (!name.contains('.'))
        return nullptr;
    }
  }

  InstructionSet floats;
  InstructionSet others;
};
} // namespace

static Expected<Instruction> decodeStatement(const ptx::Statement &statement,
                                             unsigned index,
                                             SymbolTable &symbols,
                                             ptx::Target target,
                                             Successors &successors) {
  static const InstructionSets sets;
  StringRef opcode = statement.opcode;
  const InstructionSet::value_type *definition = sets.find(opcode);
  if (!definition)
    return makeError(CUDA_ERROR_INVALID_PTX,
                     "PTX line {0}: unknown instruction '{1}'", statement.line,
                     opcode);
  Decoder decoder(statement, opcode.drop_front(definition->getKeyLength()),
                  symbols, target);
  return decoder.finish(definition->second(decoder), index, successors);
}

/// Appends the instructions of `function`, and for each where lanes go next.
static Error decodeBody(const ptx::Function &function, ptx::Target target,
                        SymbolTable &symbols, Kernel &kernel,
                        std::vector<Successors> &successors) {
  const ptx::Statement finalReturn{.opcode = "ret", .line = function.line};
  for (const ptx::Statement &statement : concat<const ptx::Statement>(
           function.statements, ArrayRef(finalReturn))) {
    Expected<Instruction> instruction =
        decodeStatement(statement, kernel.instructions.size(), symbols, target,
                        successors.emplace_back());
    if (!instruction)
      return instruction.takeError();
    kernel.instructions.push_back(std::move(*instruction));
  }
  return Error::success();
}

/// Ranks instructions in reverse post-order, and functions before the entry.
/// Lanes at a join then wait for those on the way to it, however the blocks are
/// laid out.
static void assignRanks(Kernel &kernel,
                        MutableArrayRef<Successors> unvisitedSuccessors) {
  std::vector<bool> isVisited(kernel.instructions.size());
  SmallVector<unsigned> stack;
  for (const auto &function : reverse(kernel.functions))
    stack.push_back(function->firstInstruction);
  stack.push_back(0);
  for (unsigned first : stack)
    isVisited[first] = true;
  for (unsigned rank = kernel.instructions.size(); !stack.empty();) {
    Successors &successors = unvisitedSuccessors[stack.back()];
    if (successors.empty()) {
      kernel.instructions[stack.pop_back_val()].rank = --rank;
    } else if (unsigned next = successors.pop_back_val(); !isVisited[next]) {
      isVisited[next] = true;
      stack.push_back(next);
    }
  }
}

static Error checkLimits(const Kernel &kernel, unsigned line) {
  struct Limit {
    StringLiteral what;
    uint64_t used;
    uint64_t allowed;
  };
  for (auto [what, used, allowed] : {
           Limit{"registers and distinct literals", kernel.numRegisters,
                 1 << 17},
           Limit{"bytes of parameters", kernel.parameterBytes, 32764},
           Limit{"bytes of local memory", kernel.localBytes, maxLocalBytes},
           Limit{"bytes of static shared memory", kernel.staticSharedBytes,
                 48 << 10},
       })
    if (used > allowed)
      return makeError(CUDA_ERROR_INVALID_PTX,
                       "PTX line {0}: '{1}' uses {2} {3}, but the limit is {4}",
                       line, kernel.name, used, what, allowed);
  return Error::success();
}

Expected<Kernel> decodeKernel(const ptx::Module &module,
                              const ptx::Function &entry,
                              const GlobalAddresses &globals) {
  Kernel kernel{
      .name = entry.name.str(), .bounds = entry.bounds, .files = module.files};
  kernel.instructions.reserve(entry.statements.size() + 1);
  SymbolTable symbols(module, entry, globals, kernel);
  std::vector<Successors> successors;
  for (const ptx::Function *function = &entry; function;
       function = symbols.enterNextFunction())
    if (Error error =
            decodeBody(*function, module.target, symbols, kernel, successors))
      return error;
  symbols.finish();
  if (Error error = checkLimits(kernel, entry.line))
    return error;
  assignRanks(kernel, successors);
  return kernel;
}

} // namespace tilering::sim
