# Maximum likelihood with a margin.
method: likelihood
detail: fine
likelihood:
  epochs: 5
  batch_size: 16
  learning_rate: 0.03
  tau: 4
  prior_width: 0.25
  loss:
    false_pair: 0.25
    missed_pair: 0.5
    length_power: 1
