#include "data/groups.h"

#include "base/text.h"

namespace pleat {

Groups::Groups(const Path& file) {
  const std::string text = read_text(file);
  Names ids;
  for (const std::string_view line : lines(text)) {
    const auto leader = static_cast<uint32_t>(ids.size());
    for (const std::string_view id : ids_on(line)) {
      ids.add(id);
      leaders_.push_back(leader);
    }
  }
  ids_ = NameIndex(ids);
}

std::optional<size_t> Groups::leader_of(std::string_view id) const {
  const std::vector<size_t> places = ids_.find(id);
  return places.empty() ? std::nullopt : std::optional(leader_at(places[0]));
}

}  // namespace pleat
