#include "coordinator/experiment/tables.hpp"

#include <aggsim/dates.hpp>
#include <algorithm>

#include "coordinator/experiment/outputs.hpp"
#include "coordinator/results/csv.hpp"
#include "coordinator/results/summary.hpp"

namespace aggsim::coordinator {
namespace {

using Columns = std::vector<std::string>;

// What the tables of one folder have in common.
struct Layout {
  Folder* folder;                              // Null for a table that is kept as text.
  const std::vector<Sweep>* sweeps = nullptr;  // Null for a single run.
  bool all_ascii = true;
  bool has_units = false;   // Other than the clock's. The series then get a column for them.
  bool is_partial = false;  // Each row then says so.

  void note(std::string_view name, const std::string& unit = "") {
    all_ascii = all_ascii && is_ascii(name) && is_ascii(unit);
    has_units = has_units || !unit.empty();
  }
};

class Table {
 public:
  Table(const Layout& layout, const char* name, const Columns& columns) : is_partial(layout.is_partial) {
    if (layout.folder != nullptr) file.emplace(*layout.folder, name);
    if (file && !layout.all_ascii) write(csv_byte_order_mark);
    CsvRow header;
    if (layout.sweeps != nullptr) {
      header.text("scenario");
      for (const Sweep& sweep : *layout.sweeps) {
        const bool taken = sweep.parameter == "scenario" || std::ranges::count(columns, sweep.parameter) > 0;
        header.text(taken ? "parameter." + sweep.parameter : sweep.parameter);
      }
    }
    for (const std::string& column : columns) header.text(column);
    write((is_partial ? header.text("partial") : header).line());
  }

  void add(const CsvRow& row) { write(is_partial ? CsvRow(row).text("true").line() : row.line()); }
  // Gives its text, if it has no file.
  std::string close() {
    if (file) file->close();
    return std::move(text);
  }

 private:
  void write(std::string_view line) { file ? file->write(line) : void(text += line); }

