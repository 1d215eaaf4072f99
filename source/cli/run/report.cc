#include "run/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "sumac/base/error.h"

namespace sumac::cli {
namespace {

using Json = nlohmann::ordered_json;
using ErrorNorm = std::optional<double> Results::*;

/// The order of convergence in the mesh size, which is taken from the number of cells.
std::optional<double> rate(const std::vector<Results>& cycles, std::size_t i, ErrorNorm error,
                           int dim) {
  if (i == 0 || !(cycles[i].*error) || !(cycles[i - 1].*error)) return {};
  return dim * std::log((cycles[i - 1].*error).value_or(0) / (cycles[i].*error).value_or(0)) /
         std::log(1.0 * cycles[i].n_cells / cycles[i - 1].n_cells);
}

Json to_json(const Components& values) {
  return values.size() == 1 ? Json(values[0]) : Json(values);
}

Json to_json(const std::vector<Results>& cycles, std::size_t i, int dim) {
  const Results& results = cycles[i];
  Json json{{"n_cells", results.n_cells},
            {"n_dofs", results.n_dofs},
            {"l2_norm", results.l2_norm},
            {"h1_seminorm", results.h1_seminorm},
            {"integral", to_json(results.integral)},
            {"newton_iterations", results.newton_iterations},
            {"linear_iterations", results.linear_iterations}};
  const auto add = [&](const char* key, const auto& value) {
    if (value) json[key] = *value;
  };
  add("n_steps", results.n_steps);
  add("compliance", results.compliance);
  add("l2_error", results.l2_error);
  add("h1_error", results.h1_error);
  add("pressure_error", results.pressure_error);
  add("l2_rate", rate(cycles, i, &Results::l2_error, dim));
  add("h1_rate", rate(cycles, i, &Results::h1_error, dim));
  if (!results.eigenvalues.empty()) json["eigenvalues"] = results.eigenvalues;
  for (const auto& [name, values] : results.probes) json["probes"][name] = to_json(values);
  for (const auto& [name, values] : results.probe_stresses) json["probe_stresses"][name] = values;
  for (const auto& [name, values] : results.groups)
    json[values.size() == 1 ? "fluxes" : "forces"][name] = to_json(values);
  if (!results.net_source.empty()) json["net_source"] = to_json(results.net_source);
  json["warnings"] = results.warnings;
  return json;
}

/// JSON has a null for a number that is not finite.
double number_from(const Json& json) { return json.is_null() ? NAN : json.get<double>(); }

Components components_from(const Json& json) {
  if (!json.is_array()) return {number_from(json)};
  Components values;
  for (const Json& entry : json) values.push_back(number_from(entry));
  return values;
}

Results results_from(const Json& json) {
  Results results;
  json.at("n_cells").get_to(results.n_cells);
  json.at("n_dofs").get_to(results.n_dofs);
  results.l2_norm = number_from(json.at("l2_norm"));
  results.h1_seminorm = number_from(json.at("h1_seminorm"));
  results.integral = components_from(json.at("integral"));
  json.at("newton_iterations").get_to(results.newton_iterations);
  json.at("linear_iterations").get_to(results.linear_iterations);
  if (json.count("n_steps") > 0) results.n_steps = json.at("n_steps").get<std::int64_t>();
  for (const auto& [key, number] : {std::pair{"compliance", &results.compliance},
                                    {"l2_error", &results.l2_error},
                                    {"h1_error", &results.h1_error},
                                    {"pressure_error", &results.pressure_error}})
    if (json.count(key) > 0) *number = number_from(json.at(key));
  for (const auto& [key, list] : {std::pair{"probes", &results.probes},
                                  {"probe_stresses", &results.probe_stresses},
                                  {"fluxes", &results.groups},
                                  {"forces", &results.groups}})
    if (json.count(key) > 0)
      for (const auto& entry : json.at(key).items())
        list->emplace_back(entry.key(), components_from(entry.value()));
  if (json.count("net_source") > 0) results.net_source = components_from(json.at("net_source"));
  json.at("warnings").get_to(results.warnings);
  return results;
}

void print_numbers(Console& console, const Results& results) {
  const auto print = [&](const std::string& label, const Components& values) {
    console.print(fmt::format("  {:<28} {:.12g}", label + ":", fmt::join(values, ", ")));
  };
  for (std::size_t i = 0; i < results.eigenvalues.size(); ++i)
    print(fmt::format("Eigenvalue {}", i + 1), {results.eigenvalues[i]});
  if (!results.eigenvalues.empty()) return;
  print("L2 norm", {results.l2_norm});
  print("H1 seminorm", {results.h1_seminorm});
  print("Integral", results.integral);
  if (results.compliance) print("Compliance", {*results.compliance});
  if (results.l2_error) print("L2 error", {*results.l2_error});
  if (results.h1_error) print("H1 error", {*results.h1_error});
  if (results.pressure_error) print("L2 error of the pressure", {*results.pressure_error});
  for (const auto& [name, values] : results.probes) print("Probe " + name, values);
  for (const auto& [name, values] : results.probe_stresses) print("Stress at " + name, values);
  for (const auto& [name, values] : results.groups)
    print((values.size() == 1 ? "Flux out of " : "Force on ") + name, values);
  print("Net source", results.net_source);
}

}  // namespace

void print_results(Console& console, const Results& results) {
  print_numbers(console, results);
  for (const std::string& warning : results.warnings) console.print("Warning: " + warning);
}

void print_cycles(Console& console, const std::vector<Results>& cycles, int dim) {
  const auto cell = [](const char* format, const std::optional<double>& value) {
    return value ? fmt::format(fmt::runtime(format), *value) : "-";
  };
  const auto row = [&](const auto&... cells) {
    console.print(fmt::format("{:>10} {:>11} {:>10} {:>14} {:>10} {:>5} {:>10} {:>5}", cells...));
  };
  row("cells", "DoFs", "iterations", "L2 norm", "L2 error", "rate", "H1 error", "rate");
  for (std::size_t i = 0; i < cycles.size(); ++i) {
    const Results& results = cycles[i];
    row(results.n_cells, results.n_dofs, results.linear_iterations, cell("{:.8g}", results.l2_norm),
        cell("{:.3e}", results.l2_error), cell("{:.2f}", rate(cycles, i, &Results::l2_error, dim)),
        cell("{:.3e}", results.h1_error), cell("{:.2f}", rate(cycles, i, &Results::h1_error, dim)));
  }
}

std::string json_report(const std::vector<Results>& cycles, int dim) {
  Json report = to_json(cycles, cycles.size() - 1, dim);
  for (std::size_t i = 0; i < cycles.size() && cycles.size() > 1; ++i)
    report["cycles"].push_back(to_json(cycles, i, dim));
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string list_reports(const std::vector<Results>& cycles, int dim) {
  Json list = Json::array();
  for (std::size_t i = 0; i < cycles.size(); ++i) list.push_back(to_json(cycles, i, dim));
  return list.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::vector<Results> read_reports(const std::string& list) {
  std::vector<Results> cycles;
  try {
    for (const Json& report : Json::parse(list)) cycles.push_back(results_from(report));
  } catch (const Json::exception&) {
    throw InputError("The reports of its cycles are damaged.");
  }
  return cycles;
}

}  // namespace sumac::cli
