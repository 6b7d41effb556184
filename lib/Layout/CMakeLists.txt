tilering_add_library(TileRingLayout
  Factors.cpp
  Layout.cpp
  Movement.cpp
  RegisterLayouts.cpp
  SharedAccess.cpp
  SharedLayout.cpp

  LINK TileRingChip)
