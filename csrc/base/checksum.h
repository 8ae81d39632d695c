#pragma once

#include <cstdint>
#include <string_view>

namespace pleat {

/// The CRC-32 of zlib and gzip. `start` is that of the bytes before.
uint32_t checksum_of(std::string_view bytes, uint32_t start = 0);

}  // namespace pleat
