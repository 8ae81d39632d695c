#include "base/config.h"

#include "base/error.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

struct Inner {
  int64_t steps = 10;
  double rate = 0.5;

  void describe(Settings& settings) {
    settings.add("steps", steps);
    settings.add("rate", rate, kProbability);
  }
};

struct Outer {
  Inner train;
  bool enabled = false;
  std::string device = "cpu";
  Path root;

  void describe(Settings& settings) {
    settings.add("train", train);
    settings.add("enabled", enabled);
    settings.add("device", device, {"cpu", "cuda"});
    settings.add("root", root);
  }
};

Outer with(const std::vector<std::string>& overrides) {
  Outer config;
  Settings(config).apply(overrides);
  return config;
}

Outer from(const Path& file) {
  Outer config;
  Settings(config).read(file);
  return config;
}

TEST(Config, OverridesReachNestedFields) {
  const Outer config =
      with({"train.steps=1e3", "train.rate = 0.25", "enabled=True", "device=CUDA"});
  EXPECT_EQ(config.train.steps, 1000);
  EXPECT_EQ(config.train.rate, 0.25);
  EXPECT_TRUE(config.enabled);
  EXPECT_EQ(config.device, "cuda");
}

TEST(Config, AFileOverridesWhatItExtendsAndKeepsItsPaths) {
  const Scratch scratch;
  scratch.write("presets/base.yaml", "train: {steps: 3, rate: 0.1}\nroot: data\n");
  const Outer config =
      from(scratch.write("mine.yaml",
                         "\xEF\xBB\xBF"
                         "extends: presets/base.yaml\r\n\r\ntrain:\r\n  steps: 4\r\n"));
  EXPECT_EQ(config.train.steps, 4);
  EXPECT_EQ(config.train.rate, 0.1);
  EXPECT_EQ(config.root, scratch / "presets/data");
}

TEST(Config, LinesMayEndInCarriageReturnsAlone) {
  const Scratch scratch;
  EXPECT_EQ(from(scratch.write("mac.yaml", "enabled: true\rtrain:\r  steps: 4\r")).train.steps, 4);
}

TEST(Config, AnUnknownKeySuggestsTheNearest) {
  EXPECT_THAT([] { with({"train.stpes=1"}); }, FailsWith("'train.stpes'", "'train.steps'"));
  EXPECT_THAT([] { with({"steps=1"}); }, FailsWith("'train.steps'"));
  EXPECT_THAT([] { with({"method=1"}); },
              ::testing::ThrowsMessage<InputError>(::testing::EndsWith("key 'method'")));
  const Scratch scratch;
  const Path file = scratch.write("a.yaml", "enabled: true\ntrian:\n  steps: 1\n");
  EXPECT_THAT([&] { from(file); }, FailsWith("a.yaml:2", "'trian'", "'train'"));
}

TEST(Config, BadValuesNameTheKeyAndWhatItAccepts) {
  EXPECT_THAT([] { with({"train.steps=2.5"}); }, FailsWith("train.steps", "whole number"));
  EXPECT_THAT([] { with({"train.steps=0"}); }, FailsWith("at least 1"));
  EXPECT_THAT([] { with({"train.rate=nan"}); }, FailsWith("from 0 to 1"));
  EXPECT_THAT([] { with({"device=tpu"}); }, FailsWith("cpu, cuda"));
  EXPECT_THAT([] { with({"train=1"}); }, FailsWith("section"));
  EXPECT_THAT([] { with({"enabled"}); }, FailsWith("key=value"));
}

TEST(Config, AmbiguousFilesAreRefused) {
  const Scratch scratch;
  const auto read = [&](const char* text) {
    return [&scratch, text] { from(scratch.write("a.yaml", text)); };
  };
  EXPECT_THAT(read("train: {steps: 1}\ntrain.steps: 2\n"), FailsWith("set twice"));
  EXPECT_THAT(read("extends: a.yaml\n"), FailsWith("circle"));
  EXPECT_THAT(read("train: [\n"), FailsWith("not valid YAML"));
}

struct Group {
  int64_t size = 1;
  std::map<std::string, std::string> notes;

  void describe(Settings& settings) {
    settings.add("size", size);
    settings.add("notes", notes);
  }
};

struct Groups {
  std::map<std::string, Group> groups;

  void describe(Settings& settings) { settings.add("groups", groups); }
};

TEST(Config, UsersNameTheEntriesOfAnOpenSection) {
  Groups config;
  Settings(config).parse("groups:\n  a: {size: 2, notes: {x: y}}\n  b:\n", "text");
  Settings(config).set("groups.c.notes.z", "w", "here");
  ASSERT_EQ(config.groups.size(), 3);
  EXPECT_EQ(config.groups["a"].size, 2);
  EXPECT_EQ(config.groups["a"].notes["x"], "y");
  EXPECT_EQ(config.groups["c"].notes["z"], "w");

  Groups restored;
  EXPECT_THAT(Settings(restored).differences(Settings(config)), ::testing::SizeIs(5));
  Settings(restored).parse(Settings(config).yaml(), "saved");
  EXPECT_THAT(Settings(config).differences(Settings(restored)), ::testing::IsEmpty());

  const auto set = [&](const char* key) {
    return [&config, key] { Settings(config).set(key, "1", "here"); };
  };
  EXPECT_THAT(set("groups.d.sise"), FailsWith("'groups.d.size'"));
  EXPECT_THAT(set("gruops.long_name.x"), FailsWith("'groups'"));
  EXPECT_THAT(set("groups"), FailsWith("section"));
}

TEST(Config, SavedYamlRestoresEveryValue) {
  Outer saved = with({"train.rate=0.1234567890123456", "root=/a b/#c: d", "enabled=yes"});
  Outer restored;
  EXPECT_THAT(Settings(saved).differences(Settings(restored)),
              ::testing::ElementsAre("train.rate", "enabled", "root"));
  Settings(restored).parse(Settings(saved).yaml(), "saved");
  EXPECT_EQ(restored.train.rate, 0.1234567890123456);
  EXPECT_EQ(restored.root, "/a b/#c: d");
  EXPECT_TRUE(restored.enabled);
}

}  // namespace
}  // namespace pleat::testing
