//===- ThreadGroup.cpp - Ops that own a group of warps --------------------===//

#include "tilering/Interfaces/ThreadGroup.h"

#include "tilering/Interfaces/ThreadGroup.cpp.inc"
