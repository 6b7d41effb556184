//===- TextTable.cpp - Lines up the cells of a report ---------------------===//

#include "Machine/TextTable.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

using namespace llvm;

namespace tilering::sim {

std::string TextTable::render() const {
  const Cells &headings = rows.front();
  std::vector<size_t> widths(headings.size());
  for (const Cells &row : drop_begin(rows))
    for (auto [width, cell, heading] : zip(widths, row, headings))
      if (!cell.empty())
        width = std::max({width, cell.size(), heading.size()});
  std::string text;
  for (const Cells &row : rows) {
    std::string line;
    for (auto [width, cell] : zip(widths, row))
      if (width > 0)
        line += "  " + cell + std::string(width - cell.size(), ' ');
    text += "\n" + StringRef(line).rtrim().str();
  }
  return text;
}

} // namespace tilering::sim
