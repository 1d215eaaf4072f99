// The sections that say what to write.

#include <cmath>

#include "problem/reader.h"

namespace sumac::cli {

void Reader::output() const {
  const Section given = section("output");
  OutputInput& output = problem_.output;
  if (const Setting* history = given.find("history"); history && !has("time"))
    history->refuse("It lists the probes in time, so it needs [time].");
  const Keys exact = each("exact") + (problem_.is_flow ? Keys{"exact_pressure"} : Keys{});
  given.allow(Keys{"filename", "report", "precision", "compress"} +
              (has("eigen") ? Keys{} : exact) + (has("time") ? Keys{"every", "history"} : Keys{}));
  if (const Setting* filename = given.find("filename")) output.filename = *filename;
  if (const Setting* report = given.find("report")) output.report = *report;
  output.vtu.single_precision = choose(given, "precision", {"double", "single"}) == 1;
  output.vtu.compress =
      choose(given, "compress", {"no", "yes", "false", "true", "off", "on", "0", "1"}) % 2 == 1;
  values_.read(given, "every", output.every, 1);
  output.exact = values_.formulas(given, exact, variables(false));
  const Section probes = section("probes");
  if (has("eigen") && has("probes")) probes.refuse("An eigenproblem takes no probes.");
  for (const Setting& probe : probes.options) output.probes.push_back(values_.numbers(probe));
  if (const Setting* history = given.find("history")) {
    if (output.probes.empty()) history->refuse("It lists the probes in time, so add [probes].");
    output.history = *history;
    if (const Setting* time = probes.find("time"); time && !problem_.is_vector())
      time->refuse("The history has a column of this name already. Rename the probe.");
  }
}

void Reader::lines() const {
  for (const Section& given : sections_) {
    if (given.kind != "line") continue;
    if (has("eigen")) given.refuse("An eigenproblem takes no lines.");
    given.allow({"from", "to", "points", "file"});
    LineInput& line = problem_.output.lines.emplace_back();
    line.section = given;
    line.from = values_.numbers(given.require("from"));
    line.to = values_.numbers(given.require("to"));
    if (line.from.values == line.to.values)
      line.to.setting.refuse("The line ends where it starts. For one point, use [probes].");
    for (const Numbers* end : {&line.from, &line.to})
      for (const double coordinate : end->values)
        if (std::abs(coordinate) > 1e150) end->setting.refuse("Keep each coordinate within 1e150.");
    values_.read(given, "points", line.n_points, 2, 1000000);
    line.file = given.require("file");
  }
}

void Reader::checkpoint() const {
  if (!has("checkpoint")) return;
  const Section given = section("checkpoint");
  given.allow({"file", "every", "resume"});
  if (has("eigen"))
    given.refuse(
        "An eigenproblem takes no checkpoints, since its solver cannot start from saved modes.");
  CheckpointInput& checkpoint = problem_.checkpoint;
  if (const Setting* resume = given.find("resume")) checkpoint.resume = *resume;
  if (given.find("file") || given.find("every") || !checkpoint.resume)
    checkpoint.file = given.require("file");
  values_.read(given, "every", checkpoint.every, 1);
}

}  // namespace sumac::cli