  std::optional<Folder::File> file;
  std::string text;
  bool is_partial;
};

// A run with series and histograms, and the cells that its rows begin with.
struct Sample {
  CsvRow start;
  const RunResult* run;
};

void add_figures(const CsvRow& start, const RunResult& run, Table& table) {
  each_statistic(run, [&](const std::string& name, const Figures& figures) {
    const CsvRow named = CsvRow(start).text(name);
    each_figure(figures, [&](const char* figure, std::optional<double> value) {
      table.add(CsvRow(named).text(figure).number(value).text(
          unit_of(figure, figures.of_durations, figures.unit, run.clock.unit)));
    });
  });
}

void add_stretch(double start, double until, const Clock& clock, CsvRow& row) {
  row.number(start)
      .number(std::max(until, start))
      .text(clock.origin ? real_time(*clock.origin, Time(clock.unit.times(start))) : "");
}

void add_series(const Layout& layout, const CsvRow& named, const Figures& figures, const RunResult& run,
                Table& table) {
  const std::vector<Figures::Stretch>& series = figures.series;
  for (std::size_t i = 0; i < series.size(); ++i) {
    CsvRow row = named;
    add_stretch(series[i].start, i + 1 < series.size() ? series[i + 1].start : run.clock.unit.count(run.end),
                run.clock, row);
    row.number(series[i].mean).number(series[i].min).number(series[i].max);
    table.add(layout.has_units ? row.text(figures.unit) : row);
  }
}

void add_histogram(const CsvRow& named, const Figures::Histogram& bars, Table& table) {
  const auto edge = [&](std::size_t bar) { return bars.start + bars.width * static_cast<double>(bar); };
  for (std::size_t i = 0; i < bars.counts.size(); ++i)
    table.add(CsvRow(named).number(edge(i)).number(edge(i + 1)).number(static_cast<double>(bars.counts[i])));
}

void write_samples(const Layout& layout, const std::vector<Sample>& samples) {
  Columns columns{"statistic", "time", "until", "real_time", "value", "min", "max"};
  if (layout.has_units) columns.emplace_back("unit");
  Table series(layout, out_file::series, columns);
  Table histograms(layout, out_file::histograms, {"statistic", "from", "to", "count"});
  for (const Sample& sample : samples) {
    each_statistic(*sample.run, [&](const std::string& name, const Figures& figures) {
      const CsvRow named = CsvRow(sample.start).text(name);
      add_series(layout, named, figures, *sample.run, series);
      add_histogram(named, figures.histogram, histograms);
    });
  }
  series.close();
  histograms.close();
}

CsvRow start_of(const ExperimentResult& result, std::size_t scenario) {
  CsvRow row;
  row.number(static_cast<double>(scenario + 1));
  for (const std::string& value : result.scenarios[scenario].swept) row.value(value);
  return row;
}

void add_estimate(const Estimate& estimate, CsvRow& row) {
  row.number(static_cast<double>(estimate.n))
      .number(estimate.estimate)
      .number(estimate.low)
      .number(estimate.high);
}

std::string write_statistics(const Layout& layout, const RunResult& run) {
  Table table(layout, out_file::statistics, {"statistic", "figure", "value", "unit"});
  add_figures({}, run, table);
  return table.close();
}

std::string write_estimates(const Layout& layout, const ExperimentResult& result) {
  Table table(layout, out_file::estimates,
              {"statistic", "figure", "unit", "n", "estimate", "low", "high", "difference_n", "difference",
               "difference_low", "difference_high", "failed"});
  for (std::size_t index = 0; index < result.scenarios.size(); ++index) {
    const ScenarioResult& scenario = result.scenarios[index];
    for (const StatisticEstimate& statistic : scenario.statistics) {
      for (const FigureEstimate& figure : statistic.figures) {
        CsvRow row = start_of(result, index);
        row.text(statistic.name).text(figure.name);
        row.text(unit_of(figure.name, statistic.of_durations, statistic.unit, scenario.model.clock.unit));
        add_estimate(figure.value, row);
        add_estimate(figure.difference, row);
        table.add(row.number(static_cast<double>(scenario.failures.size())));
      }
    }
  }
  return table.close();
}

void write_replications(const Layout& layout, const ExperimentResult& result) {
  Table table(layout, out_file::replications, {"replication", "statistic", "figure", "value", "unit"});
  const SavedRuns& saved = layout.folder->runs();
  for (std::size_t index = 0; index < result.scenarios.size(); ++index) {
    const ScenarioResult& scenario = result.scenarios[index];
    for (const std::uint64_t replication : saved.first_saved(index, scenario.replications)) {
      RunResult run = saved.read(index, replication, scenario.model);
      compute_outputs(scenario.model, run);
      add_figures(start_of(result, index).number(static_cast<double>(replication + 1)), run, table);
    }
  }
  table.close();
}

void write_mean_series(const Layout& layout, const ExperimentResult& result) {
  if (std::ranges::all_of(result.scenarios, &std::vector<MeanSeries>::empty, &ScenarioResult::mean_series))
    return;
  Table table(layout, out_file::mean_series,
              {"statistic", "time", "until", "real_time", "n", "estimate", "low", "high", "unit"});
  for (std::size_t index = 0; index < result.scenarios.size(); ++index) {
    for (const MeanSeries& series : result.scenarios[index].mean_series) {
      const CsvRow named = start_of(result, index).text(series.name);
      for (std::size_t at = 0; at < series.parts.size(); ++at) {
        const auto [n, mean, half_width] = series.parts[at];
        CsvRow row = named;
        add_stretch(series.start_of(at), series.start_of(at + 1), result.scenarios[index].model.clock, row);
        add_estimate({n, mean, mean - half_width, mean + half_width}, row);
        table.add(row.text(series.unit));
      }
    }
  }
  table.close();
}

}  // namespace

std::string main_table(const RunResult& run) {
  return write_statistics({.folder = nullptr, .is_partial = is_partial(run)}, run);
}

std::string main_table(const ExperimentResult& result) {
  return write_estimates({nullptr, &result.sweeps}, result);
}

void write_tables(const RunResult& run, Folder& folder) {
  Layout layout{.folder = &folder, .is_partial = is_partial(run)};
  each_statistic(run,
                 [&](const std::string& name, const Figures& figures) { layout.note(name, figures.unit); });
  write_statistics(layout, run);
  write_samples(layout, {{{}, &run}});
}

void write_tables(const ExperimentResult& result, Folder& folder) {
  Layout layout{&folder, &result.sweeps};
  std::vector<Sample> samples;
  for (std::size_t index = 0; index < result.scenarios.size(); ++index) {
    const ScenarioResult& scenario = result.scenarios[index];
    layout.note(scenario.label);
    for (const StatisticEstimate& statistic : scenario.statistics)
      layout.note(statistic.name, statistic.unit);
    for (const MeanSeries& series : scenario.mean_series) layout.note(series.name + series.unit);
    if (scenario.sample) samples.push_back({start_of(result, index), &*scenario.sample});
  }
  write_estimates(layout, result);
  write_replications(layout, result);
  write_samples(layout, samples);
  write_mean_series(layout, result);
}

}  // namespace aggsim::coordinator
