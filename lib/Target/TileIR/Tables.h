//===- Tables.h - What ops refer to by number -------------------*- C++ -*-===//

#ifndef TILERING_LIB_TARGET_TILEIR_TABLES_H
#define TILERING_LIB_TARGET_TILEIR_TABLES_H

#include "Cursor.h"
#include "Program.h"

namespace tilering::tileir {

/// The strings, constants, types and debug attributes of a file. Each `read`
/// takes a reference from the cursor. An entry is decoded on its first use.
class Tables {
public:
  Tables(Program &program, unsigned version)
      : program(program), version(version) {}

  void setStrings(Cursor section) { strings = section.readTable(4); }
  void setConstants(Cursor section) { constants = section.readTable(8); }
  void setTypes(Cursor section);
  void setDebugInfo(Cursor section);

  llvm::StringRef readString(Cursor &cursor);
  llvm::StringRef readConstant(Cursor &cursor);
  const Type *readType(Cursor &cursor, unsigned depth = 0);

  /// These are not references, but stand in the cursor's own bytes.
  Attribute readAttribute(Cursor &cursor, unsigned depth = 0);
  Attribute readDictionary(Cursor &cursor, unsigned depth = 0);

  /// Returns the debug attributes of a function and then of each of its ops, or
  /// nothing if it has none.
  llvm::ArrayRef<uint64_t> readPlaceList(Cursor &cursor);
  /// Returns null for an unknown place.
  const Place *getPlace(uint64_t attribute, Cursor &user, unsigned depth = 0);

private:
  Type decodeType(Cursor entry, unsigned depth);
  void decodeViewWithTiles(Cursor &entry, Type &type, unsigned depth);

  Program &program;
  unsigned version;
  std::vector<Cursor> strings, constants, typeEntries, debugEntries;
  std::vector<const Type *> types;
  std::vector<std::optional<const Place *>> places;
  llvm::SmallVector<uint64_t, 0> placeListStarts, placeLists;
};

} // namespace tilering::tileir

#endif // TILERING_LIB_TARGET_TILEIR_TABLES_H
