#include "base/checksum.h"

#include <zlib.h>

namespace pleat {

uint32_t checksum_of(std::string_view bytes, uint32_t start) {
  return crc32_z(start, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace pleat
