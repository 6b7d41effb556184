//===- TextTable.h - Lines up the cells of a report -------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_TEXTTABLE_H
#define TILERING_LIB_SIM_MACHINE_TEXTTABLE_H

#include <string>
#include <vector>

namespace tilering::sim {

class TextTable {
public:
  using Cells = std::vector<std::string>;

  explicit TextTable(Cells headings) : rows({std::move(headings)}) {}

  void addRow(Cells cells) { rows.push_back(std::move(cells)); }
  /// Puts a line break and an indent before each row. Leaves out the columns
  /// that have nothing but their heading.
  std::string render() const;

private:
  std::vector<Cells> rows;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_TEXTTABLE_H
