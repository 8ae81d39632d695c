// Whatever the bytes, a parser returns or throws an InputError, and soon.

#include <zlib.h>

#include "base/random.h"
#include "tests/torch_support/tensors.h"
#include "tests/weights/quick_file.h"
#include "weights/archive.h"
#include "weights/npz.h"
#include "weights/pickle.h"
#include "weights/safetensors.h"
#include "weights/torch_file.h"

namespace pleat::testing {
namespace {

using namespace std::string_literals;
using Read = std::function<TensorFile(const Path&)>;

/// A few edits, which favour the numbers and the punctuation that parsers trip over.
std::string mutated(std::string bytes, Random& random) {
  static const std::array kWords{"-1"s,
                                 "0"s,
                                 "9223372036854775807"s,
                                 "4294967296"s,
                                 "1e99"s,
                                 ","s,
                                 "(("s,
                                 "[["s,
                                 "\xff\xff\xff\xff\xff\xff\xff\x7f"s,
                                 "\xff\xff\xff\xff"s,
                                 "\0\0\0\0"s,
                                 "\1"s};
  const auto place = [&] { return random.below(std::ssize(bytes)); };
  for (int64_t edits = 1 + random.below(3); edits > 0 && !bytes.empty(); --edits) {
    const int64_t at = place();
    const std::string& word = kWords[random.below(kWords.size())];
    const std::string piece = bytes.substr(place(), 1 + random.below(24));
    switch (random.below(6)) {
      case 0:
        bytes[at] = static_cast<char>(random.bits());
        break;
      case 1:
        bytes.replace(at, word.size(), word);
        break;
      case 2:
        bytes.replace(at, 1, word);
        break;
      case 3:
        bytes.insert(at, piece);
        break;
      case 4:
        bytes.erase(at, piece.size());
        break;
      default:
        bytes[at] = static_cast<char>(bytes[at] ^ (1 << random.below(8)));
    }
  }
  return bytes;
}

std::string number(uint64_t value, size_t size) {
  return {reinterpret_cast<const char*>(&value), size};
}

/// The least zip file, whose checksums are right, so that mutants reach the parser behind it.
std::string zipped(const std::vector<ArchiveMember>& members) {
  const auto zeros = [](size_t count) { return std::string(count, '\0'); };
  std::string body;
  std::string directory;
  for (const auto& [name, bytes] : members) {
    const uint64_t checksum =
        crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    const std::string entry = fmt::format("{0}{1}{2}{2}{3}", zeros(10), number(checksum, 4),
                                          number(bytes.size(), 4), number(name.size(), 4));
    directory +=
        fmt::format("PK\1\2{}{}{}{}{}", zeros(2), entry, zeros(10), number(body.size(), 4), name);
    body += fmt::format("PK\3\4{}{}{}", entry, name, bytes);
  }
  return fmt::format("{0}{1}PK\5\6{2}{3}{3}{4}{5}", body, directory, zeros(4),
                     number(members.size(), 2), number(directory.size(), 4),
                     number(body.size(), 6));
}

class Parsers : public ::testing::Test {
 protected:
  void put(const std::string& bytes) const { write_quickly(path, bytes); }

  void put_safetensors(const std::string& header, const std::string& data) const {
    put(number(header.size(), 8) + header + data);
  }

  void put_pickle(const std::string& pickle) const {
    put(zipped({{"a/data.pkl", pickle}, {"a/data/0", std::string(24, '\0')}}));
  }

  /// `write` stores a mutant of `original`. Some must pass, or the parser was never reached.
  void fuzz(const std::string& original, const auto& write, const Read& read, int rounds) const {
    int accepted = 0;
    for (int round = 0; round < rounds; ++round) {
      Random random(Seed(7).at(round));
      write(mutated(original, random));
      try {
        for (const auto& [name, tensor] : read(path).tensors) {
          EXPECT_LE(tensor.clone().nbytes(), 4096) << "round " << round;
        }
        ++accepted;
      } catch (const InputError&) {
        continue;
      } catch (const std::exception& error) {
        FAIL() << "round " << round << ": " << error.what();
      }
    }
    EXPECT_GT(accepted, 0);
    EXPECT_LT(accepted, rounds);
  }

