//===- Report.h - Prints a comparison ---------------------------*- C++ -*-===//

#ifndef TILERING_TOOLS_SHLIB_DIFF_REPORT_H
#define TILERING_TOOLS_SHLIB_DIFF_REPORT_H

#include "Variants.h"

namespace tilering::diff {

struct Comparison {
  Both<Variant> variants;
  Findings findings;
  /// The rules for which there was no data.
  llvm::SmallVector<Rule> unchecked;

  /// With `isStrict`, known gaps count too.
  bool differs(bool isStrict) const;
};

/// Prints a checklist, in colours if `os` has them.
void printChecklist(llvm::raw_ostream &os,
                    llvm::ArrayRef<Comparison> comparisons, bool isStrict);

void printJson(llvm::raw_ostream &os, llvm::ArrayRef<Comparison> comparisons,
               bool isStrict);

} // namespace tilering::diff

#endif // TILERING_TOOLS_SHLIB_DIFF_REPORT_H
