//===- RunAccesses.cpp - Accesses to stages and buffers -------------------===//

#include "Runner.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tilering::proof;

/// A buffer is followed in at most so many parts, as for double buffering.
static constexpr int64_t maxParts = 16;

static constexpr StringLiteral stageClaim =
    "the stage of this op's view is still open";

/// Returns the stage or the buffer that `pointer` is in, if that is known.
static const Atom *findMemory(Term pointer) {
  const Atom *memory = nullptr;
  for (const auto &[atom, factor] : pointer.getAddends()) {
    if (atom->kind != Atom::Stage && atom->kind != Atom::Buffer)
      continue;
    if (memory || factor != 1)
      return nullptr;
    memory = atom;
  }
  return memory;
}

Runner::Status Runner::useStage(const Access &access, const Atom &memory,
                                Term pointer) {
  auto side = static_cast<unsigned>(int64_t(memory.operands[0].getConstant()));
  Term number = pointer - memory.term - getNumber(memory.index, 0);
  if (!number.isConstant() ||
      number.getConstant() < getProgress(memory.index)[side].closed)
    return fail(stageClaim,
                Note{getOp(), "uses a view of a stage that is closed"},
                number.isConstant());
  ArrayRef<Side> sides = survey.channels[memory.index].sides;
  if (access.isWrite && side != 0 && sides.size() > 2 &&
      sides[side].stride == 1)
    return fail("no other consumer touches what this op writes",
                Note{getOp(), "writes a stage that other consumers hold"},
                /*isCertain=*/false);
  if (access.engine != Engine::Threads)
    state.hazards.lend(actor, getOp(),
                       {memory.index, side, int64_t(number.getConstant())},
                       access.engine);
  return next();
}

/// Returns the values of `offset`, and takes them one by one if they are few.
Interval Runner::findOffsets(Term offset, Evaluator &evaluator) {
  // A state that knew which of endlessly many offsets it had would never
  // repeat.
  if (!machine.isExact && !offset.getRange().isBounded())
    return {};
  Term value = state.substitute(offset);
  Interval range = state.facts.getRange(value, /*effort=*/1);
  Int stride(0);
  for (const Addend &addend : value.getAddends())
    stride = gcd(stride, abs(addend.factor));
  if (program.precision != Precision::Full || !range.isBounded() ||
      *range.max - *range.min >= stride * maxParts)
    return range.isPoint() || machine.isExact ? range : offset.getRange();
  Int least = *range.min;
  while (least < *range.max &&
         *evaluator.isNonNegative(value - algebra.getConstant(least + 1)))
    least += stride;
  return Interval::exactly(least);
}

static StringRef getVerb(const Hazard &hazard) {
  if (isa<tilering::tma::DeallocOp>(hazard.op))
    return "frees";
  return hazard.isWrite ? "writes" : "reads";
}

Runner::Status Runner::reportRace(const Hazard &later, const Hazard &earlier) {
  auto covers = [](const Hazard &lhs, const Hazard &rhs) {
    return lhs.isExact && (rhs.isExact || rhs.bytes.isWithin(lhs.bytes));
  };
  bool isCertain = covers(later, earlier) || covers(earlier, later);
  if (!earlier.flight.isOver())
    return fail(
        "all reads of the buffer that this op changes have finished",
        {{later.op, formatv("{0} a buffer that an unfinished {1} still reads",
                            getVerb(later), nameWork(earlier.op))},
         {earlier.op, "that starts here"}},
        isCertain);

  std::string rival =
      formatv("{0} {1}", getName(earlier.actor), getVerb(earlier));
  bool isOrdered = earlier.orderedFor & only(actor);
  return fail("this access to a shared buffer is ordered against other roles",
              {{later.op,
                formatv("races: {0} {1} a buffer that {2}{3}", getName(actor),
                        getVerb(later), rival,
                        isOrdered ? " first" : ", and nothing orders the two")},
               {earlier.op, rival + " it here"}},
              isCertain);
}

Runner::Status Runner::useBuffer(const Access &access, unsigned buffer,
                                 const Interval &offsets) {
  Hazard hazard{actor,
                getOp(),
                buffer,
                offsets + access.bytes,
                access.isExact && (offsets.isPoint() || !access.bytes.min),
                access.isWrite,
                {access.engine}};
  if (std::optional<Hazard> other =
          state.hazards.add(hazard, program.buffers.at(buffer).isExchanged))
    return reportRace(hazard, *other);
  if (unsigned writes = program.buffers.at(buffer).writes; access.isWrite)
    state.setValue(writes, state.getValue(writes, algebra) + 1);
  return Status::Moved;
}

Runner::Status Runner::execute(const Access &access, Evaluator &evaluator) {
  // Within a loop that is skimmed, one case does not stand for all steps.
  Term pointer = access.pointer.has(HasBound)
                     ? access.pointer
                     : evaluator.resolve(access.pointer, /*needsCases=*/true);
  Term value = state.substitute(pointer);
  const Atom *memory = findMemory(value);
  if (memory && memory->kind == Atom::Stage)
    return useStage(access, *memory, value);
  if (!memory && access.mayBeStage)
    return fail(stageClaim, Note{getOp(), "may use a view of any stage"},
                /*isCertain=*/false);

  Interval offsets =
      memory ? findOffsets(pointer - memory->term, evaluator) : Interval();
  for (unsigned buffer : access.buffers)
    if ((!memory || memory->index == buffer) &&
        useBuffer(access, buffer, offsets) == Status::PathEnds)
      return Status::PathEnds;
  return next();
}

Runner::Status Runner::execute(const Issue &issue, Evaluator &) {
  state.hazards.issue(actor, issue.engine);
  return next();
}

Runner::Status Runner::execute(const Finish &finish, Evaluator &) {
  state.hazards.finish(actor, finish.engine, finish.pending);
  return next();
}
