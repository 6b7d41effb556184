//===- Classes.h - Finds the nodes that compute the same --------*- C++ -*-===//

#ifndef TILERING_LIB_DIFF_CLASSES_H
#define TILERING_LIB_DIFF_CLASSES_H

#include "Graph.h"

namespace tilering::diff {

/// Sets the `group` of each node. Two share one if nothing tells them apart,
/// however far one follows their operands round the cycles of loops.
void findClasses(Graph &graph);

} // namespace tilering::diff

#endif // TILERING_LIB_DIFF_CLASSES_H
