#include <aggsim/setting.hpp>

namespace aggsim {

Setting Setting::map(std::string name, std::vector<Setting> entries) {
  Setting result(std::move(name), "");
  result.kind = Kind::map;
  result.items = std::move(entries);
  return result;
}

Setting Setting::list(std::string name, const std::vector<std::string>& values) {
  Setting result(std::move(name), "");
  result.kind = Kind::list;
  for (const std::string& value : values) result.items.emplace_back("", value);
  return result;
}

}  // namespace aggsim
