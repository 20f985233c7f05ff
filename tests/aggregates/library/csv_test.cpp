#include <aggsim/dates.hpp>
#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>

#include "tests/aggregates/library/entity_bench.hpp"

using namespace aggsim;
using namespace aggsim::testing;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

// A file t.csv in a folder of its own.
class Saved {
 public:
  explicit Saved(std::string_view bytes) : folder(std::filesystem::temp_directory_path() / "aggsim-XXXXXX") {
    REQUIRE(mkdtemp(folder.data()) != nullptr);
    std::ofstream(folder + "/t.csv", std::ios::binary) << bytes;
  }
  ~Saved() { std::filesystem::remove_all(folder); }
  Setting file() const { return {"file", folder + "/t.csv"}; }

 private:
  std::string folder;
};

BenchOptions bank_clock(const char* origin = "2026-01-25 08:00") {
  return {.clock = {.unit = Unit(1min), .origin = parse_origin(origin)}};
}

// What a source makes of the table, like "3 kind='a' need=4; 5 need=2".
std::string replay(std::string_view bytes, std::vector<Setting> params = {},
                   const BenchOptions& options = bank_clock()) {
  const Saved saved(bytes);
  params.push_back(saved.file());
  EntityBench bench("source", params, options);
  bench.run();
  std::string shown;
  for (const Entity& entity : bench.values_of<Entity>("out")) {
    shown += (shown.empty() ? "" : "; ") + Value(options.clock.unit.count(entity.created())).show();
    for (const auto& [name, value] : entity.attributes()) {
      shown += " " + name.str() + "=" + (value.is_text() ? "'" + value.text() + "'" : value.show());
    }
  }
  return shown;
}

std::string header_mistakes(std::string_view bytes, std::vector<Setting> params = {},
                            const char* type = "source") {
  const Saved saved(bytes);
  params.push_back(saved.file());
  return mistakes_in(type, params);
}

Log sent_by_table(std::string_view bytes, std::vector<Setting> params = {}) {
  const Saved saved(bytes);
  params.push_back(saved.file());
  EntityBench bench("table", params);
  bench.run_until(20s);
  return bench.reals("out");
}

}  // namespace

TEST_CASE("a table reads the same however it was saved", "[csv]") {
  const char* bytes = GENERATE(
      "time,need\n3,4.5\n11,1200\n", "\xef\xbb\xbfTIME,need\r\n3,4.5\r\n11,1200\r\n,\r\n",
      "time,need\r3,4.5\r11,1200", "Time;need\n3,0;4,5\n11;1.200,00\n",
      "time\tneed\n3\t4,5\n11\t1\u00a0200\n", "sep=#\ntime#need\n3#4.5\n11#1200\n",
      "\"time\",\"need\"\n\"3\",\"4.5\"\n\"11\",\"1,200.0\"\n", "\"time\";\"need\"\n3;4.5\n11;1.2E+03\n",
      " need , time \n 4.5\u00a0, 3\n\n   \n1200 , 11\n", "time,need,\n3,4.5,\n11,1200\n",
      ",time,need\n0,3,4.5\n1,11,1200\n",
      "\"Arrivals, by time\";\nTime;14:03\nCaf\xe9;\n;\ntime;need\n3;4,5\n11;1200\n",
      "Time\n\ntime,need\n3,4.5\n11,1200\n", "time,need\n180 s,4 min 30 s\n11min,20 h\n",
      "time,need\n8:03,4.5\n8:11:00 AM,1200\n", "time;need\n2026-01-25 08:03;4,5\n25.01.2026 08:11;1200\n");
  INFO(bytes);
  CHECK(replay(bytes) == "3 need=4.5; 11 need=1200");
}

TEST_CASE("a cell is a number only if all of it is one", "[csv]") {
  CHECK(replay("time,a,b,c,d\n1,\"x, \"\"y\"\"\r\nz\",NaN,1-2,12 Main St\n2,TRUE,\u22122,,12345678901234567\n"
               "3,192.168.100.200,1e,.5,-\n") ==
        "1 a='x, \"y\"\nz' b='NaN' c='1-2' d='12 Main St'; 2 a=1 b=-2 d='12345678901234567'; "
        "3 a='192.168.100.200' b='1e' c=0.5 d='-'");
}

TEST_CASE("a table of times alone may have decimal commas", "[csv]") {
  CHECK(replay("time\n1,5\n2\n") == "1.5; 2");
}

TEST_CASE("a mark before three digits is read as the rest of the table reads it, or refused", "[csv]") {
  CHECK(replay("time;a\n1;1,250\n") == "1 a=1.25");
  CHECK(replay("time;a\n1;1.250\n") == "1 a=1.25");
  CHECK(replay("time\ta\n1\t0,125\n2\t1,250\n") == "1 a=0.125; 2 a=1.25");
  const char* bytes =
      GENERATE("time,a\n1,\"1,250\"\n", "time;a\n1;2,5\n2;1.250\n", "time;a\n1;1.250\n2;2,5\n");
  CHECK_THROWS_WITH(replay(bytes), Contains("250\" can be read two ways"));
}

TEST_CASE("columns renames headings, and attributes see the row", "[csv]") {
  CHECK(replay("Arrived at,Work (min)\n3,4\n",
               {Setting::map("columns", {{"arrived at", "time"}, {"Work (min)", "need"}}),
                Setting::map("attributes", {{"need", "need * 2"}})}) == "3 need=8");
}

