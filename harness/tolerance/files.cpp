#include "core/files.h"

#include "core/case_file.h"
#include "core/error.h"
#include "core/json.h"
#include "core/text.h"
#include "harness/tolerance/report.h"
#include "reports/results_folder.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFileName = "tolerance.json";
constexpr const char* kCaseFolder = "tolerance";

Json tolerance_json(Tolerance tolerance) {
  return {{"rtol", tolerance.rtol}, {"atol", tolerance.atol}};
}

Json errors_json(const Errors& errors) {
  Json json{{"elements", errors.measured()}};
  if (errors.measured() == 0) return json;
  json["worst_ulp"] = errors.quantile(1);
  json["typical_ulp"] = errors.quantile(0.5);
  json["p99_ulp"] = errors.quantile(0.99);
  json.update(tolerance_json(errors.closeness().smallest()));
  return json;
}

Json measurement_json(const Measurement& measurement) {
  const Unmeasured& counts = measurement.errors.unmeasured();
  Json json{
      {"op", measurement.op}, {"subject", measurement.subject}, {"dtype", name(measurement.dtype)}};
  json["inputs"] = {{"swept", measurement.swept},
                    {"drawn_calls", measurement.drawn_calls},
                    {"grown_calls", measurement.grown_calls}};
  json["left_out"] = {
      {"non_finite", counts.non_finite},   {"overflowing", counts.overflowing},
      {"unbounded", counts.unbounded},     {"never_close", counts.never_close},
      {"other_dtype", counts.other_dtype}, {"unanswered_calls", measurement.unanswered_calls}};
  json.update(errors_json(measurement.errors));
  if (!measurement.worst) return json;
  const Tolerance usual = default_tolerance(measurement.dtype);
  json["default"] = tolerance_json(usual);
  json["default"]["passes"] = measurement.errors.closeness().passes(usual);
  const ElementError& worst = measurement.worst->error;
  json["worst"] = {{"case", worst_case_path(measurement).string()},
                   {"result", worst.result},
                   {"element", worst.element},
                   {"actual", worst.actual},
                   {"exact", worst.exact}};
  json["growth"] = Json::array();
  for (const auto& [length, errors] : measurement.by_length) {
    json["growth"].emplace_back(Json{{"length", length}}).update(errors_json(errors));
  }
  return json;
}

void write_worst_input(const Measurement& measurement, const fs::path& folder,
                       WrittenFiles& files) {
  const WorstInput& worst = *measurement.worst;
  CaseFile file = case_file_of(spell_out_values(worst.call));
  file.subject = measurement.subject;
  file.reference = "oracle";
  file.note = fmt::format("element {} of result {} is {:.4g} ulp from the true value",
                          worst.error.element, worst.error.result, worst.error.ulp);
  std::error_code ignored;  // the write then says what is wrong
  fs::create_directories(folder / kCaseFolder, ignored);
  files.write(worst_case_path(measurement), to_text(file));
}

}  // namespace

fs::path worst_case_path(const Measurement& measurement) {
  return fs::path(kCaseFolder) / fmt::format("{}-{}-{}.json",
                                             without_prefix(measurement.op, "aten::"),
                                             measurement.subject, name(measurement.dtype));
}

void require_replaceable_measurements(const fs::path& folder) {
  const fs::path path = folder / kFileName;
  std::error_code ignored;
  if (fs::exists(path, ignored) && !has_signature(path, "\"measurements\"")) {
    throw InputError("{} was not written by conform and would be overwritten: choose another --out",
                     path.string());
  }
}

void write_measurements(const std::vector<Measurement>& measurements, const fs::path& folder,
                        WrittenFiles& files) {
  std::vector<std::string> lines;
  for (const Measurement& measurement : measurements) {
    if (measurement.worst) write_worst_input(measurement, folder, files);
    lines.push_back(dump_json(measurement_json(measurement)));
  }
  files.write(kFileName,
              fmt::format("{{\"format\": 1, \"measurements\": [\n{}\n]}}\n", join(lines, ",\n")));
}

}  // namespace conform
