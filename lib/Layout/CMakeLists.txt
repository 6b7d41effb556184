tilering_add_library(TileRingLayout
  Layout.cpp
  RegisterLayouts.cpp
  SharedAccess.cpp
  SharedLayout.cpp

  LINK TileRingChip)