  auto reading(const Read& read) const {
    return [this, read] { read(path); };
  }

  const Read safetensors = [](const Path& file) { return read_safetensors(file); };
  Scratch scratch;
  const Path path = scratch / "file";
};

/// Of a view of six numbers, as torch.save records it.
std::vector<std::string> view_arguments(int64_t offset, int64_t size, int64_t stride,
                                        const std::string& type = "Float") {
  using namespace pickled;
  const std::string storage = persistent(tuple(
      {text("storage"), name("torch", type + "Storage"), text("0"), text("cpu"), integer(6)}));
  return {storage, integer(offset), tuple({integer(size)}), tuple({integer(stride)})};
}

std::string pickled_view(int64_t offset, int64_t size, int64_t stride) {
  return pickled::call(pickled::name("torch._utils", "_rebuild_tensor_v2"),
                       view_arguments(offset, size, stride));
}

std::string pickled_dictionary(const std::vector<std::string>& items) {
  return pickled::document(pickled::with_items("}", items));
}

TEST_F(Parsers, RandomTensorsSurviveEachContainer) {
  const std::array types{torch::kFloat16, torch::kFloat32, torch::kFloat64, torch::kInt64};
  Random random(Seed(3));
  TensorFile file{.path = path, .metadata = {{"note", "Å \"\n"}}};
  for (int index = 0; index < 60; ++index) {
    std::vector<int64_t> shape(random.below(4));
    std::ranges::generate(shape, [&] { return random.below(4); });
    const Tensor values = torch::arange(c10::multiply_integers(shape)).view(shape) + index;
    file.tensors[fmt::format("a/b//{}", index)] =
        values.to(types[random.below(types.size())]).transpose(0, -1);
  }
  for (const auto& [write, read] : {std::pair(&write_safetensors, safetensors),
                                    {&write_npz, read_npz},
                                    {&write_torch_file, read_torch_file}}) {
    write(file);
    const TensorFile again = read(path);
    EXPECT_EQ(again.metadata, file.metadata);
    for (const auto& [name, tensor] : file.tensors) {
      EXPECT_TRUE(again.at(name).dtype() == tensor.dtype() && again.at(name).equal(tensor)) << name;
    }
  }
}

TEST_F(Parsers, SafetensorsHeadersAreFuzzed) {
  const std::string header = R"({"__metadata__":{"pleat_format":"1"},)"
                             R"("a":{"dtype":"F32","shape":[2,3],"data_offsets":[0,24]},)"
                             R"("b":{"dtype":"BF16","shape":[0,5],"data_offsets":[24,24]},)"
                             R"("c":{"dtype":"I64","shape":[],"data_offsets":[24,32]}})";
  const auto write = [&](const std::string& text) { put_safetensors(text, std::string(32, 'x')); };
  fuzz(header, write, safetensors, 3000);
}

TEST_F(Parsers, NpyMembersAreFuzzed) {
  for (const Tensor& tensor : {torch::ones({2, 3}), torch::ones({0, 2, 5})}) {
    write_npz({path, {{"a", tensor}}});
    const std::string npy(bytes_of(Archive(path, "").read("a.npy")));
    const auto write = [&](const std::string& bytes) { put(zipped({{"a.npy", bytes}})); };
    fuzz(npy, write, read_npz, 400);
  }
}

TEST_F(Parsers, ArchivesAreFuzzed) {
  write_npz({path, {{"a", torch::ones({2})}, {"b", torch::ones({})}}, {{"key", "value"}}});
  fuzz(read_file(path), [&](const std::string& bytes) { put(bytes); }, read_npz, 3000);
}

TEST_F(Parsers, TensorRecordsAreFuzzed) {
  const std::string pickle = pickled_dictionary(
      {pickled::text("a"), pickled_view(1, 3, 2), pickled::text("b"), pickled_view(0, 0, 1)});
  fuzz(pickle, [&](const std::string& bytes) { put_pickle(bytes); }, read_torch_file, 800);
}

// pickle.dumps(value, 4), where value = {"n": -2**40, "x": 0.5, "s": {True}, "o": Namespace(k=(1,
// None))} and then value["self"] = value.
const std::string kPythonPickle =
    "\200\004\225]\000\000\000\000\000\000\000}\224(\214\001n\224\212\006\000\000\000\000\000"
    "\377\214\001x\224G\077\340\000\000\000\000\000\000\214\001s\224\217\224(\210\220\214\001o"
    "\224\214\010argparse\224\214\011Namespace\224\223\224)\201\224}\224\214\001k\224K\001N\206"
    "\224sb\214\004self\224h\000u."s;

TEST_F(Parsers, PicklesAreFuzzed) {
  std::string bytes;
  const Read parse = [&](const Path&) {
    const Pickle pickle(bytes, "mutant");
    return TensorFile{};
  };
  fuzz(kPythonPickle, [&](const std::string& mutant) { bytes = mutant; }, parse, 20'000);
}

TEST_F(Parsers, APickleOfPythonsIsReadThoughItContainsItself) {
  put_pickle(kPythonPickle);
  EXPECT_THAT(
      read_torch_file(path).metadata,
      ::testing::ElementsAre(::testing::Pair("n", "-1099511627776"), ::testing::Pair("x", "0.5")));
}

TEST_F(Parsers, NothingInAPickleRuns) {
  using namespace pickled;
  const Path trace = scratch / "trace";
  put_pickle(pickled_dictionary({text("hook"), call(name("os", "mkdir"), {text(trace.string())}),
                                 text("a"), pickled_view(0, 6, 1)}));
  EXPECT_TRUE(read_torch_file(path).at("a").equal(torch::zeros({6})));
  EXPECT_FALSE(std::filesystem::exists(trace));
}

TEST_F(Parsers, ATensorWithAttributesIsReadAndOneOfAnotherKindIsEmpty) {
  using namespace pickled;
  const std::string tagged = call(name("torch._tensor", "_rebuild_from_type_v2"),
                                  {name("torch._utils", "_rebuild_tensor_v2"),
                                   name("torch", "Tensor"), tuple(view_arguments(0, 6, 1)), "}"});
  const std::string complex =
      call(name("torch._utils", "_rebuild_tensor_v2"), view_arguments(0, 3, 1, "ComplexFloat"));
  const std::string sparse = call(name("torch._utils", "_rebuild_sparse_tensor"), {});
  put_pickle(pickled_dictionary({text("a"), tagged, text("b"), complex, text("c"), sparse}));
  const TensorFile file = read_torch_file(path);
  EXPECT_TRUE(file.at("a").equal(torch::zeros({6})));
  EXPECT_EQ(file.at("b").numel() + file.at("c").numel(), 0);
}

TEST_F(Parsers, AMemberWithoutAChecksumIsRead) {
  std::string bytes = zipped({{"a", "text"}});
  constexpr size_t kInMember = 14;  // The checksum's two places
  constexpr size_t kInDirectory = 16;
  bytes.replace(kInMember, 4, number(0, 4));
  put(bytes.replace(bytes.find("PK\1\2") + kInDirectory, 4, number(0, 4)));
  EXPECT_EQ(bytes_of(Archive(path, "").read("a")), "text");
}

TEST_F(Parsers, AnUnsignedArrayInFortranOrderHasItsFirstIndexFastest) {
  const std::string header = "{'descr': '<u4', 'fortran_order': True, 'shape': (2, 1, 3), }\n";
  const std::string data(bytes_of(torch::arange(6, torch::kInt32)));
  put(zipped({{"a.npy", "\x93NUMPY\1\0"s + number(header.size(), 2) + header + data}}));
  const Tensor expected = torch::tensor({0, 2, 4, 1, 3, 5}).view({2, 1, 3});
  EXPECT_TRUE(read_npz(path).at("a").to(torch::kInt64).equal(expected));
}

TEST_F(Parsers, AViewMustLieInItsStorageAndNotDwarfIt) {
  const auto viewing = [&](int64_t offset, int64_t size, int64_t stride) {
    put_pickle(pickled_dictionary({pickled::text("a"), pickled_view(offset, size, stride)}));
    return reading(read_torch_file);
  };
  EXPECT_THAT(viewing(1, 6, 1), FailsWith("the data of a"));
  EXPECT_THAT(viewing(5, 2, -1), FailsWith("the data of a"));
  EXPECT_THAT(viewing(0, 5, int64_t{1} << 62), FailsWith("the data of a"));
  EXPECT_THAT(viewing(0, int64_t{1} << 40, 0), FailsWith("limit"));
}

TEST_F(Parsers, AShortPickleOfAVastTreeIsRefused) {
  std::string pickle = "}q\0"s;  // Each dictionary holds the one before twice: 2^30 leaves.
  for (int level = 0; level < 30; ++level) {
    pickle += pickled::with_items("}", {pickled::text("a"), "h\0"s, pickled::text("b"), "h\0"s});
    pickle += "q\0"s;
  }
  put_pickle(pickled::document(pickle));
  EXPECT_THAT(reading(read_torch_file), FailsWith("limit", "entries"));
}

TEST_F(Parsers, DeepNestingDoesNotExhaustTheStack) {
  constexpr size_t kDepth = 200'000;
  put_pickle(pickled::document("N" + std::string(kDepth, '\x85')));  // Tuples of one
  EXPECT_THAT(read_torch_file(path).tensors, ::testing::IsEmpty());
  put_safetensors("{\"a\":" + std::string(kDepth, '[') + std::string(kDepth, ']') + "}", "");
  EXPECT_THAT(reading(safetensors), FailsWith("malformed"));
}

TEST_F(Parsers, SafetensorsMayNotShareData) {
  put_safetensors(R"({"a":{"dtype":"F32","shape":[1],"data_offsets":[0,4]},)"
                  R"("b":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}})",
                  "xxxx");
  EXPECT_THAT(reading(safetensors), FailsWith("do not follow"));
}

TEST_F(Parsers, TheSizesOfSafetensorsAreWholeNumbers) {
  for (const std::string size : {"1.5", "1e99"}) {
    put_safetensors(R"({"a":{"dtype":"F32","shape":[)" + size + R"(],"data_offsets":[0,4]}})",
                    "xxxx");
    EXPECT_THAT(reading(safetensors), FailsWith("malformed"));
  }
}

TEST_F(Parsers, AHeaderTooLargeToReadIsNotWritten) {
  const TensorFile file{.path = path, .metadata = {{"note", std::string(16 << 20, 'x')}}};
  EXPECT_THAT([&] { write_safetensors(file); }, FailsWith("limit of 16 MiB"));
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST_F(Parsers, SizesPastTheLimitsAreRefusedUnread) {
  put_safetensors(std::string((16 << 20) + 1, ' '), "");
  EXPECT_THAT(reading(safetensors), FailsWith("limit of 16 MiB"));
  std::filesystem::resize_file(path, uintmax_t{65} << 30);  // A hole, which takes no space
  EXPECT_THAT(reading(read_npz), FailsWith("limit of 64 GiB"));

  write_npz({path, {{"a", torch::ones({2})}}});
  std::string bytes = read_file(path);
  constexpr size_t kInflatedSize = 24;  // Its place in an entry of a zip file's directory
  put(bytes.replace(bytes.find("PK\1\2") + kInflatedSize, 4, "\0\0\0\x7f"s));
  EXPECT_THAT(reading(read_npz), FailsWith("inflates to more than"));
}

}  // namespace
}  // namespace pleat::testing
