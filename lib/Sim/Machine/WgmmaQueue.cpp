//===- WgmmaQueue.cpp - One warp's matrix products in flight --------------===//

#include "Machine/WgmmaQueue.h"

#include "Machine/Memory.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tilering::sim {

/// More products than this make the oldest retire, which is always legal, so
/// that a kernel that never waits cannot exhaust the host's memory.
constexpr size_t maxProductsInFlight = 256;

void WgmmaQueue::issue(const WgmmaForm &form, SharedMatrix a, SharedMatrix b,
                       LaneMask accumulating) {
  if (products.size() == maxProductsInFlight)
    retire(numRetired + 1);
  Product product{&form, std::move(a), std::move(b), accumulating, numGroups};
  for (Register reg : form.aFragment)
    product.aFragment.push_back(registers[reg]);
  product.sums.reserve(form.accumulators.size());
  for (auto [index, reg] : enumerate(form.accumulators)) {
    Future result{getNumIssued(), static_cast<unsigned>(index)};
    auto [entry, isNew] = futures.try_emplace(reg, result);
    product.inputs.emplace_back();
    // An instruction that names one register twice does not feed itself.
    if (!isNew && entry->second.product != result.product)
      product.inputs.back() = std::exchange(entry->second, result);
    product.sums.push_back(registers[reg]);
    registers[reg].fill(poison);
  }
  products.push_back(std::move(product));
}

void WgmmaQueue::forward(Register from, Register to) {
  if (auto found = futures.find(from); found != futures.end())
    futures.insert_or_assign(to, Future(found->second));
}

uint64_t WgmmaQueue::countProductsBefore(uint64_t newest) const {
  auto end = partition_point(products, [&](const Product &product) {
    return numGroups - product.group > newest;
  });
  return numRetired + (end - products.begin());
}

static void readPanel(const SharedMatrix &matrix, size_t index,
                      const ElementReader &reader, Panel &panel) {
  constexpr size_t count = SharedMatrix::chunksPerPanel;
  reader.readCoreMatrices(ArrayRef(matrix.chunks).slice(index * count, count),
                          matrix.isTransposed, panel);
}

void WgmmaQueue::computeProduct(Product &product) {
  const WgmmaForm &form = *product.form;
  for (auto [sum, input] : zip_equal(product.sums, product.inputs)) {
    if (input)
      sum = getProduct(input->product).sums[input->index];
    for (unsigned lane : eachLane(~product.accumulating))
      sum[lane] = 0;
  }

  PanelPair a;
  ElementReader aReader(form.aType);
  for (auto [index, words] : enumerate(product.aFragment))
    aReader.readFragment(words, index / 2, a[index % 2]);
  if (form.aFragment.empty())
    for (auto [index, panel] : enumerate(a))
      readPanel(product.a, index, aReader, panel);

  ElementReader bReader(form.bType);
  size_t perTile = form.accumulatorFormat.getRegistersPerTile();
  for (size_t tile = 0; tile < product.sums.size() / perTile; ++tile) {
    Panel b;
    readPanel(product.b, tile, bReader, b);
    TileProduct values = multiply(a, b, form.depth);
    if (form.isNegated)
      for (float &value : values)
        value = -value;
    form.accumulatorFormat.accumulate(
        values, MutableArrayRef(product.sums).slice(tile * perTile, perTile));
  }
}

void WgmmaQueue::compute(uint64_t count) {
  for (; numComputed < count; ++numComputed)
    computeProduct(getProduct(numComputed));
}

void WgmmaQueue::retire(uint64_t count) {
  if (hasRetired(count))
    return;
  compute(count);
  auto getValue = [&](Future future) -> const Row & {
    return getProduct(future.product).sums[future.index];
  };
  for (Product &later : drop_begin(products, numComputed - numRetired)) {
    for (auto [sum, input] : zip_equal(later.sums, later.inputs)) {
      if (input && input->product < count) {
        sum = getValue(*input);
        input.reset();
      }
    }
  }
  DenseMap<Register, Future> remaining;
  for (auto [reg, future] : futures) {
    if (future.product < count)
      registers[reg] = getValue(future);
    else
      remaining.try_emplace(reg, future);
  }
  futures = std::move(remaining);
  for (; numRetired < count; ++numRetired)
    products.pop_front();
}

} // namespace tilering::sim
