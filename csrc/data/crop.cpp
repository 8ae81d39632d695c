#include "data/crop.h"

#include <limits>
#include <map>

namespace pleat {
namespace {

constexpr float kInterfaceDistance = 10;  ///< Å, between the centres of two chains' columns

/// Collects columns up to a budget, each with the rest of its group.
class Selection {
 public:
  Selection(std::span<const Column> columns, int64_t size)
      : columns_(columns), is_taken_(columns.size()), room_(size) {
    for (int64_t index = 0; index < std::ssize(columns); ++index) {
      if (const std::optional<int64_t>& group = columns[index].group) {
        groups_[*group].push_back(index);
      }
    }
  }

  int64_t room() const { return room_; }

  /// The columns that there is room for.
  std::vector<int64_t> candidates() const {
    std::vector<int64_t> fitting;
    for (int64_t index = 0; index < std::ssize(columns_); ++index) {
      if (std::ssize(group_of(index)) <= room_) {
        fitting.push_back(index);
      }
    }
    return fitting;
  }

  /// Does nothing if there is no room.
  void take(int64_t index) {
    const std::span<const int64_t> group = group_of(index);
    if (!is_taken_[index] && std::ssize(group) <= room_) {
      room_ -= std::ssize(group);
      for (const int64_t member : group) {
        is_taken_[member] = true;
        taken_.push_back(member);
      }
    }
  }

  std::vector<int64_t> sorted() && {
    std::ranges::sort(taken_);
    return std::move(taken_);
  }

 private:
  /// A column that has no group is its own, so the result may refer to `index`.
  std::span<const int64_t> group_of(const int64_t& index) const {
    const std::optional<int64_t>& group = columns_[index].group;
    return group ? std::span<const int64_t>(groups_.at(*group)) : std::span(&index, 1);
  }

  std::span<const Column> columns_;
  std::map<int64_t, std::vector<int64_t>> groups_;
  std::vector<bool> is_taken_;
  std::vector<int64_t> taken_;
  int64_t room_;
};

/// The chains come in a random order. Each gives a stretch of a random length, but one long enough
/// for the rest to fill the crop.
void take_stretches(std::span<const Column> columns, Selection& selection, Random random) {
  std::vector<std::vector<int64_t>> chains;
  int64_t remaining = 0;
  for (const int64_t index : selection.candidates()) {
    if (chains.empty() || columns[chains.back().back()].chain != columns[index].chain) {
      chains.emplace_back();
    }
    chains.back().push_back(index);
    ++remaining;
  }
  random.shuffle(chains);
  for (const std::vector<int64_t>& chain : chains) {
    remaining -= std::ssize(chain);
    const int64_t most = std::min(selection.room(), std::ssize(chain));
    const int64_t least = std::clamp<int64_t>(selection.room() - remaining, 0, most);
    const int64_t length = least == most ? most : least + random.below(most - least + 1);
    const int64_t start = random.below(std::ssize(chain) - length + 1);
    for (const int64_t index : std::span(chain).subspan(start, length)) {
      selection.take(index);
    }
  }
}

float distance_to(const bio::Vec3& point, const Column& column) {
  return column.centre ? bio::distance(point, *column.centre)
                       : std::numeric_limits<float>::infinity();
}

/// The centre of one of the `candidates` that lie at an interface, each as likely as any other.
std::optional<bio::Vec3> draw_from_interface(std::span<const Column> columns,
                                             std::vector<int64_t> candidates, Random& random) {
  random.shuffle(candidates);
  for (const int64_t index : candidates) {
    const Column& column = columns[index];
    const auto touches = [&](const Column& other) {
      return other.chain != column.chain &&
             distance_to(column.centre.value(), other) < kInterfaceDistance;
    };
    if (column.centre && std::ranges::any_of(columns, touches)) {
      return column.centre;
    }
  }
  return std::nullopt;
}

void take_nearest(std::span<const Column> columns, Selection& selection, const bio::Vec3& point) {
  std::vector<int64_t> order = selection.candidates();
  std::ranges::stable_sort(order, {},
                           [&](int64_t index) { return distance_to(point, columns[index]); });
  for (const int64_t index : order) {
    selection.take(index);
  }
}

}  // namespace

std::vector<int64_t> choose_columns(std::span<const Column> columns, int64_t size,
                                    double spatial_fraction, Seed seed) {
  Selection selection(columns, size);
  Random random(seed.at("spatial"));
  const bool is_spatial = std::ssize(columns) > size &&
                          columns.front().chain != columns.back().chain &&
                          random.uniform() < spatial_fraction;
  const std::optional<bio::Vec3> point =
      is_spatial ? draw_from_interface(columns, selection.candidates(), random) : std::nullopt;
  if (point) {
    take_nearest(columns, selection, *point);
  } else {
    take_stretches(columns, selection, Random(seed));
  }
  return std::move(selection).sorted();
}

}  // namespace pleat
