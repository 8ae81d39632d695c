# Adapts trained weights to a few structures of your own: low-rank adapters in the Evoformer and the
# structure module, and the heads. The architecture is that of train.initial_weights.
data:
  crop_size: 256
train:
  freeze: "*, !heads"
  lora: {parameters: "evoformer, structure_module", rank: 8, alpha: 8}
  steps: 2000
  batch_size: 8
  learning_rate: 3e-4
  warmup_steps: 100
  decay_start: 1000
  decay_steps: 1000
  final_rate_factor: 0.1
  average_decay: 0.99
  checkpoint_every: 100
  validate_every: 100
