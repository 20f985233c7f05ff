#include "coordinator/experiment/tables.hpp"

#include <aggsim/dates.hpp>
#include <algorithm>

#include "coordinator/experiment/csv.hpp"
#include "coordinator/results/summary.hpp"

namespace aggsim::coordinator {
namespace {

using Columns = std::vector<std::string>;

// What the tables of one folder have in common.
struct Layout {
  Folder& folder;
  const std::vector<Sweep>* sweeps = nullptr;  // Null for a single run.
  bool is_ascii = true;

  void note(std::string_view text) {
    is_ascii = is_ascii && std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
  }
};

class Table {
 public:
  Table(const Layout& layout, const char* name, const Columns& columns) : file(layout.folder, name) {
    // Excel needs the byte order mark to read UTF-8, and some scripts trip over it.
    if (!layout.is_ascii) file.write("\xEF\xBB\xBF");
    CsvRow header;
    if (layout.sweeps != nullptr) {
      header.text("scenario");
      for (const Sweep& sweep : *layout.sweeps) {
        const bool taken = sweep.parameter == "scenario" || std::ranges::count(columns, sweep.parameter) > 0;
        header.text(taken ? "parameter." + sweep.parameter : sweep.parameter);
      }
    }
    for (const std::string& column : columns) header.text(column);
    add(header);
  }

  void add(const CsvRow& row) { file.write(row.line()); }
  void close() { file.close(); }

 private:
  Folder::File file;
};

// A run with series and histograms, and the cells that its rows begin with.
struct Sample {
  CsvRow start;
  const RunResult* run;
};

template <class Visit>
void each_statistic(const RunResult& run, const Visit& visit) {
  for (const AggregateResult* aggregate : in_reading_order(run)) {
    for (const auto& [name, figures] : aggregate->statistics) visit(aggregate->name + "." + name, figures);
  }
}

std::string unit_of(std::string_view figure, bool of_durations, Unit unit) {
  return of_durations && figure != "count" ? unit.name() : "";
}

void add_figures(const CsvRow& start, const RunResult& run, Table& table) {
  each_statistic(run, [&](const std::string& name, const Figures& figures) {
    const CsvRow named = CsvRow(start).text(name);
    each_figure(figures, [&](const char* figure, std::optional<double> value) {
      table.add(CsvRow(named).text(figure).number(value).text(
          unit_of(figure, figures.of_durations, run.clock.unit)));
    });
  });
}

void add_series(const CsvRow& named, const std::vector<Figures::Stretch>& series, const RunResult& run,
                Table& table) {
  const Clock& clock = run.clock;
  for (std::size_t i = 0; i < series.size(); ++i) {
    const Figures::Stretch& stretch = series[i];
    const double until = i + 1 < series.size() ? series[i + 1].start : clock.unit.count(run.end);
    const std::string real =
        clock.origin ? real_time(*clock.origin, Time(clock.unit.times(stretch.start))) : "";
    table.add(CsvRow(named)
                  .number(stretch.start)
                  .number(std::max(until, stretch.start))
                  .text(real)
                  .number(stretch.mean)
                  .number(stretch.min)
                  .number(stretch.max));
  }
}

void add_histogram(const CsvRow& named, const Figures::Histogram& bars, Table& table) {
  const auto edge = [&](std::size_t bar) { return bars.start + bars.width * static_cast<double>(bar); };
  for (std::size_t i = 0; i < bars.counts.size(); ++i)
    table.add(CsvRow(named).number(edge(i)).number(edge(i + 1)).number(static_cast<double>(bars.counts[i])));
}

void write_samples(const Layout& layout, const std::vector<Sample>& samples) {
  Table series(layout, out_file::series, {"statistic", "time", "until", "real_time", "value", "min", "max"});
  Table histograms(layout, out_file::histograms, {"statistic", "from", "to", "count"});
  for (const Sample& sample : samples) {
    each_statistic(*sample.run, [&](const std::string& name, const Figures& figures) {
      const CsvRow named = CsvRow(sample.start).text(name);
      add_series(named, figures.series, *sample.run, series);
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

void write_estimates(const Layout& layout, const ExperimentResult& result) {
  Table table(layout, out_file::estimates,
              {"statistic", "figure", "unit", "n", "estimate", "low", "high", "difference_n", "difference",
               "difference_low", "difference_high", "failed"});
  for (std::size_t index = 0; index < result.scenarios.size(); ++index) {
    const ScenarioResult& scenario = result.scenarios[index];
    for (const StatisticEstimate& statistic : scenario.statistics) {
      for (const FigureEstimate& figure : statistic.figures) {
        CsvRow row = start_of(result, index);
        row.text(statistic.name).text(figure.name);
        row.text(unit_of(figure.name, statistic.of_durations, scenario.model.clock.unit));
        add_estimate(figure.value, row);
        add_estimate(figure.difference, row);
        table.add(row.number(static_cast<double>(scenario.failures.size())));
      }
    }
  }
  table.close();
}

void write_replications(const Layout& layout, const ExperimentResult& result) {
  Table table(layout, out_file::replications, {"replication", "statistic", "figure", "value", "unit"});
  const SavedRuns& saved = layout.folder.runs();
  for (std::size_t index = 0; index < result.scenarios.size(); ++index) {
    const ScenarioResult& scenario = result.scenarios[index];
    // Runs are taken up in order, so those in the estimates are the first that are saved.
    for (std::uint64_t replication = 0, left = scenario.replications; left > 0; ++replication) {
      if (!saved.has(index, replication)) continue;
      add_figures(start_of(result, index).number(static_cast<double>(replication + 1)),
                  saved.read(index, replication, scenario.model), table);
      --left;
    }
  }
  table.close();
}

}  // namespace

void write_tables(const RunResult& run, Folder& folder) {
  Layout layout{folder};
  each_statistic(run, [&](const std::string& name, const Figures&) { layout.note(name); });
  Table table(layout, out_file::statistics, {"statistic", "figure", "value", "unit"});
  add_figures({}, run, table);
  table.close();
  write_samples(layout, {{{}, &run}});
}

void write_tables(const ExperimentResult& result, Folder& folder) {
  Layout layout{folder, &result.sweeps};
  std::vector<Sample> samples;
  for (std::size_t index = 0; index < result.scenarios.size(); ++index) {
    const ScenarioResult& scenario = result.scenarios[index];
    layout.note(scenario.label);
    for (const StatisticEstimate& statistic : scenario.statistics) layout.note(statistic.name);
    if (scenario.sample) samples.push_back({start_of(result, index), &*scenario.sample});
  }
  write_estimates(layout, result);
  write_replications(layout, result);
  write_samples(layout, samples);
}

}  // namespace aggsim::coordinator
