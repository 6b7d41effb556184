//===- Proof.cpp - The proof of a kernel's schedule -----------------------===//

#include "Proof.h"

#include "Search.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::proof;

static void attach(InFlightDiagnostic &diagnostic, ArrayRef<Note> notes) {
  for (const Note &note : notes)
    diagnostic.attachNote(note.op->getLoc()) << note.text;
}

static void attachPath(InFlightDiagnostic &diagnostic, ArrayRef<Note> path) {
  constexpr size_t first = 6, last = 10;
  if (path.size() <= first + last + 1)
    return attach(diagnostic, path);
  attach(diagnostic, path.take_front(first));
  diagnostic.attachNote(path[first].op->getLoc())
      << "from here, " << path.size() - first - last << " steps are left out";
  attach(diagnostic, path.take_back(last));
}

static InFlightDiagnostic doubt(Operation *op, StringRef claim) {
  return emitWarning(op->getLoc()) << "cannot show that " << claim;
}

static Verdict report(tile::KernelOp kernel, const Finding &finding) {
  const auto &[op, text] = finding.fault->notes.front();
  bool isRefuted = finding.witness.outcome == Witness::Found;
  // `emitOpError` would print all of the op before the notes.
  InFlightDiagnostic diagnostic =
      isRefuted ? emitError(op->getLoc()) : doubt(op, finding.fault->claim);
  if (isRefuted)
    diagnostic << "'" << op->getName() << "' op " << text;
  else
    diagnostic.attachNote(op->getLoc())
        << "if a launch can take the path below, the op " << text;
  attach(diagnostic, ArrayRef(finding.fault->notes).drop_front());
  if (!finding.witness.inputs.empty())
    diagnostic.attachNote(kernel.getLoc())
        << "this happens when " << llvm::join(finding.witness.inputs, ", ");
  attachPath(diagnostic, finding.path);
  return isRefuted ? Verdict::Refuted : Verdict::Unknown;
}

static Verdict provePart(Survey &survey, ArrayRef<Operation *> part) {
  Operation *suspect = part.front();
  StringRef claim = "the schedule is right: it has too many states";
  std::unique_ptr<Program> program;
  for (Precision precision :
       {Precision::Coarse, Precision::Cases, Precision::Full}) {
    program = Program::build(survey, part, precision);
    if (!program)
      return Verdict::Unknown;
    Finding finding = searchByInduction(survey, *program);
    if (finding.isProof)
      return Verdict::Proved;
    if (finding.fault) {
      suspect = finding.fault->notes.front().op;
      claim = finding.fault->claim;
    }
  }

  Finding finding = searchExactly(survey, *program);
  if (finding.isProof)
    return Verdict::Proved;
  if (finding.fault)
    return report(survey.kernel, finding);
  doubt(suspect, claim);
  return Verdict::Unknown;
}

Verdict proof::proveSchedule(tile::KernelOp kernel) {
  ring::SpecializeOp specialize = ring::getSpecialization(kernel);
  if (specialize &&
      specialize.getNumWarps() > std::numeric_limits<Actors>::digits) {
    specialize.emitOpError("has more warps than a block can");
    return Verdict::Refuted;
  }
  FailureOr<Survey> survey = Survey::take(kernel);
  if (failed(survey))
    return Verdict::Refuted;
  Verdict verdict =
      survey->usesMBarriers ? Verdict::RingsProved : Verdict::Proved;
  for (ArrayRef<Operation *> part : survey->parts)
    if (verdict != Verdict::Refuted && !part.empty())
      verdict = std::max(verdict, provePart(*survey, part));
  return verdict;
}
