// Gathers the ranks' records on rank 0, and writes them as a table or as JSON.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "recorder.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

using nlohmann::json;

struct Counter {
  const char* key;
  double LogCounts::*member;
  /// Whether the ranks' values are summed. If not, their maximum is reported.
  bool is_summed;
};

constexpr Counter counters[] = {
    {"count", &LogCounts::count, false},
    {"seconds", &LogCounts::seconds, false},
    {"flops", &LogCounts::flops, true},
    {"gpu_flops", &LogCounts::gpu_flops, true},
    {"messages", &LogCounts::messages, true},
    {"message_bytes", &LogCounts::message_bytes, true},
    {"reductions", &LogCounts::reductions, false},
    {"cpu_to_gpu_count", &LogCounts::cpu_to_gpu_count, true},
    {"cpu_to_gpu_bytes", &LogCounts::cpu_to_gpu_bytes, true},
    {"gpu_to_cpu_count", &LogCounts::gpu_to_cpu_count, true},
    {"gpu_to_cpu_bytes", &LogCounts::gpu_to_cpu_bytes, true},
};

json to_json(const LogCounts& counts) {
  json object;
  for (const Counter& counter : counters) {
    const double value = counts.*counter.member;
    const bool is_whole = value >= 0 && value < 0x1p53 && value == std::floor(value);
    object[counter.key] = is_whole ? json(static_cast<std::int64_t>(value)) : json(value);
  }
  return object;
}

/// An event or a stage, with the counts of each rank.
struct Row {
  std::string name;
  std::vector<LogCounts> by_rank;

  void add(std::size_t rank, const json& counts) {
    for (const Counter& counter : counters)
      by_rank[rank].*counter.member += counts[counter.key].get<double>();
  }

  LogCounts combined() const {
    LogCounts result;
    for (const LogCounts& counts : by_rank)
      for (const auto& [key, member, is_summed] : counters)
        result.*member =
            is_summed ? result.*member + counts.*member : std::max(result.*member, counts.*member);
    return result;
  }

  /// The longest time over the mean, which stays finite if some ranks lack the event.
  double imbalance() const {
    double sum = 0;
    for (const LogCounts& counts : by_rank) sum += counts.seconds;
    return sum > 0 ? combined().seconds * by_rank.size() / sum : 1;
  }

  json describe() const {
    json object = to_json(combined());
    object["name"] = name;
    object["imbalance"] = imbalance();
    return object;
  }
};

/// Rows in the order of their first appearance.
class Rows {
 public:
  void add(const std::string& name, std::size_t rank, std::size_t n_ranks, const json& counts) {
    const auto [place, is_new] = places_.emplace(name, rows_.size());
    if (is_new) rows_.push_back({name, std::vector<LogCounts>(n_ranks)});
    rows_[place->second].add(rank, counts);
  }

  const std::vector<Row>& all() const { return rows_; }

  json describe() const {
    json list = json::array();
    for (const Row& row : rows_) list.push_back(row.describe());
    return list;
  }

 private:
  std::vector<Row> rows_;
  std::map<std::string, std::size_t> places_;
};

using Path = std::vector<std::string>;

struct Summary {
  Rows stages;
  Rows events;
  std::map<std::string, Rows> events_by_stage;
  /// The events directly inside a stage or an event, by its path of names from the stage down.
  std::map<Path, Rows> nested;

  explicit Summary(const std::vector<json>& ranks) {
    for (std::size_t rank = 0; rank < ranks.size(); ++rank)
      for (const json& record : ranks[rank]["records"]) {
        const auto add_to = [&](Rows& rows) {
          rows.add(record["name"], rank, ranks.size(), record);
        };
        Rows& in_stage = events_by_stage[record["stage"]];
        if (record["is_stage"]) {
          add_to(stages);
        } else {
          add_to(events);
          add_to(in_stage);
          add_to(nested[record["around"].get<Path>()]);
        }
      }
  }
};

json describe_rank(const Recorder& recorder, bool with_timeline) {
  json rank{{"slices", json::array()}, {"dropped", recorder.n_dropped_slices()}};
  const std::vector<LogRecord> records = recorder.records();
  for (const LogRecord& record : records) {
    json entry = to_json(record.counts);
    Path around;
    for (const LogRecord* inner = &record; !inner->is_stage; inner = &records[inner->parent])
      around.insert(around.begin(), records[inner->parent].name);
    entry["around"] = around;
    entry.update({{"stage", record.stage}, {"name", record.name}, {"is_stage", record.is_stage}});
    rank["records"].push_back(std::move(entry));
  }
  if (with_timeline)
    for (const LogSlice& slice : recorder.slices())
      rank["slices"].push_back({slice.record, slice.start, slice.duration});
  return rank;
}

/// Each rank's `own` on rank 0, and nothing elsewhere.
std::vector<json> gather(const json& own, MPI_Comm comm) {
  const std::vector<std::uint8_t> bytes = json::to_msgpack(own);
  const int size = bytes.size();
  std::vector<int> sizes(mpi::rank(comm) == 0 ? mpi::size(comm) : 0);
  MPI_Gather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, 0, comm);
  std::vector<int> starts(sizes.size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
  std::vector<std::uint8_t> all(starts.back());
  MPI_Gatherv(bytes.data(), size, MPI_BYTE, all.data(), sizes.data(), starts.data(), MPI_BYTE, 0,
              comm);
  std::vector<json> ranks;
  for (std::size_t rank = 0; rank < sizes.size(); ++rank)
    ranks.push_back(json::from_msgpack(all.data() + starts[rank], all.data() + starts[rank + 1]));
  return ranks;
}

