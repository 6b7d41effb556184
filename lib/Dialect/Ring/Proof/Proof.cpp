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

static bool isRefutation(const Finding &finding) {
  return finding.witness.outcome == Witness::Found;
}

static Verdict report(tile::KernelOp kernel, const Finding &finding) {
  const auto &[op, text] = finding.fault->notes.front();
  bool isRefuted = isRefutation(finding);
  // `emitOpError` would print all of the op before the notes.
  InFlightDiagnostic diagnostic =
      isRefuted ? emitError(op->getLoc()) : emitWarning(op->getLoc());
  if (isRefuted) {
    diagnostic << "'" << op->getName() << "' op " << text;
  } else {
    diagnostic << "cannot show that " << finding.fault->claim;
    diagnostic.attachNote(op->getLoc())
        << "for all that the proof knows, '" << op->getName() << "' " << text;
  }
  attach(diagnostic, ArrayRef(finding.fault->notes).drop_front());
  if (!finding.witness.inputs.empty())
    diagnostic.attachNote(kernel.getLoc())
        << "this happens when " << llvm::join(finding.witness.inputs, ", ");
  attachPath(diagnostic, finding.path);
  return isRefuted ? Verdict::Refuted : Verdict::Unknown;
}

/// Returns true for a buffer that copies fill under the kernel's own mbarriers.
/// A fault in it is reported, but `RingsProved` does not vouch for it.
static bool isOutsideVerdict(const Survey &survey, const Part &part) {
  return part.memory && !survey.findRing(part.memory) &&
         llvm::any_of(part.ops, llvm::IsaPred<tma::SignallingCopyOpInterface>);
}

static Verdict provePart(Survey &survey, const Part &part) {
  // Only the text of its fault is read once its program is gone.
  Finding suspicion;
  std::unique_ptr<Program> program;
  for (Precision precision :
       {Precision::Coarse, Precision::Cases, Precision::Full}) {
    program = Program::build(survey, part, precision);
    if (!program)
      return Verdict::Unknown;
    // Most faults are near the start, and the last induction is slow to fail.
    if (precision == Precision::Full)
      if (Finding finding = searchExactly(survey, *program, /*isBrief=*/true);
          isRefutation(finding))
        return report(survey.kernel, finding);
    Finding finding = searchByInduction(survey, *program);
    if (finding.isProof)
      return Verdict::Proved;
    if (finding.fault)
      suspicion = std::move(finding);
  }

  Finding finding = searchExactly(survey, *program, /*isBrief=*/false);
  if (finding.isProof)
    return Verdict::Proved;
  if (!isRefutation(finding) && isOutsideVerdict(survey, part))
    return Verdict::RingsProved;
  if (finding.fault || suspicion.fault)
    return report(survey.kernel, finding.fault ? finding : suspicion);
  emitWarning(part.ops.front()->getLoc(),
              "cannot show that the schedule is right: it has too many states");
  return Verdict::Unknown;
}

Verdict proof::proveSchedule(tile::KernelOp kernel) {
  ring::SpecializeOp specialize = ring::getSpecialization(kernel);
  if (specialize &&
      specialize.getNumWarps() >= std::numeric_limits<Actors>::digits) {
    specialize.emitOpError("has more warps than a block can");
    return Verdict::Refuted;
  }
  FailureOr<Survey> survey = Survey::take(kernel);
  if (failed(survey))
    return Verdict::Refuted;
  Verdict verdict =
      survey->usesMBarriers ? Verdict::RingsProved : Verdict::Proved;
  for (const Part &part : survey->parts)
    if (verdict != Verdict::Refuted)
      verdict = std::max(verdict, provePart(*survey, part));
  return verdict;
}
