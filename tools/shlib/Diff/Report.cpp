//===- Report.cpp - Prints a comparison -----------------------------------===//

#include "Report.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;

/// For each rule, in a checklist.
static constexpr size_t maxShown = 3;

static bool fails(Rule rule, bool isStrict) {
  Class kind = getInfo(rule).kind;
  return kind == Class::MustMatch || (isStrict && kind == Class::KnownGap);
}

bool Comparison::differs(bool isStrict) const {
  return llvm::any_of(findings, [&](const Finding &finding) {
    return fails(finding.rule, isStrict);
  });
}

static StringRef getVerdict(ArrayRef<Comparison> comparisons, bool isStrict) {
  return llvm::any_of(
             comparisons,
             [&](const Comparison &each) { return each.differs(isStrict); })
             ? "different"
             : "same";
}

/// Returns a line of source, or else a byte of the bytecode, or else the
/// kernel.
static std::string locate(Location loc, Variant variant) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (place && place.getLine())
    return llvm::formatv("{0}:{1}:{2}", place.getFilename().getValue(),
                         place.getLine(), place.getColumn());
  if (auto name = loc->findInstanceOf<NameLoc>(); name && place)
    return variant.file + ", " + name.getName().str();
  return loc == variant.kernel.getLoc()
             ? variant.file
             : locate(variant.kernel.getLoc(), variant);
}

//===----------------------------------------------------------------------===//
// The checklist
//===----------------------------------------------------------------------===//

/// A name from a file must not steer the terminal.
static std::string escape(StringRef text) {
  std::string escaped = text.str();
  std::ranges::replace_if(
      escaped, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return escaped;
}

static void printMark(raw_ostream &os, raw_ostream::Colors color,
                      StringRef mark) {
  llvm::WithColor(os << "  ", color, /*Bold=*/true)
      << llvm::left_justify(mark, 13);
}

static void printRule(raw_ostream &os, const Comparison &comparison,
                      const RuleInfo &info, bool isStrict) {
  size_t count = 0;
  for (const Finding &finding : comparison.findings) {
    if (finding.rule != info.rule || count++ >= maxShown)
      continue;
    bool isGap = info.kind == Class::KnownGap;
    printMark(os,
              fails(info.rule, isStrict) ? raw_ostream::RED
              : isGap                    ? raw_ostream::YELLOW
                                         : raw_ostream::CYAN,
              info.kind == Class::MustMatch ? "DIFFERENT"
              : isGap                       ? "known gap"
                                            : getName(info.kind));
    os << info.name << '\n';
    for (Side side : sides) {
      const Remark &remark = finding.remarks[side];
      os.indent(15) << (side == Old ? "- " : "+ ")
                    << escape(locate(remark.loc, comparison.variants[side]) +
                              ": " + remark.text)
                    << '\n';
    }
  }
  if (count > maxShown)
    os.indent(15) << "and " << count - maxShown
                  << " more, which --json lists\n";
  if (llvm::is_contained(comparison.unchecked, info.rule)) {
    printMark(os, raw_ostream::YELLOW, "not checked");
    os << info.name << ": there is no launch data; see --profile\n";
  } else if (count == 0 && info.kind == Class::MustMatch) {
    printMark(os, raw_ostream::GREEN, "ok");
    os << info.name << '\n';
  }
}

void diff::printChecklist(raw_ostream &os, ArrayRef<Comparison> comparisons,
                          bool isStrict) {
  for (const Comparison &comparison : comparisons) {
    for (Side side : sides) {
      Variant variant = comparison.variants[side];
      os << (side == Old ? "--- " : "+++ ")
         << escape(variant.file + ": " + variant.kernel.getSymName().str())
         << '\n';
    }
    for (const RuleInfo &info : getRules())
      printRule(os, comparison, info, isStrict);
  }
  StringRef verdict = getVerdict(comparisons, isStrict);
  llvm::WithColor(os, verdict == "same" ? raw_ostream::GREEN : raw_ostream::RED,
                  /*Bold=*/true)
      << verdict;
  os << '\n';
}

//===----------------------------------------------------------------------===//
// JSON
//===----------------------------------------------------------------------===//

static llvm::json::Value toText(StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

static void printComparison(llvm::json::OStream &json,
                            const Comparison &comparison) {
  constexpr StringLiteral keys[] = {"old", "new"};
  for (Side side : sides) {
    Variant variant = comparison.variants[side];
    json.attribute(
        keys[side],
        llvm::json::Object{{"file", toText(variant.file)},
                           {"kernel", toText(variant.kernel.getSymName())}});
  }
  json.attribute("not_checked", llvm::json::Array(llvm::map_range(
                                    comparison.unchecked, [](Rule rule) {
                                      return getInfo(rule).name;
                                    })));
  json.attributeArray("differences", [&] {
    for (const Finding &finding : comparison.findings) {
      json.object([&] {
        json.attribute("rule", getInfo(finding.rule).name);
        json.attribute("class", getName(getInfo(finding.rule).kind));
        for (Side side : sides) {
          const Remark &remark = finding.remarks[side];
          json.attribute(
              keys[side],
              llvm::json::Object{
                  {"location",
                   toText(locate(remark.loc, comparison.variants[side]))},
                  {"has", toText(remark.text)}});
        }
      });
    }
  });
}

void diff::printJson(raw_ostream &os, ArrayRef<Comparison> comparisons,
                     bool isStrict) {
  llvm::json::OStream json(os, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("verdict", getVerdict(comparisons, isStrict));
    json.attributeArray("comparisons", [&] {
      for (const Comparison &comparison : comparisons)
        json.object([&] { printComparison(json, comparison); });
    });
  });
  os << '\n';
}
