//===- Runner.h - One path through a round ----------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_RUNNER_H
#define TILERING_LIB_DIALECT_RING_PROOF_RUNNER_H

#include "Machine.h"

namespace tilering::proof {

/// At a question that the facts leave open, the runner takes one answer and
/// leaves the other to a copy of the state. So an instruction must ask all its
/// questions before it changes anything.
class Runner {
public:
  Runner(Machine &machine, State state, Round &round)
      : machine(machine), survey(machine.survey), program(machine.program),
        algebra(program.algebra), state(std::move(state)), round(round) {}

  void run();

private:
  enum class Status : uint8_t { Moved, Stays, PathEnds };

  // In Runner.cpp.
  Status step();
  Status execute(const Assign &assign, Evaluator &evaluator);
  Status execute(const Branch &branch, Evaluator &evaluator);
  Status execute(const Jump &jump, Evaluator &evaluator);
  Status execute(const Assume &assume, Evaluator &evaluator);
  Status next();
  Status fail(llvm::StringRef claim, llvm::ArrayRef<Note> notes,
              bool isCertain = true);
  void record(llvm::function_ref<std::string()> describe);
  void prune();

  // In RunStages.cpp.
  Status execute(const Open &open, Evaluator &evaluator);
  Status execute(const Close &close, Evaluator &evaluator);
  llvm::SmallVector<Progress, 2> &getProgress(unsigned channel);
  bool isAsAtStart(unsigned channel);
  Term getNumber(unsigned channel, int64_t number);
  std::string nameStage(unsigned channel, int64_t number);
  llvm::SmallVector<Stage, 2> getAwaited(const Open &open);
  std::optional<Stage> findObstacle(const Open &open);
  bool isAt(Term cursor, Stage stage, Evaluator &evaluator);
  unsigned getActor(unsigned channel, unsigned side);
  bool lacksBaton(unsigned channel, unsigned side);
  std::optional<Status> checkPass(const Close &pass, Evaluator &evaluator);
  mlir::Operation *findLast(unsigned channel, unsigned side, bool isOpening);
  void checkEnd();
  void reportHang();

  // In RunAccesses.cpp.
  Status execute(const Access &access, Evaluator &evaluator);
  Status execute(const Issue &issue, Evaluator &evaluator);
  Status execute(const Finish &finish, Evaluator &evaluator);
  Status useStage(const Access &access, const Atom &memory, Term pointer);
  Status useBuffer(const Access &access, unsigned buffer,
                   const Interval &offsets);
  Status reportRace(const Hazard &later, const Hazard &earlier);
  Interval findOffsets(Term offset, Evaluator &evaluator);

  static llvm::StringRef nameWork(mlir::Operation *op) {
    return mlir::isa<tile::MmaOp>(op) ? "product" : "store";
  }
  std::string getName(unsigned who) { return survey.actors[who].getName(); }
  mlir::Operation *getOp() { return state.getNext(program, actor)->op; }

  Machine &machine;
  const Survey &survey;
  const Program &program;
  Algebra &algebra;
  State state;
  Round &round;
  /// The actor that runs.
  unsigned actor = 0;
};

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_RUNNER_H
