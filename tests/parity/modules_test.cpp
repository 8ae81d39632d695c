#include <nlohmann/json.hpp>

#include "tests/parity/reference.h"

namespace pleat::testing {
namespace {

constexpr double kTolerance = 2e-5;

/// The recorded calls of single modules.
class Calls {
 public:
  Calls(const Path& arrays, const Path& index, torch::Device device)
      : arrays_(read_npz(arrays)),
        index_(nlohmann::json::parse(read_file(index))),
        device_(device) {}

  /// Chooses the call that the other methods speak of, and returns its block of `stack`.
  EvoformerBlock& choose(const std::string& call, Evoformer& stack) {
    choose(call);
    return stack->blocks.at(index_.at(call).at("block_index"));
  }
  void choose(const std::string& call) { call_ = call; }

  Tensor operator[](const std::string& name) const {
    return arrays_.at(call_ + "/" + name).to(device_);
  }

  void expect(const Tensor& actual, const std::string& name, const Tensor& mask,
              double tolerance = kTolerance) const {
    EXPECT_TRUE(near(actual, (*this)[name], tolerance, mask)) << call_ << "/" << name;
  }

  /// Pleat's layers add their input; the recorded outputs do not.
  void expect_update(const Tensor& actual, const std::string& input) const {
    expect(actual - (*this)[input], "output", (*this)[input + "_mask"]);
  }

 private:
  TensorFile arrays_;
  nlohmann::json index_;
  torch::Device device_;
  std::string call_;
};

TEST_P(Parity, EvoformerLayersMatch) {
  Calls in(file("modules.npz"), file("modules.json"), execution.device);
  const Context& context = execution.context;
  const auto check_pair_layer = [&](const char* call, auto member) {
    auto& layer = (*in.choose(call, model->evoformer)).*member;
    in.expect_update(layer(in["pair"], in["pair_mask"], context), "pair");
  };
  check_pair_layer("triangle_attention_starting_node", &EvoformerBlockImpl::starting_attention);
  check_pair_layer("triangle_attention_ending_node", &EvoformerBlockImpl::ending_attention);
  check_pair_layer("triangle_multiplication_outgoing",
                   &EvoformerBlockImpl::outgoing_multiplication);
  check_pair_layer("triangle_multiplication_incoming",
                   &EvoformerBlockImpl::incoming_multiplication);

  EvoformerBlock block = in.choose("pair_transition", model->evoformer);
  in.expect_update(block->pair_transition(in["pair"], context), "pair");
  block = in.choose("msa_transition", model->evoformer);
  in.expect_update(block->msa_transition(in["msa"], context), "msa");
  block = in.choose("msa_row_attention_with_pair_bias", model->evoformer);
  in.expect_update(block->row_attention(in["msa"], in["msa_mask"], in["pair"], context), "msa");
  block = in.choose("msa_column_attention", model->evoformer);
  in.expect_update(block->column_attention(in["msa"], in["msa_mask"], context), "msa");
  block = in.choose("msa_column_global_attention", model->extra_msa->stack);
  in.expect_update(block->column_attention(in["msa"], in["msa_mask"], context), "msa");
  block = in.choose("outer_product_mean", model->evoformer);
  in.expect(block->outer_product_mean(in["msa"], in["msa_mask"], torch::zeros_like(in["output"]),
                                      context),
            "output", in["msa_mask"].t().mm(in["msa_mask"]));
}

TEST_P(Parity, WholeBlocksMatch) {
  Calls in(file("modules.npz"), file("modules.json"), execution.device);
  for (auto [call, stack] : {std::pair{"evoformer_block", model->evoformer},
                             std::pair{"extra_msa_block", model->extra_msa->stack}}) {
    EvoformerBlock& block = in.choose(call, stack);
    const auto [msa, pair] = block->forward({in["msa"], in["pair"]},
                                            {in["msa_mask"], in["pair_mask"]}, execution.context);
    in.expect(msa, "output_msa", in["msa_mask"]);
    in.expect(pair, "output_pair", in["pair_mask"]);
  }
}

TEST_P(Parity, TemplateModulesMatch) {
  Calls in(file("modules.npz"), file("modules.json"), execution.device);
  in.choose("template_pair_stack");
  in.expect(model->template_pairs->stack(in["pair"], in["pair_mask"], execution.context), "output",
            in["pair_mask"]);

  const auto atoms = [&] {
    return Atoms{in["template_all_atom_positions"], in["template_all_atom_masks"]};
  };
  in.choose("template_embedding");
  const Templates templates{in["template_mask"], in["template_aatype"].to(torch::kInt64), atoms()};
  in.expect_update(
      model->template_pairs(templates, Tensor(), in["pair"], in["pair_mask"], execution.context),
      "pair");

  in.choose("template_torsions");
  const Torsions torsions = measure_torsions(in["template_aatype"].to(torch::kInt64), atoms());
  in.expect(torsions.mask, "output_torsion_angles_mask", {}, 0);
  in.expect(torsions.angles, "output_torsion_angles_sin_cos", torsions.mask, 1e-4);
  in.expect(torsions.alternate, "output_alt_torsion_angles_sin_cos", torsions.mask, 1e-4);
}

TEST_P(Parity, InvariantPointAttentionMatches) {
  Calls in(file("modules.npz"), file("modules.json"), execution.device);
  in.choose("invariant_point_attention");
  InvariantPointAttention& attention = model->structure_module->attention;
  const Tensor bias = attention->bias(in["pair"], in["seq_mask"], execution.context);
  in.expect(
      attention(in["single"], in["pair"], bias, from_quaternions(in["frames"]), execution.context),
      "output", in["seq_mask"]);
}

}  // namespace
}  // namespace pleat::testing
