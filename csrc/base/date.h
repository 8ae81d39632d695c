#pragma once

#include <string_view>

namespace pleat {

/// Throws an InputError unless `date`, the value of a key or an option called `name`, is empty or
/// like "2018-04-30". Dates of this form compare as their texts do.
void check_date(std::string_view name, std::string_view date);

}  // namespace pleat
