#include "ops/reference/backend.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

TEST(ReferenceAttention, InPartsEqualsLibTorchsOwn) {
  torch::manual_seed(0);
  for (const int64_t biases : {1, 7}) {
    const ops::Attention op{.query = torch::randn({7, 5, 2, 4}),
                            .key = torch::randn({7, 6, 2, 4}),
                            .value = torch::randn({7, 6, 2, 4}),
                            .bias = torch::randn({biases, 2, 5, 6}),
                            .key_mask = torch::ones({7, 6}).tril()};
    const Tensor expected = torch::scaled_dot_product_attention(
        op.query.transpose(1, 2), op.key.transpose(1, 2), op.value.transpose(1, 2),
        op.bias + op.key_mask.log().view({7, 1, 1, 6}));
    for (const int64_t most_logits : {1, 200, 1000}) {
      EXPECT_TRUE(ops::reference::run_in_parts(op, most_logits)
                      .allclose(expected.transpose(1, 2), 1e-5, 1e-5));
    }
  }
}

}  // namespace
}  // namespace pleat::testing
