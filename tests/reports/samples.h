#pragma once

#include <string>

#include "core/case_file.h"
#include "core/catalog.h"
#include "core/run_results.h"

namespace conform::samples {

/// A call from the `args` of a case file.
inline Call call_of(const std::string& op, const std::string& args) {
  const CaseFile file =
      parse_case_file(R"({"format": 1, "op": ")" + op + R"(", "args": )" + args + "}");
  return bind_arguments(Catalog::bundled().at(op), file.arguments);
}

inline Outcome returns(Dims sizes, Dims strides) {
  return {.results = {TensorResult{.sizes = std::move(sizes), .strides = std::move(strides)}}};
}

/// For a unary operator.
inline Finding stride_finding(const std::string& op = "aten::neg.default",
                              const std::string& subject = "torch-fake") {
  return {
      .pair = {subject, "torch-cpu"},
      .evidence = {.call = call_of(op, R"({"self": {"dtype": "float32", "sizes": [2, 3],
                                               "strides": [1, 2]}})"),
                   .mismatch = {Kind::Stride, "strides differ", "result 0 differs", {.result = 0}},
                   .subject = returns({2, 3}, {3, 1}),
                   .reference = returns({2, 3}, {1, 2})}};
}

inline Finding rejection(const std::string& message) {
  Finding finding = stride_finding();
  finding.evidence.mismatch = {Kind::RejectsValid, message, message};
  finding.evidence.subject = Outcome::failure(Status::Rejected, message);
  return finding;
}

inline RunResults run_with(std::vector<Finding> findings) {
  return {.seed = 7,
          .versions = {{"conform", "0.1.0"}, {"torch", "2.14.1"}},
          .ops = {{.op = "aten::neg.default",
                   .pair = {"torch-fake", "torch-cpu"},
                   .cases = 1200,
                   .valid = 1100,
                   .compared = 1000}},
          .findings = std::move(findings)};
}

}  // namespace conform::samples
