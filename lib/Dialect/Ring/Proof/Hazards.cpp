//===- Hazards.cpp - Accesses that are not over for everyone --------------===//

#include "Hazards.h"

using namespace mlir;
using namespace tilering::proof;

/// No wait leaves more groups pending, so counting may stop here.
static constexpr int64_t maxLater = 64;

/// Returns true if `earlier` may not have ended when `actor` goes on.
static bool isPendingFor(const Hazard &earlier, unsigned actor,
                         bool isExchanged) {
  if (earlier.actor == actor)
    return !earlier.flight.isOver();
  // No order makes it right to touch memory that is gone.
  return isExchanged && (!(earlier.orderedFor & only(actor)) ||
                         isa<tilering::tma::DeallocOp>(earlier.op));
}

std::optional<Hazard> Hazards::add(Hazard hazard, bool isExchanged) {
  for (const Hazard &earlier : hazards)
    if (earlier.buffer == hazard.buffer &&
        (earlier.isWrite || hazard.isWrite) &&
        isPendingFor(earlier, hazard.actor, isExchanged) &&
        !earlier.bytes.meet(hazard.bytes).isEmpty())
      return earlier;

  // What is ordered after this access is ordered after its like before it.
  llvm::erase_if(hazards, [&](const Hazard &earlier) {
    return earlier.actor == hazard.actor && earlier.buffer == hazard.buffer &&
           earlier.isWrite == hazard.isWrite &&
           earlier.isExact == hazard.isExact && earlier.bytes == hazard.bytes &&
           (earlier.flight.isOver() ||
            earlier.flight.engine == hazard.flight.engine);
  });
  hazard.orderedFor = only(hazard.actor);
  hazards.push_back(std::move(hazard));
  return std::nullopt;
}

void Hazards::lend(unsigned actor, Operation *op, Stage stage, Engine engine) {
  llvm::erase_if(loans, [&](const Loan &loan) {
    return loan.stage == stage && loan.flight.engine == engine;
  });
  loans.push_back({actor, op, stage, {engine}});
}

Operation *Hazards::findBorrower(Stage stage) const {
  for (const Loan &loan : loans)
    if (loan.stage == stage)
      return loan.op;
  return nullptr;
}

Operation *Hazards::findStore() const {
  for (const Hazard &hazard : hazards)
    if (hazard.flight.engine == Engine::Stores)
      return hazard.op;
  return nullptr;
}

void Hazards::forEachFlight(unsigned actor, Engine engine,
                            function_ref<void(Flight &)> visit) {
  auto visitAll = [&](auto &accesses) {
    for (auto &access : accesses)
      if (access.actor == actor && access.flight.engine == engine)
        visit(access.flight);
  };
  visitAll(hazards);
  visitAll(loans);
}

void Hazards::issue(unsigned actor, Engine engine) {
  forEachFlight(actor, engine, [](Flight &flight) {
    flight.later = std::min(flight.later + 1, maxLater);
  });
}

void Hazards::finish(unsigned actor, Engine engine, int64_t pending) {
  forEachFlight(actor, engine, [&](Flight &flight) {
    if (flight.later >= pending)
      flight = {Engine::Threads};
  });
  llvm::erase_if(loans, [](const Loan &loan) { return loan.flight.isOver(); });
}

void Hazards::send(unsigned actor, Stage stage, Actors receivers) {
  for (Hazard &hazard : hazards)
    if (hazard.flight.isOver() && (hazard.orderedFor & only(actor)) &&
        (receivers & ~hazard.orderedFor) &&
        llvm::none_of(hazard.carriers, [&](const Hazard::Carrier &carrier) {
          return carrier.stage.isOfSameSide(stage);
        }))
      hazard.carriers.push_back({stage, receivers});
}

void Hazards::receive(unsigned actor, Stage stage) {
  for (Hazard &hazard : hazards) {
    for (const Hazard::Carrier &carrier : hazard.carriers)
      if (carrier.stage.isOfSameSide(stage) &&
          carrier.stage.number <= stage.number)
        hazard.orderedFor |= only(actor);
    llvm::erase_if(hazard.carriers, [&](const Hazard::Carrier &carrier) {
      return !(carrier.receivers & ~hazard.orderedFor);
    });
  }
}

void Hazards::renumber(unsigned channel) {
  for (Hazard &hazard : hazards)
    for (Hazard::Carrier &carrier : hazard.carriers)
      carrier.stage.number -= carrier.stage.channel == channel;
  for (Loan &loan : loans)
    loan.stage.number -= loan.stage.channel == channel;
}

void Hazards::prune(const Program &program, ArrayRef<unsigned> positions) {
  llvm::erase_if(hazards, [&](const Hazard &hazard) {
    const Program::Buffer &buffer = program.buffers.at(hazard.buffer);
    const Variable &rival =
        program.variables[hazard.isWrite ? buffer.touches : buffer.writes];
    return hazard.flight.isOver() &&
           llvm::none_of(rival.spans, [&](const Variable::Span &span) {
             return isPendingFor(hazard, span.actor, buffer.isExchanged) &&
                    positions[span.actor] <= span.last;
           });
  });
}

void Hazards::appendTo(Key &key) const {
  auto append = [&](auto... numbers) {
    key.insert(key.end(), {static_cast<int64_t>(numbers)...});
  };
  auto narrow = [](const std::optional<Int> &offset, int64_t none) {
    return offset && abs(*offset) < INT64_MAX ? int64_t(*offset) : none;
  };
  append(loans.size(), hazards.size());
  for (const auto &[actor, op, stage, flight] : loans)
    append(stage.channel, stage.side, stage.number, flight.engine,
           flight.later);
  for (const Hazard &hazard : hazards) {
    append(hazard.actor, hazard.buffer, narrow(hazard.bytes.min, INT64_MIN),
           narrow(hazard.bytes.max, INT64_MAX), hazard.isExact, hazard.isWrite,
           hazard.flight.engine, hazard.flight.later, hazard.orderedFor,
           hazard.carriers.size());
    for (const auto &[stage, receivers] : hazard.carriers)
      append(stage.channel, stage.side, stage.number);
  }
}
