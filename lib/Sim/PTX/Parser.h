//===- Parser.h - Reads PTX text --------------------------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_PTX_PARSER_H
#define TILERING_LIB_SIM_PTX_PARSER_H

#include "PTX/Syntax.h"

#include "llvm/Support/Error.h"

namespace tilering::sim::ptx {

/// The result points into `source`. An error starts with `PTX line N: `.
llvm::Expected<Module> parseModule(llvm::StringRef source);

} // namespace tilering::sim::ptx

#endif // TILERING_LIB_SIM_PTX_PARSER_H
