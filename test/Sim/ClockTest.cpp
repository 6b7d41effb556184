//===- ClockTest.cpp - Clocks against a plain list of stamps --------------===//

#include "Sanitizer/Clock.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

using namespace tilering::sim;

namespace {
struct Modelled {
  LaneMask getKnownLanes(const Stamp &query) const {
    LaneMask lanes = 0;
    for (const Stamp *stamp : stamps)
      if (stamp->cluster == query.cluster && stamp->agent == query.agent &&
          stamp->time >= query.time)
        lanes |= stamp->lanes;
    return lanes & query.lanes;
  }

  Clock clock;
  std::set<const Stamp *> stamps;
};
} // namespace

TEST(ClockTest, JoinsKnowWhatTheirPartsKnew) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 random(0);
  auto draw = [&](uint32_t count) -> uint32_t { return random() % count; };
  auto drawStamp = [&] {
    return Stamp{draw(6) << (draw(4) * 9), Agent(Agent::Kind::Thread, draw(3)),
                 1 + draw(5), draw(UINT32_MAX)};
  };
  std::vector<Stamp> stamps(200);
  std::vector<Modelled> clocks;
  for (Stamp &stamp : stamps) {
    stamp = drawStamp();
    clocks.push_back({Clock(stamp), {&stamp}});
  }
  for (unsigned round = 0; round < 1000; ++round) {
    Modelled &to = clocks[draw(clocks.size())];
    Modelled from = clocks[draw(clocks.size())];
    to.clock.join(from.clock);
    to.stamps.merge(from.stamps);
    for (unsigned probe = 0; probe < 50; ++probe) {
      Stamp query = drawStamp();
      ASSERT_EQ(to.clock.getKnownLanes(query), to.getKnownLanes(query));
    }
  }
}

TEST(ClockTest, AJoinThatAddsNothingSharesItsResult) {
  Clock all;
  for (uint32_t cluster = 0; cluster < 100; ++cluster)
    all.join(Clock(Stamp{cluster, {}, 2, allLanes}));
  Clock part(Stamp{37, {}, 1, allLanes});
  Clock same = all;
  same.join(part);
  part.join(all);
  EXPECT_EQ(same, all);
  EXPECT_EQ(part, all);
}
