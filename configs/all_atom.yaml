# A small model of proteins, nucleic acids and ligands for a CPU: see docs/diffusion.md.
data:
  crop_size: 192
  msa_rows: 8
  extra_rows: 64
  corrupted_fraction: 0
model:
  multimer: true
  head: diffusion
  pair_channels: 32
  single_channels: 64
  templates: {enabled: false}
  atom_encoder: {enabled: true, token_channels: 64, channels: 32, pair_channels: 8, blocks: 1, heads: 2}
  extra_msa: &stack
    blocks: 1
    msa_channels: 32
    row_attention: {heads: 1, head_channels: 16, dropout: 0}
    column_attention: {heads: 1, head_channels: 16}
    msa_transition_factor: 2
    outer_product_channels: 8
    triangle_multiplication: {channels: 16, dropout: 0}
    triangle_attention: {heads: 1, head_channels: 16, dropout: 0}
    pair_transition_factor: 1
  evoformer: *stack
  confidence: {evoformer: *stack}
  heads:
    distogram: {count: 32}
    pae_bins: {count: 32}
  diffusion:
    # A sample's hand is decided above 100 Å of noise, which AlphaFold 3's levels seldom reach.
    noise: {log_mean: -0.8, log_deviation: 2}
    conditioning: {single_channels: 64, pair_channels: 16, noise_channels: 64, transition_factor: 1}
    atom_encoder: {channels: 64, pair_channels: 8, blocks: 1, heads: 4}
    transformer: {channels: 128, blocks: 3, heads: 4}
    atom_decoder_blocks: 2
predict:
  recycles: 0
  msa_rows: 8
  extra_rows: 64
  corrupted_fraction: 0
  sampler: {steps: 100}
loss:
  diffusion: {samples: 8, rollout_steps: 6, mse: 6, bond: 0.2}
  plddt: 0.3
  pae: 0.3
  masked_msa: 0
  min_resolution: 0
  max_resolution: 4
train:
  steps: 1500
  max_recycles: 0
  optimizer: soap
  learning_rate: 3e-3
  beta1: 0.95
  beta2: 0.99
  epsilon: 1e-8
  clip_norm: 10
  warmup_steps: 50
  decay_start: 800
  decay_steps: 700
  final_rate_factor: 0.02
  average_decay: 0.99
