//===- Classes.cpp - Finds the nodes that compute the same ----------------===//
//
// Hopcroft's refinement. Nodes start in groups by their labels, and a group is
// split when its members use another group in different ways. The largest piece
// of a group need not be looked at again, so a node is visited O(log n) times.
//
//===----------------------------------------------------------------------===//

#include "Classes.h"

#include "llvm/ADT/MapVector.h"

#include <map>

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;

namespace {
class Refiner {
public:
  explicit Refiner(std::deque<Node> &nodes);
  void run();

private:
  /// An operand, by its position or, where order is nothing, by its factor.
  using Slot = int64_t;

  struct Group {
    Nodes members;
    bool isPending = false;
  };

  void join(Node *node, unsigned group);
  void leave(Node *node);
  void schedule(unsigned group);
  void split(unsigned group, ArrayRef<Nodes> parts);
  void splitUsersOf(unsigned group);

  std::vector<Group> groups;
  SmallVector<unsigned> pending;
  /// By the ids of nodes.
  std::vector<SmallVector<std::pair<Node *, Slot>, 2>> uses;
  std::vector<unsigned> positions;
};
} // namespace

Refiner::Refiner(std::deque<Node> &nodes)
    : uses(nodes.size()), positions(nodes.size()) {
  DenseMap<decltype(Term().getLabel()), unsigned> byLabel;
  for (Node &node : nodes) {
    auto [entry, isNew] = byLabel.try_emplace(node.getLabel(), groups.size());
    if (isNew) {
      groups.emplace_back();
      schedule(entry->second);
    }
    join(&node, entry->second);
    for (auto [position, operand] : llvm::enumerate(node.operands))
      uses[operand->id].emplace_back(
          &node, !node.factors.empty() ? node.factors[position]
                 : node.isUnordered    ? -1
                                       : Slot(position));
  }
}

void Refiner::join(Node *node, unsigned group) {
  node->group = group;
  positions[node->id] = groups[group].members.size();
  groups[group].members.push_back(node);
}

void Refiner::leave(Node *node) {
  Nodes &members = groups[node->group].members;
  positions[members.back()->id] = positions[node->id];
  members[positions[node->id]] = members.back();
  members.pop_back();
}

void Refiner::schedule(unsigned group) {
  if (!std::exchange(groups[group].isPending, true))
    pending.push_back(group);
}

/// Takes each of `parts` out of `group`, but leaves it one if they are all of
/// it.
void Refiner::split(unsigned group, ArrayRef<Nodes> parts) {
  SmallVector<unsigned> pieces = {group};
  for (const Nodes &part : parts) {
    if (part.size() == groups[group].members.size())
      break;
    pieces.push_back(groups.size());
    groups.emplace_back();
    for (Node *node : part) {
      leave(node);
      join(node, pieces.back());
    }
  }
  unsigned largest =
      *llvm::max_element(pieces, [&](unsigned lhs, unsigned rhs) {
        return groups[lhs].members.size() < groups[rhs].members.size();
      });
  bool needsAll = groups[group].isPending;
  for (unsigned piece : pieces)
    if (needsAll || piece != largest)
      schedule(piece);
}

void Refiner::splitUsersOf(unsigned group) {
  llvm::MapVector<Node *, SmallVector<Slot, 2>> slots;
  for (Node *member : groups[group].members)
    for (auto [user, slot] : uses[member->id])
      slots[user].push_back(slot);

  std::map<unsigned, std::map<SmallVector<Slot, 2>, Nodes>> users;
  for (auto &[user, list] : slots) {
    llvm::sort(list);
    users[user->group][list].push_back(user);
  }
  for (auto &[each, parts] : users)
    split(each, llvm::to_vector(llvm::make_second_range(parts)));
}

void Refiner::run() {
  while (!pending.empty()) {
    unsigned group = pending.pop_back_val();
    groups[group].isPending = false;
    splitUsersOf(group);
  }
}

void diff::findClasses(Graph &graph) { Refiner(graph.getNodes()).run(); }
