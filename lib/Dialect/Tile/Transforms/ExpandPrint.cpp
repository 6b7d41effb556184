//===- ExpandPrint.cpp - Printing from one thread -------------------------===//

#include "ExpandPrint.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tilering;

namespace {
/// The format and the arguments of one call.
class Line {
public:
  explicit Line(ImplicitLocOpBuilder &b) : b(b) {}

  void addText(StringRef text) {
    for (char c : text)
      format += c == '%' ? "%%" : c == '\0' ? "\\0" : StringRef(&c, 1);
  }

  void addNumber(Value number);

  void addList(StringRef open, ValueRange numbers, StringRef close) {
    addText(open);
    llvm::interleave(
        numbers, [&](Value number) { addNumber(number); },
        [&] { addText(", "); });
    addText(close);
  }

  void emit() { gpu::PrintfOp::create(b, format + "\n", arguments); }

private:
  ImplicitLocOpBuilder &b;
  std::string format;
  SmallVector<Value> arguments;
};
} // namespace

void Line::addNumber(Value number) {
  Type type = number.getType(), i64 = b.getI64Type();
  if (type.isF64()) {
    format += "%.17g";
  } else if (isa<FloatType>(type)) {
    format += "%.9g";
    number = arith::ExtFOp::create(b, b.getF64Type(), number);
  } else {
    format += "%lld";
    if (type.isIndex())
      number = arith::IndexCastOp::create(b, i64, number);
    else if (type.isInteger(1))
      number = arith::ExtUIOp::create(b, i64, number);
    else if (type != i64)
      number = arith::ExtSIOp::create(b, i64, number);
  }
  arguments.push_back(number);
}

void tile::expandPrint(PrintOp print, Value buffer) {
  ImplicitLocOpBuilder b(print.getLoc(), print);
  if (!print->getParentOfType<tma::ElectOp>())
    b.setInsertionPointToStart(
        tma::ElectOp::create(b, tma::Scope::Group).getBody());

  SmallVector<Value> block, position;
  for (auto dim : {gpu::Dimension::x, gpu::Dimension::y, gpu::Dimension::z})
    block.push_back(gpu::BlockIdOp::create(b, dim));
  Value value = print.getValue();
  if (buffer) {
    Value zero = arith::ConstantIndexOp::create(b, 0);
    Value one = arith::ConstantIndexOp::create(b, 1);
    auto view = cast<tma::ViewType>(buffer.getType());
    for (int64_t extent : view.getShape()) {
      auto loop = scf::ForOp::create(
          b, zero, arith::ConstantIndexOp::create(b, extent), one);
      b.setInsertionPointToStart(loop.getBody());
      position.push_back(loop.getInductionVar());
    }
    value = ReadElementOp::create(b, view.getElementType(), buffer, position);
  }

  Line line(b);
  line.addList("(", block, ") ");
  line.addText(print.getLabel());
  if (buffer)
    line.addList("[", position, "]");
  if (value)
    line.addList(" = ", value, "");
  line.emit();
  print.erase();
}
