#include "tests/cli/program.h"
#include "weights/checkpoints.h"
#include "weights/safetensors.h"

namespace pleat::testing {
namespace {

constexpr const char* kEnabled = "model.atom_encoder.enabled=true";

constexpr std::string_view kDictionary = R"(data_SEP
loop_
_chem_comp_atom.atom_id
_chem_comp_atom.type_symbol
_chem_comp_atom.model_Cartn_x
_chem_comp_atom.model_Cartn_y
_chem_comp_atom.model_Cartn_z
CA C 0 0 0
P P 3 2 1
)";

class AtomEncoderProgram : public Program {
 protected:
  /// Makes the folder `data`, with ubiquitin whose serines are phosphorylated.
  void write_modified_chain() const {
    std::string text = read_file(Path(demo_data) / "structures/1ubi_A.pdb.gz");
    for (size_t at = 0; (at = text.find(" SER ", at)) != std::string::npos;) {
      text.replace(at, 5, " SEP ");
    }
    scratch.write("data/structures/1ubi_A.pdb", text);
  }
};

TEST_F(AtomEncoderProgram, TrainingMovesEveryParameterFromItsStart) {
  const auto after = [&](int steps) {
    succeed(train("run", {kEnabled, fmt::format("train.steps={}", steps)}));
    return read_safetensors(checkpoint_path(scratch / "run", steps)).tensors;
  };
  const NamedTensors early = after(1);
  int parameters = 0;
  for (const auto& [name, tensor] : after(8)) {
    if (name.starts_with("atom_encoder.")) {
      EXPECT_FALSE(tensor.equal(early.at(name))) << name;
      ++parameters;
    }
  }
  EXPECT_GT(parameters, 30);
}

TEST_F(AtomEncoderProgram, PredictsAndExportsButNotInAlphaFoldsFormat) {
  succeed(train("run", {kEnabled}));
  expect_refusal({"export", "run", "--format", "alphafold", "--out", "w.npz"},
                 {"atom encoder", "safetensors"});
  succeed({"export", "run", "--out", "w.safetensors"});
  scratch.write("q.fasta", ">q\nMKXAYI\n");
  succeed({"predict", "q.fasta", "--single-sequence", "--weights", "w.safetensors", "--out", "a"});
  EXPECT_EQ(json("a/q/confidence.json")["plddt"].size(), 6);
  succeed({"predict", source_file("tests/parity/fixture/features.npz"), "--weights", "run", "--out",
           "b"});
}

TEST_F(AtomEncoderProgram, AModifiedResidueNeedsTheDictionaryBeforeAnyWorkStarts) {
  write_modified_chain();
  scratch.write("ccd.cif", kDictionary);
  succeed(train("plain", {"data.root=data", "model.atom_encoder.enabled=false"}));
  expect_refusal(train("run", {"data.root=data", kEnabled}), {"1ubi_A", "SEP", "data.components"});
  EXPECT_FALSE(std::filesystem::exists(scratch / "run"));

  succeed(train("run", {"data.root=data", kEnabled, "data.components=ccd.cif"}));
  succeed({"eval", "--weights", "run", "--data", "data", "--out", "with_the_runs"});
  succeed({"export", "run", "--out", "w.safetensors"});
  Arguments eval{"eval", "--weights", "w.safetensors", "--data", "data", "--out", "with_its_own"};
  expect_refusal(eval, {"1ubi_A", "SEP", "data.components"});
  eval.emplace_back("data.components=ccd.cif");
  succeed(eval);
  EXPECT_EQ(json("with_its_own/summary.json"), json("with_the_runs/summary.json"));
}

}  // namespace
}  // namespace pleat::testing