TEST_CASE("a bad header is a mistake in the model", "[csv]") {
  CHECK_THAT(header_mistakes("need;Arrival time\n1;2\n"),
             Contains("t.csv") && Contains("{\"Arrival time\": time}"));
  CHECK_THAT(header_mistakes(""), Contains("empty"));
  CHECK_THAT(header_mistakes("title\ntime,a,a\n"), Contains("row 2") && Contains("two columns"));
  CHECK_THAT(header_mistakes("time,Time\n"), Contains("two columns"));
  CHECK_THAT(header_mistakes("time,caf\xe9\n"), Contains("UTF-8"));
  CHECK_THAT(header_mistakes("\xff\xfet"), Contains("UTF-16"));
  CHECK_THAT(header_mistakes("PK\x03\x04"), Contains("workbook"));
  CHECK_THAT(header_mistakes("time,need\n", {Setting::map("columns", {{"nead", "a"}})}),
             Contains("mean \"need\""));
  CHECK_THAT(header_mistakes("time,need\n", {Setting::map("columns", {{"a", "need"}})}),
             Contains("heading comes first"));
  CHECK_THAT(mistakes_in("source", {{"file", "no-such.csv"}}), Contains("no-such.csv cannot be read"));
  CHECK_THAT(mistakes_in("source", {{"file", "."}}), Contains("not a plain file"));
}

TEST_CASE("a bad row fails the run with its file, row and cause", "[csv]") {
  const auto [row, cause] = GENERATE(table<std::string, std::string>({{"2,1", "out of order"},
                                                                      {"8:02,1", "midnight"},
                                                                      {"7:00,1", "before the clock's origin"},
                                                                      {"02/03/2026 8:00,1", "two ways"},
                                                                      {"9", "too few cells"},
                                                                      {"9,1,5", "no heading"},
                                                                      {"9,caf\xe9", "UTF-8"},
                                                                      {",1", "time is empty"},
                                                                      {"Total,1", "totals"},
                                                                      {"-1,1", "negative"},
                                                                      {"9 minuts,1", "did you mean"},
                                                                      {"9,\"a", "never closed"},
                                                                      {"9,\"a\" b", "out of place"},
                                                                      {"2026-13-45,1", "not a date"}}));
  INFO(row);
  const std::string bytes = "time,need\r\n\r\n3,4\r\n" + row + "\r\n";
  CHECK(header_mistakes(bytes).empty());
  CHECK_THROWS_WITH(replay(bytes), Contains("t.csv:4: in row 4") && Contains(cause));
}

TEST_CASE("lines and rows are counted apart when a cell has line breaks", "[csv]") {
  CHECK_THROWS_WITH(replay("time,note\n3,\"a\nb\"\n2,c\n"), Contains("t.csv:4: in row 3"));
}

TEST_CASE("dates and times of day need an origin that can place them", "[csv]") {
  CHECK(replay("time\n8:30\n", {}, bank_clock("8:00")) == "30");
  CHECK_THROWS_WITH(replay("time\n8:30\n", {}, {}), Contains("needs an origin"));
  CHECK_THROWS_WITH(replay("time\n2026-01-25\n", {}, bank_clock("8:00")), Contains("origin with a date"));
}

TEST_CASE("a row has limits of length and width", "[csv]") {
  CHECK(replay("time,a\n1," + std::string(1'000'000, 'x') + "\n").size() == 1'000'006);
  CHECK_THROWS_WITH(replay("time,a\n1,\"" + std::string(1'100'000, '\n')),
                    Contains("more than 1048576 bytes"));
  CHECK_THROWS_WITH(replay("time,a\n1" + std::string(20'000, ',')), Contains("more than 16384 cells"));
}

TEST_CASE("rows are the same wherever the file's blocks end", "[csv]") {
  std::string bytes = "time,a\r\n";
  for (int row = 0; row < 10'000; ++row) bytes += "1,\"\u00e9\"\r\n\r\n\n";
  CHECK_THROWS_WITH(replay(bytes + "0,x\r\n"),
                    Contains("t.csv:30002: in row 30002") && Contains("out of order"));
}

TEST_CASE("a table with no rows, or with dates saved as numbers, gets a warning", "[csv]") {
  const auto warnings = [](std::string_view bytes) {
    const Saved saved(bytes);
    EntityBench bench("source", {saved.file()}, bank_clock());
    bench.run();
    return bench.warnings();
  };
  CHECK(warnings("time\n3\n46047.5\n").empty());
  CHECK_THAT(warnings("time\n").at(0), Contains("no rows"));
  CHECK_THAT(warnings("time\n46047.5\n").at(0), Contains("looks like a date"));
  CHECK_THAT(warnings("time\n1769328000\n").at(0), Contains("looks like a date"));
}

TEST_CASE("a source does not read past its limit", "[csv]") {
  CHECK(replay("time\n1\nbroken\n", {{"limit", "1"}}) == "1");
}

TEST_CASE("a table sends its file's one column of values, or the one named value", "[csv]") {
  CHECK(sent_by_table("time;staff\n0;1\n5;2,5\n") == Log{{0, 1}, {5, 2.5}});
  CHECK(sent_by_table("time,note,Value\n5,x,2\n") == Log{{5, 2}});
  CHECK(sent_by_table("time,a\n0,1\n4,2\n", {{"repeat", "10"}}) ==
        Log{{0, 1}, {4, 2}, {10, 1}, {14, 2}, {20, 1}});
  CHECK(sent_by_table("time,a\n", {{"repeat", "10"}}).empty());
  CHECK_THAT(header_mistakes("time,a,b\n", {}, "table"), Contains("choose one"));
  CHECK_THROWS_WITH(sent_by_table("time,a\n1,n/a\n"), Contains("row 2") && Contains("not a number"));
  CHECK_THROWS_WITH(sent_by_table("time,a\n11,1\n", {{"repeat", "10"}}), Contains("past \"repeat\""));
}
