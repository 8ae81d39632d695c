#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace pleat {

using Path = std::filesystem::path;

/// Throws an InputError unless `path` is a file with something in it.
void require_file(const Path& path);

/// A file's bytes, inflated if it is gzipped. A missing, empty or truncated file is an InputError.
std::string read_file(const Path& path);

/// Passes the bytes of read_file to `take` a piece at a time, without holding them.
void read_chunks(const Path& path, const std::function<void(std::string_view)>& take);

/// read_file without a leading UTF-8 byte-order mark.
std::string read_text(const Path& path);

/// The lower-case extension that tells a file's format: ".cif" for "1ABC.CIF.gz".
std::string format_extension(const Path& path);

/// A file's name without its format extension and ".gz": "1ABC" for "1ABC.CIF.gz".
std::string format_stem(const Path& path);

/// Lets `write` fill a temporary file, flushes that to disk and renames it to `path`, so that
/// readers see the old file or the whole new one. Missing folders are created.
void replace_file(const Path& path, const std::function<void(const Path&)>& write);

/// replace_file with the concatenation of `parts`.
void write_file(const Path& path, std::span<const std::string_view> parts);
void write_file(const Path& path, std::string_view content);

/// Throws an InputError if there are results at `path`: a file, or a folder that is not empty.
void require_unused(const Path& path);

/// `name` as one safe path component: letters, digits and "+-._", and no leading dot or dash.
std::string safe_file_name(std::string_view name);

/// The folder for files that can be made again: $PLEAT_CACHE, or pleat in the user's cache folder.
Path cache_folder();

}  // namespace pleat
