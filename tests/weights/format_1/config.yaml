seed: 0
device: auto
precision: auto
kernels: auto
threads: 1
deterministic: false
data:
  root: /data/demo
  train: ""
  valid: ""
  components: ""
  crop_size: 16
  msa_rows: 4
  extra_rows: 4
  templates: 4
  corrupted_fraction: 0.15
  workers: 2
model:
  pair_channels: 3
  single_channels: 3
  max_relative_position: 2
  recycled_distances:
    count: 3
    first_edge: 3.25
    last_edge: 20.75
  templates:
    enabled: false
    distances:
      count: 39
      first_edge: 3.25
      last_edge: 50.75
    pair_stack:
      blocks: 2
      channels: 64
      triangle_attention:
        heads: 4
        head_channels: 16
        dropout: 0.25
      triangle_multiplication:
        channels: 64
        dropout: 0.25
      transition_factor: 2
    pointwise_heads: 4
    pointwise_head_channels: 16
  extra_msa:
    blocks: 1
    msa_channels: 3
    row_attention:
      heads: 1
      head_channels: 2
      dropout: 0.15
    column_attention:
      heads: 1
      head_channels: 2
      dropout: 0
    msa_transition_factor: 1
    outer_product_channels: 2
    triangle_multiplication:
      channels: 3
      dropout: 0.25
    triangle_attention:
      heads: 1
      head_channels: 2
      dropout: 0.25
    pair_transition_factor: 1
  evoformer:
    blocks: 1
    msa_channels: 3
    row_attention:
      heads: 1
      head_channels: 2
      dropout: 0.15
    column_attention:
      heads: 1
      head_channels: 2
      dropout: 0
    msa_transition_factor: 1
    outer_product_channels: 2
    triangle_multiplication:
      channels: 3
      dropout: 0.25
    triangle_attention:
      heads: 1
      head_channels: 2
      dropout: 0.25
    pair_transition_factor: 1
  structure_module:
    layers: 2
    channels: 3
    attention:
      heads: 1
      key_channels: 2
      value_channels: 2
      key_points: 1
      value_points: 1
    transition_layers: 1
    torsions:
      channels: 2
      blocks: 1
    dropout: 0.1
    length_unit: 10
  heads:
    distogram:
      count: 4
      first_edge: 2.3125
      last_edge: 21.6875
    plddt_channels: 2
    plddt_bins: 4
    pae: false
    pae_bins:
      count: 64
      first_edge: 0
      last_edge: 31
  atom_encoder:
    enabled: false
    token_channels: 384
    channels: 128
    pair_channels: 16
    blocks: 3
    heads: 4
    transition_factor: 2
    window:
      queries: 32
      keys: 128
      ends: shifted
predict:
  recycles: 0
  msa_rows: 4
  extra_rows: 4
  templates: 4
  corrupted_fraction: 0.15
loss:
  backbone_fape: 0.5
  sidechain_fape: 0.5
  chi: 0.5
  angle_norm: 0.01
  violation: 1
  distogram: 0.3
  masked_msa: 2
  plddt: 0.01
  pae: 0.1
  experimentally_resolved: 0.01
  min_resolution: 0.1
  max_resolution: 3
train:
  steps: 2
  minutes: 0
  batch_size: 1
  max_recycles: 0
  clamped_fraction: 0.9
  learning_rate: 0.001
  warmup_steps: 0
  final_rate_factor: 0.95
  decay_start: 50000
  decay_steps: 1
  beta1: 0.9
  beta2: 0.999
  epsilon: 1e-06
  clip_norm: 0.1
  average_decay: 0.999
  initial_weights: ""
  checkpoint_every: 500
  keep_checkpoints: 3
  validate_every: 500
  activation_gib: -1
  cuda_graphs: false