constexpr std::string_view row_format =
    "{:<{}} {:>8} {:>9} {:>5} {:>8} {:>8} {:>8} {:>8} {:>7} {:>7} {:>8} {:>7} {:>8} {:>4}\n";

std::string format_row(const Row& row, std::size_t indent, std::size_t width, bool has_time) {
  const LogCounts counts = row.combined();
  const auto whole = [](double value) { return fmt::format("{:.0f}", value); };
  const auto amount = [&](double value) {
    return value < 1e8 ? whole(value) : fmt::format("{:.2e}", value);
  };
  const auto timed = [&](std::string text) { return has_time ? std::move(text) : "n/a"; };
  const double rate = counts.seconds > 0 ? 1e-9 * counts.flops / counts.seconds : 0;
  return fmt::format(row_format, std::string(indent, ' ') + row.name, width, whole(counts.count),
                     timed(fmt::format("{:.3e}", counts.seconds)),
                     timed(fmt::format("{:.2f}", row.imbalance())), amount(counts.flops),
                     timed(fmt::format("{:.2f}", rate)), amount(counts.messages),
                     amount(counts.message_bytes), whole(counts.reductions),
                     whole(counts.cpu_to_gpu_count), amount(counts.cpu_to_gpu_bytes),
                     whole(counts.gpu_to_cpu_count), amount(counts.gpu_to_cpu_bytes),
                     whole(counts.flops > 0 ? 100 * counts.gpu_flops / counts.flops : 0));
}

/// Appends a row with its indentation, and then all that is nested in it.
void list_rows(const Summary& summary, const Row& row, Path path,
               std::vector<std::pair<const Row*, std::size_t>>& lines) {
  lines.emplace_back(&row, 2 * path.size());
  path.push_back(row.name);
  if (const auto found = summary.nested.find(path); found != summary.nested.end())
    for (const Row& inner : found->second.all()) list_rows(summary, inner, path, lines);
}

}  // namespace

void add_counts(LogCounts& counts, const LogCounts& more) {
  for (const Counter& counter : counters) counts.*counter.member += more.*counter.member;
}

std::string log_table(const Recorder& recorder, MPI_Comm comm) {
  const std::vector<json> ranks = gather(describe_rank(recorder, false), comm);
  if (ranks.empty()) return {};
  const Summary summary(ranks);
  std::vector<std::pair<const Row*, std::size_t>> lines;
  for (const Row& stage : summary.stages.all()) list_rows(summary, stage, {}, lines);
  std::size_t width = std::string_view("Stage, event").size();
  for (const auto& [row, indent] : lines) width = std::max(width, indent + row->name.size());

  std::string table = fmt::format(
      "Log of {} rank{}. Each row includes what is nested in it. Count, time and reductions are "
      "the\nlargest of any rank, and the rest are sums. Imb is the longest time over the mean.\n",
      ranks.size(), ranks.size() == 1 ? "" : "s");
  if (!recorder.times_are_true())
    table += "Kernels run apart from their events, so times need -log_view_gpu_time.\n";
  const std::string heading =
      fmt::format(row_format, "Stage, event", width, "Count", "Time (s)", "Imb", "Flop", "Gflop/s",
                  "Messages", "Bytes", "Reduct", "Count", "Bytes", "Count", "Bytes", "%F");
  const std::string rule = std::string(heading.size() - 1, '-') + '\n';
  table += fmt::format("\n{:>{}}\n{}", "--- CpuToGpu --- --- GpuToCpu ---  GPU", heading.size() - 1,
                       heading);
  for (const auto& [row, indent] : lines) {
    // The report waits for the device, so the time of the whole run is always true.
    const bool is_whole_run = indent == 0 && row->name == Recorder::main_stage;
    if (indent == 0) table += rule;
    table += format_row(*row, indent, width, is_whole_run || recorder.times_are_true());
  }
  return table + rule;
}

std::string log_json(const Recorder& recorder, MPI_Comm comm) {
  const std::vector<json> ranks = gather(describe_rank(recorder, true), comm);
  if (ranks.empty()) return {};
  const Summary summary(ranks);
  json stages = summary.stages.describe();
  for (json& stage : stages) stage["events"] = summary.events_by_stage.at(stage["name"]).describe();

  constexpr double microseconds = 1e6;
  json timeline = json::array();
  std::size_t n_dropped = 0;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    n_dropped += ranks[rank]["dropped"].get<std::size_t>();
    timeline.push_back({{"name", "process_name"},
                        {"ph", "M"},
                        {"pid", rank},
                        {"tid", 0},
                        {"args", {{"name", fmt::format("rank {}", rank)}}}});
    for (const json& slice : ranks[rank]["slices"]) {
      const json& record = ranks[rank]["records"][slice[0].get<std::size_t>()];
      timeline.push_back({{"name", record["name"]},
                          {"cat", record["stage"]},
                          {"ph", "X"},
                          {"pid", rank},
                          {"tid", 0},
                          {"ts", microseconds * slice[1].get<double>()},
                          {"dur", microseconds * slice[2].get<double>()}});
    }
  }
  json profile{{"ranks", ranks.size()},
               {"seconds_include_kernels", recorder.times_are_true()},
               {"events", summary.events.describe()},
               {"stages", stages},
               {"dropped_trace_events", n_dropped}};
  profile["traceEvents"] = std::move(timeline);
  return profile.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace sumac::detail
