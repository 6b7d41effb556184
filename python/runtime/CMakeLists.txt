tilering_add_python_module(_runtime
  Argument.cpp
  Call.cpp
  Constants.cpp
  Dispatcher.cpp
  Module.cpp
  Simulation.cpp
  LINK TileRingSimCAPI)
